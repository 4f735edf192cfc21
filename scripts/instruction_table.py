#!/usr/bin/env python3
"""Prints lib/Target/Instructions.inc: which GPUs have each NVVM intrinsic, and from which PTX version on.

Nothing is copied from a manual. LLVM's back end is asked to compile a call to each intrinsic for each GPU, and
ptxas to accept the result. Run it again after a change of LLVM; it takes a few minutes.

Usage: instruction_table.py LLVM_PREFIX > lib/Target/Instructions.inc
"""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import takewhile
from pathlib import Path
from typing import Any

PREFIX = Path(sys.argv[1])
LLVM = ctypes.CDLL(str(PREFIX / "lib/libLLVM.so"))
ARCHS = {
    name: int(ptx)
    for name, ptx in re.findall(
        r'{"sm_(\w+)", \d+, (\d+)', (Path(__file__).parent.parent / "lib/Target/Arch.cpp").read_text()
    )
}
VERSIONS = [78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90]
# Textures and surfaces are older than every GPU here, and are a fifth of all intrinsics.
SKIPPED = re.compile(r"(tex|tld4|suld|sust|txq|suq)\.")
# Overloaded intrinsics that take one pointer type. The others are arithmetic, and are left out.
ON_POINTERS = re.compile(r"(wmma|ldmatrix|stmatrix|prefetch)\.")

# The oldest PTX version that has an intrinsic, on each GPU that has it.
Support = dict[str, int]


def api(name: str, *arguments: object) -> Any:
    function = getattr(LLVM, f"LLVM{name}")
    function.restype = ctypes.c_void_p
    return function(*(ctypes.c_void_p(a) if isinstance(a, int) else a for a in arguments))


def write_caller(name: str) -> str | None:
    """A function that calls the intrinsic with its own arguments, and returns the result."""
    full = f"llvm.nvvm.{name}".encode()
    number = api("LookupIntrinsicID", full, len(full)) & 0xFFFFFFFF
    overloads = (api("IntrinsicIsOverloaded", number) or 0) & 1
    if SKIPPED.match(name) or (overloads and not ON_POINTERS.match(name)):
        return None
    context = api("GetGlobalContext")
    pointer = ctypes.c_void_p(api("PointerTypeInContext", context, 0))
    module = api("ModuleCreateWithNameInContext", b"", context)
    text = ctypes.string_at(
        api("PrintValueToString", api("GetIntrinsicDeclaration", module, number, ctypes.byref(pointer), overloads))
    )
    declaration = re.search(r"declare (?:noundef |nonnull |range\(.*?\) )*(.*) (@\S+?)\((.*)\)", text.decode())
    assert declaration
    result, callee, parameters = declaration.groups()
    formal, actual = [], []
    for index, parameter in enumerate(filter(None, re.split(r", (?![^(]*\))", parameters))):
        kind = re.split(r" (?!x |addrspace|\w+>)", parameter)[0]
        lowest = re.search(r"range\(\w+ (-?\d+)", parameter)
        formal.append(f"{kind} %a{index}")
        # setmaxnreg takes a count of registers, but does not say so.
        constant = lowest[1] if lowest else 24 * name.startswith("setmaxnreg")
        actual.append(f"{kind} {constant}" if "immarg" in parameter else formal[-1])
    call = f"call {result} {callee}({', '.join(actual)})"
    body = f"{call}\nret void" if result == "void" else f"%r = {call}\nret {result} %r"
    return f"define {result} @probe({', '.join(formal)}) {{\n{body}\n}}"


def compile_here(source: str, arch: str, ptx: int) -> str:
    """The PTX of the function. LLVM ends the process if it cannot select an instruction."""
    triple, target, module, output, error = b"nvptx64-nvidia-cuda", *(ctypes.c_void_p() for _ in range(4))
    api("GetTargetFromTriple", triple, ctypes.byref(target), ctypes.byref(error))
    machine = api("CreateTargetMachine", target, triple, f"sm_{arch}".encode(), f"+ptx{ptx}".encode(), 1, 0, 0)
    text = api("CreateMemoryBufferWithMemoryRangeCopy", source.encode(), len(source), b"")
    api("ParseIRInContext", api("GetGlobalContext"), text, ctypes.byref(module), ctypes.byref(error))
    api("TargetMachineEmitToMemoryBuffer", machine, module, 0, ctypes.byref(error), ctypes.byref(output))
    code = ctypes.string_at(api("GetBufferStart", output), api("GetBufferSize", output)).decode()
    api("DisposeTargetMachine", machine)
    return code[code.index(".visible") :]


def compile_all(sources: dict[str, str], arch: str, ptx: int) -> dict[str, str]:
    """Those that compile. A child process works through the list, and is replaced whenever it dies."""
    names, done, codes = list(sources), 0, {}
    while done < len(names):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            os.close(2)
            for name in names[done:]:
                os.write(writer, (json.dumps(compile_here(sources[name], arch, ptx)) + "\n").encode())
            os._exit(0)
        os.close(writer)
        with open(reader) as lines:
            for line in lines:
                codes[names[done]] = json.loads(line)
                done += 1
        os.waitpid(child, 0)
        done += 1
    return codes


def ask_ptxas(codes: dict[str, str], arch: str, ptx: int) -> set[str]:
    """The functions that ptxas refuses for this GPU or this PTX version."""
    lines, owners = [f".version {ptx / 10}", f".target sm_{arch}", ".address_size 64"], [""] * 4
    for index, (name, code) in enumerate(codes.items()):
        lines += code.replace("probe", f"probe{index}").splitlines()
        owners += [name] * (len(lines) + 1 - len(owners))
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        print(*lines, sep="\n", file=file, flush=True)
        command = ["ptxas", f"-arch=compute_{arch}", file.name, "-o", os.devnull]
        complaints = subprocess.run(command, capture_output=True, text=True).stderr
    assert "Parsing error" not in complaints, complaints
    pattern = r"line (\d+); error.*(?:requires PTX ISA|(?:requires|not supported on) \.target)"
    return {owners[int(line)] for line in re.findall(pattern, complaints)}


def probe(arch: str, sources: dict[str, str]) -> dict[str, int]:
    """The oldest PTX version for each intrinsic that the GPU has."""

    def accepted(names: Iterable[str], ptx: int) -> list[str]:
        codes = compile_all({name: sources[name] for name in names}, arch, ptx)
        return sorted(codes.keys() - ask_ptxas(codes, arch, ptx))

    possible, versions = accepted(sources, VERSIONS[-1]), dict[str, int]()
    for ptx in (version for version in VERSIONS if version >= ARCHS[arch]):
        versions |= dict.fromkeys(accepted((name for name in possible if name not in versions), ptx), ptx)
    return versions


def summarize(supports: list[Support]) -> tuple[str, int]:
    """What all of these need: the GPUs that have any of them, and the oldest version that has any."""
    archs = [arch for arch in ARCHS if any(arch in support for support in supports)]
    ptx = min(max((v for arch, v in support.items() if v > ARCHS[arch]), default=0) for support in supports)
    return (f"{archs[0]}+" if archs == list(ARCHS)[-len(archs) :] else " ".join(archs)), ptx


def compress(table: dict[str, Support], inherited: tuple[str, int]) -> Iterator[tuple[str, str, int]]:
    """A row for the longest common prefix of these names, if it says more than a shorter one; then for each branch."""
    columns = zip(*(name.split(".") for name in table), strict=False)
    prefix = [words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns)]
    own = summarize(list(table.values()))
    if own != inherited:
        yield ".".join(prefix), *own
    branches: dict[str, dict[str, Support]] = {}
    for name, support in table.items():
        for word in name.split(".")[len(prefix) :][:1]:
            branches.setdefault(word, {})[name] = support
    for branch in branches.values():
        yield from compress(branch, own)


def main() -> None:
    for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter"):
        api(f"InitializeNVPTX{part}")
    names = re.findall(r"// llvm\.nvvm\.(\S+)", (PREFIX / "include/llvm/IR/IntrinsicsNVPTX.h").read_text())
    sources = {name: source for name in sorted(names) if (source := write_caller(name))}
    table: dict[str, Support] = {}
    with ProcessPoolExecutor() as processes:
        for arch, versions in zip(ARCHS, processes.map(probe, ARCHS, [sources] * len(ARCHS)), strict=True):
            for name, version in versions.items():
                table.setdefault(name.replace("_", "."), {})[arch] = version
    print("// Generated by scripts/instruction_table.py. Instructions.cpp says what a row means.")
    for prefix, archs, ptx in sorted(compress(table, (f"{next(iter(ARCHS))}+", 0))):
        print(f'{{"{prefix}", "{archs}", {ptx}}},')


if __name__ == "__main__":
    main()
