"""Times boltguard on cases of the corpus, as ratios to healthy runs of bare BOLT.

The machine's speed drifts, so each line is divided by the bare runs just before and after it.
"""

import argparse
import contextlib
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from cost import cachegrind

CORPUS = Path(__file__).resolve().parents[1] / "corpus"
PROGRAMS = CORPUS.with_name("programs")
FILES = ["app", "-o", "app.out", "-data=app.fdata"]
TEST = "--guard-test=./check {}"
CLANG_FLAGS = ["-update-debug-sections", "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions",
               "-split-all-cold", "-split-eh", "-dyno-stats", "-use-gnu-stack"]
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
        assert status == 0, f"boltguard {' '.join(options)} exited {status}"
        return last_report()["trials"]
    return action


def last_report():
    return json.loads(Path("report.json").read_text())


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
    # Its name tells the version, as the real one's path does.
    script = Path(Path("bolt").resolve().parents[1].name.replace("llvm", "llvm-bolt"))
    if not script.exists():  # The cache knows a BOLT by its file's time.
        script.write_text('#!/bin/sh\ndate +%s.%N >times; ./bolt "$@" || exit; date +%s.%N >>times\n')
        script.chmod(0o755)
    wall = timed(once(*argv, f"--guard-bolt=./{script}"))[0]
    start, end = map(float, Path("times").read_text().split())
    return wall / (end - start)


class Yardstick:
    """Healthy runs of bare BOLT, one before and one after each action that it measures."""

    def __init__(self, arguments):
        self.bare = once("./bolt", *arguments)
        self.runs = [timed(self.bare)]

    def seconds(self):
        return statistics.median(wall for wall, _, _ in self.runs)

    def measure(self, action, repeats=1):
        """Gives the medians of wall and CPU time as ratios, and the action's count of runs."""
        walls, cpus = [], []
        for _ in range(repeats):
            wall, cpu, trials = timed(action)
            self.runs.append(timed(self.bare))
            before, after = self.runs[-2:]
            walls.append(2 * wall / (before[0] + after[0]))
            cpus.append(2 * cpu / (before[1] + after[1]))
        return statistics.median(walls), statistics.median(cpus), trials

    def __str__(self):
        walls = [wall for wall, _, _ in self.runs]
        return (f"1x: {self.seconds():.1f} s (from {min(walls):.1f} to {max(walls):.1f}), "
                f"on {len(os.sched_getaffinity(0))} cores")


@contextlib.contextmanager
def case(name):
    """Works in a scratch copy of the case, which is prepared once and kept. Gives its flags."""
    kept = OPTIONS.cases / name
    if name == "cpython-3.13" and OPTIONS.real_cpython:
        kept = OPTIONS.real_cpython
    if not (kept / "check").exists():
        source = PROGRAMS / name if (PROGRAMS / name).exists() else name
        subprocess.run([CORPUS / "prepare", source, kept, "19" if source == name else "22"], check=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for path in kept.iterdir():
            if path.is_dir() or path.is_symlink():
                Path(path.name).symlink_to(path)
            else:
                shutil.copy(path, ".")
        yield Path("args").read_text().split()


def retrain(flags):
    """Adds a run of the check's workload to the profile."""
    skips = [flag for flag in flags if flag.startswith("-skip-funcs=")]
    bolt = Path("bolt").resolve()  # Only there does it find its runtime library.
    assert run(bolt, "app", *skips, "-instrument", f"-instrumentation-file={Path.cwd()}/more.fdata",
               "-o", "app.inst") == 0
    assert run("./check", "app.inst") == 0
    merged = subprocess.run([bolt.with_name("merge-fdata"), "app.fdata", "more.fdata"],
                            capture_output=True, check=True).stdout
    Path("app.fdata").write_bytes(merged)


def causes(report):
    return "; ".join(f"{fault['kind']}: `{' '.join(fault['flags'])}`" for fault in report["faults"])


def rescue_real_cpython(flags):
    yardstick = Yardstick(["app", "-o", "bare.out", "-data=app.fdata",
                           *(flag for flag in flags if flag != "-inline-all")])

    def line(label, target, *options, cache="cache", repeats=1):
        Path("app.out").unlink(missing_ok=True)
        action = guard(flags, *options, cache=cache)
        wall, cpu, trials = yardstick.measure(action, repeats)
        assert run("./check", "app.out") == 0, f"{label}: the output fails the check"
        report = last_report()
        kept = "unknown" if report["work_kept"] is None else f"{report['work_kept']:.1%}"
        print(f"| {label} | {wall:.2f}x | {target} | {cpu:.2f}x | {trials} | {kept} | "
              f"{causes(report)} |", flush=True)

    print("| `cpython-3.13`, BOLT 19 | Wall | Target | CPU | Runs | Gain kept | Causes |\n"
          "|---|--:|--:|--:|--:|--:|---|")
    line("default", "3x, 99% kept")
    line("the default again", "", repeats=REPEATS)
    line("with the check as the test", "8x, 88% kept", TEST, cache="off")
    line("the same, `--guard-mend=off`", "", TEST, "--guard-mend=off", cache="off")
    line("that with a budget of 6x", "an output", TEST, "--guard-mend=off",
         f"--guard-budget={6 * yardstick.seconds():.0f}", cache="off")
    retrain(flags)
    line("the default after retraining", "")
    print(f"\n{yardstick}: bare BOLT with the case's flags less -inline-all")
    print("Each output passes the case's check.")


def count_misses(flags):
    """Bare BOLT is without the flag that it crashes on, and the one that breaks CPython."""
    assert run("./bolt", "app", "-o", "bare.out", "-data=app.fdata", *(flag for flag in flags if flag not in ("-inline-all", "-icf=1"))) == 0
    guard(flags)()
    print("| | Instructions | Misses of the instruction cache |\n|---|--:|--:|")
    for label, binary in (("the input", "app"), ("rescued", "app.out"), ("bare BOLT, without `-inline-all` and `-icf=1`", "bare.out")):
        assert run("llvm-objcopy-19", "--strip-debug", binary, "plain") == 0  # valgrind 3.19 gives up on clang's DWARF 5.
        instructions, misses = cachegrind(Path.cwd(), Path("plain").resolve())
        print(f"| {label} | {instructions:,} | {misses:,} |", flush=True)


def mend_real_cpython(flags):
    arguments = [*FILES, *CLANG_FLAGS, *(flag for flag in flags if flag.startswith("-skip-funcs="))]
    yardstick = Yardstick(arguments)
    wall, cpu, _ = yardstick.measure(once(BOLTGUARD, *arguments, "--guard-bolt=./bolt", "--guard-cache=off"), REPEATS)
    share = statistics.median(own_share(BOLTGUARD, *arguments, "--guard-cache=off") for _ in range(REPEATS))
    assert run("./check", "app.out") == 0
    print(f"Under Clang's flags, proved and mended: {wall:.2f}x (target 1.25x), CPU {cpu:.2f}x; "
          f"over the BOLT run inside it, {share:.3f}x\n{yardstick}")


def bundle_real_cpython(flags):
    yardstick = Yardstick(["app", "-o", "bare.out", "-data=app.fdata", *(flag for flag in flags if flag != "-inline-all")])
    for label, options in (("no bundle", []), ("a reduced bundle", ["--guard-bundle=bug.tar.gz"])):
        wall, cpu, trials = yardstick.measure(guard(flags, *options))
        print(f"The rescue with {label}: {wall:.2f}x, CPU {cpu:.2f}x, {trials} runs", flush=True)
    print(f"The bundle may add 10x. It has {Path('bug.tar.gz').stat().st_size / 1000:.0f} KB (target 100)\n{yardstick}")


def peak_resident_megabytes(*argv):
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def prove(flags):
    """On an output without errors, so the flags that break CPython are left out."""
    healthy = [*FILES, *(flag for flag in flags if flag not in ("-inline-all", "-icf=1", "-frame-opt=hot"))]
    verify = [BOLTGUARD, "verify", "app", "app.out", "--guard-report=report.json"]
    yardstick = Yardstick(healthy)
    wall, cpu, _ = yardstick.measure(once(*verify), REPEATS)
    functions = last_report()["verification"]["functions"]
    print(f"verify: {wall:.3f}x (target 0.07x), CPU {cpu:.3f}x; {functions['proved']} of {functions['rewritten']} "
          f"functions proved; {peak_megabytes(*verify):.0f} MB, BOLT {peak_resident_megabytes('./bolt', *healthy):.0f} MB")
    for level, target in (("code", 1.25), ("basic", 1.05)):
        share = own_share(BOLTGUARD, *healthy, "--guard-cache=off", f"--guard-verify={level}")
        print(f"A healthy run under {level}, over the BOLT run inside it: {share:.3f}x (target {target}x)")
    print(yardstick)


def grow_code(_flags):
    """Each program has twice the functions of the last, and BOLT rewrites them all."""
    body = ("long f{0}(long *a, long n) {{ long s = {0}; for (long i = 0; i < n; i++) "
            "if (a[i] & {0}) s += g(a[i] ^ s); else a[i] = s; return s; }}\n")
    Path("unit.c").write_text("long g(long);\n" + "".join("__attribute__((used)) static " + body.format(i) for i in range(2000)))
    Path("rest.c").write_text("long g(long x) { return x; }\nint main(void) { return 0; }\n")
    assert run("gcc", "-O2", "-c", "unit.c") == 0
    print("| Functions | `verify` | For each 1,000 |\n|--:|--:|--:|")
    for copies in (8, 16, 32, 64):
        assert run("gcc", "-Wl,--emit-relocs", "rest.c", *["unit.o"] * copies, "-o", "grown") == 0
        assert run("./bolt", "grown", "-o", "grown.out", "-reorder-blocks=reverse") == 0
        verify = once(BOLTGUARD, "verify", "grown", "grown.out", "--guard-report=report.json")
        seconds = statistics.median(timed(verify)[0] for _ in range(REPEATS))
        count = last_report()["verification"]["functions"]["proved"]
        print(f"| {count} | {seconds:.2f} s | {1e6 * seconds / count:.1f} ms |", flush=True)


def mend_sqlite(flags):
    assert run("gcc", "-O2", "-shared", "-fPIC", CORPUS.parent / "e2e/step-unwind.c", "-o", "step-unwind.so") == 0

    def lost(binary):
        steps = subprocess.run([binary], env={"LD_PRELOAD": "./step-unwind.so", "STEPS": "3000000"},
                               capture_output=True, text=True).stderr
        return steps.count("lost at")

    assert run("./bolt", "app", "-o", "bare.out", "-data=app.fdata", *flags) == 0
    runs = guard(flags)()
    assert run("./check", "app.out") == 0
    print(f"sqlite: {runs} runs (target 8), {last_report()['work_kept']:.1%} of the gain kept (target 98%); "
          f"the unwinder is lost at {lost('./app.out')} addresses, in the input at {lost('./app')}, "
          f"after bare BOLT at {lost('./bare.out')}")


def compare_on_cpython(flags):
    healthy = [*FILES, *flags, "-skip-funcs=mix"]
    invisible = [BOLTGUARD, *healthy, "--guard-bolt=./bolt", "--guard-cache=cache", "--guard-verify=basic"]
    search = [*flags, "--guard-verify=basic", "--guard-mend=off"]
    inspect = [BOLTGUARD, "inspect", *FILES, *flags, "--guard-bolt=./bolt"]
    lines = [
        ("healthy run", "1.05x", REPEATS, once(*invisible)),
        ("`--guard-effort=quick`", "2.2x", 1, guard(search, "--guard-effort=quick")),
        ("quick, `--guard-knowledge=off`", "4x", 1,
         guard(search, "--guard-effort=quick", "--guard-knowledge=off")),
        ("default", "6x", 1, guard(search, cache="cache")),
        ("the same command again", "1.1x", REPEATS, guard(search, cache="cache")),
        ("`inspect`", "0.1x", 1, lambda: once(*inspect)() - 1),
        ("serial ddmin over the flags, and a retry", "", 1, lambda: ddmin(flags)),
        ("halving the functions", "", 1, lambda: halving(flags[1:])),
    ]
    yardstick = Yardstick(healthy)
    print("| `cpython`, BOLT 19 | Wall | Target | CPU | Runs |\n|---|--:|--:|--:|--:|")
    for label, target, repeats, action in lines:
        wall, cpu, trials = yardstick.measure(action, repeats)
        print(f"| {label} | {wall:.2f}x | {target} | {cpu:.2f}x | {trials} |", flush=True)
    print(f"\n{yardstick}")
    shares = [own_share(*invisible) for _ in range(REPEATS)]
    print(f"A healthy run, over the BOLT run inside it: {statistics.median(shares):.3f}x")
    again = [BOLTGUARD, *FILES, *search, "--guard-cache=cache", "--guard-report=report.json"]
    shares = [own_share(*again) for _ in range(1 + REPEATS)][1:]  # The first one searches.
    print(f"The same command again, over the BOLT run inside it: {statistics.median(shares):.3f}x")
    print(f"Own memory: {peak_megabytes(*invisible):.0f} MB on a healthy run, "
          f"{peak_megabytes(*inspect):.0f} MB for inspect")


def scale_profile(_flags):
    records = Path("app.fdata").read_bytes()
    for megabytes in (50, 500):
        with open("large.fdata", "wb") as large:
            for _ in range(megabytes * 10**6 // len(records)):
                large.write(records)
        argv = [BOLTGUARD, "inspect", "app", "-data=large.fdata", "--guard-bolt=./bolt"]
        print(f"inspect with a profile of {megabytes} MB: {timed(once(*argv))[0]:.1f} s, "
              f"{peak_megabytes(*argv):.0f} MB")


def end_flood(flags):
    seconds, _, runs = timed(guard(flags))
    print(f"compressed-dwarf5, with no timeout given: {seconds:.1f} s, {runs} runs")


def many_culprits(_flags):
    """A script fails in BOLT's place while a culprit is selected, since no flag may be to blame."""
    count, culprits = 20000, "|".join(f"function_with_a_long_name_{i * 661}" for i in range(1, 31))
    Path("large.s").write_text(".globl main\n.type main,@function\nmain: xor %eax,%eax; ret\n" + "".join(
        f".globl {name}\n.type {name},@function\n{name}: mov ${i},%eax; ret\n.size {name},6\n"
        for i in range(count) for name in [f"function_with_a_long_name_{i}"]))
    assert run("gcc", "large.s", "-Wl,--emit-relocs,-z,noexecstack", "-o", "large") == 0
    Path("choosy").write_text(f"""#!/bin/bash
        for word; do case $word in -funcs-file*) list=${{word#*=}} ;; esac; done
        [ "$1" = --version ] && exec ./bolt "$@"
        if [ "$list" ]; then grep -qxE '{culprits}' "$list" || exit 0
        elif [ "$(grep -oE '({culprits})\\b' <<<"$*" | wc -l)" = 30 ]; then exec ./bolt "$@"; fi
        echo 'BOLT-ERROR: no' >&2; exit 1""")
    os.chmod("choosy", 0o755)
    peak = peak_megabytes(BOLTGUARD, "large", "-o", "large.out", "--guard-bolt=./choosy", "--guard-cache=cache",
                          "--guard-report=report.json")
    report = json.loads(Path("report.json").read_text())
    print(f"{count} functions, {len(report['repair']['skipped_functions'])} culprits found in "
          f"{report['trials']} runs: {peak:.0f} MB of our own (target 100)")


# The case that each table works on, and what prints it.
TABLES = {
    "cpython-3.13": ("cpython-3.13", rescue_real_cpython),
    "misses": ("cpython-3.13", count_misses),
    "proof": ("cpython-3.13", prove),
    "proof-large": ("optimizer", prove),
    "growth": ("inline-across-units", grow_code),
    "mends": ("cpython-3.13", mend_real_cpython),
    "bundle": ("cpython-3.13", bundle_real_cpython),
    "sqlite": ("sqlite", mend_sqlite),
    "cpython": ("cpython", compare_on_cpython),
    "profiles": ("cpython", scale_profile),
    "memory": ("inline-across-units", many_culprits),
    "flood": ("compressed-dwarf5", end_flood),
}


def absolute(text):
    return Path(text).resolve()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("boltguard", type=absolute)
parser.add_argument("cases", type=absolute, help="the folder that keeps the prepared cases")
parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}")
parser.add_argument("--real-cpython", type=absolute, help="a prepared cpython-3.13 that is elsewhere")
OPTIONS = parser.parse_args()
BOLTGUARD = str(OPTIONS.boltguard)
for table in set(OPTIONS.tables) - set(TABLES):
    parser.error(f"no such table: {table}")

for table in OPTIONS.tables:
    case_name, print_table = TABLES[table]
    with case(case_name) as case_flags:
        print_table(case_flags)
    print(flush=True)
