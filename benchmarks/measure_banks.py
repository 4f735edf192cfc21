#!/usr/bin/env python3
"""Counts the wavefronts of single cp.async and atomic instructions with Nsight Compute. Prints a trace.

Each pattern is one launch of one warp that runs the instruction once.
"""

import csv
import json
import random
import subprocess
import tempfile
from pathlib import Path

PROGRAM = r"""
#include <cstdio>
struct Pattern { unsigned mask, offsets[32]; };
template <int Bytes, bool Bypass> __global__ void copy(Pattern p, const char *source) {
  extern __shared__ __align__(1024) char pool[];
  unsigned to = __cvta_generic_to_shared(pool) + p.offsets[threadIdx.x];
  const char *from = source + threadIdx.x * Bytes;
  if (!(p.mask >> threadIdx.x & 1)) return;
  if (Bypass) asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from));
  else asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes));
  asm volatile("cp.async.wait_all;");
}
template <class T> __global__ void atomic(Pattern p, char *sink) {
  extern __shared__ __align__(1024) char pool[];
  T *at = (T *)(pool + p.offsets[threadIdx.x]), *out = (T *)sink + threadIdx.x;
  if (p.mask >> threadIdx.x & 1) *out = sizeof(T) == 4 ? atomicAdd(at, *out) : atomicExch(at, *out);
}
int main() {
  char *memory;
  cudaMalloc(&memory, 4096);
  Pattern p;
  for (int form; scanf("%d %u", &form, &p.mask) == 2;) {
    for (unsigned &offset : p.offsets) scanf("%u", &offset);
    if (form == 0) copy<4, false><<<1, 32, 32768>>>(p, memory);
    if (form == 1) copy<8, false><<<1, 32, 32768>>>(p, memory);
    if (form == 2) copy<16, false><<<1, 32, 32768>>>(p, memory);
    if (form == 3) copy<16, true><<<1, 32, 32768>>>(p, memory);
    if (form == 4) atomic<unsigned><<<1, 32, 32768>>>(p, memory);
    if (form == 5) atomic<unsigned long long><<<1, 32, 32768>>>(p, memory);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
"""
FORMS = [("cp.async", 4, "ca"), ("cp.async", 8, "ca"), ("cp.async", 16, "ca"), ("cp.async", 16, "cg")]
FORMS += [("atomic", 4, "add"), ("atomic", 8, "exch")]
METRIC = "memory_l1_wavefronts_shared"


def patterns(rng: random.Random, size: int, may_repeat: bool) -> list[tuple[int, list[int]]]:
    """Strides and random draws, with all lanes and with some. Two copies to one place would be a race."""
    slots = [[lane * stride for lane in range(32)] for stride in (1, 2, 3, 4, 8, 16, 17, 32)]
    slots += [rng.sample(range(span), 32) for span in (32, 32, 64, 64, 256, 256)]
    if may_repeat:
        slots += [[lane // run for lane in range(32)] for run in (2, 4, 32)] + [
            rng.choices(range(64), k=32) for _ in range(3)
        ]
    return [(mask, [slot * size for slot in row]) for row in slots for mask in (2**32 - 1, rng.getrandbits(32))]


def main() -> None:
    rng = random.Random(0)
    cases = [
        (form, *pattern) for form, (op, size, _) in enumerate(FORMS) for pattern in patterns(rng, size, op == "atomic")
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "banks.cu").write_text(PROGRAM)
        subprocess.run(["nvcc", "-w", "-arch=native", "banks.cu", "-o", "banks"], cwd=folder, check=True)
        lines = "".join(f"{form} {mask} {' '.join(map(str, offsets))}\n" for form, mask, offsets in cases)
        command = ["ncu", "--csv", "--clock-control=none", f"--metrics={METRIC}", "./banks"]
        printed = subprocess.run(command, cwd=folder, input=lines, text=True, capture_output=True, check=True).stdout
    rows = csv.DictReader(line for line in printed.splitlines() if line.startswith('"'))
    for (form, mask, offsets), row in zip(cases, rows, strict=True):
        op, size, variant = FORMS[form]
        record = {"op": op, "variant": variant, "bytes": size, "mask": mask, "offsets": offsets}
        print(json.dumps({**record, "wavefronts": int(row["Metric Value"].split()[0])}, separators=(",", ":")))


if __name__ == "__main__":
    main()
