"""When swz.permute launches a kernel, and how that kernel is compiled in the background."""

import threading

import numpy as np
import pytest
import swz
from swz import _choice
from swz._background import WORKER

DATA = np.arange(6 * 20, dtype="f4").reshape(6, 20)


def read_on_host(library, array, elements):
    view = library.view(array, None)
    return view[:5] if np.prod(view.shape) >= elements else None


@pytest.fixture
def chosen(mutable, monkeypatch):
    """A library in which 100 elements are many, and whose arrays on the host count as a GPU's."""
    modules = [_choice]
    if mutable.name == "torch":
        from swz import _torch_permute

        modules.append(_torch_permute)
        monkeypatch.setattr(swz._permute, "MIN_ELEMENTS", 100)
    for module in modules:
        monkeypatch.setattr(module, "MIN_ELEMENTS", 100)
        monkeypatch.setattr(module, "MIN_ELEMENTS_IF_COSTLY", 100)
    library = swz._dispatch.find_library(x := mutable.put(DATA))
    if library.get_stream(x) is None:
        monkeypatch.setattr(type(library), "read_large", read_on_host)
    _choice.get_choice.cache_clear()
    _choice.Choice.unused.clear()
    yield mutable
    finish()


def finish():
    if thread := WORKER.thread:
        thread.join()


def launches(library, data, dims, index=..., **keywords):
    """Whether a kernel gave the result, which must be right."""
    before = swz.count_permute_launches()
    result = library.get(swz.permute(library.put(data)[index], dims, **keywords))
    np.testing.assert_array_equal(result, data[index].transpose(dims))
    return swz.count_permute_launches() > before


def test_the_library_serves_until_the_kernel_is_ready(chosen):
    WORKER.submit((release := threading.Event()).wait)
    try:
        assert not any(launches(chosen, DATA, (1, 0)) for _ in range(5))
    finally:
        release.set()
    finish()
    assert launches(chosen, DATA, (1, 0))


def test_what_the_library_keeps(chosen):
    assert launches(chosen, DATA, (1, 0), kernel="wait")
    assert launches(chosen, DATA, (1, 0), kernel="wait", dtype="float16")
    assert not launches(chosen, DATA, (1, 0), np.s_[:4], kernel="wait")
    assert not launches(chosen, DATA, (0, 1), kernel="wait")
    assert not launches(chosen, DATA, (1, 0), kernel="wait", dtype="float64")
    assert not launches(chosen, np.arange(2.0 * 3 * 32).reshape(2, 3, 32), (1, 0, 2), kernel="wait")
    wide = np.tile(DATA, 5)
    assert launches(chosen, wide, (0, 1), np.s_[:, ::4], kernel="wait")
    assert not launches(chosen, wide, (0, 1), np.s_[:, ::5], kernel="wait")
    assert launches(chosen, wide, (1, 0), np.s_[:, ::5], kernel="wait")


def test_out(chosen):
    assert launches(chosen, DATA, (1, 0), kernel="wait", out=chosen.put(np.zeros((20, 6), "f4")))
    assert not launches(chosen, DATA, (1, 0), kernel="wait", out=chosen.put(np.zeros((20, 12), "f4"))[:, ::2])
    x = chosen.put(square := np.arange(144, dtype="f4").reshape(12, 12))
    np.testing.assert_array_equal(chosen.get(swz.permute(x, (1, 0), out=x, kernel="wait")), square.T)


def test_passing_shapes_are_seldom_compiled_and_a_lasting_one_is(chosen, monkeypatch):
    compiled, cache = [], chosen.put(np.zeros((100, 100), "f4"))
    with monkeypatch.context() as patch:
        patch.setattr(WORKER, "submit", lambda job: compiled.append(job) or True)
        for length in range(2, 100):
            for _ in range(32):
                swz.permute(cache[:length], (1, 0))
    assert len(compiled) == 6
    for _ in range(_choice.MAX_CALLS):
        launches(chosen, DATA, (1, 0))
    finish()
    assert launches(chosen, DATA, (1, 0))


def test_a_failed_compilation_leaves_the_library(chosen, monkeypatch):
    monkeypatch.setattr(_choice, "get_plan", lambda *problem: swz.compile("nonsense"))
    with pytest.warns(UserWarning, match="has no kernel, and uses the array's library") as caught:
        assert not any(launches(chosen, DATA, (1, 0), kernel="wait") for _ in range(3))
    assert len(caught) == 1


def test_autograd(chosen):
    if chosen.name != "torch":
        pytest.skip("only PyTorch has autograd")
    import torch

    x, before = chosen.put(DATA.reshape(2, 3, 20)).requires_grad_(), swz.count_permute_launches()
    weights = torch.randn(20, 2, 3, device=x.device)
    (gradient,) = torch.autograd.grad(swz.permute(x, (-1, 0, 1), kernel="wait"), x, weights)
    assert (gradient.data_ptr(), gradient.stride()) == (weights.data_ptr(), (3, 1, 6))

    def derive(transpose):
        (first,) = torch.autograd.grad(transpose(x).mul_(weights).square().sum(), x, create_graph=True)
        return first, *torch.autograd.grad(first.sum(), x)

    got = derive(lambda a: swz.permute(a, (-1, 0, 1), dtype=torch.bfloat16, kernel="wait"))
    torch.testing.assert_close(got, derive(lambda a: a.permute(2, 0, 1).bfloat16()), rtol=0, atol=0)
    assert swz.count_permute_launches() == before + 2


def test_a_compilation_during_a_capture(torch_on_gpu):
    import torch

    x, before = torch.randn(333, 701, 99, device="cuda"), swz.count_permute_launches()
    _choice.Choice.unused.clear()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        results = [swz.permute(x, (2, 1, 0)) for _ in range(2)]
        finish()
        results.append(swz.permute(x, (2, 1, 0)))
    x.normal_()
    graph.replay()
    assert all(torch.equal(result, x.permute(2, 1, 0)) for result in results)
    assert swz.count_permute_launches() == before + 1


BUSY = """
        import os, threading, numpy as np, swz
        from swz._background import WORKER
        started = threading.Event()

        def job():
            started.set()
            swz.gen.permute((37, 41, 3), (2, 1, 0))
            print("compiled", flush=True)

        WORKER.submit(job)
        started.wait()
"""


def test_exit_waits_for_the_running_job_only(python):
    assert python(f"{BUSY}        WORKER.submit(job)") == "compiled\n"


def test_a_forked_child_can_compile(python):
    script = f"""{BUSY}
        if not os.fork():
            WORKER.submit(job)
            WORKER.thread.join()
            os._exit(0)
        assert os.wait()[1] == 0
    """
    assert python(script) == "compiled\n" * 2
