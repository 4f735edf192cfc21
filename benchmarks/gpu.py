"""Launches compiled kernels on PyTorch tensors from their manifests, and times contenders fairly."""

import ctypes
import statistics
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "harness"))

Action = Callable[[], object]
TORCH_TYPES = {
    "i8": torch.int8,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}
MAX_DYNAMIC_SHARED_SIZE_BYTES, LOCAL_SIZE_BYTES = 8, 3
TENSOR_MAP_TYPES = {1: 0, 2: 1, 4: 2, 8: 4}
DRIVER = ctypes.CDLL("libcuda.so.1")


def driver(function: str, *arguments: object) -> None:
    if status := getattr(DRIVER, function)(*arguments):
        raise RuntimeError(f"{function} failed with CUDA error {status}")


def arch() -> str:
    major, minor = torch.cuda.get_device_capability()
    return f"sm_{major}{minor}{'a' * (major == 9)}"


def tensor_map(argument: Mapping[str, Any], tensor: torch.Tensor) -> ctypes.Array[ctypes.c_char]:
    storage = ctypes.create_string_buffer(256)
    aligned = (ctypes.c_char * 128).from_buffer(storage, -ctypes.addressof(storage) % 128)
    rank, size = tensor.dim(), tensor.element_size()
    driver(
        "cuTensorMapEncodeTiled",
        aligned,
        TENSOR_MAP_TYPES[size],
        rank,
        ctypes.c_void_p(tensor.data_ptr()),
        (ctypes.c_uint64 * rank)(*reversed(argument["shape"])),
        (ctypes.c_uint64 * rank)(*(stride * size for stride in reversed(tensor.stride()[:-1]))),
        (ctypes.c_uint32 * rank)(*reversed(argument["box"])),
        (ctypes.c_uint32 * rank)(*[1] * rank),
        0,
        [0, 32, 64, 128].index(argument["swizzleBytes"]),
        [0, 64, 128, 256].index(argument["l2PromotionBytes"]),
        0,
    )
    return aligned


class Launcher:
    """Call it to launch the kernel, which is PTX or a cubin, on the default stream."""

    def __init__(self, code: str | bytes, kernel: Mapping[str, Any], *tensors: torch.Tensor) -> None:
        self.kernel, self.function, module = kernel, ctypes.c_void_p(), ctypes.c_void_p()
        driver("cuModuleLoadData", ctypes.byref(module), code.encode() if isinstance(code, str) else code)
        driver("cuModuleGetFunction", ctypes.byref(self.function), module, kernel["name"].encode())
        driver("cuFuncSetAttribute", self.function, MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel["dynamicSharedBytes"])
        self.values: list[Any] = [
            tensor_map(argument, tensor) if argument["kind"] == "tensorMap" else ctypes.c_void_p(tensor.data_ptr())
            for argument, tensor in zip(kernel["arguments"], tensors, strict=True)
        ]
        self.pointers = (ctypes.c_void_p * len(tensors))(*map(ctypes.addressof, self.values))

    def __call__(self) -> None:
        grid, block, shared = (self.kernel[key] for key in ("grid", "block", "dynamicSharedBytes"))
        driver("cuLaunchKernel", self.function, *grid, *block, shared, None, self.pointers, None)

    @property
    def shared_bytes(self) -> int:
        return int(self.kernel["staticSharedBytes"] + self.kernel["dynamicSharedBytes"])

    @property
    def spilled_bytes(self) -> int:
        size = ctypes.c_int()
        driver("cuFuncGetAttribute", ctypes.byref(size), LOCAL_SIZE_BYTES, self.function)
        return size.value


def race(actions: Mapping[str, Action], rounds: int = 7, launches: int = 5) -> dict[str, float]:
    """Median milliseconds for each action. They take turns, so that drift affects all alike."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(rounds):
        for name, action in actions.items():
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            # The GPU is busy with these while the host queues the timed launches.
            action()
            action()
            start.record()
            for _ in range(launches):
                action()
            end.record()
            end.synchronize()
            times[name].append(start.elapsed_time(end) / launches)
    return {name: statistics.median(values) for name, values in times.items()}
