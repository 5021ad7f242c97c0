"""What release 0.1.0 wrote for two-faults on BOLT 19 still works. See tests/stored/README.md."""

import ctypes
import os
import shutil
import tarfile

import pytest
from support import ROOT, changes, real_bolt

STORED = ROOT / "tests/stored/0.1.0"
REPAIR = ([], [], ["scale", "offset", "interpret"], 0)


class Hash(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


def name_of_history(case, bolt):
    """As 0.1.0 computes it. It depends on where BOLT is, so the stored file cannot have it."""
    status = os.stat(bolt)
    parts = [f"0.1.0 drop-in {bolt} {status.st_size} {status.st_mtime_ns // 10**9}.{status.st_mtime_ns % 10**9}",
             "0 0 0 ", "", "o", "data", *case.flags]
    text = "".join(f"{part}\0" for part in parts).encode()
    digest = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    digest.restype = Hash
    result = digest(text, ctypes.c_size_t(len(text)))
    return f"{result.high:016x}{result.low:016x}.history"


def test_a_report_as_a_baseline(prepare):
    case = prepare("two-faults")
    result = case.guard("check", *case.args, f"--guard-baseline={STORED}/report.json")
    assert result.returncode == 0 and [fault["accepted"] for fault in result.report["faults"]] == [True, True]


@pytest.mark.parametrize("name, report, repair", [
    ("two-faults", "report.json", REPAIR), ("torn-profile", "mended-report.json", ([], [], [], 1))])
def test_a_report_as_a_recorded_repair(prepare, name, report, repair):
    applied = prepare(name).rescue(f"--guard-repair={STORED / report}").report
    assert (changes(applied), applied["trials"]) == (repair, 1)


def test_a_cache_gives_its_repair_as_the_second_run(prepare, tmp_path):
    case = prepare("two-faults")
    bolt = case.wrapped_bolt()
    shutil.copytree(STORED / "cache", tmp_path / "cache")
    history = next((tmp_path / "cache/v1").glob("*.history"))
    history.rename(history.with_name(name_of_history(case, case / "wrapped")))
    report = case.rescue(bolt, f"--guard-cache={tmp_path}/cache").report
    assert "-skip-funcs=scale,offset,interpret" in case.runs()[1]
    assert changes(report) == REPAIR and report["from_cache"]


def test_a_bundle_reproduces_and_its_inputs_can_be_rescued(crashing):
    with tarfile.open(STORED / "bundle.tar.gz") as archive:
        archive.extractall(crashing / "bundle")
    assert (crashing / "bundle/FORMAT").read_text() == "boltguard bundle 1\n"
    assert crashing.run("bundle/reproduce.sh", env={"LLVM_BOLT": real_bolt()}).returncode == -11
    explained = crashing.guard("explain", "bundle/failure.log").report
    assert explained["hazards"][0]["id"] == "dwarf5-cross-unit-inlining"
