"""What the user demands or forbids is no optimization, and BOLT's options do not blind us."""

import json
import re

import pytest
from support import INLINING_PAIR, ROOT, TEST, blamed, changes, hazards, real_bolt, run

CRASH = "kill -SEGV $$"
RETPOLINES = "-insert-retpolines"
ERRATUM = "-x86-branches-within-32B-boundaries"
EVERY_LOSS = "--guard-allow=debug-info,demands,unoptimized"

# Code after the end of a function.
ODD_CODE = """cat >odd.s <<END
.globl odd
.type odd, @function
odd: ret
.size odd, .-odd
     mov \\$1, %eax
     ret
.section .note.GNU-stack, "", @progbits
END
gcc -O2 -Wl,-q main.c odd.s -o app"""
NO_RELOCATIONS = "gcc -O2 main.c -o app"
NO_DWO = "clang-19 -O2 -g -gsplit-dwarf -c main.c; clang-19 -Wl,-q main.o -o app; rm main.dwo"


def refused(case, *args):
    """The command fails as a mistake, however much is allowed."""
    result = case.guard(*args, EVERY_LOSS)
    report = result.report
    assert (report["outcome"], report["faults"], report["needs_allow"]) == ("failed", [], None), result.stderr
    assert report["mistake"] and not (case / "app.out").exists() and "--guard-allow" not in result.stderr
    return result


@pytest.mark.parametrize("name, version, setup, flags", [
    ("stale-profile", 19, "", "-data=app.fdata -stale-threshold=10"),
    ("stale-profile", 22, "", "-data=app.fdata -stale-threshold=0"),
    ("stale-profile", 22, ODD_CODE, "-strict"),
    ("stale-profile", 19, "", "-strict -lite"),
    ("stale-profile", 22, ODD_CODE, "-fail-on-invalid-padding"),
    ("stale-profile", 19, NO_RELOCATIONS, "-relocs"),
    ("stale-profile", 22, "", "-pad-funcs-before=main:1"),
    ("stale-profile", 22, NO_DWO, "-update-debug-sections"),
    ("stale-profile", 19, NO_RELOCATIONS, "-instrument"),
    ("static-instrument", 19, "", "-instrument")], ids=lambda value: str(value)[-24:])
def test_a_refusal_is_bolts_own_answer(prepare, name, version, setup, flags):
    case = prepare(name, version)
    case.sh(setup)
    args = ["app", "-o", "app.out", *flags.split()]
    bare, guarded = case.bare(*args), refused(case, *args)
    assert (guarded.returncode, guarded.stdout, guarded.stderr) == (1, bare.stdout, bare.stderr)
    assert guarded.report["trials"] == 1 and guarded.report["mistake"] in bare.stderr


@pytest.mark.parametrize("name, version, setup, flags, status, reason", [
    ("cross-instrument", 19, "", "-instrument", 1, "-runtime-instrumentation-lib"),
    ("cross-instrument", 16, "", "-instrument", 139, "only x86-64 code"),
    ("stale-profile", 19, NO_DWO, "-update-debug-sections", 139, "a .dwo file is missing"),
    ("stale-profile", 16, f"{real_bolt(22)} app -o x -data=app.fdata -w p", "-data=p", 1, "a newer BOLT")],
    ids=lambda value: str(value)[-24:])
def test_what_no_flag_can_cure_is_named(prepare, name, version, setup, flags, status, reason):
    case = prepare(name, version)
    case.sh(setup)
    result = refused(case, "app", "-o", "app.out", *flags.split())
    assert (result.returncode, result.report["trials"]) == (status, 1)
    assert reason in result.report["mistake"] and reason in result.stderr


@pytest.mark.parametrize("version, setup, flag", [
    (19, "sed -i '2s/$/ 1 2 3/' app.fdata", "-lite"), (16, "", "-icf=all")], ids=["mend", "respelling"])
def test_a_gate_behind_a_repaired_fault(prepare, version, setup, flag):
    case = prepare("stale-profile", version)
    case.sh(setup)
    for command in ([], ["bisect"]):
        result = refused(case, *command, *case.args, flag)
        assert result.returncode == 1 and "stale functions exceed" in result.report["mistake"]
        assert "stale functions exceed" in result.stdout + result.stderr


def test_a_gate_that_refuses_in_new_words(healthy):
    bolt = healthy.wrapped_bolt("has -strict && has -split-eh && { echo 'BOLT-ERROR: never seen' >&2; exit 3; }")
    result = refused(healthy, *healthy.args, "-strict", bolt)
    assert (result.returncode, result.report["mistake"]) == (3, "BOLT-ERROR: never seen")


def test_a_gate_that_passes_does_not_hinder_a_rescue(prepare):
    case = prepare("computed-gotos")
    assert changes(case.rescue("-stale-threshold=10", "-relocs").report) == ([], [], ["interpret"], 1)


def test_a_gate_that_passes_does_not_trip_on_a_part_of_the_functions(prepare):
    """Three functions of eight are stale, which is a greater share of some parts."""
    case = prepare("stale-profile")
    case.flags = ["-stale-threshold=40", "-break-funcs=main"]
    assert case.rescue(TEST).report["faults"][0]["functions"] == ["main"]


def test_relocation_mode_stays_if_the_user_asked_for_it(healthy):
    result = healthy.guard(*healthy.args, "-relocs", healthy.wrapped_bolt(f"has -relocs=0 || {CRASH}"))
    assert (result.returncode, result.report["needs_allow"], result.report["demands_lost"]) == (139, "demands", ["-relocs"])


def test_a_binary_that_writes_no_profile_is_never_advised(healthy):
    bolt = healthy.wrapped_bolt("echo 'BOLT-ERROR: no' >&2; exit 3")
    args = ["app", "-o", "app.out", "-instrument", bolt]
    result = healthy.guard(*args)
    assert (result.returncode, result.report["needs_allow"]) == (3, None) and "unoptimized" not in result.stderr
    assert "writes no profile" in healthy.guard(*args, "--guard-allow=unoptimized").stderr


def test_a_skip_that_leaves_raw_jumps_needs_allow(prepare, tmp_path):
    case = prepare("computed-gotos")
    case.flags = [RETPOLINES, f"--guard-cache={tmp_path}/cache"]
    lost = [f"{RETPOLINES} in the skipped functions"]
    for _ in ("cold", "with the repair in the cache"):
        result = case.guard(*case.args)
        assert (result.returncode, result.report["needs_allow"], result.report["demands_lost"]) == (1, "demands", lost)
        assert "--guard-allow=demands" in result.stderr and not (case / "app.out").exists()

        allowed = case.rescue("--guard-allow=demands")
        assert changes(allowed.report) == ([], [], ["interpret"], 0) and allowed.report["demands_lost"] == lost
        assert f"gives up {lost[0]}" in allowed.stderr
        (case / "app.out").unlink()


@pytest.mark.parametrize("demand", [RETPOLINES, ERRATUM])
def test_an_optimization_goes_before_a_demand_even_if_allowed(crashing, demand):
    crashing.flags = [*INLINING_PAIR, demand]
    report = crashing.rescue(EVERY_LOSS, TEST).report
    assert changes(report)[0] == ["-inline-all"] and not report["repair"]["skipped_functions"]
    assert report["demands_lost"] == []


@pytest.mark.parametrize("demand", ["-x86-align-branch-boundary=32", "-strip-rep-ret=0", "-keep-nops"])
def test_a_demand_is_dropped_only_when_allowed(healthy, demand):
    healthy.flags = ["-reorder-blocks=ext-tsp", demand, healthy.wrapped_bolt(f"has {demand} && {CRASH}")]
    result = healthy.guard(*healthy.args, "--guard-allow=debug-info")
    assert (result.returncode, result.report["needs_allow"]) == (139, "demands")
    assert blamed(result.report) == [("crash", [demand])] and "--guard-allow=debug-info,demands" in result.stderr
    assert changes(healthy.rescue("--guard-allow=demands").report) == ([demand], [], [], 0)


def test_of_two_flags_in_a_cause_the_demand_stays(healthy):
    healthy.flags = ["-split-functions", ERRATUM, healthy.wrapped_bolt(f"has {ERRATUM} && has -split-functions && {CRASH}")]
    assert changes(healthy.rescue().report) == (["-split-functions"], [], [], 0)


def test_a_demand_is_lost_in_one_function_rather_than_in_all(healthy):
    bolt = healthy.wrapped_bolt(f"""
        for word; do [[ $word != -funcs-file-no-regex=* ]] || grep -qx scale "${{word#*=}}" || spared=1; done
        has {ERRATUM} && ! has -skip-funcs=scale && [ -z "$spared" ] && {CRASH}""")
    healthy.flags = ["-reorder-blocks=ext-tsp", ERRATUM, bolt]
    assert changes(healthy.rescue("--guard-allow=demands").report) == ([], [], ["scale"], 0)


@pytest.mark.parametrize("allow, removed", [("debug-info", "-update-debug-sections"), ("demands", ERRATUM)])
def test_of_two_last_resorts_the_allowed_one_is_taken(healthy, allow, removed):
    healthy.flags = ["-update-debug-sections", ERRATUM]
    bolt = healthy.wrapped_bolt(f"has {ERRATUM} && has -update-debug-sections && {CRASH}")
    assert changes(healthy.rescue(bolt, "--guard-mend=off", f"--guard-allow={allow}").report) == ([removed], [], [], 0)


def test_a_copy_of_the_input_undoes_a_demand(healthy):
    args = ["app", "-o", "app.out", RETPOLINES, healthy.wrapped_bolt("echo 'BOLT-ERROR: no' >&2; exit 3")]
    result = healthy.guard(*args, "--guard-allow=unoptimized")
    assert (result.returncode, result.report["needs_allow"]) == (3, "demands")
    assert "--guard-allow=unoptimized,demands" in result.stderr
    report = healthy.guard(*args, "--guard-allow=unoptimized,demands").report
    assert (report["outcome"], report["demands_lost"]) == ("unoptimized", [RETPOLINES])


@pytest.mark.parametrize("outcome, repair", [
    ("repaired", {"skipped_functions": ["scale"]}), ("repaired", {"removed": [RETPOLINES]}),
    ("repaired", {"added": [f"{RETPOLINES}=0"]}), ("repaired", {"added": ["-jump-tables=none"]}),
    ("repaired", {"removed": ["-lite=0"]}), ("unoptimized", {})])
def test_a_recorded_repair_does_not_undo_a_demand_unasked(healthy, outcome, repair):
    (healthy / "old.json").write_text(json.dumps({"schema": 1, "faults": [], "outcome": outcome, "repair": repair}))
    args = ["app", "-o", "app.out", RETPOLINES, "-lite=0", "--guard-repair=old.json"]
    result = healthy.guard(*args, "--guard-allow=unoptimized")
    assert (result.returncode, result.report["needs_allow"], result.report["trials"]) == (1, "demands", 0)
    assert healthy.guard(*args, EVERY_LOSS).returncode == 0 and healthy.passes_check()


def test_a_recorded_repair_does_not_open_a_gate(prepare):
    case = prepare("stale-profile")
    case.sh(NO_RELOCATIONS)
    report = {"schema": 1, "faults": [], "outcome": "repaired", "repair": {"removed": ["-relocs"]}}
    (case / "old.json").write_text(json.dumps(report))
    assert refused(case, "app", "-o", "app.out", "-relocs", "--guard-repair=old.json").returncode == 1


def test_every_option_of_bolt_22_has_a_class():
    """A unit test sees to it that each row has one class."""
    table = (ROOT / "wrapper/bolt/flag_table.c").read_text()
    rows = dict(re.findall(r'^\t\{"([^"]+)",\s+([^}]*)\}', table, re.M))
    listed = dict(re.findall(r"^  --?([\w-]+)(=<| <|)", run([real_bolt(22), "--help-hidden"], ROOT).stdout, re.M))
    families = tuple(name for name in rows if name.endswith("-"))
    assert len(listed) > 200
    assert [name for name in listed if name not in rows and (listed[name] or not name.startswith(families))] == []

    takes_value = {name for name, row in rows.items() if re.search(r'\b(VALUE|LIST|INPUT|OUTPUT)\b', row)}
    assert {name for name in listed if listed[name]} - takes_value <= {"asm-dump", "icf"}  # Theirs is optional.

    usage = (ROOT / "docs/usage.md").read_text()
    assert [name for name, row in rows.items() if re.match("DEMAND|GATE", row) and f"`-{name}`" not in usage] == []


def test_a_pre_aggregated_profile_does_not_block_the_rescue(prepare):
    case = prepare("computed-gotos")
    case.sh("nm app | awk '$3 == \"main\" || $3 == \"interpret\" { print \"B 0\", $1, 100, 0 }' >traces")
    result = case.guard("app", "-o", "app.out", "-pa", "-data=traces")
    assert changes(result.report) == ([], [], ["interpret"], 0) and case.passes_check()
    assert result.report["facts"]["profile"] == {"format": "pre-aggregated"}
    assert "unreadable-profile" not in hazards(result.report)


@pytest.mark.parametrize("version", [19, 15])
def test_the_error_is_shown_and_not_the_abort_that_follows_it(prepare, version):
    report = prepare("asm-strings", version).rescue().report
    assert blamed(report) == [("error", [])] and changes(report) == ([], [], ["variant_name"], 0)
    assert "inconsistent branch" in report["faults"][0]["message"]


@pytest.mark.parametrize("major, is_refused", [(17, True), (18, False)])
def test_cdsort_and_cdsplit_came_with_bolt_18(healthy, major, is_refused):
    bolt = healthy.script("other", f"echo 'LLVM version {major}.0.6'")
    for flag in ("-reorder-functions=cdsort", "-split-strategy=cdsplit"):
        report = healthy.guard("inspect", "app", flag, f"--guard-bolt={bolt}").report
        assert ("flag-of-other-version" in hazards(report)) == is_refused


def test_an_error_that_names_either_of_two_symbols_is_steady(prepare):
    report = prepare("riscv", 22).rescue(TEST, "--guard-allow=unproved").report
    assert not any(fault["flaky"] for fault in report["faults"])
    assert not re.search(r"step|\$x", report["faults"][-1]["signature"])
    assert changes(report) == (["-reorder-functions=cdsort", "-split-functions"], ["-relocs=0"], [], 0)


def test_so_is_one_whose_symbols_look_like_words(healthy):
    bolt = healthy.wrapped_bolt("""names=(open start begin)
        has -split-eh && { echo "BOLT-ERROR: the jump to ${names[number % 3]} is out of range" >&2; exit 1; }""")
    assert blamed(healthy.rescue(bolt, "--guard-jobs=1").report) == [("error", ["-split-eh"])]
