"""Verifies what bare BOLT 19 and 22 make of programs, under four real builds' flags and instrumented."""

import argparse
import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path

LAYOUT = "-update-debug-sections -reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -dyno-stats"
INLINING = ("-inline-all -split-eh -reorder-functions-use-hot-size -peepholes=none -jump-tables=aggressive "
            "-inline-ap -indirect-call-promotion=all -frame-opt=hot")
FLAG_SETS = {
    "CPython": f"{LAYOUT} {INLINING} -icf=1 -use-gnu-stack",
    "standalone": f"{LAYOUT} {INLINING} -split-strategy=cdsplit -icf=safe",
    "Rust": f"{LAYOUT} -split-strategy=cdsplit -split-all-cold -jump-tables=move -icf=all",
    "Clang": f"{LAYOUT} -split-all-cold -split-eh -use-gnu-stack",
    "instrumented": "-instrument",
}
# BOLT 19 knows neither spelling, and crashes on the debug info of code that it inlines.
FOR_19 = {"-icf=safe": "-icf=0", "-icf=all": "-icf=1"}
RECHECK = Path(__file__).resolve().parents[1] / "mutation/recheck.py"


def flags_for(program, version, name, scratch):
    flags = FLAG_SETS[name].split()
    if version == 19:
        flags = [FOR_19.get(flag, flag) for flag in flags]
        flags += ["-update-debug-sections=0"] * ("-inline-all" in flags)
    flags.append(f"-instrumentation-file={scratch}/raw" if name == "instrumented" else "-data=app.fdata")
    return flags + [flag for flag in (program / "args").read_text().split() if flag.startswith("-skip-funcs=")]


def judge(boltguard, program, version, name, scratch):
    def run(*argv):
        return subprocess.run(["timeout", "-s", "KILL", "600", *argv], cwd=program, capture_output=True, text=True)

    output, report = scratch / "app", scratch / "report.json"
    if run(f"/usr/lib/llvm-{version}/bin/llvm-bolt", "app", "-o", output, *flags_for(program, version, name, scratch)).returncode:
        return "BOLT fails | | |"
    run(boltguard, "verify", "app", output, f"--guard-report={report}")
    verification = json.loads(report.read_text())["verification"]
    errors = collections.Counter(each["kind"] for each in verification["defects"] if each["level"] == "error")
    cells = [f"{count} `{kind}`" for kind, count in sorted(errors.items())]
    if errors["unwind-rules"]:
        cells.append("unwind by objdump: " + run(sys.executable, RECHECK, output, report).stdout.splitlines()[-1])
    functions = verification["functions"]
    return (f"{functions['proved']} of {functions['rewritten']} | {len(verification['unproved'])} | {', '.join(cells)} | "
            + ("fails" if run("./check", output).returncode else "passes"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boltguard", type=lambda text: Path(text).resolve())
    parser.add_argument("programs", nargs="+", type=lambda text: Path(text).resolve())
    options = parser.parse_args()
    print("| Program | BOLT | Flags | Proved | Unproved | Errors | Its check |\n|---|--:|---|--:|--:|---|---|")
    for program in options.programs:
        for version in (19, 22):
            for name in FLAG_SETS:
                with tempfile.TemporaryDirectory() as scratch:
                    verdict = judge(options.boltguard, program, version, name, Path(scratch))
                print(f"| {program.name} | {version} | {name} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
