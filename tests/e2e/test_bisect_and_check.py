"""`bisect`, bundles, and `check` with its reports for CI."""

import json
import shutil
import tarfile
import xml.etree.ElementTree as ElementTree

import pytest
from support import BOLTGUARD, INLINING_PAIR, TEST, UNMENDED, blamed, real_bolt


def warnings(result):
    return [warning["id"] for warning in result.report["warnings"]]


def test_bisect_tells_the_whole_story(crashing):
    result = crashing.guard("bisect", *crashing.args, "--guard-knowledge=off")
    assert result.report["faults"][0]["function_sets"] == [["main", "scale"], ["main", "offset"]]
    assert "BOLT 22 passes" in result.stdout and "BOLT 16 fails, crash" in result.stdout
    assert result.stdout.count("<- needed") == 2
    shortest = result.stdout.splitlines()[-1]
    assert shortest.split() == ["./bolt", "app", "-o", "app.out", *INLINING_PAIR]
    assert crashing.run("sh", "-c", shortest + "; exit").returncode == 139


def test_bisect_with_nothing_to_find(healthy):
    result = healthy.guard("bisect", *healthy.args)
    assert result.returncode == 1 and "Nothing fails" in result.stdout
    result = healthy.guard("bisect", *healthy.args, "-tpyo")
    assert result.returncode == 1 and "Unknown command line argument" in result.stderr


@pytest.mark.parametrize("name, mode, status, sign", [
    ("inline-across-units", "bisect", -11, "Stack dump"), ("inline-across-units", "", -11, "Stack dump"),
    ("computed-gotos", "check", 1, "unable to get new address"), ("torn-profile", "bisect", 1, "line 21"),
    ("old-bolt", "bisect", 1, "-icf"), ("compressed-dwarf5", "bisect", 141, "could not extract")])
def test_a_bundle_reproduces_with_bare_bolt(prepare, tmp_path, name, mode, status, sign):
    case = prepare(name)
    (case / "skips").write_text("_init\n")
    result = case.guard(*mode.split(), *case.args, "-skip-funcs-file=skips", "--guard-bundle=bug.tar.gz", "--guard-reduce=off",
                        env={"TOKEN": "hunter2"})
    assert "contains your binary" in result.stderr
    with tarfile.open(case / "bug.tar.gz") as archive:
        assert all(not member.uname and not member.uid for member in archive)
        archive.extractall(tmp_path / "empty")
    texts = {name: (tmp_path / "empty" / name).read_text()
             for name in ("reproduce.sh", "report.md", "failure.log", "stack.txt", "versions.txt")}
    assert not any(secret in text for text in texts.values() for secret in ("hunter2", str(tmp_path)))
    assert "19.1" in texts["report.md"]
    if name == "inline-across-units":
        assert 0 < len((tmp_path / "empty/inputs/app.fdata").read_text()) < len((case / "app.fdata").read_text()) / 2

    shutil.move(case.folder, tmp_path / "gone")
    case.folder = tmp_path
    again = case.run("empty/reproduce.sh")
    assert again.returncode == status and sign in again.stdout + again.stderr


def test_check_and_baselines(prepare, tmp_path):
    case, baseline = prepare("inline-across-units"), tmp_path / "baseline.json"
    accept = f"--guard-baseline={baseline}"
    first = case.guard("check", *case.args)
    assert first.returncode == 1 and not (case / "app.out").exists()
    baseline.write_text(json.dumps(first.report))
    assert case.guard("check", *case.args, accept).returncode == 0

    case.flags = [f"-{flag}" for flag in reversed(case.flags)]
    assert case.guard("check", *case.args, accept, f"--guard-bolt={real_bolt(16)}",
                      "-reorder-functions=hfsort+").report["faults"][-1]["accepted"]
    gone = case.guard("check", *case.args, accept, f"--guard-bolt={real_bolt(22)}")
    assert gone.returncode == 0 and "accepted-fault-gone" in warnings(gone) and "has gone" in gone.stdout

    worse = prepare("two-faults")
    result = worse.guard("check", *worse.args, accept)
    assert result.returncode == 1 and [fault["accepted"] for fault in result.report["faults"]] == [True, False]


def test_a_baseline_of_the_first_schema_with_only_the_contracts_fields(crashing):
    fault = {"kind": "crash", "flags": INLINING_PAIR, "functions": ["mix"]}
    (crashing / "old.json").write_text(json.dumps({"schema": 1, "faults": [fault]}))
    assert crashing.guard("check", *crashing.args, "--guard-baseline=old.json").returncode == 0


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 2, "faults": []}', '{"schema": 1, "faults": [1]}'])
def test_a_bad_baseline(healthy, text):
    (healthy / "bad.json").write_text(text)
    result = healthy.guard("check", *healthy.args, "--guard-baseline=bad.json")
    assert result.returncode == 125 and "bad.json" in result.stderr


def test_check_points_out_unneeded_skips(prepare):
    case = prepare("computed-gotos")
    result = case.guard("check", *case.args, "-skip-funcs=interpret,_start")
    stale = [warning["message"] for warning in result.report["warnings"] if warning["id"] == "unneeded-skip"]
    assert result.returncode == 0 and len(stale) == 1 and "_start" in stale[0]


@pytest.mark.parametrize("flags", [[], ["-use-gnu-stack"]])
def test_the_strip_warning_agrees_with_strip(healthy, flags):
    args = ["app", "-o", "app.out", "-data=app.fdata", *flags]
    warned = "strip-breaks-output" in warnings(healthy.guard("check", *args, UNMENDED))
    assert "strip-breaks-output" not in warnings(healthy.guard("check", *args))
    healthy.bare(*args)
    healthy.sh("strip app.out")
    assert warned == (not healthy.passes_check()) == (not flags)


def test_git_bisect_run(prepare):
    case = prepare("inline-across-units")
    case.sh("""git init -q; git config user.name tests; git config user.email tests@example.invalid
               for number in 1 2 3 4 5 6; do
                 [ $number -ge 4 ] && echo -inline-all >flags || echo >flags
                 echo $number >number; git add flags number; git commit -qm "commit $number"
               done; git bisect start HEAD HEAD~5""")
    output = case.sh(f"git bisect run {BOLTGUARD} check app -data=app.fdata -update-debug-sections @flags "
                     "--guard-bolt=./bolt")
    assert "is the first bad commit" in output and "commit 4" in case.sh("git show -s refs/bisect/bad")


def test_hostile_text_stays_text(healthy):
    hostile = "<x>&\"]]>```%0A::error::\x1b[2J\udcff$(touch pwned)"
    (healthy / "hostile").write_text(f"::error::injected\nBOLT-ERROR: {hostile}\n", errors="surrogateescape")
    bolt = healthy.wrapped_bolt("has -split-eh && { cat hostile >&2; exit 1; }")
    name = "a'\"\n`touch pwned`<b>"
    shutil.copy(healthy / "app", healthy / name)
    result = healthy.guard("check", name, "-split-eh", bolt, "--guard-junit=junit.xml", "--guard-bundle=b.tar.gz",
                           env={"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"})
    assert blamed(result.report) == [("error", ["-split-eh"])]

    suite = ElementTree.parse(healthy / "junit.xml").find("testsuite")
    assert suite.get("failures") == "1" and "<x>&\"]]>" in suite.find("testcase/failure").get("message")
    commands = [line for line in result.stdout.splitlines() if line.lstrip().startswith("::")]
    assert len([line for line in commands if line.startswith("::error")]) == 1 and "%250A" in commands[0]
    assert "\x1b" not in result.stdout
    summary = (healthy / "summary.md").read_text().splitlines()
    assert summary[2] == "````text" and summary.count("````") == 1
    healthy.sh("mkdir x; tar xf b.tar.gz -C x; x/reproduce.sh; test -f x/output")
    assert not list(healthy.folder.rglob("pwned"))


def test_junit_for_a_healthy_run(healthy):
    """A warning is a skipped case."""
    assert healthy.guard("check", *healthy.args, TEST, "--guard-junit=junit.xml").returncode == 0
    suite = ElementTree.parse(healthy / "junit.xml").find("testsuite")
    run, *warnings = suite.findall("testcase")
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == (str(1 + len(warnings)), "0", str(len(warnings)))
    assert (run.get("name"), list(run)) == ("llvm-bolt", [])
    assert any("PT_GNU_STACK" in warning.find("skipped").get("message") for warning in warnings)
