"""Compares what gdb shows of an input and of the drop-in's output, and what other readers of DWARF say.

    compare.py BOLTGUARD FOLDER...

Each folder has app, app.fdata and arguments. The flags neither inline nor fold, so every frame must
be the input's. Callers' frames stand at call sites all over the reordered code. gdb 13 cannot
follow tail calls once a function on the way is split, so frames that it infers from them are compared
only in a run without splitting.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LAYOUT = ["-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-update-debug-sections"]
SPLITTING = ["-split-functions", "-split-all-cold", "-split-eh"]
WHOLE = ["-simplify-conditional-tail-calls=0"]  # No call site describes a branch.
READERS = {
    "dwz": ["dwz"],
    "dwarfdump": ["llvm-dwarfdump-19", "--verify", "--quiet"],
    "debugedit": ["debugedit", "-b", "/", "-d", "/usr/src/debug/", "-l", "/dev/null"],
}
STOPS = 300
UNKNOWN = "<optimized out>"
MOST_LOST = 0.02  # gdb 13 finds no entry value in a call of a function that has several ranges.
KNOWN = [line.strip() for line in Path(__file__).with_name("known.txt").read_text().splitlines() if line.startswith("  ")]

Record = dict[str, list[dict]]


def functions(binary: Path) -> dict[str, int]:
    rows = [line.split() for line in subprocess.check_output(["nm", "--defined-only", binary], text=True).splitlines()]
    counts = Counter(name for _, _, name in rows)
    return {name: int(address, 16) for address, kind, name in rows if kind in "tTW" and counts[name] == 1}


def choose_stops(folder: Path) -> list[str]:
    entered = {line.split()[4].partition("/")[0] for line in (folder / "app.fdata").read_text().splitlines()}
    by_address = {address: name for name, address in functions(folder / "app").items() if name in entered}
    names = sorted(name for name in by_address.values() if ".cold" not in name)
    return random.Random(1).sample(names, min(STOPS, len(names)))


def record(folder: Path, binary: Path, names: list[str], *options: str) -> Record:
    """Both run under one name, which the program may look at."""
    addresses, stops, result = functions(binary), folder / "stops.json", folder / "record.json"
    is_relative = binary.read_bytes()[16] == 3
    stops.write_text(json.dumps({"is_relative": is_relative, "functions": {name: addresses[name] for name in names}}))
    result.unlink(missing_ok=True)
    shutil.copy(binary, folder / "debugged")
    arguments = [word for word in (folder / "arguments").read_text().splitlines() if word]
    script = Path(__file__).resolve().with_name("record.py")
    said = subprocess.run(
        ["gdb", "-q", "-nx", "-batch", *options, "-x", script, "--args", "./debugged", *arguments],
        cwd=folder, env=os.environ | {"STOPS": str(stops), "RECORD": str(result), "PYTHONHASHSEED": "0"},
        capture_output=True, text=True, errors="replace", check=False,
    )  # fmt: skip
    if not result.exists():
        raise RuntimeError(f"gdb failed on {binary}: {said.stderr[-500:]}")
    return json.loads(result.read_text())


def accepts(reader: list[str], binary: Path, seconds: float) -> bool:
    copy = shutil.copy(binary, binary.with_name("read"))
    try:
        said = subprocess.run([*reader, copy], cwd=binary.parent, capture_output=True, check=False, timeout=seconds)
    except subprocess.TimeoutExpired:
        return False
    return said.returncode == 0 and not said.stderr


def places(frames: list[dict]) -> list[str]:
    return [f"{frame['function']} {frame['line']}{' (inlined)' * frame['inlined']}" for frame in frames]


def values(stops: Record) -> dict[tuple, str]:
    return {
        (stop, depth, frame["function"], number, name): value
        for stop, frames in stops.items()
        for depth, frame in enumerate(frames)
        for number, (name, value) in enumerate(frame["values"])
    }


def on_the_stack(stops: Record) -> Record:
    return {stop: [frame for frame in frames if not frame["inferred"]] for stop, frames in stops.items()}


def differences(before: Record, elsewhere: Record, after: Record, has_dwo: bool) -> tuple[list[str], int, int]:
    """With how many values were compared, and how many are lost. `elsewhere` is the input at other addresses."""
    moved = {stop for stop in before if places(before[stop]) != places(after.get(stop, []))}
    found = [f"at {stop}: {set(places(before[stop])) ^ set(places(after.get(stop, [])))}" for stop in sorted(moved)]
    other, now = values(elsewhere), values(after)
    # gdb 13 misreads some lists in a compiler's .dwo files, and shows more of ours.
    steady = {key: value for key, value in values(before).items()
              if other.get(key) == value and key[0] not in moved and not (has_dwo and value == UNKNOWN)}  # fmt: skip
    changed = {key: now.get(key) for key, value in steady.items() if now.get(key) != value}
    found += [f"{key} was {steady[key]} and is {value}" for key, value in changed.items() if value != UNKNOWN]
    return found, len(steady), sum(value == UNKNOWN for value in changed.values())


def compare(boltguard: Path, folder: Path, runs: tuple[tuple[int, bool], ...] = ((19, True), (22, True), (22, False))) -> list[str]:
    """Prints a row for each BOLT, with or without splitting, and returns what is wrong."""
    names = choose_stops(folder)
    before = record(folder, folder / "app", names)
    elsewhere = record(folder, folder / "app", names, "-ex=set disable-randomization off")
    frames = [frame for stop in before.values() for frame in stop]
    seconds = 2 + (folder / "app").stat().st_size / 2e6  # llvm-dwarfdump loops for ever on most of GCC's output.
    readers = {name: reader for name, reader in READERS.items() if accepts(reader, folder / "app", seconds)}
    wrong = []
    for major, splits in runs:
        output = folder / f"out-{major}"
        command = [boltguard, f"--guard-bolt=/usr/lib/llvm-{major}/bin/llvm-bolt", "--guard-cache=off", "app", "-o", output]
        flags = ["-data=app.fdata", *LAYOUT, *(SPLITTING if splits else WHOLE)]
        said = subprocess.run([*command, *flags], cwd=folder, capture_output=True, text=True, check=False)
        if said.returncode:
            raise RuntimeError(f"the drop-in failed in {folder}: {said.stderr[-1000:]}")
        records = [on_the_stack(each) if splits else each for each in (before, elsewhere, record(folder, output, names))]
        found, count, lost = differences(*records, any(folder.rglob("*.dwo")))
        found += [f"{lost} values are lost"] * (lost > MOST_LOST * count * splits)
        found += [line for line in said.stderr.splitlines() if line.startswith("boltguard: warning")]
        found += [f"{name} refuses it" for name, reader in readers.items() if not accepts(reader, output, 3 * seconds)]
        found = [line for line in found if not any(re.search(known, f"{folder.name} {line}") for known in KNOWN)]
        print(
            f"{folder.name:22} BOLT {major}, {'split' if splits else 'whole'}: {len(before)} stops, {len(frames)} frames "
            f"({sum(frame['inlined'] for frame in frames)} inlined), {count} values ({lost} lost), "
            f"read by {' '.join(readers) or 'none'}: {len(found)} differences",
            *(f"\n    {line[:600]}" for line in found[:20]),
            flush=True,
        )
        wrong += found
    return wrong


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda folder: compare(Path(sys.argv[1]).resolve(), Path(folder).resolve()), sys.argv[2:])
        sys.exit(any(list(results)))
