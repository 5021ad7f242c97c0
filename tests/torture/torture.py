"""Puts GCC's self-checking tests through bare BOLT and through the drop-in, each built and optimized at random.

miss     the published output fails
refusal  nothing is published
warning  the published output has a defect that no mend has cured
alarm    bare BOLT's output passes, and the checks find an error or an unproved function in it: read whether that is true
rescue   bare BOLT or its output fails, and the published one passes

The folder of each but a rescue is kept. The status is 1 after a miss or a refusal.
"""

import argparse
import collections
import json
import os
import random
import re
import resource
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
from sweep import FLAG_SETS, FOR_19, LAYOUT  # noqa: E402

STYLES = {name: flags for name, flags in FLAG_SETS.items() if name != "instrumented"}
STYLES["frames"] = f"{LAYOUT} -frame-opt=all -reg-reassign -peepholes=all"
IN_PLACE_SHARE = 0.2
NEED_RELOCATIONS = ("-reorder-functions", "-split-strategy", "-jump-tables")
DEBUG_SHARE = 0.3
DEBUG_OPTIONS = ["-g", "-g3", "-gdwarf-4", "-g -gz", "-g -gsplit-dwarf", "-gdwarf-4 -gsplit-dwarf", "-g -gsplit-dwarf -gz",
                 "-g -fdebug-types-section", "-gdwarf-4 -fdebug-types-section", "-g -flto", "-g -gz=zlib-gnu", "-gdwarf-3 -gpubnames"]
WARNING = re.compile(r"^boltguard: +warning: +(.*)", re.M)
UNSEEN_BY_TESTS = ("folded-identity", "debug-info")
NOT_VERIFIED: dict = {"defects": [], "unproved": [], "functions": {}}
OWN_OPTIONS = re.compile(r'dg-(?:additional-)?options "([^"$]*)"\s*}')


@dataclass(frozen=True)
class Toolchain:
    c: str
    cxx: str
    machine: str = ""  # Empty for this one.

    def emulator(self) -> list[str]:
        return [f"qemu-{self.machine}", "-L", f"/usr/{self.machine}-linux-gnu"] if self.machine else []


TOOLCHAINS = [*[Toolchain("gcc", "g++")] * 4, *[Toolchain("clang-19", "clang++-19")] * 3,
              *[Toolchain("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-g++", "aarch64")] * 2,
              Toolchain("riscv64-linux-gnu-gcc", "riscv64-linux-gnu-g++", "riscv64")]


@dataclass(frozen=True)
class Draw:
    folder: Path
    toolchain: Toolchain

    def run(self, *command: str | Path) -> bool:
        with (self.folder / "log").open("a") as log:
            print("+", shlex.join(map(str, command)), file=log, flush=True)
            bounded = ["bash", "-o", "pipefail", "-c", 'timeout -s KILL 120 "$@" 2>&1 | head -c 200000', "-", *command]
            return not subprocess.run(bounded, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log).returncode

    def passes(self, binary: str) -> bool:
        return (self.folder / binary).exists() and self.run("timeout", "-s", "KILL", "10", *self.toolchain.emulator(), f"./{binary}")

    def verification(self) -> dict:
        report = self.folder / "report.json"
        return (json.loads(report.read_text())["verification"] if report.exists() else None) or NOT_VERIFIED


def list_tests(suite: Path) -> list[list[Path]]:
    """Those in C three times as often as those in C++."""
    in_c = sorted(suite.glob("gcc.c-torture/execute/*.c"))
    in_cxx = sorted(test for test in suite.glob("g++.dg/*/*.C") if b"dg-do run" in test.read_bytes())
    return [in_c, in_c, in_c, in_cxx]


def judge(boltguard: Path, tests: list[list[Path]], folder: Path) -> collections.Counter[str]:
    chance = random.Random(folder.name)
    test, draw = chance.choice(chance.choice(tests)), Draw(folder, chance.choice(TOOLCHAINS))
    major, style = chance.choice([19, 22]), chance.choice(list(STYLES))
    bolt = f"/usr/lib/llvm-{major}/bin/llvm-bolt"
    flags = [FOR_19.get(flag, flag) if major == 19 else flag for flag in STYLES[style].split()]
    build = [draw.toolchain.cxx if test.suffix == ".C" else draw.toolchain.c, chance.choice(["-O0", "-O1", "-O2", "-O3", "-Os"]),
             *chance.choice([["-fPIE", "-pie"], ["-fno-pie", "-no-pie"]])]
    # Without relocations BOLT rewrites in place, and refuses to reorder functions.
    is_in_place = chance.random() < IN_PLACE_SHARE
    if is_in_place:
        flags, style = [flag for flag in flags if not flag.startswith(NEED_RELOCATIONS)], f"{style}-in-place"
    # clang's DWARF64 is past the limits of the debug-info mend.
    build += chance.choice(DEBUG_OPTIONS + ["-g -gdwarf64"] * ("clang" not in build[0])).split() * (chance.random() < DEBUG_SHARE)
    own = " ".join(OWN_OPTIONS.findall(test.read_text("latin-1"))).split()
    command = [*build, *own, "-w", "-Wno-everything", test, "-lm", "-o"]
    if not (draw.run(*command, "relocated", "-Wl,--emit-relocs") and draw.passes("relocated")):
        return collections.Counter(unbuilt=1)
    draw.run(*([*command, "app"] if is_in_place else ["cp", "relocated", "app"]))

    if not draw.toolchain.machine:
        draw.run(bolt, "relocated", "-instrument", "-instrumentation-file=app.fdata", "-o", "counting")
        flags += ["-data=app.fdata"] * (draw.passes("counting") and (folder / "app.fdata").exists())
    is_bare_good = draw.run(bolt, "app", "-o", "bare", *flags) and draw.passes("bare")
    if is_bare_good:
        draw.run(boltguard, "verify", "app", "bare", "--guard-report=report.json")
    draw.run(boltguard, f"--guard-bolt={bolt}", "--guard-cache=off", "--guard-jobs=1", "app", "-o", "out", *flags)
    is_published, is_good = (folder / "out").exists(), draw.passes("out")

    found = draw.verification()
    errors = [f"{each['kind']}: {each['message']}" for each in found["defects"]
              if each["level"] == "error" and each["kind"] not in UNSEEN_BY_TESTS]
    errors += [f"unproved: {each['reason']}" for each in found["unproved"]]
    warning = WARNING.search((folder / "log").read_text("latin-1"))
    verdicts = {"miss": is_published and not is_good, "refusal": not is_published, "alarm": bool(errors), "warning": bool(warning)}
    details = {"alarm": errors and errors[0], "warning": warning and warning[1]}
    for verdict in filter(verdicts.get, verdicts):
        print(verdict, folder.name, test.name, *build, f"bolt-{major}", style, details.get(verdict, ""), flush=True)
    functions = {name: found["functions"].get(name, 0) for name in ("proved", "unproved")}
    return +collections.Counter(verdicts | functions | {"judged": 1, "rescue": is_good and not is_bare_good})


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("boltguard", type=lambda text: Path(text).resolve())
    parser.add_argument("suite", type=lambda text: Path(text).resolve(), help="GCC's testsuite folder")
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of draws to repeat")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    tests = list_tests(options.suite)

    def take(number: int) -> collections.Counter[str]:
        folder = options.work / f"{options.seed}-{number}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        counts = judge(options.boltguard, tests, folder)
        if not counts.keys() & {"miss", "refusal", "alarm", "warning"}:
            shutil.rmtree(folder)
        return counts

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        total = sum(pool.map(take, options.only or range(options.count)), collections.Counter())
    names = ("judged", "unbuilt", "miss", "refusal", "alarm", "warning", "rescue", "proved", "unproved")
    print(", ".join(f"{name}: {total[name]}" for name in names))
    return bool(total["miss"] or total["refusal"] or not total["judged"])


if __name__ == "__main__":
    sys.exit(main())
