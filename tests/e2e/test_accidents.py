"""What happens once, around BOLT, is no evidence."""

import itertools
import os
import struct

import pytest
from support import BASIC, INLINING_PAIR, ROOT, TEST, blamed, changes, real_bolt

REPAIR = ([], [], ["scale", "offset"], 0)


def with_mishap(case, mishap, step, *options):
    """Returns the result, and whether the run had that many steps."""
    library, counter = case.folder.parent / "mishap.so", case.folder.parent / "counter"
    if not library.exists():
        case.sh(f"gcc -shared -fPIC -D_GNU_SOURCE {ROOT}/tests/e2e/mishap.c -o {library}")
    counter.write_bytes(bytes(8))
    (case / "app.out").write_text("earlier")
    result = case.guard(*case.args, *options, "--guard-jobs=1", env={
        "LD_PRELOAD": str(library), "MISHAP": mishap, "MISHAP_STEP": str(step), "MISHAP_COUNTER": str(counter)})
    return result, struct.unpack("q", counter.read_bytes())[0] >= step


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["fork", "die", "open"])
@pytest.mark.parametrize("flags, stride", [(["-icf=1", "-split-eh", BASIC], 9), (["-icf=1"], 5)],
                         ids=["test", "verification"])
@pytest.mark.long
def test_each_step_of_a_rescue_goes_wrong_in_turn(prepare, flags, stride, mishap):
    """Only the test sees the first case's fault, and only verification the second's.

    Trials repeat their steps, so a stride meets each kind. MISHAP_STRIDE=1 takes them all, in minutes.
    """
    case = prepare("folded-addresses")
    case.flags = flags
    calm = case.rescue(TEST).report
    assert (calm["faults"][0]["test_output"] is not None) == (BASIC in flags)
    good = (case / "app.out").read_bytes()
    refusals = 0
    for step in itertools.count(1, int(os.environ.get("MISHAP_STRIDE", stride))):
        result, has_struck = with_mishap(case, mishap, step, TEST)
        output = (case / "app.out").read_bytes()
        if result.returncode == 0 or output == good:
            assert output == good, (step, result.stderr)
            assert not result.report or (blamed(result.report), changes(result.report)) == (
                blamed(calm), changes(calm)), (step, result.stderr)
        else:
            refusals += 1
            assert (result.returncode, output) == (125, b"earlier"), (step, result.stderr)
            assert result.stderr.splitlines()[-1].startswith("boltguard: ")
            faults = result.report["faults"] if result.report else []
            assert all((each["kind"], each["flags"]) in blamed(calm) for each in faults if each["minimal"]), step
        if not has_struck:
            break
    assert step > 10 and result.returncode == 0
    assert mishap == "open" or refusals == 0  # What was killed is simply run again.


@pytest.mark.parametrize("number", range(1, 12, 2))
def test_one_killed_trial_changes_nothing(crashing, number):
    bolt = crashing.wrapped_bolt(f"((number == {number})) && kill -KILL $$")
    report = crashing.rescue(bolt, "--guard-jobs=1", "--guard-knowledge=off").report
    assert (blamed(report), changes(report)) == ([("crash", INLINING_PAIR)], REPAIR)


@pytest.mark.parametrize("number", range(2, 8))
def test_a_test_that_overlooks_the_miscompile_once(prepare, number):
    case = prepare("folded-addresses")
    test = case.script("sleepy", f'./check "$1" && exit; echo >>../failures; (($(wc -l <../failures) == {number}))')
    report = case.rescue(f"--guard-test={test} {{}}", BASIC, "--guard-jobs=1", "--guard-knowledge=off").report
    assert (blamed(report), changes(report)) == ([("bad-output", ["-icf=1"])], ([], [], ["tuple_length"], 0))


def test_a_final_run_that_fails_its_test_ships_nothing(crashing):
    """The side file makes the verified plan run once more, and that output is bad the first time."""
    once = "if has saved.yaml && [[ $words == *-skip-funcs* ]] && mkdir ../spoiled; then set -- \"$@\" -break-funcs=main; fi"
    result = crashing.guard(*crashing.args, "-w", "saved.yaml", crashing.wrapped_bolt(once), TEST, BASIC)
    assert (crashing.folder.parent / "spoiled").exists()
    assert result.returncode != 0 and not (crashing / "app.out").exists()
    assert "the test" in result.report["faults"][-1]["message"] and result.report["faults"][-1]["flaky"]


def test_a_timeout_is_not_replayed(healthy, tmp_path):
    options = [healthy.wrapped_bolt("[ -e ../busy ] && has -split-eh && sleep 600"), "--guard-timeout=1",
               "--guard-effort=quick", f"--guard-cache={tmp_path}/cache"]
    healthy.flags = ["-split-eh"]
    (tmp_path / "busy").touch()
    assert changes(healthy.rescue(*options).report)[0] == ["-split-eh"]
    (tmp_path / "busy").unlink()
    assert healthy.guard(*healthy.args, *options).report["outcome"] == "healthy"


def test_a_failure_of_a_test_whose_data_was_mended_is_not_replayed(prepare, tmp_path):
    case = prepare("folded-addresses")
    options = [f"--guard-test={case.script('picky', './check $1 || [ -e ../mended ]')} {{}}", BASIC,
               f"--guard-cache={tmp_path}/cache"]
    case.rescue(*options)
    (tmp_path / "mended").touch()
    assert case.guard(*case.args, *options).report["outcome"] == "healthy"


def test_a_bolt_upgraded_behind_a_script_is_run_again(crashing, tmp_path):
    options = [f"--guard-bolt={crashing.script('shim', 'exec ../current ' + chr(34) + '$@' + chr(34))}",
               f"--guard-cache={tmp_path}/cache"]
    os.symlink(real_bolt(19), tmp_path / "current")
    crashing.rescue(*options)
    os.remove(tmp_path / "current")
    os.symlink(real_bolt(22), tmp_path / "current")
    assert crashing.guard(*crashing.args, *options).report["outcome"] == "healthy"
