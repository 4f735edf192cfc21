import os
import shutil
import sys

import lit.formats

config.name = "swz"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.swz_build, "test")

path = os.pathsep.join([os.path.join(config.swz_build, "bin"), config.llvm_bin, os.environ["PATH"]])
config.environment["PATH"] = path
config.substitutions += [
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%examples", os.path.join(config.test_source_root, "..", "examples")),
    ("%plugin", os.path.join(config.swz_build, "lib", "libSwzPlugin.so")),
    ("%libraries", os.path.join(config.swz_build, "lib")),
    ("%mock", os.path.join(config.swz_build, "test", "mock")),
    ("%python", sys.executable),
]
if shutil.which("ptxas", path=path):
    config.available_features.add("ptxas")
if config.assertions.upper() in ("ON", "TRUE", "YES", "1"):
    config.available_features.add("asserts")
