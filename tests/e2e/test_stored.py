"""What earlier releases wrote keeps its meaning. See tests/stored/README.md."""

import ctypes
import os
import shutil
import tarfile

import pytest
from support import ROOT, changes, real_bolt

STORED = ROOT / "tests/stored"
every_release = pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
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


@every_release
@pytest.mark.parametrize("mend", ["on", "off"])
def test_a_report_as_a_baseline(prepare, release, mend):
    case = prepare("two-faults")
    result = case.guard("check", *case.args, f"--guard-mend={mend}", f"--guard-baseline={STORED / release}/report.json")
    assert result.returncode == 0 and [fault["accepted"] for fault in result.report["faults"]] == [True, True]
    assert [[sorted(each) for each in fault["function_sets"]] for fault in result.report["faults"]] == [
        [["main", "scale"]], [["interpret"]]]


@pytest.mark.parametrize("name, report, repair, output_mends", [
    ("two-faults", "0.1.0/report.json", REPAIR, []),
    ("torn-profile", "0.1.0/mended-report.json", ([], [], [], 1), []),
    ("two-faults", "0.2.0/report.json", ([], [], ["interpret"], 1), []),
    ("inlined-unwind", "0.2.0/mended-report.json", ([], [], [], 0), ["unwind"])])
def test_a_report_as_a_recorded_repair(prepare, name, report, repair, output_mends):
    applied = prepare(name).rescue(f"--guard-repair={STORED / report}", "--guard-mend=on").report
    assert (changes(applied), applied["trials"]) == (repair, 1)
    mends = [mend for mend in applied["repair"]["output_mends"] if mend != "debug-info"]
    assert mends == [*output_mends, "program-headers", "section-order"]


@every_release
def test_a_cache_gives_its_repair_as_the_second_run(prepare, tmp_path, release):
    case = prepare("two-faults")
    bolt = case.wrapped_bolt()
    shutil.copytree(STORED / release / "cache", tmp_path / "cache")
    history = next((tmp_path / "cache/v1").glob("*.history"))
    history.rename(history.with_name(name_of_history(case, case / "wrapped")))
    report = case.rescue(bolt, f"--guard-cache={tmp_path}/cache").report
    assert "-skip-funcs=scale,offset,interpret" in case.runs()[1]
    assert changes(report) == REPAIR and report["from_cache"]


@every_release
def test_a_bundle_reproduces_and_its_inputs_can_be_rescued(crashing, release):
    with tarfile.open(STORED / release / "bundle.tar.gz") as archive:
        archive.extractall(crashing / "bundle")
    assert (crashing / "bundle/FORMAT").read_text() == "boltguard bundle 1\n"
    assert crashing.run("bundle/reproduce.sh", env={"LLVM_BOLT": real_bolt()}).returncode == -11
    explained = crashing.guard("explain", "bundle/failure.log").report
    assert explained["hazards"][0]["id"] == "dwarf5-cross-unit-inlining"
