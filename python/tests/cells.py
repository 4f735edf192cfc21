"""Small kernels for the tests of @swz.kernel."""

import linecache
import math
import operator
import textwrap

import numpy as np
import swz

T = np.arange(32)
X = (T * 7 % 32 - 10).astype("i4")


def define(body, **names):
    """A kernel of one warp, defined as a notebook does it: its source is only in `linecache`."""
    source = f"def kernel(x, y):\n    t = swz.thread_idx.x\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"
    file = f"<cell-{hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    exec(compile(source, file, "exec"), scope := {"swz": swz, "np": np, "math": math, "operator": operator, **names})
    return swz.kernel(block=32, grid=1)(scope["kernel"]), scope
