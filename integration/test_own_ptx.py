"""The report on a kernel equals the report on the PTX that swz makes of it, which checks every step between."""

import json
import re
import subprocess

import pytest
from example_kernels import EXAMPLES
from swz_tools import BIN, ROOT, compile_kernel, count_conflicts, generate, swz

TRANSPOSES = [
    dict(rows=rows, cols=cols, type=element)
    for rows, cols in [(1024, 1024), (8191, 8193), (197, 768), (1 << 20, 24)]
    for element in ("i8", "f16", "f32", "f64")
]
TRANSPOSES += [dict(rows=256, cols=256, variant=variant) for variant in ("conflicted", "padded", "swizzled", "tma")]
MATMULS = [dict(m=256, n=256, k=256, variant=variant) for variant in ("plain", "padded", "swizzled", "wgmma")]

KERNELS = [path for path in sorted(ROOT.glob("*/kernels/*.mlir")) if not path.stem.endswith("_padded")]


def name(flags):
    return "-".join(map(str, flags.values()))


def compare(source):
    ptx, launch = compile_kernel(source, "--arch=sm_90a")
    sizes = [f"--{key}={','.join(map(str, launch[key]))}" for key in ("block", "grid") if launch[key]]
    (compiled,) = json.loads(swz("conflicts", "-", "--json", *sizes, stdin=ptx))["kernels"]
    written = count_conflicts(source)
    assert written["wavefronts"]
    reasons = " ".join(access.get("reason", "") for access in written["accesses"])
    # Addresses that depend on data are counted on two different samples.
    # And where the report warns of it, LLVM may drop a dead store and its loads.
    tolerance = 0.1 if "random data" in reasons else 0.01 if "drop it" in reasons else 0
    droppable = [access for access in written["accesses"] if "drop it" in access.get("reason", "")]
    for field in ("wavefronts", "ideal"):
        # A load that only repeats the last stores goes as a whole.
        if written[field] - compiled[field] not in [access[field] for access in droppable]:
            assert compiled[field] == pytest.approx(written[field], rel=tolerance), field


@pytest.mark.parametrize("form", ["plain", "padded"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_examples(example, form):
    compare(getattr(example, form))


@pytest.mark.parametrize("padding", [0, 4096])
@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_the_remarks_add_up_to_the_compiled_code(swz_opt, libdevice, path, padding):
    command = [BIN / "swz-opt", f"--swz-auto-swizzle=max-padding-bytes={padding}", path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    # Buffers that were interleaved get a second remark, on the layout of their array.
    figures = re.findall(
        r"remark: (?!interleaved).*?(?:([\d.]+) after|(?:conflicts \(|(?:keeps|beats|reduce|on) its )([\d.]+))",
        done.stderr,
    )
    # The choice gives no figure for a buffer that it may not change.
    if not re.search("left alone: it (already has an encoding|may share its bytes)", done.stderr):
        assert sum(float("".join(each)) for each in figures) == count_conflicts(done.stdout)["wavefronts"]
    compare(done.stdout)


def test_the_tutorial():
    compare((ROOT / "examples/kernels/transpose.mlir").read_text())


@pytest.mark.parametrize("flags", TRANSPOSES, ids=name)
def test_transposes(flags):
    compare(generate("transpose", **flags))


@pytest.mark.parametrize("flags", MATMULS, ids=name)
def test_matmuls(flags):
    compare(generate("matmul", **flags))
