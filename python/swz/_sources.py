"""What users pass as a kernel's source, as text with a name."""

import os
from typing import Any

from swz import _core
from swz._libraries import is_instance
from swz._programs import Source


def as_path(source: object) -> bytes | None:
    # A string is a path unless it has a brace or a newline. The text of any kernel has a brace.
    if isinstance(source, os.PathLike) or (isinstance(source, str) and source.strip() and not set(source) & set("{\n")):
        path = os.fsencode(source)
        return b"./-" if path == b"-" else path
    return None


def read_source(source: object) -> Source:
    if path := as_path(source):
        return Source(_core.read_path(path), path.decode(errors="replace"))
    if isinstance(source, str | bytes):
        return Source(source.encode() if isinstance(source, str) else source, "<source>")
    raise TypeError(f"expected text or a path, but got {type(source).__name__}")


def compile_cupy(kernel: Any) -> Source:
    """CuPy keeps only machine code, so NVRTC compiles the source again, to PTX with line numbers."""
    from cupy._core.core import assemble_cupy_compiler_options
    from cupy.cuda import nvrtc

    options = [*assemble_cupy_compiler_options(kernel.options), "-ftz=true", "-default-device", "-lineinfo"]
    if not any(option.startswith(("-arch", "--gpu-arch")) for option in options):
        options.append("-arch=compute_90")
    expressions = (
        kernel.name_expressions if hasattr(kernel, "name_expressions") else kernel.__getstate__()["name_expressions"]
    )
    program = nvrtc.createProgram(kernel.code, "<cupy>", (), ())
    try:
        for expression in expressions or ():
            nvrtc.addNameExpression(program, expression)
        nvrtc.compileProgram(program, options)
        return Source(nvrtc.getPTX(program), "<cupy>.ptx")
    except nvrtc.NVRTCError:
        raise _core.Error(nvrtc.getProgramLog(program)) from None
    finally:
        nvrtc.destroyProgram(program)


def read_kernels(source: Any) -> tuple[Source | list[bytes], str]:
    """The text of `source`, or the paths of its files, and the name of the kernel that is meant, if there is one.

    Also takes what other compilers have made.
    """
    if path := as_path(source):
        return [path], ""
    if isinstance(source, list | tuple):
        paths = [path for each in source if (path := as_path(each))]
        if not paths or len(paths) < len(source):
            raise TypeError("a list of sources must have one or more paths, and nothing else")
        return paths, ""
    if is_instance(source, "cupy", "RawKernel") or is_instance(source, "cupy", "RawModule"):
        return [os.fsencode(source.file_path)] if source.code is None else compile_cupy(source), getattr(
            source, "name", ""
        )
    if "ptx" in getattr(source, "asm", ()):
        return Source(source.asm["ptx"].encode(), f"{source.name}.ptx"), ""
    if is_instance(source, "triton", "KernelInterface"):
        raise TypeError("this Triton kernel is not compiled; pass what its launch or its warmup() returns")
    return read_source(source), ""
