"""Edits compiled functions at random, runs both sides, and requires that no edit that shows is proved.

Many edited copies share one pair of programs, each in a slot of its own, so that one run of `verify` judges all.
"""

import argparse
import collections
import difflib
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from editors import Editor, is_instruction
from programs import program

HERE = Path(__file__).resolve().parent
MACHINES = {"x86_64": [], "aarch64": ["qemu-aarch64"], "riscv64": ["qemu-riscv64"]}
LEVELS = ["-O0", "-O1", "-O2", "-Os"]
BUILDS = list(itertools.product(MACHINES, ["gcc", "clang"], LEVELS))
FUNCTIONS, COPIES = 5, 24  # In one batch; and of each.
NOTE = '.section .note.bolt_info, "", %note\n.long 4, 16, 4\n.asciz "GNU"\n.ascii "command line: x "\n'
Copy = collections.namedtuple("Copy", "unit edits lines")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, errors="replace", timeout=600, **{"check": True, **options})


class Unit:
    """The assembly of one random function and its helpers."""

    def __init__(self, machine, compiler, level, seed):
        command = ([f"{machine}-linux-gnu-gcc", "-fno-reorder-blocks-and-partition"] if compiler == "gcc"
                   else ["clang-19", f"--target={machine}-linux-gnu", "-fno-addrsig"])
        text = run(*command, level, "-fpie" if seed % 2 else "-fno-pie", "-fwrapv", "-w", "-fno-asynchronous-unwind-tables",
                   "-fno-unwind-tables", "-S", "-xc", "-", "-o", "-", input=program(seed)).stdout
        comment = r"\s*//.*" if machine == "aarch64" else r"\s*#.*"
        self.lines = [line for line in re.sub(comment, "", text).splitlines() if not re.match(r"\s*\.(file|ident|arch|attribute)", line)]
        self.symbols = set(re.findall(r"^(\.L[\w.]+|h_[\w.]+|subject):", "\n".join(self.lines), re.MULTILINE))
        self.start, self.end = self.extent("subject")
        self.body = self.lines[self.start:self.end]
        self.helpers = {name: self.lines[slice(*self.extent(name))] for name in self.symbols if name.startswith("h_")}

    def extent(self, name):
        start = self.lines.index(f"{name}:") + 1
        return start, next(i for i in range(start, len(self.lines)) if re.match(r"\s+\.size|\.Lfunc_end", self.lines[i]))

    def spell(self, index, body):
        """With names of its own, and padded so that an edit moves nothing else."""
        room = 16 * (sum(map(is_instruction, self.body)) + 256)
        size = next(i for i in range(self.end, len(self.lines)) if ".size" in self.lines[i]) + 1
        text = "\n".join([*self.lines[:self.start], *body, *self.lines[self.end:size], f"\t.org subject + {room}", *self.lines[size:]])
        return re.sub(r"\.L[\w.]+|\bh_[\w.]+|\bsubject\b", rf"\g<0>_{index}", text) + "\n"


def assemble(machine, copies, side, folder):
    """Returns the indexes of the copies that the assembler refuses."""
    texts = [copy.unit.spell(i, copy.lines if side else copy.unit.body) for i, copy in enumerate(copies)]
    table = ".data\n.balign 8\n.globl subjects\nsubjects:\n" + "".join(f".quad subject_{i}\n" for i in range(len(copies)))
    (folder / f"{side}.s").write_text("".join(texts) + table + NOTE * side)
    options = ["-march=rv64gc", "-mabi=lp64d", "-mno-relax"] * (machine == "riscv64")
    done = run(f"{machine}-linux-gnu-as", *options, f"{side}.s", "-o", f"{side}.o", cwd=folder, check=False)
    ends = list(itertools.accumulate(text.count("\n") for text in texts))
    refused = {sum(end < int(line) for end in ends) for line in re.findall(r"\.s:(\d+): (?:Error|Internal error)", done.stderr)}
    if done.returncode and (not side or not refused):
        raise RuntimeError(done.stderr)
    return refused


def link(machine, drivers, side, folder):
    """Returns the indexes of the copies that the linker refuses, as for half of a pair of relocations."""
    done = run(f"{machine}-linux-gnu-gcc", "-static", "-Wl,--build-id=none,-z,noexecstack", drivers / f"{machine}-driver.o",
               drivers / f"{machine}-call.o", f"{side}.o", "-o", str(side), cwd=folder, check=False)
    refused = {int(index) for index in re.findall(r"in function `[^']*_(\d+)'", done.stderr)}
    if done.returncode and (not side or not refused):
        raise RuntimeError(done.stderr)
    return refused


def behaviours(machine, binary, indexes):
    lines = run(*MACHINES[machine], binary, *map(str, indexes), cwd=binary.parent).stdout.splitlines()
    return {int(found[1]): found[2] for line in lines if (found := re.fullmatch(r"(\d+) (\S+)", line))}


def objections(boltguard, folder):
    """The copies that are not proved."""
    run(boltguard, "verify", "0", "1", "--guard-report=report.json", cwd=folder, check=False)
    found = json.loads((folder / "report.json").read_text())["verification"]
    names = [each["function"] or "" for each in found["unproved"] + [d for d in found["defects"] if d["level"] == "error"]]
    return {int(match[1]) for name in names if (match := re.fullmatch(r"subject_(\d+)", name))}


def judge_batch(boltguard, drivers, seed):
    machine, compiler, level = BUILDS[seed % len(BUILDS)]
    chance = random.Random(seed)
    units = [Unit(machine, compiler, level, chance.getrandbits(32)) for _ in range(FUNCTIONS)]
    copies = [Copy(unit, *Editor(chance, machine, unit.helpers).edit(unit.body)) for unit in units for _ in range(COPIES)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        while refused := assemble(machine, copies, 1, folder) or link(machine, drivers, 1, folder):
            copies = [copy for i, copy in enumerate(copies) if i not in refused]
        assemble(machine, copies, 0, folder)
        link(machine, drivers, 0, folder)
        firsts = {copy.unit: i for i, copy in enumerate(copies)}
        before = behaviours(machine, folder / "0", firsts.values())
        after = behaviours(machine, folder / "1", range(len(copies)))
        rejected = objections(boltguard, folder)

    counts, misses = collections.Counter(), []
    for i, copy in enumerate(copies):
        expected = before[firsts[copy.unit]]
        if expected.startswith("status"):
            continue
        shows = after.get(i) != expected
        counts[machine, shows, i not in rejected] += 1
        if shows and i not in rejected:
            misses.append(f"batch {seed}, copy {i}: {machine} {compiler} {level} {copy.edits}\n"
                          + "\n".join(difflib.unified_diff(copy.unit.body, copy.lines, lineterm="")))
    return counts, misses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boltguard", type=lambda text: Path(text).resolve())
    parser.add_argument("--count", type=int, default=1000, help="of edits that change behaviour")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    counts, misses, seeds = collections.Counter(), [], itertools.count(options.seed * 24000)
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for machine, source in itertools.product(MACHINES, ["driver.c", "call.S"]):
            run(f"{machine}-linux-gnu-gcc", "-O2", "-c", HERE / source, "-o", f"{scratch}/{machine}-{Path(source).stem}.o")
        while sum(count for (_, shows, _), count in counts.items() if shows) < options.count:
            for batch in [pool.submit(judge_batch, options.boltguard, Path(scratch), next(seeds)) for _ in BUILDS]:
                more, missed = batch.result()
                counts += more
                misses += missed

    print(*misses, sep="\n\n")
    for machine in MACHINES:
        shown, hidden = ([counts[machine, shows, is_proved] for is_proved in (True, False)] for shows in (True, False))
        print(f"{machine}: {shown[0]} of {sum(shown)} edits that change behaviour are proved, and {hidden[0]} of {sum(hidden)} others")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
