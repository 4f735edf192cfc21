"""Another project can use swz, installed or fetched, with no path into this checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from swz_tools import BIN, ROOT, call, llvm_tool, random_bits, run, same_bits

pytestmark = [
    pytest.mark.packaging,
    pytest.mark.skipif(not (BIN.parent / "CMakeCache.txt").exists(), reason="there is no build tree"),
]


def llvm_prefix():
    return llvm_tool("mlir-opt").parent.parent


def configure(folder, source, *flags):
    shutil.copytree(source, folder / "project")
    mlir = next(llvm_prefix().glob("lib*/cmake/mlir"))
    call("cmake", "-G", "Ninja", "-S", "project", "-B", "build", f"-DMLIR_DIR={mlir}", *flags, cwd=folder)
    assert str(ROOT) not in (folder / "build/build.ninja").read_text().replace(str(ROOT / ".venv"), "")


def build(folder, source, *flags):
    configure(folder, source, *flags)
    call("cmake", "--build", "build", "--parallel", "2", cwd=folder)
    return folder / "build"


def check_transposes(folder, embed, swz):
    assert "xor.b" in call(embed)
    np.save(folder / "a.npy", data := random_bits((32, 32), "f32"))
    generated = call(swz, "gen", "transpose", "--rows=32", "--cols=32", "--variant=swizzled")
    for source in (call(embed, "--mlir"), generated):
        assert ".entry transpose" in call(swz, "compile", "-", stdin=source)
        call(swz, "run", "-", "--in=a.npy", "--out=b.npy", stdin=source, cwd=folder)
        assert same_bits(np.load(folder / "b.npy"), data.T)
        (folder / "b.npy").unlink()


def check_tiny(tinyc):
    """The compiler works, and has only some of upstream's dialects inside."""
    source = call(tinyc, ROOT / "examples/tiny/transpose.mlir")
    (result,), _ = run(source, "cpu", [data := random_bits((32, 32), "f32")])
    assert "arith.xori" in source and same_bits(result, data.T)
    assert "libMLIR" not in call("ldd", tinyc)
    dialects = set(re.findall(r"(\w+)Dialect::initialize\(\)$", call("nm", "-C", tinyc), re.MULTILINE))
    assert "GPU" in dialects and not dialects & {"SPIRV", "Tosa", "ROCDL", "OpenMP", "Transform"}


def clone(tmp_path):
    """The working tree as a repository of its own."""
    for name in call("git", "ls-files", cwd=ROOT).splitlines():
        (tmp_path / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "origin" / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        call("git", *command, cwd=tmp_path / "origin")
    return f"file://{tmp_path}/origin"


@pytest.fixture
def fast_compiler(monkeypatch):
    """GCC takes much longer over the whole library. Set CXX to test with it."""
    if "CXX" not in os.environ and (clang := llvm_tool("clang")):
        monkeypatch.setenv("CC", str(clang))
        monkeypatch.setenv("CXX", str(clang.with_name("clang++")))


def check_commands(folder, swz, opt):
    np.save(folder / "a.npy", data := random_bits((3, 5, 7), "f32"))
    source = call(*swz, "gen", "permute", "--shape=3x5x7", "--perm=2,0,1")
    assert ".entry" in call(*swz, "compile", "-", stdin=source)
    call(*swz, "run", "-", "--device=cpu", "--in=a.npy", "--out=b.npy", stdin=source, cwd=folder)
    assert same_bits(np.load(folder / "b.npy"), data.transpose(2, 0, 1))
    assert "gpu.binary" in call(*opt, "--swz-to-ptx", stdin=source)


def test_wheel(tmp_path, monkeypatch):
    """scripts/wheel fails unless auditwheel grants the tag. The sources are gone before the package is used.

    The libraries are those that were tested. With SWZ_RELEASE set, they are compiled again, as for a user.
    """
    origin, python = Path(clone(tmp_path).removeprefix("file://")), tmp_path / "env/bin/python"
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("SWZ_PYTHON", sysconfig.get_python_version())
    reuse = [] if os.environ.get("SWZ_RELEASE") else [f"--config-settings=cmake.define.SWZ_BUILT_TREE={BIN.parent}"]
    call(origin / "scripts/wheel", *reuse)
    call("git", "rm", "-rq", ".", cwd=origin)
    (wheel,) = origin.glob("dist/swz-*-manylinux_2_28_x86_64.whl")
    assert wheel.stat().st_size < 60e6

    old_python, commands = origin / "build-wheel/python", origin / "build-wheel/prefix/bin"
    assert call(old_python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))") == "glibc 2.28\n"
    check_commands(origin, [old_python, commands / "swz"], [old_python, commands / "swz-opt"])

    # torch.compile would take it too, and a clang may lack OpenMP.
    monkeypatch.delenv("CXX", raising=False)
    call(sys.executable, "-m", "venv", tmp_path / "env")
    call(python, "-m", "pip", "install", wheel)
    (core,) = tmp_path.glob("env/lib/*/site-packages/swz/_core*.so")
    assert not re.search("LLVM|zstd", call("ldd", core)) and (core.parent / "py.typed").exists()
    assert call("nm", "-D", "--defined-only", "--format=just-symbols", core).split() == ["PyInit__core"]
    (notices,) = core.parents[1].glob("swz-*.dist-info/licenses/python/third_party")
    assert set(os.listdir(notices)) == {"README.txt", *re.findall(r"\S+\.txt", (notices / "README.txt").read_text())}
    check_commands(tmp_path, [tmp_path / "env/bin/swz"], [tmp_path / "env/bin/swz-opt"])

    others = ["torch==2.11.*", "jax", "cupy-cuda13x", "pytest", "pytest-xdist"]
    call(python, "-m", "pip", "install", "--no-compile", f"{wheel}[cuda]", *others)
    shutil.copytree(ROOT / "python/tests", tmp_path / "tests")
    call(python, "-m", "pytest", "-q", "-n", "2", "tests", cwd=tmp_path)
    shutil.rmtree(tmp_path / "env")
    shutil.rmtree(origin)


def test_fetch_content_builds_the_core_alone(tmp_path, fast_compiler):
    tree = build(tmp_path, ROOT / "examples/lower", f"-DSWZ_GIT_URL={clone(tmp_path)}")
    assert "libMLIR" not in call("ldd", tree / "lower")
    assert {path.stem for path in tree.rglob("libSwz*")} == {
        f"libSwz{name}" for name in ("Layout", "IR", "Analysis", "Core")
    }
    source = """!tile = memref<8x8xi32, #swz.xor<Swizzle<3, 0, 3>>>
        func.func @read(%tile: !tile, %i: index) -> i32 {
          %value = memref.load %tile[%i, %i] : !tile
          return %value : i32
        }"""
    assert "arith.xori" in call(tree / "lower", stdin=source)


def test_llvm_external_project(tmp_path, fast_compiler):
    """swz and a compiler that uses it, inside a stand-in for LLVM's own build."""
    origin = clone(tmp_path).removeprefix("file://")
    sources = [f"-DLLVM_EXTERNAL_SWZ_SOURCE_DIR={origin}", f"-DLLVM_EXTERNAL_TINY_SOURCE_DIR={origin}/examples/tiny"]
    flags = [f"-DINSTALLED_LLVM={llvm_prefix()}", "-DLLVM_USE_LINKER=lld", "-DLLVM_EXTERNAL_PROJECTS=swz;tiny"]
    tree = build(tmp_path, ROOT / "integration/llvm_tree", *flags, *sources)
    (tinyc,) = tree.rglob("tinyc")
    check_tiny(tinyc)
    assert "libLLVM" not in call("ldd", tinyc) and "NVPTX" not in call("ninja", "-C", tree, "-t", "commands")
    (bindings,) = tree.rglob("libBindings.so")
    exported = call("nm", "-D", "--defined-only", "--format=just-symbols", bindings).split()
    assert {"swzXorAttrGetChecked", "mlirRegisterSwzPasses", "swzContextGuardEncodings"} <= set(exported)


def test_add_subdirectory(tmp_path):
    """FetchContent works the same way, and is built above. So this build is only planned."""
    configure(tmp_path, ROOT / "examples/tiny", f"-DSWZ_SOURCE={clone(tmp_path).removeprefix('file://')}")
    link = call("ninja", "-C", tmp_path / "build", "-t", "commands", "tinyc").splitlines()[-1]
    assert "libSwzAutoLayout.a" in link and "libMLIRIR.a" in link and "libMLIR.so" not in link


@pytest.mark.parametrize(("version", "says"), [(20, "CMake Error"), (23, "CMake Warning")])
def test_other_versions_of_mlir(tmp_path, version, says):
    real = next(llvm_prefix().glob("lib*/cmake/mlir/MLIRConfig.cmake"))
    (tmp_path / "MLIRConfig.cmake").write_text(f'include("{real}")\nset(LLVM_VERSION_MAJOR {version})\n')
    command = ["cmake", "-G", "Ninja", "-S", ROOT, "-B", tmp_path / "build", f"-DMLIR_DIR={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"{says} at cmake/SwzMlir.cmake" in done.stderr and (done.returncode == 0) == (version > 22)


def test_fetch_content_of_everything(tmp_path, fast_compiler):
    """That is a second build of the whole library, so without SWZ_RELEASE it is only planned."""
    source, url = ROOT / "examples/embed", f"-DSWZ_GIT_URL={clone(tmp_path)}"
    if os.environ.get("SWZ_RELEASE"):
        tree = build(tmp_path, source, url)
        check_transposes(tmp_path, tree / "embed", tree / "_deps/swz-build/bin/swz")
    else:
        configure(tmp_path, source, url)
        assert "libSwzTarget.a" in call("ninja", "-C", tmp_path / "build", "-t", "commands", "embed").splitlines()[-1]


def test_tarball(tmp_path):
    call("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (tarball,) = tmp_path.glob("swz-*.tar.gz")
    (prefix := tmp_path / "moved").mkdir()
    call("tar", "-xf", tarball, "--strip-components=1", "-C", prefix)
    shutil.rmtree(tmp_path / "_CPack_Packages")
    assert (prefix / "include/swz/IR/SwzInterfaces.td").exists()
    for tool in (prefix / "bin").iterdir():
        assert str(ROOT) not in call("ldd", tool)

    embed = build(tmp_path, ROOT / "examples/embed", f"-DCMAKE_PREFIX_PATH={prefix}") / "embed"
    check_transposes(tmp_path, embed, prefix / "bin/swz")
    (static := tmp_path / "static").mkdir()
    check_tiny(build(static, ROOT / "examples/tiny", f"-DCMAKE_PREFIX_PATH={prefix}") / "tinyc")
    (plugin,) = prefix.glob("lib*/libSwzPlugin.so")
    source = call(prefix / "bin/swz", "gen", "transpose", "--rows=64", "--cols=64", "--variant=swizzled")
    flags = [f"--load-dialect-plugin={plugin}", "--pass-pipeline=builtin.module(swz-lower)"]
    assert "arith.xori" in call(llvm_tool("mlir-opt"), *flags, stdin=source)

    (runtime,) = prefix.glob("lib*/libSwzCudaRuntime.so")
    assert "LLVM" not in call("ldd", runtime)

    # Each installed header stands alone.
    includes = [f"-I{prefix}/include", f"-isystem{llvm_prefix()}/include"]
    for header in prefix.glob("include/**/*.h"):
        call("c++", "-std=c++17", "-fsyntax-only", "-x", "c++", *includes, header)


def test_the_documented_targets_and_headers_are_installed(tmp_path):
    call("cmake", "--install", BIN.parent, "--prefix", prefix := tmp_path / "installed")
    manual = (ROOT / "docs/embedding.md").read_text()
    headers, targets = set(re.findall(r"`(swz[\w/*-]+\.h)`", manual)), set(re.findall(r"`(Swz::[\w-]+)`", manual))
    assert "Swz::Transforms" in targets and "swz/Conflicts/Report.h" in headers
    assert [header for header in headers if not any((prefix / "include").glob(header))] == []
    shutil.copytree(ROOT / "test/CAPI", source := tmp_path / "source")
    (source / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(User C CXX)\nfind_package(Swz 0.1 REQUIRED)\n"
        + "".join(f"get_target_property(type {target} TYPE)\n" for target in targets)
        + "add_executable(capi capi.c)\ntarget_link_libraries(capi PRIVATE Swz::CAPI)\n"
    )
    call(build(tmp_path, source, f"-DCMAKE_PREFIX_PATH={prefix}") / "capi")
