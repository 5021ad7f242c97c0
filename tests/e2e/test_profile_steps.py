"""boltguard in the place of merge-fdata and perf2bolt, with the real tools and the real perf."""

import resource
import signal
import subprocess

import pytest
from support import BOLTGUARD, VERSIONS, real_bolt


def tool(case, name):
    return real_bolt(case.version).replace("llvm-bolt", name)


def guarded(case, name, *words, **options):
    if not (case / name).exists():
        (case / name).symlink_to(BOLTGUARD)
    return case.run(f"./{name}", *words, env={"BOLTGUARD_BOLT": "./bolt", "TMPDIR": str(case.folder)}, **options)


def seen(result):
    return result.returncode, result.stdout, result.stderr


def records(text):
    return sorted(text.splitlines())


@pytest.mark.parametrize("version", VERSIONS)
def test_a_healthy_merge_is_invisible(prepare, version):
    case = prepare("red-zone", version)
    case.sh("mkdir raw; cp app.fdata raw/a; cp app.fdata b; echo b app.fdata >list;"
            "./bolt app -o x -data=app.fdata -w p.yaml")
    for words in (["app.fdata", "b"], ["b,app.fdata"], ["@list"], ["raw"], ["p.yaml", "p.yaml"], ["missing"], []):
        assert seen(guarded(case, "merge-fdata", *words)) == seen(case.run(tool(case, "merge-fdata"), *words))


@pytest.mark.parametrize("version", VERSIONS)
def test_a_cut_at_any_byte_of_a_line_costs_that_line_at_most(prepare, version):
    case = prepare("red-zone", version)
    lines = (case / "app.fdata").read_text().splitlines(keepends=True)
    whole, last = "".join(lines[:-1]), lines[-1]
    (case / "whole").write_text(whole)
    expected = records(case.run(tool(case, "merge-fdata"), "app.fdata", "whole").stdout)
    before = case.listing()

    for size in range(1, last.rindex(" ") + 2):
        (case / "whole").write_text(whole + last[:size])
        result = guarded(case, "merge-fdata", "app.fdata", "whole")
        assert (result.returncode, records(result.stdout)) == (0, expected)
        assert f"whole: left out 1 torn line, {100 / len(lines):.3g}% of the file (line {len(lines)}" in result.stderr
    assert (case / "whole").read_text() == whole + last[:size]
    assert case.listing() == sorted([*before, "merge-fdata"])


@pytest.mark.parametrize("make, words", [
    (": >raw/b", "raw/b: left out, since it has no records"),
    ("head -c 3000000 /dev/zero >raw/b", "raw/b: left out 1 torn line, 100%"),
    ("head -c 9 app.fdata >raw/b", "raw/b: left out 1 torn line, 100%"),
    ("(cat app.fdata; head -c 4096 /dev/zero) >raw/a,1", "raw/a,1: left out 1 torn line"),
    ("head -c -1 app.fdata >raw/a,1", "its last count may be cut short"),
    ("sed 's/$/\\r/' app.fdata >raw/a,1", "tidied copy (carriage return)"),
    ("iconv -t utf-16 app.fdata >raw/a,1", "tidied copy"),
    ("for i in $(seq 3000); do : >raw/$i; done", "2980 more files")])
def test_damaged_files_in_a_folder(prepare, make, words):
    case = prepare("red-zone", 22)
    case.sh(f"mkdir raw; cp app.fdata raw/a,1; {make}")
    result = guarded(case, "merge-fdata", "-o", "merged", "raw")
    assert result.returncode == 0 and words in result.stderr
    assert records((case / "merged").read_text()) == records(case.run(tool(case, "merge-fdata"), "app.fdata").stdout)


@pytest.mark.parametrize("make, words", [
    ("gzip <app.fdata >bad; cp app.fdata good", "bad is compressed with gzip"),
    ("cp main.c bad; cp app.fdata good", "bad is no fdata profile"),
    (": >bad; : >good", "nothing to merge")])
def test_what_cannot_be_merged_leaves_no_output(prepare, make, words):
    case = prepare("red-zone", 22)
    case.sh(make)
    result = guarded(case, "merge-fdata", "good", "bad", "-o", "merged")
    assert result.returncode == 1 and words in result.stderr and not (case / "merged").exists()


def test_the_real_merge_fdata_is_found_beside_the_link_or_on_path(healthy):
    healthy.sh(f"mkdir own other; ln -s {BOLTGUARD} own/merge-fdata")
    healthy.script("other/merge-fdata", "echo on path")
    path = {"PATH": f"{healthy / 'own'}:{healthy / 'other'}:/usr/bin"}
    assert healthy.run("merge-fdata", "app.fdata", env=path).stdout == "on path\n"
    healthy.script("own/merge-fdata.real", "echo beside")
    assert healthy.run("merge-fdata", "app.fdata", env=path).stdout == "beside\n"


@pytest.mark.parametrize("version", [19, 22])
def test_cpythons_three_steps_outlast_a_killed_training_run(prepare, version):
    case = prepare("inline-across-units", version)
    assert guarded(case, "llvm-bolt", "app", "-instrument", "-instrumentation-file-append-pid",
                   f"-instrumentation-file={case / 'raw'}", "-o", "app.inst").returncode == 0
    case.sh("./app.inst")
    whole = next(case.folder.glob("raw.*.fdata"))
    # The kernel kills the second run when its profile reaches the middle of a name.
    cut = whole.read_text().rindex("\n1 ") + 5
    killed = case.run("./app.inst", limits={resource.RLIMIT_FSIZE: cut})
    assert killed.returncode == -signal.SIGXFSZ
    raw = sorted(path.name for path in case.folder.glob("raw.*.fdata"))
    assert case.run(tool(case, "merge-fdata"), *raw).returncode == 1

    with open(case / "app.fdata", "w") as merged:
        result = guarded(case, "merge-fdata", *raw, stdout=merged, stderr=subprocess.PIPE)
    torn, = set(raw) - {whole.name}
    assert result.returncode == 0 and f"boltguard: {torn}: left out 1 torn line" in result.stderr
    assert guarded(case, "llvm-bolt", *case.args).returncode == 0 and case.passes_check()


@pytest.fixture(params=[15, 19, 22])
def recorded(prepare, request, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    case = prepare("red-zone", request.param)
    if case.run("perf", "record", "-N", "-o", "perf.data", "-e", "cpu-clock:u", "-F", "10000", "./app").returncode:
        pytest.skip("perf may not record here")
    return case


def test_a_healthy_conversion_is_invisible(recorded):
    words = ["app", "-nl", "-p", "perf.data", "-o", "converted"]
    bare = seen(recorded.run(tool(recorded, "perf2bolt"), *words)), (recorded / "converted").read_text()
    assert (seen(guarded(recorded, "perf2bolt", *words)), (recorded / "converted").read_text()) == bare


def test_missing_branch_records_are_explained(recorded):
    result = guarded(recorded, "perf2bolt", "app", "-p", "perf.data", "-o", "converted")
    advice = "add -ba" if recorded.version == 22 else "add -nl"
    assert result.returncode == 0 and "boltguard: converted has no records" in result.stderr
    assert "without branch records" in result.stderr and advice in result.stderr


def test_another_build_and_another_program_are_explained(recorded):
    recorded.sh("gcc -O1 -Wl,-q,--build-id main.c -o app; cp app other")
    result = guarded(recorded, "perf2bolt", "app", "-nl", "-p", "perf.data", "-o", "converted")
    assert result.returncode == 1 and "boltguard: perf.data was recorded on another build of app" in result.stderr
    result = guarded(recorded, "perf2bolt", "other", "-nl", "-p", "perf.data", "-o", "converted")
    assert result.returncode == 1 and "perf.data has no samples of other" in result.stderr and "/app" in result.stderr


def test_an_empty_result_is_explained(prepare):
    case = prepare("red-zone", 19)
    (case / "events").write_text("B 10 20 5 0\n")
    result = guarded(case, "perf2bolt", "app", "-pa", "-p", "events", "-o", "converted")
    assert result.returncode == 0 and "no sample of events lies in a function of app" in result.stderr
