"""The prover itself: it refutes what is wrong, claims no more than it showed, and computes as MLIR's own lowering does."""

import random

import pytest

pytest.importorskip("z3")

from proofs import solver
from proofs.prover import Verdict, prove
from proofs.terms import Variable, binary, constant, equal
from small_kernels import kernel
from swz_tools import llvm_tool
from upstream_examples import run_llvm_tool

pytestmark = pytest.mark.usefixtures("swz_opt")

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3, 4, 8, 20, 32, 64, 100))
PROVED, REFUTED = Verdict.PROVED, Verdict.REFUTED


def claim(predicate, left, right, kind="derived"):
    name = f"%{kind}_{predicate}_{left}_{right}".replace("#", "_")
    return f'{name} = arith.cmpi {predicate}, %{left}, %{right} : index\ncf.assert {name}, "swz {kind}: it"\n'


def function(body, arguments="%n: index, %flag: i1"):
    return f"func.func @f({arguments}) {{\n{CONSTANTS}{body}\nreturn }}"


def verdicts(source):
    return [outcome.verdict for outcome in prove(source)]


def ring(inside, upper="%n", after=""):
    """A loop that carries 0, 1, 2, 0, ..."""
    return function(f"""%last = scf.for %i = %c0 to {upper} step %c1 iter_args(%stage = %c0) -> index {{
        {inside}
        %more = arith.addi %stage, %c1 : index
        %wraps = arith.cmpi eq, %more, %c3 : index
        %next = arith.select %wraps, %c0, %more : index
        scf.yield %next : index
      }}
      {after}""")


def test_a_carried_index_is_not_the_induction_variable():
    wrong, right = prove(ring(claim("eq", "stage", "i") + claim("ult", "stage", "c3")))
    assert (wrong.verdict, right.verdict) == (REFUTED, PROVED)
    assert "<stdin>:14:1" in str(wrong) and "argument %arg0 = " in str(wrong)


def test_a_block_size_holds_only_in_its_kernel():
    body = CONSTANTS + claim("ult", "t", "c32")
    small, large = prove(kernel("", body, 32) + kernel("", body, 33).replace("@m", "@other"))
    assert (small.verdict, large.verdict) == (PROVED, REFUTED)
    assert "thread_id x = 32" in str(large)


@pytest.mark.parametrize(("threads", "verdict"), [("%c32", PROVED), ("%c64", REFUTED), ("%n", REFUTED)])
def test_a_launch_bounds_the_ids(threads, verdict):
    fact = claim("ult", "t", "c32")
    inline = f"""gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %c1, %gz = %c1)
        threads(%t, %u, %v) in (%bx = {threads}, %by = %c1, %bz = %c1) {{ {fact} gpu.terminator }}"""
    launches = "".join(
        f"gpu.launch_func @m::@k blocks in (%n, %c1, %c1) threads in ({size}, %c1, %c1)\n" for size in ("%c8", threads)
    )
    outlined = f"gpu.module @m {{ gpu.func @k() kernel {{ {CONSTANTS} %t = gpu.thread_id x\n{fact} gpu.return }} }}"
    module = f"module attributes {{gpu.container_module}} {{ {function(inline + launches)} {outlined} }}"
    assert verdicts(module) == [verdict, verdict]


def test_any_iteration_is_looked_at():
    facts = "%low = arith.remui %i, %c4 : index\n" + claim("eq", "low", "c2") + claim("ne", "i", "far")
    loop = f"""%far = arith.constant 4000002 : index
        %r = scf.for %i = %c2 to %n step %c4 iter_args(%other = %n) -> index {{ {facts} scf.yield %i : index }}"""
    assert verdicts(function(loop)) == [PROVED, REFUTED]


def test_what_needs_a_bound_is_not_called_proved():
    fact = "%rest = arith.remui %i, %c3 : index\n" + claim("eq", "stage", "rest")
    assert verdicts(ring(fact)) == [Verdict.BOUNDED]
    assert verdicts(ring(fact, "%c20")) == [PROVED]
    assert verdicts(ring("", "%c20", claim("eq", "last", "c2") + claim("eq", "last", "c1"))) == [PROVED, REFUTED]
    # No run within the bound gets past the loop.
    assert verdicts(ring("", "%c100", claim("eq", "last", "c2"))) == [Verdict.UNDECIDED]


STEP = "%next = arith.addi %i, %c4 : index\n%more = arith.cmpi slt, %i, %n : index\n"
LOW_BITS = "%low = arith.andi %i, %c3 : index\n" + claim("eq", "low", "c2") + claim("ult", "i", "c20")
LOOPS = {
    "for": f"scf.for %k = %c0 to %n step %c1 iter_args(%i = %c2) -> index {{ {STEP}{LOW_BITS} scf.yield %next : index }}",
    "while": f"""scf.while (%i = %c2) : (index) -> index {{ {STEP}{LOW_BITS} scf.condition(%more) %next : index }}
        do {{ ^body(%j: index): scf.yield %j : index }}""",
    "cf": f"cf.br ^loop(%c2 : index)\n^loop(%i: index): {STEP}{LOW_BITS} cf.cond_br %more, ^loop(%next : index), ^end\n^end:",
    "affine": f"affine.for %i = 2 to %n step 4 {{ {LOW_BITS} }}",
    "parallel": f"scf.parallel (%i) = (%c2) to (%n) step (%c4) {{ {LOW_BITS} }}",
}


@pytest.mark.parametrize("loop", LOOPS)
def test_each_kind_of_loop(loop):
    assert verdicts(function(LOOPS[loop])) == [PROVED, REFUTED]


JOINS = {
    "if": "%x = scf.if %flag -> index { scf.yield %c2 : index } else { scf.yield %c4 : index }",
    "cf": "cf.cond_br %flag, ^end(%c2 : index), ^other\n^other: cf.br ^end(%c4 : index)\n^end(%x: index):",
    "switch": "%x = scf.index_switch %n -> index case 7 { scf.yield %c2 : index } default { scf.yield %c4 : index }",
    "cf.switch": """%key = arith.index_cast %n : index to i32
        cf.switch %key : i32, [default: ^end(%c2 : index), -3: ^end(%c4 : index)]\n^end(%x: index):""",
    "views": """%m = memref.alloc() : memref<8xf32>
        %a = memref.subview %m[%c2] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
        %b = memref.subview %m[%c4] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
        %v = arith.select %flag, %a, %b : memref<2xf32, strided<[1], offset: ?>>
        %base, %x, %size, %stride = memref.extract_strided_metadata %v
            : memref<2xf32, strided<[1], offset: ?>> -> memref<f32>, index, index, index""",
}


@pytest.mark.parametrize("join", JOINS)
def test_each_way_to_a_join_counts(join):
    facts = claim("ule", "x", "c4") + claim("eq", "x", "c2") + claim("eq", "x", "c4")
    assert verdicts(function(f"{JOINS[join]}\n{facts}")) == [PROVED, REFUTED, REFUTED]


@pytest.mark.parametrize(
    ("visibility", "use", "verdict"),
    [
        ("private", "func.call @g(%c3) : (index) -> ()", PROVED),
        ("private", "func.call @g(%c4) : (index) -> ()", REFUTED),
        ("private", "%address = func.constant @g : (index) -> ()", REFUTED),
        ("", "", REFUTED),
    ],
)
def test_a_function_gets_what_its_callers_may_pass(visibility, use, verdict):
    callee = f"func.func {visibility} @g(%x: index) {{ {CONSTANTS}{claim('ult', 'x', 'c4')} return }}"
    assert verdicts(callee + function(f"func.call @g(%c2) : (index) -> ()\n{use}")) == [verdict]


def test_recursion_may_pass_anything():
    again = "%y = arith.addi %x, %c1 : index\nscf.if %flag { func.call @g(%y, %flag) : (index, i1) -> () }"
    callee = f"func.func private @g(%x: index, %flag: i1) {{ {CONSTANTS}{claim('ult', 'x', 'c4')}{again} return }}"
    assert verdicts(callee + function("func.call @g(%c0, %flag) : (index, i1) -> ()")) == [REFUTED]


def test_two_loads_may_differ():
    loads = "%a = memref.load %m[] : memref<index>\n%b = memref.load %m[] : memref<index>\n"
    assert verdicts(function(loads + claim("eq", "a", "b"), "%m: memref<index>")) == [REFUTED]


def test_an_assumption_serves_only_what_it_dominates():
    owed = claim("ult", "n", "c4", "assumes")
    inside = f"{claim('ult', 'n', 'c8')}{owed}{claim('ult', 'n', 'c20')}"
    body = f"%r = scf.if %flag -> index {{ {inside} scf.yield %n : index }} else {{ scf.yield %c0 : index }}\n"
    facts = claim("ult", "n", "c32") + claim("ult", "r", "c4")
    assert verdicts(function(body + facts)) == [REFUTED, PROVED, REFUTED, PROVED]


def test_an_op_wraps_unless_a_flag_forbids_it():
    for flags, verdict in ("", REFUTED), ("overflow<nuw>", REFUTED), ("overflow<nsw>", PROVED):
        assert verdicts(function(f"%x = arith.addi %n, %c1 {flags} : index\n" + claim("sgt", "x", "n"))) == [verdict]


def test_a_contradiction_proves_nothing():
    owed = claim("ult", "n", "c4", "assumes") + claim("ugt", "n", "c8", "assumes")
    assert verdicts(function(owed + claim("eq", "n", "c2"))) == [Verdict.VACUOUS]
    assert verdicts(function(owed + claim("eq", "n", "n"))) == [Verdict.VACUOUS]
    assert verdicts(function(f"scf.for %i = %c4 to %c4 step %c1 {{ {claim('eq', 'n', 'c2')} }}")) == [Verdict.DEAD]


def test_giving_up_is_not_a_proof(monkeypatch):
    """The claim is false, but a counterexample would factor a product of two large primes."""
    product = f"""%x = arith.index_castui %a : i32 to index\n%y = arith.index_castui %b : i32 to index
        %product = arith.muli %x, %y : index\n%known = arith.constant {2147483659 * 3221225473} : index\n"""
    monkeypatch.setattr(solver, "RESOURCE_LIMIT", 100_000)
    assert verdicts(function(product + claim("ne", "product", "known"), "%a: i32, %b: i32")) == [Verdict.UNDECIDED]


@pytest.mark.parametrize("function_name", ["bvudiv", "bvurem", "bvsdiv", "bvsrem", "bvmul"])
def test_the_abstraction_admits_every_true_result(function_name):
    rng = random.Random(0)
    for width in [8, 32, 64] * 4:
        variables = Variable("left", width), Variable("right", width)
        numbers = [constant(rng.choice([1, -1]) * (rng.getrandbits(rng.randrange(width)) | 3), width) for _ in range(2)]
        right = rng.choice([variables[1], numbers[1]])
        is_true = equal(binary(function_name, variables[0], right), binary(function_name, *numbers))
        facts = solver.Abstraction().weaken([*map(equal, variables, numbers), is_true])
        assert solver.solve(facts).is_possible


def computed_by_mlir(body, names):
    """The i64 values of these names, from mlir-runner."""
    prints = "".join(f"vector.print %{name} : i64\n" for name in names)
    passes = ["--expand-strided-metadata", "--lower-affine", "--arith-expand", "--convert-to-llvm"]
    lowered = run_llvm_tool(
        "mlir-opt", *passes, "--reconcile-unrealized-casts", stdin=f"func.func @main() {{ {body}{prints} return }}"
    )
    runtime = llvm_tool("mlir-runner").parent.parent / "lib/libmlir_c_runner_utils.so"
    printed = run_llvm_tool("mlir-runner", "--entry-point-result=void", f"--shared-libs={runtime}", stdin=lowered)
    return dict(zip(names, map(int, printed.split()), strict=True))


def check_against_mlir(body, names):
    """The prover finds the same values, and only those."""
    facts = "".join(
        f"%{name}_is = arith.constant {value} : i64\n%{name}_ok = arith.cmpi eq, %{name}, %{name}_is : i64\n"
        f'cf.assert %{name}_ok, "swz derived: {name}"\n'
        for name, value in computed_by_mlir(body, names).items()
    )
    outcomes = prove(f"func.func @f() {{ {body}{facts} return }}")
    assert len(outcomes) == len(names) and [str(each) for each in outcomes if each.verdict is not PROVED] == []


BINARY = "add sub mul and or xor shl shrs shru divs divu rems remu ceildivs ceildivu floordivs mins minu maxs maxu"
LLVM_BINARY = "add sub mul and or xor shl lshr ashr udiv sdiv urem srem"
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"


@pytest.mark.parametrize("kind", ["i8", "i32", "index"])
def test_integers_are_those_of_mlir(kind):
    rng, width = random.Random(0), 64 if kind == "index" else int(kind[1:])
    ops = [(f"arith.{name}i", kind) for name in BINARY.split()]
    ops += [(f"arith.cmpi {predicate},", "i1") for predicate in PREDICATES.split()]
    ops += [(f"index.{name}", kind) for name in BINARY.split() if kind == "index"]
    ops += [(f"llvm.{name}", kind) for name in LLVM_BINARY.split() if kind != "index"]
    ops += [(f'llvm.icmp "{predicate}"', "i1") for predicate in PREDICATES.split() if kind != "index"]
    ops += [(f"math.{name}", kind) for name in ("ctpop", "ctlz", "cttz", "absi") if kind != "index"]

    def number():
        magnitude = rng.choice([rng.getrandbits(width - 1), 1 << rng.randrange(width - 1), rng.randrange(9)])
        return rng.choice([1, -1]) * magnitude

    body = ""
    for index, (op, result) in enumerate(ops * 12):
        left = number()
        right = rng.randrange(width) if "sh" in op else rng.choice([left, number(), number(), number()]) or 3
        is_signed, is_index = rng.random() < 0.5, result == "index"
        widen = [["extui", "extsi"], ["index_castui", "index_cast"]][is_index][is_signed]
        operands = f"%a{index}" if op.startswith("math") else f"%a{index}, %b{index}"
        body += f"""%a{index} = arith.constant {left} : {kind}\n%b{index} = arith.constant {right} : {kind}
            %c{index} = {op} {operands} {"" if op.startswith("index") else f": {kind}"}
            %r{index} = arith.{widen} %c{index} : {result} to i64\n"""
    check_against_mlir(body, [f"r{index}" for index in range(len(ops) * 12)])


def test_casts_are_those_of_mlir():
    chains = [
        [("trunci", "i32"), ("index_cast", "index"), ("index_cast", "i64")],
        [("trunci", "i16"), ("index_castui", "index"), ("index_castui", "i64")],
        [("index_cast", "index"), ("index_castui", "i32"), ("extsi", "i64")],
        [("index_castui", "index"), ("index_cast", "i8"), ("extui", "i64")],
    ]
    rng, body = random.Random(0), ""
    for index, chain in enumerate(chains * 8):
        body += f"%v{index}_0 = arith.constant {rng.getrandbits(64)} : i64\n"
        for step, ((op, result), (_, source)) in enumerate(zip(chain, [("", "i64"), *chain], strict=False)):
            body += f"%v{index}_{step + 1} = arith.{op} %v{index}_{step} : {source} to {result}\n"
    check_against_mlir(body, [f"v{index}_3" for index in range(len(chains) * 8)])


def test_views_are_those_of_mlir():
    def strided(sizes):
        return f"memref<{sizes}xf32, strided<[{', '.join('?' * len(sizes.split('x')))}], offset: ?>>"

    steps = [
        ("memref.alloc(%c20, %c32) :", "memref<?x8x?xf32>"),
        ("memref.cast {} to", strided("?x8x?")),
        ("memref.subview %v[%c3, 2, %c1] [4, 1, %c8] [%c2, 1, 3] : {type} to", strided("4x?")),
        ("memref.expand_shape %v [[0], [1, 2]] output_shape [4, %c4, 2] : {type} into", strided("4x?x2")),
        ("memref.transpose %v (i, j, k) -> (j, k, i) : {type} to", strided("?x2x4")),
        ("memref.collapse_shape %v [[0, 1], [2]] : {type} into", strided("?x4")),
        (
            "memref.reinterpret_cast %v to offset: [%c3], sizes: [%c2, 4], strides: [%c20, %c2] : {type} to",
            strided("?x4"),
        ),
    ]
    body, names = CONSTANTS, []
    for index, (op, kind) in enumerate(steps):
        op = op.replace("{}", "%v : {type}").replace("%v", f"%v{index - 1}").format(type=steps[index - 1][1])
        fields = 1 + 2 * kind.partition("xf32")[0].count("x") + 2
        body += f"""%v{index} = {op} {kind}
            %m{index}:{fields + 1} = memref.extract_strided_metadata %v{index} : {kind} -> memref<f32>{", index" * fields}\n"""
        for field in range(1, fields + 1):
            names.append(f"f{index}_{field}")
            body += f"%{names[-1]} = arith.index_cast %m{index}#{field} : index to i64\n"
    check_against_mlir(body, names)
