"""Another project can use swz, installed or fetched, with no path into this checkout."""

import os
import shutil
import sys

import numpy as np
import pytest
from swz_tools import BIN, ROOT, call, llvm_tool, random_bits, same_bits

pytestmark = [
    pytest.mark.packaging,
    pytest.mark.skipif(not (BIN.parent / "CMakeCache.txt").exists(), reason="there is no build tree"),
]
RELEASES = sorted(ROOT.glob("test/Releases/Inputs/*/"))


def build_example(folder, *flags, source=ROOT / "examples/embed"):
    shutil.copytree(source, folder / "embed")
    mlir = next(llvm_tool("mlir-opt").parent.parent.glob("lib*/cmake/mlir"))
    call("cmake", "-G", "Ninja", "-S", "embed", "-B", "build", f"-DMLIR_DIR={mlir}", *flags, cwd=folder)
    assert str(ROOT) not in (folder / "build/build.ninja").read_text().replace(str(ROOT / ".venv"), "")
    call("cmake", "--build", "build", "--parallel", "2", cwd=folder)
    return folder / "build/embed"


def check_transposes(folder, embed, swz):
    assert "xor.b" in call(embed)
    np.save(folder / "a.npy", data := random_bits((32, 32), "f32"))
    generated = call(swz, "gen", "transpose", "--rows=32", "--cols=32", "--variant=swizzled")
    for source in (call(embed, "--mlir"), generated):
        assert ".entry transpose" in call(swz, "compile", "-", stdin=source)
        call(swz, "run", "-", "--in=a.npy", "--out=b.npy", stdin=source, cwd=folder)
        assert same_bits(np.load(folder / "b.npy"), data.T)
        (folder / "b.npy").unlink()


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


def test_wheel(tmp_path, monkeypatch, fast_compiler):
    """The sources and the build tree are gone before the package is first imported."""
    url, python = clone(tmp_path), tmp_path / "env/bin/python"
    monkeypatch.delenv("PYTHONPATH", raising=False)
    call(sys.executable, "-m", "venv", tmp_path / "env")
    call(python, "-m", "pip", "wheel", f"git+{url}", "--no-deps", "-w", "dist", cwd=tmp_path)
    shutil.rmtree(tmp_path / "origin")
    # torch.compile would take it too, and this clang may lack OpenMP.
    monkeypatch.delenv("CXX", raising=False)
    (wheel,) = tmp_path.glob("dist/swz-*.whl")
    assert wheel.stat().st_size < 60e6

    call(python, "-m", "pip", "install", wheel)
    (core,) = tmp_path.glob("env/lib/*/site-packages/swz/_core*.so")
    assert "LLVM" not in call("ldd", core) and (core.parent / "py.typed").exists()
    assert call("nm", "-D", "--defined-only", "--format=just-symbols", core).split() == ["PyInit__core"]
    np.save(tmp_path / "a.npy", data := random_bits((3, 5, 7), "f32"))
    source = call(command := tmp_path / "env/bin/swz", "gen", "permute", "--shape=3x5x7", "--perm=2,0,1")
    call(command, "run", "-", "--in=a.npy", "--out=b.npy", stdin=source, cwd=tmp_path)
    assert same_bits(np.load(tmp_path / "b.npy"), data.transpose(2, 0, 1))

    others = ["torch==2.11.*", "jax", "cupy-cuda13x", "pytest", "pytest-xdist"]
    call(python, "-m", "pip", "install", "--no-compile", f"{wheel}[cuda]", *others)
    shutil.copytree(ROOT / "python/tests", tmp_path / "tests")
    call(python, "-m", "pytest", "-q", "-n", "2", "tests", cwd=tmp_path)
    shutil.rmtree(tmp_path / "env")


def test_fetch_content(tmp_path, fast_compiler):
    embed = build_example(tmp_path, f"-DSWZ_GIT_URL={clone(tmp_path)}", "-DSWZ_PRECOMPILE_HEADERS=ON")
    check_transposes(tmp_path, embed, tmp_path / "build/_deps/swz-build/bin/swz")


def test_tarball(tmp_path):
    call("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (tarball,) = tmp_path.glob("swz-*.tar.gz")
    (prefix := tmp_path / "moved").mkdir()
    call("tar", "-xf", tarball, "--strip-components=1", "-C", prefix)
    shutil.rmtree(tmp_path / "_CPack_Packages")
    assert (prefix / "include/swz/IR/SwzInterfaces.td").exists()
    for tool in (prefix / "bin").iterdir():
        assert str(ROOT) not in call("ldd", tool)

    embed = build_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    check_transposes(tmp_path, embed, prefix / "bin/swz")
    (plugin,) = prefix.glob("lib*/libSwzPlugin.so")
    source = call(prefix / "bin/swz", "gen", "transpose", "--rows=64", "--cols=64", "--variant=swizzled")
    flags = [f"--load-dialect-plugin={plugin}", "--pass-pipeline=builtin.module(swz-lower)"]
    assert "arith.xori" in call(llvm_tool("mlir-opt"), *flags, stdin=source)

    (runtime,) = prefix.glob("lib*/libSwzCudaRuntime.so")
    assert "LLVM" not in call("ldd", runtime)

    # Each installed header stands alone.
    includes = [f"-I{prefix}/include", f"-isystem{llvm_tool('mlir-opt').parent.parent}/include"]
    for header in prefix.glob("include/**/*.h"):
        call("c++", "-std=c++17", "-fsyntax-only", "-x", "c++", *includes, header)


@pytest.mark.parametrize("release", [path for path in RELEASES if path.is_dir()], ids=lambda path: path.name)
def test_programs_of_earlier_releases(tmp_path, release):
    call("cmake", "--install", BIN.parent, "--prefix", prefix := tmp_path / "installed")
    assert [
        name for name in (release / "headers.txt").read_text().split() if not (prefix / "include" / name).exists()
    ] == []
    embed = build_example(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", source=release / "embed")
    check_transposes(tmp_path, embed, prefix / "bin/swz")
    call(embed.parent / "capi")
