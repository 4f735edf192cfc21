"""launch.py IMAGE STRIDE... launches strided.ptx through the driver, with each stride. The stride `crash` aborts."""

import ctypes
import os
import struct
import sys
from pathlib import Path

driver = ctypes.CDLL("libcuda.so.1")
context, module, function, memory = (ctypes.c_void_p() for _ in range(4))


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuModuleLoadData", ctypes.byref(module), Path(sys.argv[1]).read_bytes())
call("cuModuleGetFunction", ctypes.byref(function), module, b"strided")
for number, word in enumerate(sys.argv[2:]):
    if word == "crash":
        os.abort()
    call("cuMemAlloc_v2", ctypes.byref(memory), ctypes.c_size_t(4096))
    stride, size = ctypes.c_int(int(word)), ctypes.c_size_t(12)
    packed = ctypes.create_string_buffer(struct.pack("Qi", memory.value, stride.value))
    apart = (ctypes.c_void_p * 2)(ctypes.addressof(memory), ctypes.addressof(stride))
    extra = (ctypes.c_void_p * 5)(1, ctypes.addressof(packed), 2, ctypes.addressof(size), 0)
    call("cuLaunchKernel", function, 3, 1, 1, 64, 1, 1, 16, None, *((None, extra) if number % 2 else (apart, None)))
