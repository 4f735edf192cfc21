"""Compares swz with the measured data beside this file. Usage: check_measured.py layouts|wavefronts FILE"""

import json
import subprocess
import sys


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def placement(record):
    shape, element = "x".join(map(str, record["shape"])), f"i{record['bits']}"
    printed = output("swz", "layout", record["encoding"], f"--shape={shape}", f"--type={element}")
    return [int(word) for word in printed.split("\n\n")[1].partition("\n")[2].split()]


def main(kind, path):
    with open(path) as file:
        records = [json.loads(line) for line in file]
    if kind == "layouts":
        agree = [placement(record) == record["memory"] for record in records]
    else:
        counted = map(json.loads, output("swz", "conflicts", "--trace", path, "--json").splitlines())
        agree = [ours["wavefronts"] == record["wavefronts"] for ours, record in zip(counted, records, strict=True)]
    print(f"{sum(agree)} of {len(agree)} agree")


main(*sys.argv[1:])
