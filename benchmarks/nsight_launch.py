"""`nsight_launch.py FOLDER NAME...` runs one block of each NAME.cubin as NAME.json says, and prints each name after it.

It is the process that nsight.py profiles, and needs only the CUDA driver.
"""

import ctypes
import functools
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
SCALARS = {"f32": ctypes.c_float, "f64": ctypes.c_double}
driver = ctypes.CDLL("libcuda.so.1")


def cuda(name: str, *arguments: Any) -> None:
    if status := getattr(driver, name)(*arguments):
        sys.exit(f"{name} failed with error {status}")


def create(name: str, *arguments: Any) -> ctypes.c_void_p:
    handle = ctypes.c_void_p()
    cuda(name, ctypes.byref(handle), *arguments)
    return handle


@functools.cache
def random_bytes(data: str, size: int, seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    if data == "bits":
        return rng.bytes(size)
    dtype = np.dtype(data.replace("f", "float"))
    return rng.uniform(-1, 1, size // dtype.itemsize + 1).astype(dtype).tobytes()


def run(cubin: Path, launch: dict[str, Any]) -> None:
    """A parameter that `args` leaves out is 1 if it is a float, and else a buffer of random data."""
    module = create("cuModuleLoadData", cubin.read_bytes())
    function = create("cuModuleGetFunction", module, launch["kernel"].encode())
    size, shared = launch.get("buffer_bytes", 1 << 20), launch.get("shared", 0)
    values: list[Any] = []
    buffers = []
    for index, kind in enumerate(launch["parameters"]):
        given = launch["args"].get(str(index))
        if kind in SCALARS:
            values.append(SCALARS[kind](1 if given is None else given))
        elif given is not None:
            values.append(ctypes.c_int64(given))
        else:
            buffers.append(create("cuMemAlloc_v2", ctypes.c_size_t(size)))
            data = random_bytes(launch.get("data", "f32"), size, index)
            cuda("cuMemcpyHtoD_v2", buffers[-1], data, ctypes.c_size_t(size))
            values.append(buffers[-1])
    cuda("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
    pointers = (ctypes.c_void_p * len(values))(*map(ctypes.addressof, values))
    cuda("cuLaunchKernel", function, 1, 1, 1, *launch["block"], shared, None, pointers, None)
    cuda("cuCtxSynchronize")
    for buffer in buffers:
        cuda("cuMemFree_v2", buffer)


def main(folder: Path, names: list[str]) -> None:
    cuda("cuInit", 0)
    cuda("cuCtxSetCurrent", create("cuDevicePrimaryCtxRetain", 0))
    for name in names:
        run(folder / f"{name}.cubin", json.loads((folder / f"{name}.json").read_text()))
        print(name, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
