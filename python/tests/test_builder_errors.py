"""@swz.kernel: what it refuses, and at which line."""

import numpy as np
import pytest
import swz
from cells import X, define

ERRORS = {
    "if t: v = 1\ny[t] = v": "not every path through line 3 assigns it",
    "for k in range(t): pass\ny[t] = k": "not every path",
    "v = x[0]\nif t: v = 0.5\ny[t] = v": "float on one path through line 4, and int32 on another",
    "v = x[0]\nfor k in range(3): v = v / 2": "int32 on one path through line 4, and float64 on another",
    "y[t] = min(t - 5, np.uint32(x[t]))": "may not fit in uint32",
    "own = []\nif t: own.append(1)\ny[t] = len(own)": "a sequence of 1 on one path",
    "own = []\nfor k in range(3):\n    own.append(k)": "a sequence of 0 on one path",
    "own = [1]\nfor v in own: own += [2] * (v == 1) if t > 3 and own.append(3) else []": "cannot be used here",
    "a, b = [1], [2]\nc = a if t else b\nc[0] = 5": "line 4 picks one of two lists",
    "a = swz.private(1, int)\nfor k in range(3):\n    a[0] = 1; a = swz.private(1, int)": "that a loop makes",
    "items = zip((1, 2))": "make a list of it",
    "OUTSIDE.append(1)": "cannot change a list from outside",
    "y[t] = [1, 2][t % 2]": "must be a constant",
    "y[t] = x[t] + 2**31": "2147483648 does not fit in int32",
    "y[t] = np.float16(x[t]) + 1e5": "does not fit in float16",
    "y[t] = np.uint8(x[t]) + 100 * t": "may not fit in uint8",
    "y[t] = (t << 40) * (t << 30) >> 60": "more than 64 bits",
    "y[t] = np.uint64(x[t]) < x[0]": "no integer of 64 bits holds both",
    "y[t] = ~(t < 3)": "one thing in Python and another in NumPy",
    "y[t] = x[t + 32]": "out of bounds",
    "y[t] = x[-33]": "out of bounds",
    "y[t] = x[t / 2]": "expected an integer, but got float",
    "y[t] = x[t > 2]": "expected an integer, but got bool",
    "y[t] = t // 0": "division by zero",
    "y[:] = 0": "one number in one element",
    "y += 1": "a thread works on single elements",
    "if x == 0: pass": "a thread works on single elements",
    "if swz.thread_idx == 0: pass": "expected a number",
    "swz.barrier": "does nothing",
    "y[t] == 1": "does nothing",
    "y[t] = 2 ** (t - 1)": "exponent must be a constant",
    "swz.shared(4, 'i8')": "bits or bytes",
    "y[t] = x[t - 1 : t + 2][0]": "can start below 0",
    "swz.copy(x[-1:33], swz.shared(34, x.dtype), fill=0)": "can start below 0",
    "swz.shared((2, 2), int, layout=lambda i, j: (i, j + 1))": "the function gives the indices",
    "if swz.load(x, 0, 2) > 0: pass": "neither true nor false",
    "y[t] = isinstance(t, int)": "only on constants",
    "y[t] = (t, 1) == (2, 1)": "known only at run time",
    "y[t] = sum([k for k in (1, 2) if k < t])": "known only at run time",
    "y[t] = np.random.rand()": "use it outside",
    "y[t] = OUTSIDE[1][t]": "pass it as an argument",
    "return t": "returns nothing",
    "while True: pass": "never ends",
    "f = lambda n: f(n - 1) if n else 0; f(x[t])": "recursion must end",
    "with x: pass": "kind of statement",
    "assert x.ndim == 2, 'a matrix'": "assertion failed: a matrix",
    "swz.copy(x[:16], swz.shared(32, x.dtype))": r"the shapes \(16\) and \(32\) differ",
}


@pytest.mark.parametrize("body", ERRORS, ids=range(len(ERRORS)))
def test_errors_name_the_last_line(body):
    kernel, _ = define(body, OUTSIDE=[1, np.zeros(10**5)])
    with pytest.raises(swz.Error, match=rf"^<cell-.*>:{body.count(chr(10)) + 3}:\d+: error: .*{ERRORS[body]}"):
        kernel(X, X.copy())


def test_errors_at_run_time_name_lines():
    kernel, _ = define("def put(a):\n    a[0] = t\nput(swz.shared(4, int))")
    with pytest.raises(swz.Error, match=r">:4:9: error: .* is in a race"):
        kernel(X, X.copy())
    with pytest.raises(swz.Error, match=r">:3:5: error: .*x\[t\] < 20"):
        define("assert x[t] < 20")[0](X, X.copy())
