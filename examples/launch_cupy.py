"""Launches a generated f32 transpose on a CuPy array. Usage: launch_cupy.py KERNEL.ptx MANIFEST.json

For a PyTorch tensor, `cupy.from_dlpack(tensor)` gives an array that shares its memory.
"""

import json
import sys
from pathlib import Path

import cupy

kernel = json.loads(Path(sys.argv[2]).read_text())["kernels"][0]
transpose = cupy.RawModule(path=sys.argv[1]).get_function(kernel["name"])
transpose.max_dynamic_shared_size_bytes = kernel["dynamicSharedBytes"]
source, target = (cupy.random.random(argument["shape"], dtype="f4") for argument in kernel["arguments"])
transpose(tuple(kernel["grid"]), tuple(kernel["block"]), (source, target), shared_mem=kernel["dynamicSharedBytes"])
print("transposed:", bool((target == source.swapaxes(-1, -2)).all()))
