"""swz.permute and launches as ops of PyTorch."""

import functools

import pytest
import swz
from sources import SCALE, TRANSPOSE

torch = pytest.importorskip("torch")
FLOATS = [torch.float32, torch.float16, torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2]
force = functools.partial(swz.permute, kernel="always")


@pytest.fixture
def x(with_torch):
    return with_torch.put(torch.randn(3, 4, 5, dtype=torch.float64).numpy())


@pytest.mark.parametrize("source", FLOATS[:4], ids=str)
@pytest.mark.parametrize("target", FLOATS, ids=str)
def test_rounding(x, source, target):
    """Every value of 16 bits, and for f32 their neighbours too."""
    bits = torch.arange(-(2**15), 2**15, device=x.device).short()
    values = torch.stack([bits.view(torch.float16).float(), bits.view(torch.bfloat16).float()])
    values = torch.stack([values, values * (1 + 2**-11), values * (1 + 2**-8)])[..., :: 1 if x.is_cuda else 7].to(
        source
    )
    got, wanted = force(values, (2, 1, 0), dtype=target), values.permute(2, 1, 0).to(target)
    assert got.dtype == target
    torch.testing.assert_close(got.float(), wanted.float(), rtol=0, atol=0, equal_nan=True)


def test_gradients(permute, x):
    x.requires_grad_()
    weights = torch.randn(5, 3, 4, device=x.device)
    (permute(x, (-1, 0, 1), dtype=torch.float32) * weights).sum().backward()
    assert torch.equal(x.grad, weights.permute(1, 2, 0).double())
    assert torch.autograd.gradgradcheck(lambda x: permute(x, (2, 0, 1)) ** 2, x, fast_mode=True)


def test_a_gradient_is_a_view(permute, x):
    weights = torch.randn(5, 3, 4, device=x.device, dtype=x.dtype)
    (gradient,) = torch.autograd.grad(permute(x.requires_grad_(), (2, 0, 1)), x, weights)
    assert (gradient.data_ptr(), gradient.stride()) == (weights.data_ptr(), (4, 1, 12))


def test_the_compiled_graphs_are_those_of_pytorch(x):
    from torch._dynamo.backends.common import aot_autograd

    def trace(transpose):
        def note(graph, inputs):
            graphs.append([(node.target, node.kwargs) for node in graph.graph.nodes if node.op == "call_function"])
            return torch._functorch.aot_autograd.make_boxed_func(graph)

        graphs, backend = [], aot_autograd(fw_compiler=note)
        torch.compile(lambda x: transpose(x.sin()).cos(), backend=backend, fullgraph=True)(x).sum().backward()
        return graphs

    x.requires_grad_()
    forward, backward = trace(lambda x: swz.permute(x, (2, 0, 1)))
    assert [forward, backward] == trace(lambda x: x.permute(2, 0, 1).contiguous())


def test_transforms_under_compile(permute, x):
    function = torch.vmap(torch.func.grad(lambda a: (permute(a, (1, 0)) ** 2).sum()))
    assert torch.equal(torch.compile(function, backend="aot_eager", fullgraph=True)(x), 2 * x)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_trace_keeps_the_conversion(x):
    def convert(x):
        return swz.permute(x, (2, 0, 1), dtype=torch.float64)

    for traced in (torch.jit.trace(convert, x), torch.fx.symbolic_trace(convert)):
        torch.testing.assert_close(traced(x.half()), x.half().permute(2, 0, 1).double())
    assert swz.permute(x, (0, 1, 2), dtype=x.dtype).data_ptr() != x.data_ptr()
    assert swz.permute(x[..., ::2], (0, 1, 2), dtype=x.dtype, copy=False).is_contiguous()


@pytest.mark.filterwarnings("ignore")
def test_numpy_under_compile():
    x = torch.randn(3, 4).numpy()
    result = torch.compile(lambda x: swz.permute(x, (1, 0)), backend="eager")(x)
    assert result.flags.c_contiguous and (result == x.T).all()


def test_subclasses_and_proxies(x):
    class Tagged(torch.Tensor):
        pass

    assert type(swz.permute(x.as_subclass(Tagged), (2, 0, 1))) is Tagged
    assert torch.equal(torch.fx.symbolic_trace(lambda x: swz.permute(x, (2, 0, 1)))(x), x.permute(2, 0, 1))


def test_the_op_is_well_made(x):
    force(x, (2, 0, 1))
    assert set(
        torch.library.opcheck(torch.ops.swz.permute, (x.requires_grad_(), [2, 0, 1], torch.float32)).values()
    ) == {"SUCCESS"}


@pytest.mark.parametrize("kernel", ["auto", "always"])
def test_compile_with_no_call_before(python, x, kernel):
    python(f"""
        import swz, torch
        @torch.compile(fullgraph=True, backend="inductor" if {x.is_cuda} else "aot_eager")
        def function(x):
            return swz.permute(x.sin(), (2, 0, 1), dtype=torch.float32, kernel="{kernel}") * 2
        for size in (3, 6, 7):
            x = torch.randn(size, 4, 5, dtype=torch.float64, device="{x.device}", requires_grad=True)
            (y := function(x)).sum().backward()
            torch.testing.assert_close((y, x.grad), (x.sin().permute(2, 0, 1).float() * 2, 2 * x.cos()))
    """)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_tracers_and_transforms(permute, x):
    from torch.fx.experimental.proxy_tensor import make_fx

    def transpose(x):
        return permute(x, (2, 0, 1))

    for traced in (
        make_fx(transpose)(x),
        torch.jit.trace(transpose, x),
        torch.compile(transpose, backend="eager", fullgraph=True),
    ):
        assert torch.equal(traced(x + 1), (x + 1).permute(2, 0, 1))
    assert ("swz.permute" in make_fx(transpose, pre_dispatch=True)(x).code) == (permute.keywords["kernel"] == "always")
    assert torch.equal(torch.vmap(lambda x: permute(x, (1, 0)), in_dims=1)(x), x.permute(1, 2, 0))
    assert transpose(x.to("meta")).shape == (5, 3, 4)


class Scale(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.kernel = swz.compile(SCALE)["scale"]

    def forward(self, x):
        out = torch.zeros_like(x)
        self.kernel(x[1::2], 0.5, out[::2], grid=2, block=15)
        return out + x


def trace(how, module, x):
    from torch.fx.experimental.proxy_tensor import make_fx

    def function(x):
        return module(x)

    return {
        "make_fx": lambda: make_fx(function)(x),
        "pre_dispatch": lambda: make_fx(function, pre_dispatch=True)(x),
        "symbolic": lambda: make_fx(function, tracing_mode="symbolic")(x),
        "export": lambda: torch.export.export(module, (x,), strict=False).run_decompositions().module(),
        "compile": lambda: torch.compile(module, backend="aot_eager"),
    }[how]()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("how", ["make_fx", "pre_dispatch", "symbolic", "export", "compile"])
def test_a_traced_launch_is_kept(x, how):
    traced = trace(how, Scale(), x := x.float().flatten())
    for other in (x + 1, x + 2):
        wanted = other.clone()
        wanted[::2] += other[1::2] * 0.5
        assert torch.equal(traced(other), wanted)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(torch.__version__ < "2.6", reason="PyTorch 2.5 cannot load an op that writes")
def test_a_saved_launch_runs_in_another_process(python, tmp_path):
    torch.export.save(torch.export.export(Scale(), (torch.ones(60),), strict=False), tmp_path / "saved.pt2")
    python("""
        import swz.torch, torch
        assert torch.export.load("saved.pt2").module()(torch.ones(60)).tolist() == [1.5, 1] * 30
    """)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_launch_that_cannot_be_traced():
    from torch.fx.experimental.proxy_tensor import make_fx

    kernel, x = swz.compile(TRANSPOSE), torch.ones(32, 32)
    other = x.numpy()
    with pytest.raises(TypeError, match="takes only tensors, not ndarray"):
        make_fx(lambda out: kernel(other, out))(x.clone())
    with pytest.raises(swz.Error, match="cannot keep a kernel's launch"):
        torch.jit.trace(Scale(), torch.ones(60))
    with pytest.raises(RuntimeError, match="swz::launch"):
        torch.vmap(lambda out: kernel(x, out) or out)(torch.zeros(2, 32, 32))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_derivatives_of_every_kind(permute, x):
    from torch.func import grad, hessian, jacfwd, jvp, vmap

    def derive(transpose):
        def loss(a):
            return (transpose(a) ** 3 * torch.arange(3, device=a.device)).sum()

        with torch.autograd.forward_ad.dual_level():
            tangent = torch.autograd.forward_ad.unpack_dual(
                transpose(torch.autograd.forward_ad.make_dual(a := x[:, 0].clone(), a * 2))
            ).tangent
        mixed = jacfwd(lambda a: jacfwd(lambda b: (transpose(a) * b.T).sum())(a.detach()))(a)
        return tangent, grad(loss)(a), hessian(loss)(a), mixed, jvp(vmap(transpose), (x,), (x * 2,))

    torch.testing.assert_close(derive(lambda a: permute(a, (1, 0))), derive(torch.t))


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_a_tangent_is_a_copy_too(permute, x):
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level():
        permute(dual := forward_ad.make_dual(x, torch.ones_like(x)), (0, 1, 2)).mul_(5)
        assert (forward_ad.unpack_dual(dual).tangent == 1).all()


def test_the_op_can_be_imported(python):
    python(
        "import swz.torch, torch; assert torch.ops.swz.permute(torch.ones(2, 3), [1, 0], torch.half).shape == (3, 2)"
    )


def test_a_tensor_with_no_memory(x):
    x.untyped_storage().resize_(0)
    with pytest.raises((ValueError, RuntimeError), match=r"no memory|storage of size 0"):
        force(x, (2, 0, 1))


def test_lazy_views(permute, x):
    z = torch.complex(x, 2 * x).conj()
    for view in (z, z.imag, x[:1].expand(7, 4, 5)):
        assert torch.equal(permute(view, (2, 0, 1)), view.permute(2, 0, 1))


def test_autograd_sees_a_write(permute, x):
    weights = torch.ones_like(x, requires_grad=True)
    loss = (weights * x).sum()
    permute(x.clone(), (0, 1, 2), out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_current_stream(torch_on_gpu):
    x = torch.zeros(300, 500, device="cuda")
    force(x, (1, 0))
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(2 * 10**9)
        y = force(x.fill_(3), (1, 0))
        assert not stream.query()
        assert bool((y == 3).all())


def test_a_graph_outlives_the_caches(torch_on_gpu):
    x = torch.zeros(301, 77, 5, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = force(x, (2, 1, 0))
    swz._plans.get_plan.cache_clear()
    swz._programs.load.cache_clear()
    x.normal_()
    graph.replay()
    assert torch.equal(y, x.permute(2, 1, 0))


def test_eviction_during_a_capture(torch_on_gpu):
    x = torch.randn(33, 70, 9, device="cuda")
    force(x, (1, 0, 2))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        swz._plans.get_plan.cache_clear()
        swz._programs.load.cache_clear()
        y = force(x, (2, 1, 0))
    assert torch.equal(force(x, (1, 0, 2)), x.permute(1, 0, 2))
    graph.replay()
    assert torch.equal(y, x.permute(2, 1, 0))


def test_past_two_billion_elements(torch_on_gpu):
    x = torch.randint(0, 255, (1301, 1290, 1283), dtype=torch.uint8, device="cuda")
    for view in (x, x[1:, :, 1:]):
        assert torch.equal(force(view, (2, 1, 0)), view.permute(2, 1, 0))
