"""Compares the order of the plans "drop this flag" by our cost with cachegrind's counts."""

import argparse
import itertools
import os
import re
import shlex
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

DROPPED = ["-reorder-blocks", "-reorder-functions", "-split-functions", "-inline-all", "-inline-ap", "-icf",
           "-jump-tables", "-indirect-call-promotion", "-frame-opt", "-reorder-functions-use-hot-size"]
MISS = 20  # Instructions that one miss of the cache is taken to cost.
Row = namedtuple("Row", "label lines work instructions misses")


def name(flag):
    return flag.split("=")[0]


def cachegrind(program, binary):
    """Runs the case's check on a script that stands in for the binary."""
    script, log = binary.with_name("counted"), binary.with_name("counts")
    script.write_text("#!/bin/sh\nexec valgrind --tool=cachegrind --cache-sim=yes --I1=32768,8,64 "
                      f"--cachegrind-out-file=/dev/null --log-file={shlex.quote(str(log))} "
                      f'{shlex.quote(str(binary))} "$@"\n')
    script.chmod(0o755)
    subprocess.run([program / "check", script], env={**os.environ, "PYTHONHASHSEED": "0"}, check=True)
    return [int(re.search(rf"{label}: +([\d,]+)", log.read_text())[1].replace(",", ""))
            for label in ("I +refs", "I1 +misses")]


def measure(footprint, program, label, flags):
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "app"
        subprocess.run(["timeout", "-s", "KILL", "600", "./bolt", "app", "-data=app.fdata", "-o", output, *flags],
                       cwd=program, capture_output=True, check=True)
        ours = subprocess.check_output([footprint, "app", output, "app.fdata"], cwd=program)
        return Row(label, *map(int, ours.split()), *cachegrind(program, output))


def print_comparison(title, rows):
    full = rows[0]
    print(f"| {title} | Hot lines | Our work | Instructions | Cache misses |\n|---|--:|--:|--:|--:|")
    print(f"| {full.label} | {full.lines:,} | | {full.instructions:,} | {full.misses:,} |")
    for row in sorted(rows[1:], key=lambda row: -row.work):
        changes = (f"{getattr(row, field) / getattr(full, field) - 1:+.2%}" for field in Row._fields[2:])
        print(f"| {row.label} | {row.lines:,} | {' | '.join(changes)} |")

    print("\n| Pairs that differ by over 1% in | Pairs | In our order |\n|---|--:|--:|")
    for label, count in (("instructions", lambda row: row.instructions), ("misses", lambda row: row.misses),
                         (f"instructions + {MISS} x misses", lambda row: row.instructions + MISS * row.misses)):
        pairs = [(a, b) for a, b in itertools.permutations(rows, 2) if count(a) > 1.01 * count(b)]
        print(f"| {label} | {len(pairs)} | {sum(a.work > b.work for a, b in pairs)} |")
    both = [(a, b) for a, b in itertools.permutations(rows, 2)
            if a.instructions > 1.01 * b.instructions and max(a.misses, b.misses) > 1.01 * min(a.misses, b.misses)]
    agreeing = [(a, b) for a, b in both if a.misses > b.misses]
    print(f"| both, the same way | {len(agreeing)} | {sum(a.work > b.work for a, b in agreeing)} |")
    print(f"| both, opposite ways | {len(both) - len(agreeing)} | |\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footprint", type=lambda text: Path(text).resolve())
    parser.add_argument("programs", nargs="+", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    for program in options.programs:
        # Debug info changes no code, and takes most of the time.
        flags = [flag for flag in (program / "args").read_text().split() if flag != "-update-debug-sections"]
        plans = {"every flag": flags} | {f"no `{name(dropped)}`": [flag for flag in flags if flag != dropped]
                                         for dropped in flags if name(dropped) in DROPPED}
        print_comparison(program.name, [measure(options.footprint, program, *plan) for plan in plans.items()])


if __name__ == "__main__":
    main()
