"""What users pass as a kernel's source, as text with a name."""

import operator
import os
from collections.abc import Iterator, Mapping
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


def is_cupy(source: Any) -> bool:
    return is_instance(source, "cupy", "RawKernel") or is_instance(source, "cupy", "RawModule")


def compile_cupy(kernel: Any, debug_flag: str = "-lineinfo") -> Source:
    """CuPy keeps only machine code, so NVRTC compiles the source again, to PTX with line numbers."""
    from cupy._core.core import assemble_cupy_compiler_options
    from cupy.cuda import nvrtc

    options = [*assemble_cupy_compiler_options(kernel.options), "-ftz=true", "-default-device", debug_flag]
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
    if is_cupy(source):
        return [os.fsencode(source.file_path)] if source.code is None else compile_cupy(source), getattr(
            source, "name", ""
        )
    if "ptx" in getattr(source, "asm", ()):
        return Source(source.asm["ptx"].encode(), f"{source.name}.ptx"), ""
    if is_instance(source, "triton", "KernelInterface"):
        raise TypeError("this Triton kernel is not compiled; pass what its launch or its warmup() returns")
    return read_source(source), ""


def list_triton_parameters(kernel: Any) -> Iterator[tuple[str, str, Any]]:
    """The name and the type of each parameter of a compiled Triton kernel, and its value if that is compiled in."""

    def flatten(name: str, kind: Any, path: tuple[int, ...]) -> Iterator[tuple[str, str, Any]]:
        if isinstance(kind, tuple):
            for index, part in enumerate(kind):
                yield from flatten(f"{name}[{index}]", part, (*path, index))
        else:
            yield name, kind, kernel.src.constants.get(path)

    for index, (name, kind) in enumerate(kernel.src.signature.items()):
        yield from flatten(name, kind, (index,))


def count_ptx_parameters(kernel: Any, kind: str) -> int:
    if not kind.startswith("tensordesc"):
        return int(kind != "constexpr")
    # The shape and the strides follow either the tensor map, or a pointer, another copy of both, and a flag.
    rank = kind.partition("[")[2].partition("]")[0].count(",") + 1
    return 1 + 2 * rank if getattr(kernel.metadata, "tensordesc_meta", None) else 2 + 4 * rank


def read_triton_arguments(kernel: Any, args: Mapping[Any, int]) -> Iterator[tuple[int | str, int]]:
    """`args` by the indices that they have in the PTX, which lacks the parameters that Triton has specialised."""
    indices: dict[str, int] = {}
    constants = {}
    next_index = 0
    for name, kind, constant in list_triton_parameters(kernel):
        if kind == "constexpr":
            constants[name] = getattr(constant, "value", constant)
        elif kind.startswith(("i", "u", "*")):
            indices[name] = next_index
        next_index += count_ptx_parameters(kernel, kind)
    for key, value in args.items():
        if key in constants:
            if constants[key] != value:
                raise ValueError(f"this kernel was compiled for {key} = {constants[key]!r}, not {value!r}")
        elif isinstance(key, str) and key not in indices:
            raise ValueError(f"there is no integer parameter {key!r}, only {', '.join(indices)}")
        else:
            yield indices.get(key, key), value


def read_arguments(source: Any, args: Mapping[Any, int]) -> list[tuple[str, int]]:
    """Each parameter as `--arg` names it, and its value."""
    is_triton = "ptx" in getattr(source, "asm", ()) and any(isinstance(key, str) for key in args)
    pairs = read_triton_arguments(source, args) if is_triton else args.items()
    return [(key if isinstance(key, str) else str(operator.index(key)), operator.index(value)) for key, value in pairs]


def read_debug_ptx(source: Any, args: Mapping[Any, int]) -> bytes:
    """PTX whose debug information has the names that `args` needs, if `source` is CuPy's."""
    needs_names = is_cupy(source) and source.code is not None and any(isinstance(key, str) for key in args)
    return compile_cupy(source, "-G").text if needs_names else b""
