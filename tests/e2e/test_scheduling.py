"""The cache, job slots and launchers."""

import os

import pytest
from support import BASIC, INLINING_PAIR, ROOT, TEST, blamed, changes

REPAIR = ([], [], ["scale", "offset"], 0)


@pytest.fixture
def cache(tmp_path):
    return f"--guard-cache={tmp_path}/cache"


def test_the_same_command_again_is_one_run(crashing, cache):
    bolt = crashing.wrapped_bolt()
    first = crashing.rescue(bolt, cache).report
    crashing.runs()
    again = crashing.rescue(bolt, cache).report
    assert len(crashing.runs()) == 1
    for field in ("faults", "repair", "gain_kept", "hazards"):
        assert again[field] == first[field]


def test_the_default_cache_and_a_healthy_run(crashing, tmp_path):
    environment = {"BOLTGUARD_CACHE": "", "XDG_CACHE_HOME": str(tmp_path / "xdg")}
    crashing.guard("app", "-o", "app.out", env=environment)
    assert not (tmp_path / "xdg").exists()
    crashing.rescue(env=environment)
    assert list((tmp_path / "xdg/boltguard/v1").glob("*.journal"))


def test_after_a_rebuild_the_users_command_runs_first(crashing, cache):
    options = [crashing.wrapped_bolt(), cache, "--guard-knowledge=off", "--guard-jobs=1"]
    cold = crashing.rescue(*options).report
    crashing.sh("printf x >>app")
    crashing.runs()
    rebuilt = crashing.rescue(*options).report
    assert crashing.runs()[0].endswith(" ".join(crashing.flags))
    assert changes(rebuilt) == REPAIR and rebuilt["trials"] < cold["trials"]

    crashing.sh("clang-19 -O2 -gdwarf-4 -fno-pie -no-pie -Wl,--emit-relocs main.c leaf.c -o app")
    assert crashing.guard(*crashing.args, *options).report["outcome"] == "healthy"


def test_options_and_an_edited_test_are_part_of_the_key(prepare, cache):
    case = prepare("folded-addresses")
    options = [TEST, BASIC, cache]
    case.rescue(*options)
    assert changes(case.rescue(*options, "--guard-effort=quick").report)[0] == ["-icf=1"]
    case.script("check", "true")
    assert case.guard(*case.args, *options).report["outcome"] == "healthy"
    assert blamed(case.rescue(TEST, cache).report) == [("bad-output", ["-icf=1"])]


def test_a_journal_that_has_gone_stale(healthy, cache):
    bolt = healthy.wrapped_bolt("has $(cat ../culprit) && kill -SEGV $$")
    for flag in ("-split-eh", "-inline-ap"):
        (healthy.folder.parent / "culprit").write_text(flag)
        assert changes(healthy.rescue(bolt, cache).report)[0] == [flag]


@pytest.mark.parametrize("damage", [
    "for f in cache/v1/*; do head -c 700 $f >x; mv x $f; done", "for f in cache/v1/*; do cp case0/app $f; done",
    "for f in cache/v1/*; do rm $f; mkdir $f; done", "rm -r cache; touch cache"])
def test_a_damaged_cache_is_a_miss(crashing, cache, damage):
    crashing.rescue(cache)
    crashing.sh(f"cd ..; {damage}")
    assert changes(crashing.rescue(cache).report) == REPAIR


def test_the_cache_is_bounded(crashing, cache, tmp_path):
    crashing.sh("mkdir -p ../cache/v1; cd ../cache/v1; for i in 1 2 3 4 5; do truncate -s 15M $i.journal; "
                "touch -d \"$i days ago\" $i.journal; done")
    crashing.rescue(cache)
    assert [(tmp_path / f"cache/v1/{i}.journal").exists() for i in (4, 5)] == [True, False]


COUNT = """mkdir -p ../live; touch ../live/$$; sleep 0.15
           for f in ../live/*; do [ -d /proc/${f##*/} ] && echo; done | wc -l >>../counts"""


def most_at_once(case):
    return max(map(int, (case.folder.parent / "counts").read_text().split()))


@pytest.mark.parametrize("prefix, jobs, most", [([], ["--guard-jobs=3"], 3), (["taskset", "-c"], [], 1)])
def test_jobs(crashing, prefix, jobs, most):
    prefix = prefix and [*prefix, str(min(os.sched_getaffinity(0)))]
    crashing.rescue(crashing.wrapped_bolt(COUNT), "--guard-knowledge=off", "--guard-effort=quick", *jobs, prefix=prefix)
    assert most_at_once(crashing) == most


@pytest.mark.parametrize("mark, most", [("+", 2), ("", 1)])
def test_makes_jobserver(crashing, mark, most):
    command = " ".join(crashing.command(*crashing.args, crashing.wrapped_bolt(COUNT), "--guard-knowledge=off"))
    (crashing / "Makefile").write_text(f"all:\n\t{mark}{command} --guard-effort=quick\n")
    result = crashing.run("make", "-j2")
    assert result.returncode == 0 and "jobserver tokens" not in result.stderr
    assert most_at_once(crashing) == min(most, len(os.sched_getaffinity(0)))


@pytest.mark.parametrize("launcher", [
    "exit 1", "exit 139", 'echo >>count; (($(wc -l <count) % 3)) && exec "$@"; kill -SEGV $$', '"$@"; exit 7'])
def test_a_launchers_failure_is_never_blamed_on_a_flag(crashing, launcher):
    report = crashing.rescue(f"--guard-launcher={crashing.script('launch', launcher)}").report
    assert blamed(report) == [("crash", INLINING_PAIR)] and changes(report) == REPAIR


@pytest.mark.slurm
def test_slurm(crashing):
    bolt = crashing.wrapped_bolt('echo "${SLURM_JOB_ID:-here}" >>../places')
    result = crashing.rescue(bolt, TEST, "--guard-launcher=srun -n1", "--guard-jobs=2",
                             prefix=[ROOT / "tests/slurm-cluster"])
    assert blamed(result.report) == [("crash", INLINING_PAIR)] and changes(result.report) == REPAIR
    places = (crashing.folder.parent / "places").read_text().split()
    assert places.count("here") == 1 and len(places) > 10
