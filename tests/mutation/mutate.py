"""Plants one fault at a time in BOLT's outputs, and counts those that `boltguard verify` finds.

A mutant is found when there is an error that the untouched output does not have, and that error
names the function, a fragment of it or a twin that was folded into it. For an unwind rule a warning
counts too. faults.py says where faults go.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, namedtuple
from pathlib import Path
from random import Random

from binary import Binary, stem
from faults import Planter

Result = namedtuple("Result", "machine kind is_found description")


def verify(boltguard, original, output):
    report = output.with_name("report.json")
    report.unlink(missing_ok=True)
    subprocess.run([boltguard, "verify", original, output, f"--guard-report={report}"], capture_output=True, timeout=900)
    verification = json.loads(report.read_text())["verification"] if report.exists() else None
    return verification and ({(each["level"], each["function"], each["message"]) for each in verification["defects"]}
                             | {("unproved", each["function"], each["reason"]) for each in verification["unproved"]})


def sample(sites, plant, count, random):
    """Each site is as likely as any other. One is used again only when all have been."""
    mutants = []
    while len(mutants) < count:
        before = len(mutants)
        for site in random.sample(sites, len(sites)):
            mutant = plant(site, random) if len(mutants) < count else None
            if mutant and mutant not in mutants:
                mutants.append(mutant)
        if len(mutants) == before:
            break
    return mutants


def judge(kind, mutant, defects):
    levels = ("error", "warning") if kind == "unwind rule" else ("error",)
    return any(level in levels and stem(function or "") in mutant.function.names for level, function, _ in defects)


def measure(boltguard, original, output, count, seed, only=()):
    """Gives a Result for each of `count` mutants of each kind."""
    binary = Binary(output)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "mutant"
        copy.write_bytes(binary.data)
        copy.chmod(0o755)
        baseline = verify(boltguard, original, copy)
        if baseline is None:
            sys.exit(f"{output} cannot be verified against {original}")
        for kind, (sites, plant) in Planter(Binary(original), binary).kinds().items():
            for mutant in sample(sites, plant, count if kind in only or not only else 0, Random(f"{seed} {kind}")):
                patches = {binary.offset(address): code for address, code in mutant.patches.items()}
                patch(copy, patches)
                defects = verify(boltguard, original, copy)
                patch(copy, {offset: binary.data[offset:offset + len(code)] for offset, code in patches.items()})
                new = (defects or set()) - baseline
                said = "no answer" if defects is None else min((f"{a} in {b}: {c}" for a, b, c in new), default="nothing new")
                yield Result(binary.machine.name, kind, judge(kind, mutant, new),
                             f"{output}: {kind} at {min(mutant.patches):#x} of {min(mutant.function.names)}: "
                             f"{mutant.description} ({said})")


def patch(path, patches):
    with open(path, "r+b") as file:
        for offset, code in patches.items():
            os.pwrite(file.fileno(), code, offset)


def table(results):
    planted = Counter(key for each in results for key in ((each.machine, each.kind), (each.machine, "all")))
    found = Counter(key for each in results if each.is_found for key in ((each.machine, each.kind), (each.machine, "all")))
    lines = [f"{'Machine':8} {'Kind':17} Mutants   Found"]
    for key in sorted(planted, key=lambda key: (key[0], key[1] == "all")):
        lines.append(f"{key[0]:8} {key[1]:17} {planted[key]:7} {found[key]:7} {found[key] / planted[key]:7.1%}")
    return "\n".join(lines + [f"survived: {each.description}" for each in results if not each.is_found])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boltguard")
    parser.add_argument("files", nargs="+", metavar="INPUT OUTPUT")
    parser.add_argument("--count", type=int, default=100, help="mutants of each kind, in each output")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kind", action="append", default=[], help="plant only this kind")
    options = parser.parse_args()
    if len(options.files) % 2:
        parser.error("each INPUT needs its OUTPUT")
    results = [result for original, output in zip(options.files[::2], options.files[1::2])
               for result in measure(options.boltguard, original, output, options.count, options.seed, options.kind)]
    print(table(results))
    return 0 if results and sum(each.is_found for each in results) >= 0.98 * len(results) else 1


if __name__ == "__main__":
    sys.exit(main())
