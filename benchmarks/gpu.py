"""Times contenders fairly, on PyTorch's tensors. Import it first: it makes swz and the harness importable."""

import statistics
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import torch

sys.path[:0] = [
    str(Path(__file__).resolve().parent.parent / folder) for folder in ("integration/harness", "build/python")
]

Action = Callable[[], object]
TORCH_TYPES = {
    "i8": torch.int8,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}
# For each launch; about 0.1 ms.
HEAD_START_CYCLES = 200_000


def arch() -> str:
    major, minor = torch.cuda.get_device_capability()
    return f"sm_{major}{minor}{'a' * (major == 9)}"


def race(actions: Mapping[str, Action], rounds: int = 7, launches: int = 5) -> dict[str, float]:
    """Median milliseconds for each action. They take turns, so that drift affects all alike."""
    times: dict[str, list[float]] = {name: [] for name in actions}
    for _ in range(rounds):
        for name, action in actions.items():
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            # The GPU waits while the host queues the batch, since a launch can take longer than its kernel.
            torch.cuda._sleep(HEAD_START_CYCLES * (launches + 2))
            action()
            action()
            start.record()
            for _ in range(launches):
                action()
            end.record()
            end.synchronize()
            times[name].append(start.elapsed_time(end) / launches)
    return {name: statistics.median(values) for name, values in times.items()}


def race_in_graphs(actions: Mapping[str, Action], rounds: int = 7, launches: int = 20) -> dict[str, float]:
    """The same for kernels that take less time than a launch does: each action is captured `launches` times in a graph."""
    graphs = {name: torch.cuda.CUDAGraph() for name in actions}
    for name, action in actions.items():
        action()
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            graphs[name].capture_begin()
            for _ in range(launches):
                action()
            graphs[name].capture_end()
    times = race({name: graph.replay for name, graph in graphs.items()}, rounds, launches=1)
    return {name: time / launches for name, time in times.items()}
