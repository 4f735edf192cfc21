"""swz verify passes right kernels, and names what differs in wrong ones."""

import numpy as np
import pytest
from small_kernels import kernel
from swz_tools import ROOT, ToolError, generate, swz

KERNELS = sorted((ROOT / "benchmarks/kernels").glob("*.mlir"))
CHOICES = ["", "--auto-swizzle", "--max-padding-bytes=4096"]


def verify(source, *flags):
    return swz("verify", "-", *flags, stdin=source)


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)
def test_the_benchmark_kernels_on_the_gpu(gpu, path, choice):
    assert "all blocks" in swz("verify", path, "--device=cuda", "--blocks=1", *choice.split())


@pytest.mark.parametrize("name", ["aes_table", "bitonic", "conv", "hist", "merge_path", "stockham", "tridiagonal"])
def test_some_benchmark_kernels_with_their_facts_asserted(libdevice, name):
    printed = swz("verify", ROOT / f"benchmarks/kernels/{name}.mlir", "--max-padding-bytes=4096", "--assert-facts")
    assert "agrees with its plain lowering" in printed and "on the CPU" in printed


def test_what_the_cpu_cannot_run_goes_to_the_gpu(hopper):
    printed = verify(generate("matmul", m=256, n=256, k=256, variant="wgmma"))
    assert "agrees" in printed and "on the CPU" not in printed


def test_the_cpu_alone_names_the_op_that_it_lacks():
    with pytest.raises(ToolError, match=r":\d+:\d+: error: .*CPU"):
        verify(generate("transpose", rows=64, cols=64, variant="tma"), "--device=cpu")


def scale(factor, only="%t"):
    """Row 1 of the third argument becomes the second's, times `factor` in the thread `only`."""
    return kernel(
        "%n: i32, %in: memref<4xi32>, %out: memref<2x4xi32>",
        f"""%c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %v = memref.load %in[%t] : memref<4xi32>
        %factor = arith.constant {factor} : i32
        %scaled = arith.muli %v, %factor : i32
        %chosen = arith.cmpi eq, %t, {only} : index
        %w = arith.select %chosen, %scaled, %v : i32
        memref.store %w, %out[%c1, %t] : memref<2x4xi32>""",
        threads=4,
    )


def test_against_names_the_first_element_that_differs(device, tmp_path):
    (tmp_path / "other.mlir").write_text(scale(1))
    np.save(tmp_path / "in.npy", np.array([5, 6, -7, 8], "i4"))
    flags = [f"--against={tmp_path}/other.mlir", f"--device={device}"]
    assert "agrees with" in verify(scale(1, only="%c2"), *flags)
    with pytest.raises(ToolError, match=r"exited 1: error: @k differs .* in argument 2, element \[1, 2\] is"):
        verify(scale(3, only="%c2"), *flags)
    with pytest.raises(ToolError, match=r"element \[1, 2\] is -21 and should be -7"):
        verify(scale(3, only="%c2"), *flags, "--scalar=0", f"--in={tmp_path}/in.npy", f"--out={tmp_path}/out.npy")
    assert not (tmp_path / "out.npy").exists()


def test_an_element_that_only_one_kernel_writes_differs(tmp_path):
    (tmp_path / "other.mlir").write_text(scale(1))
    with pytest.raises(ToolError, match=r"element \[1, 3\] is -?\d+ \(as before the launch\)"):
        verify(scale(1).replace("i32: 4,", "i32: 3,"), f"--against={tmp_path}/other.mlir")


def test_against_refuses_other_arguments(tmp_path):
    (tmp_path / "other.mlir").write_text(scale(1).replace("2x4", "3x4"))
    with pytest.raises(ToolError, match="have other types"):
        verify(scale(1), f"--against={tmp_path}/other.mlir")


def test_the_last_block_is_among_the_few(tmp_path):
    body = """%b = gpu.block_id x
        %last = arith.constant 999 : index
        %is_last = arith.cmpi eq, %b, %last : index
        %one = arith.constant 1.5 : f32
        %other = arith.constant VALUE : f32
        %v = arith.select %is_last, %other, %one : f32
        memref.store %v, %out[%b] : memref<1000xf32>"""
    source = kernel("%out: memref<1000xf32>", body).replace("grid_size = array<i32: 1,", "grid_size = array<i32: 1000,")
    (tmp_path / "other.mlir").write_text(source.replace("VALUE", "1.5"))
    assert "3 of 1000 blocks" in verify(source.replace("VALUE", "1.5"))
    with pytest.raises(ToolError, match=r"element \[999\] is 2.5 and should be 1.5"):
        verify(source.replace("VALUE", "2.5"), f"--against={tmp_path}/other.mlir")


def test_a_kernel_that_writes_nothing_does_not_pass():
    with pytest.raises(ToolError, match="changed no element"):
        verify(kernel("%out: memref<4xi32>", ""))


def test_a_race_is_reported():
    source = generate("transpose", rows=32, cols=32, variant="swizzled").replace("gpu.barrier", "")
    with pytest.raises(ToolError, match="is in a race"):
        verify(source)


def test_indices_from_data_are_drawn_small_enough():
    body = """%at = memref.load %indices[%t] : memref<32xindex>
        %v = memref.load %table[%at] : memref<8xf32>
        memref.store %v, %out[%t] : memref<32xf32>"""
    assert "agrees" in verify(
        kernel("%indices: memref<32xindex>, %table: memref<8xf32>, %out: memref<32xf32>", body, 32)
    )


def test_a_loop_bound_from_data_ends():
    body = """%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %end = memref.load %ends[%t] : memref<32xindex>
        scf.for %i = %c0 to %end step %c1 { memref.store %i, %out[%t] : memref<32xindex> }"""
    assert "agrees" in verify(kernel("%ends: memref<32xindex>, %out: memref<32xindex>", body, 32))


def test_dynamic_extents_are_made_up(device):
    assert "agrees" in verify(generate("permute", shape="?x5x?", perm="2,1,0", type="f16"), f"--device={device}")


def test_every_kernel_of_a_file_is_verified():
    printed = swz("verify", ROOT / "integration/miscompiled/two_block_sizes.mlir")
    assert [line.split()[0] for line in printed.splitlines()] == ["@row", "@tile"]


def test_a_loop_that_never_ends_on_random_data_is_stopped():
    body = """%start = memref.load %numbers[%t] : memref<32xi8>
        %one = arith.constant 1 : i8
        %end = scf.while (%n = %start) : (i8) -> i8 {
          %goes_on = arith.cmpi ne, %n, %one : i8
          scf.condition(%goes_on) %n : i8
        } do {
        ^bb0(%n: i8):
          %double = arith.shli %n, %one : i8
          scf.yield %double : i8
        }
        memref.store %end, %numbers[%t] : memref<32xi8>"""
    with pytest.raises(ToolError, match=r"(?s)is still in a loop.*--in"):
        verify(kernel("%numbers: memref<32xi8>", body, 32))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("%w = arith.mulf %v, %a : f32", "%w = arith.divf %v, %a : f32"),
        ("%w = arith.mulf %v, %a : f32", "%w = arith.mulf %v, %b : f32"),
        ("%w = arith.sitofp %m : i32 to f32", "%w = arith.sitofp %n : i32 to f32"),
        (
            "%w = arith.negf %v : f32",
            "%h = arith.truncf %v : f32 to f16 %e = arith.extf %h : f16 to f32 %w = arith.negf %e : f32",
        ),
        (
            "%w = arith.bitcast %v : f32 to f32",
            "%dense = memref.reinterpret_cast %in to offset: [0], sizes: [32], strides: [1] : !in to memref<32xf32>"
            " %w = memref.load %dense[%t] : memref<32xf32>",
        ),
    ],
    ids=["float scalar", "two float scalars", "two counts", "precision", "strides"],
)
def test_the_made_up_arguments_tell_kernels_apart(tmp_path, right, wrong):
    def write(middle):
        arguments = "%in: !in, %out: memref<32xf32>, %a: f32, %b: f32, %m: i32, %n: i32"
        body = f"%v = memref.load %in[%t] : !in\n{middle}\nmemref.store %w, %out[%t] : memref<32xf32>"
        return "!in = memref<32xf32, strided<[?], offset: ?>>\n" + kernel(arguments, body, 32)

    (tmp_path / "right.mlir").write_text(write(right))
    with pytest.raises(ToolError, match="differs from"):
        verify(write(wrong), f"--against={tmp_path}/right.mlir")


@pytest.mark.parametrize(
    ("blocks", "message"), [(100, r"element \[50\] is"), (1000, "the grids differ, 50x1x1 and 1000x1x1")]
)
def test_a_grid_that_is_too_small_does_not_pass(tmp_path, blocks, message):
    source = kernel("%out: memref<1000xindex>", "%b = gpu.block_id x\nmemref.store %b, %out[%b] : memref<1000xindex>")
    (tmp_path / "other.mlir").write_text(
        source.replace("grid_size = array<i32: 1,", f"grid_size = array<i32: {blocks},")
    )
    with pytest.raises(ToolError, match=message):
        verify(
            source.replace("grid_size = array<i32: 1,", "grid_size = array<i32: 50,"),
            f"--against={tmp_path}/other.mlir",
        )
