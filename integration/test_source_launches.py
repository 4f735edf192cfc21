"""The launches and the names of parameters that swz conflicts reads from CUDA C++."""

import json

import pytest
from swz_tools import ToolError, swz

KERNELS = """
struct Shape { bool isPadded; int strides[3]; };
struct Problem : Shape { float *out; long rows; };
namespace {
template <int Scale> __global__ void fields(const __grid_constant__ Problem problem, int which) {
  extern __shared__ volatile float pool[];
  for (int row = 0; row < problem.rows; ++row)
    pool[threadIdx.x * (Scale * problem.strides[which] + problem.isPadded)] = row;
}
}
extern "C" __global__ void strided(float *out, int stride) {
  __shared__ volatile float tile[4096];
  tile[threadIdx.x * stride] = 1;
  if (out) out[0] = tile[0];
}
"""


def count(tmp_path, text, *flags):
    (tmp_path / "k.cu").write_text(text)
    found = {}
    for kernel in json.loads(swz("conflicts", tmp_path / "k.cu", "--json", *flags))["kernels"]:
        found.setdefault(kernel["name"].split("::")[-1], []).append(kernel)
    return found


def summarize(kernels):
    return [(kernel["block"][0], kernel["wavefronts"], kernel["certainty"]) for kernel in kernels]


def test_constants_reach_the_launches(nvcc, tmp_path):
    host = """
    __global__ void __launch_bounds__(256) shaped() {
      __shared__ volatile float tile[16][32];
      tile[threadIdx.y][threadIdx.x] = 1;
    }
    int opaque(); struct Held { ~Held(); int get() { return 32; } };
    void run(float *out, int rows) {
      Problem problem{{false, {1, 4, opaque()}}, out, rows};
      fields<2><<<(rows + 1) / 2, dim3(64), rows * 1024>>>(problem, 1);
      if (opaque()) strided<<<1, 32>>>(nullptr, Held().get());
      else strided<<<1, 96>>>(nullptr, 2);
      strided<<<1, 128>>>(nullptr, opaque());
      shaped<<<1, dim3(opaque(), 16)>>>();
    }
    int main() { run(nullptr, 5); }
    """
    found = count(tmp_path, KERNELS + host, "--", "-O0", "-Xcompiler", "-O0", "-include", "vector")
    assert summarize(found["fields<2>"]) == [(64, 80, "exact")]
    assert "k.cu:24 (grid 3x1x1; 5120 dynamic shared bytes" in found["fields<2>"][0]["launch"]
    assert summarize(found["strided"]) == [(32, 32, "exact"), (96, 6, "exact"), (128, 128, "sampled")]
    assert summarize(found["shaped"]) == [(0, None, "unknown")]
    assert "threadIdx.y" in found["shaped"][0]["reason"]


def test_arguments_by_name(nvcc, tmp_path):
    text = KERNELS + "void *address = (void *)fields<1>;"
    names = ["problem.rows=3", "problem.isPadded=true", "problem.strides[2]=7", "which=2", "stride=4", "out=0"]
    found = count(tmp_path, text, "--block=32", *(f"--arg={name}" for name in names))
    assert summarize(found["fields<1>"] + found["strided"]) == [(32, 24, "exact"), (32, 4, "exact")]
    with pytest.raises(ToolError, match=r"no integer parameter or field 'rows', only problem\.rows, "):
        count(tmp_path, text, "--block=32", "--arg=rows=3")
