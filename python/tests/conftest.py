"""These tests need only the package, so they also run on an installed wheel. What is missing is skipped."""

import functools
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(autouse=True, scope="session")
def caches_of_libraries(tmp_path_factory):
    """What they compiled in an earlier run would stand in for this one's code, and name that run's files."""
    with pytest.MonkeyPatch.context() as patch:
        for library in ("TRITON", "TORCHINDUCTOR", "CUPY"):
            patch.setenv(f"{library}_CACHE_DIR", str(tmp_path_factory.mktemp(library.lower())))
        yield


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SWZ_CACHE_DIR", str(folder := tmp_path / "cache"))
    return folder


def open_library(name):
    """`put` makes one of its arrays from NumPy's, and `get` does the reverse."""
    module, _, device = name.partition("-")
    if module == "numpy":
        return SimpleNamespace(name=module, put=np.array, get=np.asarray)
    library = pytest.importorskip(module)
    if module == "torch":
        if device == "cuda" and not library.cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        return SimpleNamespace(
            name=module, put=lambda a: library.tensor(a, device=device), get=lambda x: x.cpu().numpy()
        )
    try:
        target = library.devices(device)[0] if module == "jax" else library.cuda.runtime.getDeviceCount()
    except RuntimeError:
        pytest.skip(f"{module} sees no GPU")
    if module == "cupy":
        return SimpleNamespace(name=module, put=library.array, get=library.asnumpy)
    library.config.update("jax_enable_x64", True)
    return SimpleNamespace(name=module, put=lambda a: library.device_put(a, target), get=np.asarray)


MUTABLE, JAX = ["numpy", "torch-cpu", "torch-cuda", "cupy-cuda"], ["jax-cpu", "jax-cuda"]


def library_fixture(names):
    return pytest.fixture(params=names)(lambda request: open_library(request.param))


library = library_fixture(MUTABLE + JAX)
mutable = library_fixture(MUTABLE)
with_torch = library_fixture(["torch-cpu", "torch-cuda"])
with_jax = library_fixture(JAX)
torch_on_gpu = library_fixture(["torch-cuda"])
cupy_on_gpu = library_fixture(["cupy-cuda"])
jax_on_gpu = library_fixture(["jax-cuda"])


@pytest.fixture(params=["auto", "always"])
def permute(request):
    """On arrays as small as the tests have, "auto" means the array's library."""
    import swz

    return functools.partial(swz.permute, kernel=request.param)


@pytest.fixture
def python(tmp_path):
    """python(script, **environment) runs another interpreter, and returns what it prints."""
    import swz

    def run(script, **environment):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            env={**os.environ, "PYTHONPATH": str(Path(swz.__file__).parent.parent), **environment},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
