"""Usage: has_fields.py OLD.json [FIELD...] < NEW.json. Only the values of the FIELDs may differ; more may be added."""

import json
import sys
from pathlib import Path


def compare(old, new, path):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{path}.{key} is gone"
            if key not in sys.argv[2:]:
                compare(value, new[key], f"{path}.{key}")
    elif isinstance(old, list):
        for index, pair in enumerate(zip(old, new, strict=True)):
            compare(*pair, f"{path}[{index}]")
    else:
        assert old == new, f"{path} was {old}, and is {new}"


compare(json.loads(Path(sys.argv[1]).read_text()), json.load(sys.stdin), "")
