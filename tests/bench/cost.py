"""Compares the order of the plans "drop this flag" by our cost with cachegrind's counts."""

import argparse
import hashlib
import itertools
import os
import re
import shlex
import subprocess
import tempfile
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

KEPT = ["-skip-funcs", "-dyno-stats", "-use-gnu-stack", "-peepholes"]  # They ask for no optimization.
MISS_COSTS = (10, 20, 50)  # In instructions.
Row = namedtuple("Row", "label work our_instructions our_misses instructions misses image")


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


def loaded_image(binary):
    image = binary.with_name("image")
    subprocess.run(["objcopy", "-O", "binary", binary, image], capture_output=True, check=True)
    return hashlib.sha256(image.read_bytes()).digest()


def measure(footprint, program, label, flags):
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "app"
        subprocess.run(["timeout", "-s", "KILL", "600", "./bolt", "app", "-data=app.fdata", "-o", output, *flags],
                       cwd=program, capture_output=True, check=True)
        ours = subprocess.check_output([footprint, "app", output, "app.fdata"], cwd=program)
        return Row(label, *map(int, ours.split()), *cachegrind(program, output), loaded_image(output))


def print_plans(title, rows):
    columns = ["work", "our_instructions", "instructions", "our_misses", "misses"]
    full = rows[0]
    print(f"| {title} | Our work | Our instructions | Cachegrind's | Our misses | Cachegrind's |\n|---|{'--:|' * 5}")
    print(f"| {full.label} | {' | '.join(f'{getattr(full, column):,}' for column in columns)} |")
    for row in sorted(rows[1:], key=lambda row: -row.work):
        changes = (f"{getattr(row, column) / getattr(full, column) - 1:+.2%}" for column in columns)
        print(f"| {row.label} | {' | '.join(changes)} |")
    print(flush=True)


def exceeds(a, b):
    return a > 1.01 * b


def agreement(rows):
    """Of the pairs of plans that cachegrind puts over 1% apart, how many we put in its order."""
    pairs = list(itertools.permutations(rows, 2))
    slower = {(a, b) for a, b in pairs if exceeds(a.instructions, b.instructions)}
    colder = {(a, b) for a, b in pairs if exceeds(a.misses, b.misses)}
    opposed = {(a, b) for a, b in slower if (b, a) in colder}
    unopposed = {(a, b) for a, b in slower | colder if not {(a, b), (b, a)} & opposed}

    def dearer(miss):
        return {(a, b) for a, b in pairs if exceeds(a.instructions + miss * a.misses, b.instructions + miss * b.misses)}

    def share(chosen, ours):
        return f"{sum(getattr(a, ours) > getattr(b, ours) for a, b in chosen)} of {len(chosen)}"

    return {"Both": share(slower & colder, "work"), **{f"Sum, {miss}": share(dearer(miss), "work") for miss in MISS_COSTS},
            "Either": share(unopposed, "work"), "Opposed": str(len(opposed)),
            "Instructions": share(slower, "our_instructions"), "Misses": share(colder, "our_misses")}


def print_agreements(agreements):
    columns = next(iter(agreements.values()))
    print(f"| Program | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for title, shares in agreements.items():
        print(f"| {title} | {' | '.join(shares.values())} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footprint", type=lambda text: Path(text).resolve())
    parser.add_argument("programs", nargs="+", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    agreements = {}
    for program in options.programs:
        # Debug info changes no code, and takes most of the time.
        flags = [flag for flag in (program / "args").read_text().split() if flag != "-update-debug-sections"]
        plans = {"every flag": flags} | {f"no `{name(dropped)}`": [flag for flag in flags if flag != dropped]
                                         for dropped in flags if name(dropped) not in KEPT}
        with ThreadPoolExecutor(2) as pool:  # BOLT takes over 1 GB for a large program.
            rows = list(pool.map(partial(measure, options.footprint, program), plans, plans.values()))
        # A flag that changes nothing would count each pair with the full plan again.
        rows = rows[:1] + [row for row in rows[1:] if row.image != rows[0].image]
        print_plans(program.name, rows)
        agreements[program.name] = agreement(rows)
    print_agreements(agreements)


if __name__ == "__main__":
    main()
