"""The judges of the proof that do not share its assumptions: pairs, random edits, and the CPU."""

import json
import re
import sys
from pathlib import Path

import pytest

from support import BOLTGUARD, ROOT, run

PAIRS = ROOT / "tests/pairs"
HEADER = re.compile(r"# (differs|same|assumed) (x86-64|aarch64|riscv64)( unseen)?: ")
EMULATORS = {"x86-64": [], "aarch64": ["qemu-aarch64"], "riscv64": ["qemu-riscv64"]}


def build(source, machine, side, folder):
    prefix = f"{machine.replace('-', '_')}-linux-gnu-"
    symbols = [f"--defsym=OUT={side}", f"--defsym=AARCH64={machine == 'aarch64':d}", f"--defsym=RISCV={machine == 'riscv64':d}"]
    extensions = ["-march=rv64gc"] * (machine == "riscv64")
    link = ["ld", *["--emit-relocs"] * bool(extensions), "code.o", "-o", side]
    for command in (["as", "-I", PAIRS, *symbols, *extensions, source, "-o", "code.o"], link):
        result = run([prefix + command[0], *command[1:]], folder)
        assert result.returncode == 0, result.stderr
    return run([*EMULATORS[machine], f"./{side}"], folder).returncode


def verify(folder):
    run([BOLTGUARD, "verify", "0", "1", "--guard-report=report.json"], folder)
    return json.loads((folder / "report.json").read_text())["verification"]


@pytest.mark.parametrize("source", sorted(PAIRS.glob("*.s")), ids=lambda path: path.stem)
@pytest.mark.sanitized
def test_pair(source, tmp_path):
    label, machine, is_unseen = HEADER.match(source.read_text()).groups()
    before, after = (build(source, machine, side, tmp_path) for side in (0, 1))
    assert before >= 0 and (is_unseen or (before == after) == (label == "same")), "it is mislabelled"

    found = verify(tmp_path)
    counts = found["functions"]
    errors = [defect for defect in found["defects"] if defect["level"] == "error"]
    # These are obligations beside the proofs of the functions, which they leave as they are.
    fails_beside = any(
        defect["kind"] == "stale-label" or defect["check"] == "unwind" or "in place of" in defect["message"] for defect in errors
    )
    assert (counts["proved"] == counts["rewritten"] and not fails_beside) == (label != "differs") and counts["rewritten"], found
    assert label == "differs" or not errors


def test_the_manual_shows_each_assumption_by_its_pair():
    named = set(re.findall(r"`(assumed-[\w-]+)`", (ROOT / "docs/verify.md").read_text()))
    shown = {path.stem for path in PAIRS.glob("*.s") if path.read_text().startswith("# assumed")}
    rows = [{stem for stem in shown if f"{stem}-".startswith(f"{name}-")} for name in named]
    assert all(rows) and set().union(*rows) == shown


def test_no_random_edit_that_shows_is_proved(tmp_path):
    result = run([sys.executable, "-B", ROOT / "tests/edits/judge.py", BOLTGUARD, "--count=1200"], tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    # Harmless edits are often proved, so the judge does not just see a prover that refuses all.
    assert all(int(count) > 20 for count in re.findall(r"and (\d+) of \d+ others", result.stdout))


@pytest.mark.parametrize("machine", ["x86_64", "aarch64", "riscv64"])
def test_instructions_do_what_the_decoder_says(machine, tmp_path):
    built = run([f"{machine}-linux-gnu-g++", "-O2", "-static", ROOT / "tests/corpus/mixed/main.cc", "-o", "app"], tmp_path)
    assert built.returncode == 0, built.stderr
    result = run([ROOT / "tests/semantics/run", Path(BOLTGUARD).parent / "tests/semantics/list", 4, "app"], tmp_path)
    assert result.returncode == 0 and int(result.stdout.split()[0]) > 5000, result.stdout + result.stderr
