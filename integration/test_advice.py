"""Advice for CUDA C++, applied as it is given, compiled and counted again."""

import json
import shutil
import subprocess

import pytest
from swz_tools import BIN, ROOT, call, swz

KERNELS = ROOT / "test/Inputs/advice.cu"
pytestmark = pytest.mark.skipif(not shutil.which("nvcc") or not KERNELS.exists(), reason="needs nvcc and the inputs")


def count(path, *flags):
    report = json.loads(swz("conflicts", path, "--block=128", "--json", "--", *flags))
    return {kernel["name"]: kernel for kernel in report["kernels"]}


def get_pitch(buffer):
    return buffer["padding"]["row"] + buffer["padding"]["extra"]


def test_advice_holds(tmp_path):
    before = count(KERNELS)
    first = {name: kernel["buffers"][0] for name, kernel in before.items()}
    result, operands = sorted(before["reused_pool"]["buffers"], key=lambda buffer: -buffer["element_bytes"])
    advised = {
        "ODD_PITCH": get_pitch(first["odd_rows"]),
        "WIDE_PITCH": get_pitch(first["unsampled_vector"]),
        "MERGED_PITCH": get_pitch(first["gains_merging"]),
        "FLAT_PITCH": get_pitch(first["keeps_merging"]),
        "STRUCT_PITCH": get_pitch(first["odd_elements"]),
        "OPERAND_PITCH": get_pitch(operands),
        "RESULT_PITCH": get_pitch(result),
    }
    assert list(advised.values()) == [50, 36, 134, 132, 33, 72, 24]
    advised["PAIRS_INDEX"] = first["reversed_pairs"]["cure"]["index"]
    advised["VECTORS_INDEX"] = first["reversed_vectors"]["cure"]["index"]
    (tmp_path / "advised.h").write_text("".join(f"#define {name} ({value})\n" for name, value in advised.items()))
    after = count(KERNELS, "-DADVISED", "-include", str(tmp_path / "advised.h"))
    for name in set(before) - {
        "ring",
        "members",
        "bulk_copy",
        "random_bins",
        "full_memory",
        "slight_gain",
        "odd_sample",
    }:
        assert before[name]["advised"] == after[name]["wavefronts"] < before[name]["wavefronts"], name

    assert [first[name]["element_bytes"] for name in ("reversed_pairs", "reversed_vectors")] == [8, 4]
    assert "16 bytes as one vector" in first["reversed_vectors"]["advice"][1]
    assert [get_pitch(buffer) for buffer in before["members"]["buffers"]] == [33, 17]
    assert len(before["ring"]["buffers"]) == 1
    assert "allocate" in first["ring"]["advice"][-1]
    assert "^" in first["full_memory"]["cure"]["index"]
    for name, reason in {
        "bulk_copy": "bulk copy",
        "random_bins": "chance",
        "slight_gain": "%",
        "odd_sample": "--arg",
    }.items():
        assert "advised" not in before[name]
        assert reason in first[name]["reason"]


TILES = """\
#define SIDE 32
constexpr int kStride = SIDE;
template <typename T, int N> __global__ void declared(T *out) {
  __shared__ T tile[N][N];
  tile[threadIdx.y][threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void by_constant(float *out) {
  __shared__ float flat[SIDE * kStride];
  flat[threadIdx.y * kStride + threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = flat[threadIdx.x * kStride + threadIdx.y];
}"""

PROGRAM = """\
#include <tiles.cuh>
template __global__ void declared<float, SIDE>(float *);
__global__ void cast(float *out) {
  __shared__ float rows[32][32];
  ((float *)rows)[threadIdx.y * 32 + threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[threadIdx.x][threadIdx.y];
}
#define WIDTH 32
__global__ void shared_constant(float *out) {
  __shared__ float words[32 * WIDTH];
  words[threadIdx.y * WIDTH + threadIdx.x] = out[threadIdx.y * WIDTH];
  __syncthreads();
  out[threadIdx.x] = words[threadIdx.x * WIDTH + threadIdx.y];
}
__global__ void sized(float *out) {
  __shared__ float square[32][32];
  square[threadIdx.x][threadIdx.y] = sizeof(square[0]);
  __syncthreads();
  out[threadIdx.x] = square[threadIdx.y][threadIdx.x];
}
"""


def test_fix_edits_only_what_nothing_else_depends_on(tmp_path):
    header = tmp_path / "include/tiles.cuh"
    header.parent.mkdir()
    header.write_text(TILES)
    (tmp_path / "k.cu").write_text(PROGRAM)
    command = [BIN / "swz", "conflicts", "k.cu", "--block=32,32", "--fix", "--", "-Iinclude"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert header.read_text() == TILES
    call("git", "apply", "-p0", stdin=done.stdout, cwd=tmp_path)
    assert header.read_text() == TILES.replace("[N][N]", "[N][N + 1]").replace("= SIDE;", "= SIDE + 1;")
    assert (tmp_path / "k.cu").read_text() == PROGRAM
    assert "by_constant takes 64 wavefronts with this diff, instead of 1056" in done.stderr
    for reason in ("'rows' in cast: something else depends", "line 12 also uses WIDTH", "line 18 depends on its size"):
        assert reason in done.stderr
