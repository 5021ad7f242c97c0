"""Times boltguard on the cpython case, as ratios to healthy runs of bare BOLT.

usage: bench.py BOLTGUARD

The machine's speed drifts, so each line is divided by the bare runs just before and after it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CORPUS = Path(__file__).resolve().parents[1] / "corpus"
BOLTGUARD = str(Path(sys.argv[1]).resolve())
FILES = ["app", "-o", "app.out", "-data=app.fdata"]
REPEATS = 3  # For the lines whose target is within a few percent of 1x.


def run(*argv):
    return subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode


def timed(action):
    before, start = os.times(), time.monotonic()
    trials = action()
    wall, after = time.monotonic() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return wall, cpu, trials


def guard(flags, *options, cache="off"):
    def action():
        status = run(BOLTGUARD, *FILES, *flags, "--guard-bolt=./bolt", f"--guard-cache={cache}",
                     "--guard-report=report.json", *options)
        assert status == 0
        return json.loads(Path("report.json").read_text())["trials"]
    return action


def once(*argv):
    def action():
        assert run(*argv) == 0
        return 1
    return action


def ddmin(flags):
    """Zeller's ddmin, one trial at a time, then the retry without the last flag of the cause."""
    verdicts = {}

    def fails(subset):
        if tuple(subset) not in verdicts:
            verdicts[tuple(subset)] = run("./bolt", *FILES, *subset) != 0
        return verdicts[tuple(subset)]

    cause, parts = flags, 2
    assert fails(cause)
    while len(cause) > 1:
        chunks = [cause[i * len(cause) // parts:(i + 1) * len(cause) // parts] for i in range(parts)]
        rests = [[flag for flag in cause if flag not in chunk] for chunk in chunks]
        smaller = next((subset for subset in chunks + rests if fails(subset)), None)
        if smaller:
            cause, parts = smaller, 2 if smaller in chunks else max(parts - 1, 2)
        elif parts < len(cause):
            parts = min(2 * parts, len(cause))
        else:
            break
    assert not fails([flag for flag in flags if flag != cause[-1]])
    return len(verdicts)


def halving(flags):
    """The method of bughunter.sh: follow the half of nm's functions that fails, while one does."""
    listing = subprocess.run(["nm", "app"], capture_output=True, text=True).stdout
    symbols = [line.split() for line in listing.splitlines()]
    functions = [each[2] + ("/1" if each[1] == "t" else "") for each in symbols if each[1] in "Tt"]
    trials = 0
    while len(functions) > 1:
        for half in (functions[:len(functions) // 2], functions[len(functions) // 2:]):
            Path("half").write_text("\n".join(half) + "\n")
            trials += 1
            if run("./bolt", *FILES, *flags, "-funcs-file-no-regex=half"):
                functions = half
                break
        else:
            return f"{trials}, then stuck at {len(functions)} functions"
    return trials


def peak_megabytes(*argv):
    """The most that boltguard's own processes hold at once (PSS), sampled, without BOLT."""
    def held(pid):
        try:
            children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            if os.readlink(f"/proc/{pid}/exe") != BOLTGUARD:
                return 0
            own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        except (OSError, IndexError):
            return 0
        return own + sum(map(held, children))

    peak = 0
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, held(process.pid))
            time.sleep(0.005)
    return peak / 1024


def own_share(*argv):
    """The whole run over the BOLT run inside it, which the machine's drift does not affect."""
    Path("timed").write_text('#!/bin/sh\ndate +%s.%N >times; ./bolt "$@"; date +%s.%N >>times\n')
    os.chmod("timed", 0o755)
    wall = timed(once(*argv, "--guard-bolt=./timed"))[0]
    start, end = map(float, Path("times").read_text().split())
    return wall / (end - start)


def prepare(name, folder):
    subprocess.run([CORPUS / "prepare", name, folder, "19"], check=True)
    os.chdir(folder)
    return Path("args").read_text().split()


def compare_on_cpython(flags):
    healthy = [*FILES, *flags, "-skip-funcs=mix"]
    invisible = [BOLTGUARD, *healthy, "--guard-bolt=./bolt", "--guard-cache=cache"]
    inspect = [BOLTGUARD, "inspect", *FILES, *flags, "--guard-bolt=./bolt"]
    lines = [
        ("healthy run, verified", "1.05x", REPEATS, once(*invisible)),
        ("`--guard-effort=quick`", "2.2x", 1, guard(flags, "--guard-effort=quick")),
        ("quick, `--guard-knowledge=off`", "4x", 1,
         guard(flags, "--guard-effort=quick", "--guard-knowledge=off")),
        ("default", "6x", 1, guard(flags, cache="cache")),
        ("the same command again", "1.1x", REPEATS, guard(flags, cache="cache")),
        ("`inspect`", "0.1x", 1, lambda: once(*inspect)() - 1),
        ("serial ddmin over the flags, and a retry", "", 1, lambda: ddmin(flags)),
        ("halving the functions", "", 1, lambda: halving(flags[1:])),
    ]
    bare = [timed(once("./bolt", *healthy))]
    print("| `cpython`, BOLT 19 | Wall | Target | CPU | Runs |\n|---|--:|--:|--:|--:|")
    for label, target, repeats, action in lines:
        walls, cpus = [], []
        for _ in range(repeats):
            wall, cpu, trials = timed(action)
            bare.append(timed(once("./bolt", *healthy)))
            walls.append(2 * wall / (bare[-2][0] + bare[-1][0]))
            cpus.append(2 * cpu / (bare[-2][1] + bare[-1][1]))
        print(f"| {label} | {statistics.median(walls):.2f}x | {target} | "
              f"{statistics.median(cpus):.2f}x | {trials} |", flush=True)
    walls = [each[0] for each in bare]
    print(f"\n1x: {statistics.median(walls):.1f} s (from {min(walls):.1f} to {max(walls):.1f}), "
          f"on {len(os.sched_getaffinity(0))} cores")
    shares = [own_share(*invisible) for _ in range(REPEATS)]
    print(f"A healthy run, over the BOLT run inside it: {statistics.median(shares):.3f}x")
    print(f"Own memory: {peak_megabytes(*invisible):.0f} MB on a healthy run, "
          f"{peak_megabytes(*inspect):.0f} MB for inspect")


def scale_profile():
    records = Path("app.fdata").read_bytes()
    for megabytes in (50, 500):
        with open("large.fdata", "wb") as large:
            for _ in range(megabytes * 10**6 // len(records)):
                large.write(records)
        argv = [BOLTGUARD, "inspect", "app", "-data=large.fdata", "--guard-bolt=./bolt"]
        print(f"inspect with a profile of {megabytes} MB: {timed(once(*argv))[0]:.1f} s, "
              f"{peak_megabytes(*argv):.0f} MB")


with tempfile.TemporaryDirectory() as scratch:
    compare_on_cpython(prepare("cpython", f"{scratch}/cpython"))
    scale_profile()
    seconds, _, runs = timed(guard(prepare("compressed-dwarf5", f"{scratch}/flood")))
    print(f"compressed-dwarf5, with no timeout given: {seconds:.1f} s, {runs} runs")
