"""Random kernels give the reference interpreter's results under layouts that are set by name."""

import math
import random

import numpy as np
import swz
from differential.random_kernels.programs import write_program
from differential.random_kernels.running import UPSTREAM_REFUSAL, count_dynamic_bytes, describe_difference


def pick_layout(shape, rng):
    """None, a padding, or a function that scatters runs of elements over a slightly larger buffer."""
    names, number = [f"i{dim}" for dim in range(len(shape))], "0"
    for extent, name in zip(shape, names, strict=True):
        number = f"({number} * {extent} + {name})"
    run = rng.choice([1, 2, 16])
    runs = -(-math.prod(shape) // run) // 7 * 7 + 8
    scattered = f"lambda {', '.join(names)}: (3 - {number} // {run} * 7) % {runs} * {run} + {number} % {run}"
    return rng.choice(["none", f"#swz.padded<[{run}:+{run}]>", scattered, scattered])


def check(seed):
    """Returns how many buffers got a layout."""
    program, rng = write_program(seed), random.Random(seed)
    try:
        module = swz.compile(program.source)
    except swz.Error as error:
        assert UPSTREAM_REFUSAL in str(error)
        return 0
    layouts = {name: pick_layout(buffer.shape, rng) for name, buffer in module.buffers.items()}
    while layouts:
        try:
            module = module.with_layouts(layouts)
            break
        except swz.Error as error:
            (name,) = (name for name in layouts if f"cannot set the layout of '{name}'" in str(error))
            del layouts[name]
    for kernel in program.kernels:
        output = np.full(kernel.words, -1, "int64")
        scratch = [np.zeros(*kernel.scratch)] if kernel.scratch else []
        shared = count_dynamic_bytes(kernel, module.manifest) or None
        launch = {"grid": kernel.blocks, "block": kernel.block, "dynamic_shared_bytes": shared}
        module[kernel.name](*[0] * kernel.takes_zero, *scratch, output, **launch)
        assert describe_difference(kernel, output.tolist()) is None, (seed, layouts)
    return len(layouts)


def test_random_kernels_under_other_layouts(seeds):
    """A buffer whose bytes are also used directly must be refused. A tenth of the seeds keeps the test short."""
    assert sum(map(check, seeds[::10]))
