"""The commands swz and swz-opt."""

import os
import signal
import sys

from swz import _core
from swz._programs import find_toolkit


def run(command: bytes) -> int:
    if toolkit := find_toolkit():
        os.environ.setdefault("CUDA_ROOT", toolkit)
    # Restore the default signals. Python would delay Ctrl-C until the command returns, and would
    # ignore a closed pipe.
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    return _core.run_command([command, *map(os.fsencode, sys.argv[1:])])


def main() -> int:
    return run(b"swz")


def opt() -> int:
    return run(b"swz-opt")


if __name__ == "__main__":
    sys.exit(main())
