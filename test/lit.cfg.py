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

# conda-forge has FileCheck in libexec.
tools = [os.path.join(config.swz_build, "bin"), config.llvm_bin, os.path.join(config.llvm_bin, "../libexec/llvm")]
path = os.pathsep.join([*tools, os.environ["PATH"]])
config.environment["PATH"] = path
config.substitutions += [
    ("%inputs", os.path.join(config.test_source_root, "Inputs")),
    ("%examples", os.path.join(config.test_source_root, "..", "examples")),
    ("%plugin", os.path.join(config.swz_build, "lib", "libSwzPlugin.so")),
    ("%libraries", os.path.join(config.swz_build, "lib")),
    ("%mock", os.path.join(config.swz_build, "test", "mock")),
    ("%python", sys.executable),
]
config.available_features.update(tool for tool in ("ptxas", "cuobjdump") if shutil.which(tool, path=path))
if config.assertions.upper() in ("ON", "TRUE", "YES", "1"):
    config.available_features.add("asserts")
if int(config.mlir_version) >= 22:
    config.available_features.add("mlir-22")
# Logging takes the guard's place as the action handler. Only in MLIR 22 can its instrumentation then fail a pass.
config.substitutions.append(("%other-handler", "--log-actions-to=log" if int(config.mlir_version) >= 22 else ""))

# A build may lack the automatic choice, or the back end with the swz command and the plugin.
if "AutoLayout" in config.layers:
    config.available_features.add("auto-layout")
else:
    config.excludes += ["AutoLayout", "CAPI", "Examples"]
if "Target" in config.layers:
    config.available_features.add("back-end")
else:
    config.excludes += ["Conflicts", "Kernels", "Releases", "Runtime", "Target", "Tools"]
    config.substitutions.insert(0, ("mlir-opt --load-dialect-plugin=%plugin", "swz-opt"))
