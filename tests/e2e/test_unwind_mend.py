"""The mend that rewrites unwind rules, judged by unwinders and tools that are not ours."""

import re

import pytest
from support import ROOT, blamed, changes
from test_unwind import defects, on_versions

NOTHING_LOST = ([], [], [], 0)
CXX = "clang-19 --driver-mode=g++ -O2 -Wl,--emit-relocs main.cc -o app"


def mend(case, *flags):
    """Gives what was done to the unwind rules."""
    result = case.guard("app", "-o", "app.out", "-data=app.fdata", *(flags or case.flags))
    assert result.returncode == 0, result.stderr
    assert changes(result.report)[:3] == ([], [], [])
    return [change for change in result.report["repair"]["output_changes"] if "unwind" in change]


def ranges(case):
    listing = case.run("readelf", "--debug-dump=frames", "app.out")
    assert listing.stderr == ""
    loaded = listing.stdout.split(".debug_frame")[0]
    return sorted((int(low, 16), int(high, 16)) for low, high in re.findall(r"pc=(\w+)\.\.(\w+)", loaded))


def assert_no_overlap(case):
    found = ranges(case)
    assert found and all(left[1] <= right[0] for left, right in zip(found, found[1:]))


@pytest.mark.parametrize("name, version, cause, hazard", [
    *on_versions("inlined-unwind", (22, 19, 16, 15), ["-inline-all"], "inlined-unwind-rules"),
    *on_versions("pac-ret", (19, 16), [], "signed-return-addresses")])
def test_wrong_rules_are_rewritten_at_no_loss(prepare, name, version, cause, hazard):
    case = prepare(name, version)
    report = case.rescue().report
    assert blamed(report) == [("bad-output", cause)]
    assert report["faults"][0]["hazard"] == hazard
    assert changes(report) == NOTHING_LOST and report["trials"] <= 4
    assert report["repair"]["output_changes"][0] == "rewrote the unwind rules of 1 function"
    assert defects(case) == []
    assert_no_overlap(case)


@pytest.mark.parametrize("name, version", on_versions("debug-frame", (19, 22, 16, 15)))
def test_lost_rules_are_written_anew(prepare, name, version):
    case = prepare(name, version)
    assert mend(case) == ["rewrote the unwind rules of 3 functions"]
    assert case.passes_check() and defects(case) == []
    assert_no_overlap(case)


def test_a_sound_output_is_left_as_it_is(prepare):
    case = prepare("inlined-unwind", 22)
    assert mend(case, "-reorder-blocks=ext-tsp") == []
    mended = ranges(case)
    case.bare("app", "-o", "app.out", "-data=app.fdata", "-reorder-blocks=ext-tsp")
    assert mended == ranges(case)


def test_every_executed_instruction_can_be_unwound(prepare):
    case = prepare("inlined-unwind", 22)
    case.rescue()
    case.sh(f"gcc -O2 -shared -fPIC {ROOT}/tests/e2e/step-unwind.c -o step-unwind.so")

    def lost_in(binary):
        return case.run(binary, env={"LD_PRELOAD": "./step-unwind.so", "STEPS": "20000"}).stderr.count("lost at")

    assert lost_in("./app.out") <= lost_in("./app")


@pytest.mark.parametrize("tool", ["strip", "eu-strip", "llvm-strip-19"])
def test_the_rules_survive_stripping(prepare, tool):
    case = prepare("inlined-unwind", 22)
    case.rescue()
    assert (case / "app.out").stat().st_mode == (case / "app").stat().st_mode
    before = ranges(case)
    assert case.run(tool, "app.out").stderr == ""
    assert case.passes_check() and ranges(case) == before


@pytest.mark.parametrize("link", ["-fpie -pie", "-fno-pie -static", "-fno-pie -no-pie -fuse-ld=lld"])
def test_other_layouts(prepare, link):
    case = prepare("inlined-unwind", 22)
    case.sh(f"{CXX} {link}")
    report = case.rescue().report
    assert report["repair"]["output_mends"][:2] == ["unwind", "program-headers"]
    assert "add_parsed" not in report["repair"]["skipped_functions"]


def test_a_fragment_of_two_frames_is_left_to_the_skip(prepare):
    case = prepare("folded-fragments", 22)
    assert "with_large_frame" in case.rescue("--guard-effort=quick").report["repair"]["skipped_functions"]


def test_code_rewritten_in_place_has_one_entry(prepare):
    case = prepare("debug-frame", 22)
    assert mend(case, "-update-debug-sections", "-reorder-blocks=reverse", "-relocs=0")
    found = re.findall(r"pc=(\w+)\.\.(\w+)", case.sh("readelf --debug-dump=frames app.out"))
    starts = [low for low, high in found if low != high]
    assert len(starts) == len(set(starts)) and case.passes_check()


def test_a_stale_debug_frame_and_the_headers_are_mended_together(prepare):
    case = prepare("debug-frame", 19)
    report = case.mend().report
    assert "unwind" in report["repair"]["output_mends"]
    assert case.run("strip", "app.out").stderr == ""
    assert case.run("./app.out").returncode == 0
    assert_no_overlap(case)
