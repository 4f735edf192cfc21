"""`swz compile` and `--swz-to-ptx` agree with each other, and with ptxas."""

import json
import re
from random import Random

import pytest
from example_kernels import EXAMPLES
from small_kernels import kernel
from swz_tools import ToolError, generate, swz

POOL = "memref<?xi8, #gpu.address_space<workgroup>>"


def get_assembly(binary):
    text = re.search(r'assembly = "([^"]*)"', binary)[1]
    return re.sub(r"\\([0-9A-F]{2})", lambda match: chr(int(match[1], 16)), text)


SOURCES = {
    **{example.name: lambda example=example: example.plain for example in EXAMPLES},
    "gather": lambda: generate("transpose", rows=1001, cols=777, type="i8"),
    "tma": lambda: generate("transpose", rows=256, cols=256, variant="tma"),
    "mma_sync": lambda: generate("matmul", m=256, n=256, k=256),
    "wgmma": lambda: generate("matmul", m=256, n=256, k=256, variant="wgmma"),
}


@pytest.mark.parametrize("name", SOURCES)
def test_both_ways_give_the_same_ptx(swz_opt, name):
    source = SOURCES[name]()
    assert get_assembly(swz_opt(source, "--swz-to-ptx=arch=sm_90a")) == swz(
        "compile", "-", "--arch=sm_90a", stdin=source
    )


def test_a_dumped_pipeline_can_be_replayed(swz_opt, tmp_path):
    """All at once, and also one pass at a time, through text."""
    source, dump = SOURCES["tma"](), tmp_path / "dump.mlir"
    expected = swz_opt(source, "--swz-to-ptx", f"--mlir-generate-reproducer={dump}")
    assert swz_opt(dump.read_text(), "--run-reproducer") == expected
    pipeline = re.search(r'pipeline: "builtin.module\((.*)\)"', dump.read_text())[1]
    scope = "{}"
    for opens, name, closes in re.findall(r"(gpu\.module\()?([\w-]+(?:\{.*?\})?)(\))?", pipeline):
        scope = "gpu.module({})" if opens else scope
        source = swz_opt(source, f"--pass-pipeline=builtin.module({scope.format(name)})", "--mlir-print-op-generic")
        scope = "{}" if closes else scope
    assert get_assembly(source) == get_assembly(expected)


@pytest.mark.parametrize(
    "body",
    [
        "%a = memref.alloc() : memref<30000xf32, 3>\n%b = memref.alloc() : memref<30000xf32, 3>\nmemref.copy %a, %b : memref<30000xf32, 3> to memref<30000xf32, 3>",
        "nvvm.wgmma.fence.aligned",
        "linalg.softmax dimension(0) ins(%m : memref<8xf32>) outs(%m : memref<8xf32>)",
    ],
    ids=["shared_memory", "instruction", "unconverted"],
)
def test_both_ways_give_the_same_error(swz_opt, body):
    messages = []
    for way in (lambda source: swz_opt(source, "--swz-to-ptx"), lambda source: swz("compile", "-", stdin=source)):
        with pytest.raises(ToolError) as caught:
            way(kernel("%m: memref<8xf32>", body))
        messages.append(re.search(r"<stdin>:\d+:\d+: error: .*", str(caught.value))[0])
    assert messages[0] == messages[1]


def write_buffers(seed):
    """Up to three kernels with attributions, allocations, globals that they share, mbarriers and a pool."""
    rng = Random(seed)

    def draw_type():
        return f"memref<{rng.choice([1, 3, 9, 100, 129, 1000])}xi8, 3>"

    def draw_alignment():
        return f"{{alignment = {rng.choice([1, 4, 16, 64, 256, 1024])}}}"

    shared = {f"@g{index}": draw_type() for index in range(3)}
    lines = [
        f'memref.global "private" {name} : {type_} = uninitialized {draw_alignment()}' for name, type_ in shared.items()
    ]
    for number in range(rng.randint(1, 3)):
        own = draw_type()
        lines.append(f"gpu.func @k{number}(%i: index, %j: index, %out: memref<?xi8>) workgroup(%own: {own}) kernel {{")
        buffers = {"%own": own} if rng.random() < 0.7 else {}
        for index, kind in enumerate(rng.sample([*shared, "alloc", "alloc", "pool", "mbarrier"], rng.randrange(6))):
            name = f"%b{index}"
            if kind == "mbarrier":
                group = f"!nvgpu.mbarrier.group<memorySpace = 3, num_barriers = {rng.randint(1, 5)}>"
                lines += [f"{name} = nvgpu.mbarrier.create -> {group}", f"nvgpu.mbarrier.init {name}[%i], %j : {group}"]
                continue
            buffers[name] = shared.get(kind) or (POOL if kind == "pool" else draw_type())
            op = {"pool": "gpu.dynamic_shared_memory", "alloc": f"memref.alloc() {draw_alignment()}"}.get(
                kind, f"memref.get_global {kind}"
            )
            lines.append(f"{name} = {op} : {buffers[name]}")
        for name, type_ in buffers.items():
            lines += [
                f"{name}_in = memref.load %out[%j] : memref<?xi8>",
                f"memref.store {name}_in, {name}[%i] : {type_}",
                "gpu.barrier",
            ]
            lines += [
                f"{name}_out = memref.load {name}[%j] : {type_}",
                f"memref.store {name}_out, %out[%i] : memref<?xi8>",
            ]
        lines.append("gpu.return }")
    return "\n".join(["gpu.module @m {", *lines, "}"])


def test_static_shared_bytes_are_those_of_ptxas(ptxas, tmp_path, seeds):
    for seed in seeds:
        ptx = swz("compile", "-", f"--manifest={tmp_path}/k.json", stdin=write_buffers(seed))
        kernels = json.loads((tmp_path / "k.json").read_text())["kernels"]
        assert {entry["name"]: entry["staticSharedBytes"] for entry in kernels} == ptxas(ptx, "sm_90"), seed


ARCHS = ["sm_75", "sm_80", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100f", "sm_120", "sm_120f"]
INSTRUCTIONS = {
    "cp_async": "nvvm.cp.async.shared.global %s, %g, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>",
    "redux": "%r = nvvm.redux.sync add %i, %i : i32 -> i32\nllvm.store %r, %g : i32, !llvm.ptr<1>",
    "float_redux": "%r = nvvm.redux.sync fmax %f, %i : f32 -> f32\nllvm.store %r, %g : f32, !llvm.ptr<1>",
    "fp8": "%r = nvvm.convert.f32x2.to.f8x2 %f, %f {rnd = #nvvm.fp_rnd_mode<rn>, sat = #nvvm.sat_mode<satfinite>} : i16 (f8E4M3FN)\nllvm.store %r, %g : i16, !llvm.ptr<1>",
    "mbarrier": "nvvm.mbarrier.init %s, %i : !llvm.ptr<3>, i32",
    "expect_tx": "nvvm.mbarrier.expect_tx %s, %i : !llvm.ptr<3>, i32",
    "try_wait": "nvvm.mbarrier.try_wait.parity %s, %i, %i : !llvm.ptr<3>, i32, i32",
    "cluster": "nvvm.cluster.arrive",
    "elect": "%r = nvvm.elect.sync -> i1\nllvm.store %r, %g : i1, !llvm.ptr<1>",
    "tensormap_fence": "%n = arith.constant 128 : i32\nnvvm.fence.proxy.acquire #nvvm.mem_scope<gpu> %p, %n",
    "wide_atomic": "%n = arith.extui %i : i32 to i128\n%r = llvm.atomicrmw xchg %g, %n monotonic : !llvm.ptr<1>, i128\nllvm.store %r, %p : i128, !llvm.ptr",
    "cluster_fence": 'llvm.fence syncscope("cluster") seq_cst',
    "wgmma": "nvvm.wgmma.fence.aligned",
    "setmaxnreg": "nvvm.setmaxregister decrease 40",
    "st_bulk": "%n = arith.constant 128 : i64\nnvvm.st.bulk %s, size = %n : !llvm.ptr<3>",
    "tcgen05": "nvvm.tcgen05.fence #nvvm.tcgen05_fence<before>",
}


@pytest.mark.parametrize("name", INSTRUCTIONS)
def test_instructions_are_accepted_where_ptxas_accepts_them(ptxas, name):
    source = kernel("%p: !llvm.ptr, %s: !llvm.ptr<3>, %g: !llvm.ptr<1>, %i: i32, %f: f32", INSTRUCTIONS[name])
    compiled = {}
    for arch in ARCHS:
        try:
            compiled[arch] = swz("compile", "-", f"--arch={arch}", stdin=source)
        except ToolError as error:
            assert re.search(rf"<stdin>:\d+:\d+: error: .* needs .*, but the architecture is {arch}", str(error))
    assert compiled
    for arch in ARCHS:
        if arch in compiled:
            ptxas(compiled[arch], arch)
            continue
        moved = re.sub(r"\.version .*\n\.target .*", f".version 9.0\n.target {arch}", next(iter(compiled.values())))
        with pytest.raises(ToolError, match=r"requires \.target|not supported on \.target"):
            ptxas(moved, arch)
