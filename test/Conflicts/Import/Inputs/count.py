"""`count.py TEST ARCH [FLAG...]` counts each kernel of a test, and prints its name, its total and its reasons.

A kernel starts with `KERNEL name:`, and goes on through the indented lines after that. It has one warp, in which
`%a` and `%b` put every lane in the first bank of an array. `use %r1;` keeps a register alive.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

HEADER = """.version 9.0
.target {}
.address_size 64
.shared .align 128 .b32 first[2048], second[2048];
"""
KERNEL = """.entry {}(.param .u64 out, .param .u32 n, .param .u64 offset) .reqntid 32 {} {{
.reg .b32 %first, %a, %b, %t, %n, %r<16>; .reg .b64 %out, %d<4>; .reg .pred %p, %q;
ld.param.u64 %out, [out]; ld.param.u32 %n, [n]; mov.u32 %t, %tid.x; setp.lt.u32 %p, %t, 8;
mov.u32 %first, first; mad.lo.s32 %a, %t, 128, %first; mov.u32 %b, second; mad.lo.s32 %b, %t, 128, %b;
{}
}}
"""

test, arch, *flags = sys.argv[1:]
ptx = HEADER.format(arch)
for name, directives, body in re.findall(r"^KERNEL (\w+)(.*?):(.*(?:\n  .*)*)", Path(test).read_text(), re.MULTILINE):
    ptx += KERNEL.format(name, directives, re.sub(r"\buse ", "st.volatile.global.b32 [%out], ", body))
report = subprocess.run(
    ["swz", "conflicts", "-", "--json", *flags], input=ptx.encode(), stdout=subprocess.PIPE, check=True
)
for kernel in json.loads(report.stdout)["kernels"]:
    reasons = dict.fromkeys(access["reason"] for access in kernel["accesses"] if "reason" in access)
    print(f"{kernel['name']}:", kernel["wavefronts"], kernel["certainty"], *reasons)
