"""A verified plan first; true costs; recorded and remembered repairs; a log that can be read."""

import json
import signal

import pytest
from support import BASIC, INLINING_PAIR, TEST, blamed, changes, wait_until

CRASH = "kill -SEGV $$"


def test_a_budget_publishes_the_plan_for_both_faults(prepare):
    case = prepare("many-culprits")
    bolt = case.wrapped_bolt("[[ $words == *-funcs-file* ]] && sleep 600")
    report = case.rescue(bolt, TEST, "--guard-verify=basic", "--guard-budget=10").report
    assert report["cut_short"] and changes(report) == (["-icf=1", "-inline-all"], [], [], 0)
    assert report["gain_kept"] > 0.95 and report["layout_lost"] == ["-icf=1"]


def test_a_plan_whose_counts_do_not_change_is_measured(crashing):
    crashing.flags = [*INLINING_PAIR, "-dyno-stats"]
    assert "(no change)" in crashing.bare(*crashing.args, "-inline-all=0").stdout
    result = crashing.rescue("--guard-effort=quick")
    assert result.report["gain_kept"] is not None and "unmeasured" not in result.stderr


def test_no_more_than_all_of_the_gain_is_kept(healthy):
    """Promoting calls adds instructions here, so the command gains more without it."""
    counts = "program-wide dynostats:\\n100 : executed instructions\\n0 : taken branches\\n%s : executed instructions\\n0 : taken branches"
    bolt = healthy.wrapped_bolt(after=f"""has -inline-ap && left=90 || left=84
        printf 'BOLT-INFO: {counts}\\n' $left; has -inline-ap && {CRASH}""")
    result = healthy.rescue(bolt)
    assert result.report["gain_kept"] == 1 and "keeps 99.9%" in result.stderr  # A flag is lost, so never 100%.


def test_a_share_of_the_samples_has_no_exponent(prepare):
    case = prepare("computed-gotos")
    assert "the skipped code has 100% of the samples" in case.rescue().stderr


def test_torn_lines_are_a_loss_and_untidy_ones_are_not(prepare):
    torn, untidy = prepare("torn-profile").rescue(), prepare("blank-line-profile").rescue()
    assert "the profile loses 1 of its" in torn.stderr and "no optimization is lost" not in torn.stderr
    assert torn.report["gain_kept"] is None and len(torn.report["input_lost"]) == 1
    assert "no optimization is lost" in untidy.stderr and untidy.report["gain_kept"] == 1


def retrain(case):
    case.sh("awk '{ $NF *= 3; print }' app.fdata >new; mv new app.fdata")


def test_after_retraining_the_last_repair_is_the_second_run(prepare, tmp_path):
    case = prepare("two-faults")
    options = [case.wrapped_bolt(), TEST, f"--guard-cache={tmp_path}/cache"]
    cold = case.rescue(*options).report
    retrain(case)
    case.runs()
    warm = case.rescue(*options).report
    runs = case.runs()
    assert "-skip-funcs" not in runs[0] and "-skip-funcs=scale,offset,interpret" in runs[1]
    assert warm["faults"] == cold["faults"] and warm["repair"] == cold["repair"]


def test_a_profile_of_other_functions_gets_the_repair_of_a_cold_search(crashing, tmp_path):
    cache = f"--guard-cache={tmp_path}/cache"
    crashing.rescue(cache)
    crashing.sh("grep -v offset app.fdata >new; mv new app.fdata")
    assert changes(crashing.rescue(cache).report) == changes(crashing.rescue().report) == ([], [], ["scale"], 0)


@pytest.mark.parametrize("name, version", [("two-faults", 19), ("old-bolt", 16), ("torn-profile", 19),
                                           ("compressed-dwarf5", 19), ("no-relocations", 19)])
def test_a_recorded_repair_is_one_run_and_the_same_bytes(prepare, name, version):
    case = prepare(name, version)
    bolt = case.wrapped_bolt()
    first = case.rescue(bolt, TEST).report
    (case / "app.out.json").write_text(json.dumps(first))
    searched = (case / "app.out").read_bytes()
    (case / "app.out").unlink()
    case.runs()
    again = case.rescue(bolt, TEST, "--guard-repair=%o.json").report
    assert len(case.runs()) == 1 and (case / "app.out").read_bytes() == searched
    assert again["repair"] == {**first["repair"], "recorded": True} and again["faults"] == []


def test_a_recorded_repair_that_no_longer_works_fails_the_command(prepare):
    case = prepare("folded-addresses")
    (case / "stale.json").write_text(json.dumps(prepare("inline-across-units").rescue().report))
    result = case.guard(*case.args, TEST, "--guard-repair=stale.json")
    assert (result.returncode, result.report["outcome"], result.report["trials"]) == (1, "failed", 1)
    assert "run without --guard-repair" in result.stderr and not (case / "app.out").exists()


@pytest.mark.parametrize("report, allow", [
    ({"outcome": "repaired", "repair": {"removed": ["--update-debug-sections"]}}, "debug-info"),
    ({"outcome": "unoptimized", "repair": {}}, "unoptimized")])
def test_a_recorded_loss_still_needs_allow(crashing, report, allow):
    (crashing / "old.json").write_text(json.dumps({"schema": 1, "faults": [], **report}))
    refused = crashing.guard(*crashing.args, "--guard-repair=old.json")
    assert (refused.returncode, refused.report["needs_allow"]) == (1, allow)
    assert crashing.guard(*crashing.args, "--guard-repair=old.json", f"--guard-allow={allow}").returncode == 0
    assert crashing.passes_check()


@pytest.mark.parametrize("fields, reason", [
    ({"outcome": "failed", "repair": {}}, "records no repair"),
    ({"outcome": "repaired", "repair": {"added": ["app"]}}, "not a flag"),
    ({"outcome": "repaired", "repair": {"removed": 1}}, "not a list"),
    ({"outcome": "repaired", "repair": {"mends": ["new"]}}, "upgrade boltguard")])
def test_a_report_that_cannot_be_applied(healthy, fields, reason):
    (healthy / "bad.json").write_text(json.dumps({"schema": 1, "faults": [], **fields}))
    result = healthy.guard(*healthy.args, "--guard-repair=bad.json")
    assert result.returncode == 125 and reason in result.stderr and "bad.json" in result.stderr


def test_a_failed_test_shows_the_end_of_its_output(prepare):
    case = prepare("folded-addresses")
    result = case.rescue("--guard-test=./check {} || { seq 5000; echo FAILED: test_lengths >&2; exit 3; }", BASIC)
    assert "the test fails (exit status 3)" in result.stderr and "| FAILED: test_lengths" in result.stderr
    assert result.report["faults"][0]["test_output"].endswith("5000\nFAILED: test_lengths\n")
    assert len(result.stderr.splitlines()) < 40


def test_a_long_test_shows_that_it_is_running(healthy):
    with healthy.start(*healthy.args, "--guard-test=: {}; sleep 600") as process:
        line = next(line for line in process.stderr if line.startswith("boltguard:"))
        process.terminate()
    assert "still running --guard-test on the input" in line


def test_a_signal_still_writes_the_report(crashing):
    bolt = crashing.wrapped_bolt("[[ $words == *-funcs-file* ]] && touch refining && sleep 600")
    with crashing.start(*crashing.args, bolt, "--guard-report=report.json") as process:
        wait_until((crashing / "refining").exists)
        process.terminate()
        process.communicate()
    report = json.loads((crashing / "report.json").read_text())
    assert process.returncode == -signal.SIGTERM and not (crashing / "app.out").exists()
    assert (report["outcome"], blamed(report)) == ("failed", [("crash", INLINING_PAIR)])
    assert "SIGTERM" in report["error"] and changes(report)[0] == ["-inline-all"]


@pytest.mark.parametrize("option, reason, faults", [
    ("--guard-test=false {}", "on the input", 1), ("--guard-bolt=./missing", "cannot run BOLT", 0),
    ("--guard-jobs=many", "a number", 0)])
def test_status_125_still_writes_the_report(crashing, option, reason, faults):
    result = crashing.guard(*crashing.args, option)
    assert (result.returncode, result.report["outcome"]) == (125, "failed")
    assert reason in result.report["error"] and len(result.report["faults"]) == faults
