"""Every integer instruction that swz lifts from PTX, on awkward operands, with a checksum over the lanes.

Run on a GPU host with CuPy, this prints test/Inputs/ptx_integers.json.
"""

import json
import tempfile
from collections.abc import Callable

# Inputs: a, b and c have 32 bits, A, B and C 64, h and i 16. n and m count to 70, and p and q are predicates.
# Results: r has 32 bits, R 64 and g 16, and s and t are predicates.
WIDTHS = {"16": ("%g", "%h", "%i"), "32": ("%r", "%a", "%b"), "64": ("%R", "%A", "%B")}


def instructions() -> list[str]:
    found = []
    for bits, (result, a, b) in WIDTHS.items():
        for sign in "su":
            for name in ("add", "sub", "mul.lo", "mul.hi", "div", "rem", "min", "max"):
                found.append(f"{name}.{sign}{bits} {result}, {a}, {b}")
            found += [f"mad.{half}.{sign}{bits} {result}, {a}, {b}, {a}" for half in ("lo", "hi")]
            found += [f"shr.{sign}{bits} {result}, {a}, {count}" for count in ("%n", 5, 64)]
            found += [f"setp.{relation}.{sign}{bits} %s|%t, {a}, {b}" for relation in ("lt", "le", "gt", "ge", "ne")]
            found += [f"cvt.{to}.{sign}{bits} {into}, {a}" for to, into in [("s8", "%r"), ("u16", "%r"), ("s64", "%R")]]
        found += [f"{name}.b{bits} {result}, {a}, {b}" for name in ("and", "or", "xor")]
        found += [f"{name}{bits} {result}, {a}" for name in ("not.b", "cnot.b", "neg.s", "abs.s")]
        found += [f"shl.b{bits} {result}, {a}, %n", f"selp.b{bits} {result}, {a}, {b}, %p"]
        if bits != "16":
            found += [f"bfe.{sign}{bits} {result}, {a}, {field}" for sign in "su" for field in ("%n, %m", "4, 7")]
            found += [f"bfi.b{bits} {result}, {a}, {b}, {field}" for field in ("%n, %m", "4, 7")]
            found += [f"{name}{bits} %r, {a}" for name in ("popc.b", "clz.b", "bfind.u", "bfind.s", "bfind.shiftamt.s")]
            found.append(f"brev.b{bits} {result}, {a}")
    for sign in "su":
        found += [f"mul.wide.{sign}32 %R, %a, %b", f"mul.wide.{sign}16 %r, %h, %i", f"mad.wide.{sign}32 %R, %a, %b, %C"]
        found += [f"mul24.{half}.{sign}32 %r, %a, %b" for half in ("lo", "hi")]
        found += [f"mad24.lo.{sign}32 %r, %a, %b, %c", f"cvt.u32.{sign}8 %r, %a", f"set.lt.u32.{sign}32 %r, %a, %b"]
        found += [f"szext.{mode}.{sign}32 %r, %a, %n" for mode in ("clamp", "wrap")]
    for mode in ("clamp", "wrap"):
        found += [f"shf.{way}.{mode}.b32 %r, %a, %b, %n" for way in "lr"] + [f"bmsk.{mode}.b32 %r, %n, %m"]
    for mode in ("up", "down", "bfly", "idx"):
        found += [f"shfl.sync.{mode}.b32 %r|%s, %a, {how}, -1" for how in ("%n, 31", "3, 0x1807", "2, 0x1000")]
    found += [f"setp.lo.{join}.u32 %s|%t, %a, %b, !%p" for join in ("and", "or", "xor")]
    found += [f"vote.sync.{mode}.pred %s, %p, -1" for mode in ("any", "all", "uni")]
    found += [f"lop3.b32 %r, %a, %b, %c, {table}" for table in (0x1A, 0xE8)]
    found += [f"mov.u32 %r, %lanemask_{relation}" for relation in ("eq", "lt", "le", "gt", "ge")]
    found += [
        "prmt.b32 %r, %a, %b, %c",
        "mov.b64 %R, {%a, %b}",
        "mov.b64 {%r, _}, %A",
        "mov.b32 {_, %g}, %a",
        "xor.pred %s, %p, %q",
        "not.pred %s, %p",
        "vote.sync.ballot.b32 %r, !%p, -1",
        "elect.sync _|%s, -1",
        "activemask.b32 %r",
        "@!%p add.s32 %r, %a, -7",
    ]
    return found


def write_kernel(finish: Callable[[int], str]) -> str:
    """One warp runs each instruction in turn. `finish(index)` uses its checksum, which is in %sum."""
    lines = [
        ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry integers(.param .u64 out) .reqntid 32 {",
        ".reg .b16 %g, %h, %i; .reg .b32 %r, %a, %b, %c, %n, %m, %x, %lane, %sum; .reg .b64 %R, %A, %B, %C, %out;",
        ".reg .pred %p, %q, %s, %t; .shared .b32 word; ld.param.u64 %out, [out]; mov.u32 %lane, %laneid;",
        # Every fourth lane has small operands, so that quotients and counts of zeros vary.
        "mad.lo.s32 %a, %lane, 0x9E3779B1, 0x12345; mad.lo.s32 %b, %a, 0x85EBCA6A, 0x7777; mul.lo.s32 %c, %a, %b;",
        "and.b32 %x, %lane, 3; setp.eq.s32 %q, %x, 0; @%q shr.s32 %a, %a, 24; @%q shr.s32 %b, %b, 27; or.b32 %b, %b, 1;",
        "mul.wide.s32 %A, %a, %c; mul.wide.s32 %B, %b, 0x10003; mul.wide.u32 %C, %c, %c; setp.lt.s32 %p, %c, 0;",
        "cvt.u16.u32 %h, %a; cvt.u16.u32 %i, %b; shr.u32 %n, %c, 8; rem.u32 %n, %n, 71; rem.u32 %m, %c, 71;",
    ]
    for index, instruction in enumerate(instructions()):
        lines += [
            "mov.b32 %r, 0; mov.b64 %R, 0; mov.b16 %g, 0; mov.pred %s, 0; mov.pred %t, 0;",
            f"{instruction};",
            "mov.b64 {%sum, %x}, %R; mad.lo.s32 %sum, %x, 3, %sum; add.s32 %sum, %sum, %r; cvt.u32.u16 %x, %g;",
            "add.s32 %sum, %sum, %x; @%s add.s32 %sum, %sum, 5; @%t add.s32 %sum, %sum, 11;",
            "mad.lo.s32 %x, %lane, 0x3C6EF372, 1; mul.lo.s32 %sum, %sum, %x;",
            *(f"shfl.sync.bfly.b32 %x, %sum, {step}, 31, -1; add.s32 %sum, %sum, %x;" for step in (1, 2, 4, 8, 16)),
            finish(index),
        ]
    return "\n".join([*lines, "ret;\n}\n"])


def main() -> None:
    import cupy

    sums = cupy.zeros(len(instructions()), "u4")
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
        file.write(write_kernel(lambda index: f"st.global.u32 [%out + {4 * index}], %sum;"))
        file.flush()
        cupy.RawModule(path=file.name).get_function("integers")((1,), (32,), (sums,))
    print(json.dumps(dict(zip(instructions(), sums.tolist(), strict=True)), indent=0))


if __name__ == "__main__":
    main()
