"""Another project can use swz, installed or fetched, with no path into this checkout."""

import shutil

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
    for source in (call(embed, "--mlir"), call(swz, "gen", "transpose", "--rows=32", "--cols=32")):
        assert ".entry transpose" in call(swz, "compile", "-", stdin=source)
        call(swz, "run", "-", "--in=a.npy", "--out=b.npy", stdin=source, cwd=folder)
        assert same_bits(np.load(folder / "b.npy"), data.T)
        (folder / "b.npy").unlink()


def test_fetch_content(tmp_path):
    for name in call("git", "ls-files", cwd=ROOT).splitlines():
        (tmp_path / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "origin" / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]):
        call("git", *command, cwd=tmp_path / "origin")
    embed = build_example(tmp_path, f"-DSWZ_GIT_URL=file://{tmp_path}/origin", "-DSWZ_PRECOMPILE_HEADERS=ON")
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
    source = call(prefix / "bin/swz", "gen", "transpose", "--rows=64", "--cols=64")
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
