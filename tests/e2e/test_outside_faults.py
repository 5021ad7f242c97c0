"""Kills, full disks and other things that are not BOLT's fault."""

import os
import random
import resource
import shutil
import signal
import stat
import time

import pytest
from support import TEST, changes, processes_in, wait_until, without_build_id


def scratch(case):
    return list(case.folder.glob(".boltguard-*"))


def kill_at_random_moments(case, signals, count):
    inputs = [(case / name).read_bytes() for name in ("app", "app.fdata")]
    start = time.monotonic()
    case.rescue(TEST)
    duration, good = time.monotonic() - start, (case / "app.out").read_bytes()
    before = case.listing()
    generator = random.Random(count)
    for _ in range(count):
        (case / "app.out").write_bytes(b"earlier")
        number = generator.choice(signals)
        with case.start(*case.args, TEST, start_new_session=True,
                        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            time.sleep(generator.uniform(0, duration))
            # To the whole group, as a terminal does, or to the one process.
            generator.choice([os.killpg, os.kill])(process.pid, number)
            message = process.stderr.read()
        wait_until(lambda: not processes_in(case.folder), 10)
        output = (case / "app.out").read_bytes()
        assert output in (b"earlier", good) and process.returncode in (0, -number)
        if number != signal.SIGKILL and output != good and "found:" in message:
            assert "interrupted" in message and not scratch(case)
    case.rescue(TEST)
    assert case.listing() == before
    assert inputs == [(case / name).read_bytes() for name in ("app", "app.fdata")]


def test_a_few_interruptions(crashing):
    kill_at_random_moments(crashing, [signal.SIGINT, signal.SIGTERM], 6)


@pytest.mark.slow
@pytest.mark.long
def test_200_kills(prepare):
    case = prepare("computed-gotos")
    kill_at_random_moments(case, [signal.SIGKILL] * 3 + [signal.SIGINT, signal.SIGTERM], 200)


@pytest.mark.parametrize("where", ["bolt", "test"])
def test_sigkill_takes_grandchildren_too(healthy, where):
    body = "trap '' TERM; setsid sleep 600 & (sleep 600 &); touch started; wait"
    option = healthy.wrapped_bolt(body) if where == "bolt" else f"--guard-test=: {{}}; {body}"
    with healthy.start(*healthy.args, option) as process:
        wait_until((healthy / "started").exists)
        assert stat.S_IMODE(scratch(healthy)[0].stat().st_mode) == 0o700
        process.kill()
    wait_until(lambda: not processes_in(healthy.folder), 10)
    assert scratch(healthy)
    healthy.guard(*healthy.args)
    assert not scratch(healthy)


def test_a_test_that_leaves_children_or_hangs(healthy):
    assert healthy.guard(*healthy.args, "--guard-test=setsid sleep 600 & ./check {}").returncode == 0
    assert not processes_in(healthy.folder)
    result = healthy.guard(*healthy.args, "--guard-test=: {}; sleep 600", "--guard-test-timeout=0.3")
    assert result.returncode == 125 and "does not end" in result.stderr


@pytest.mark.parametrize("name, version", [
    ("inline-across-units", 15), ("inline-across-units", 19), ("inline-across-units", 22), ("compressed-dwarf4", 19)])
@pytest.mark.parametrize("limit", [1000, 100000])
def test_a_full_disk(prepare, name, version, limit):
    case = prepare(name, version)
    (case / "app.out").write_text("earlier")
    before = case.listing()
    result = case.run(*case.command(*case.args), limits={resource.RLIMIT_FSIZE: limit})
    assert result.returncode == 125 and "file size limit" in result.stderr
    assert (case / "app.out").read_text() == "earlier" and case.listing() == before


def test_an_unwritable_output_folder(healthy):
    result = healthy.guard("app", "-o", "/proc/app.out")  # Not even root can write there.
    assert result.returncode == 125 and "cannot write in the folder /proc" in result.stderr


@pytest.mark.parametrize("version", [15, 19])
def test_an_unwritable_tmpdir(prepare, version):
    case = prepare("inline-across-units", version)
    case.rescue(env={"TMPDIR": "/proc"})
    assert case.guard("bisect", "app", *case.flags, env={"TMPDIR": "/proc"}).returncode == 0


@pytest.mark.parametrize("redirection", [">&-", ">&- 2>&- <&-", "2>&1 | true", ">/dev/full"])
def test_a_closed_stdout(crashing, redirection):
    command = " ".join(crashing.command(*crashing.args))
    assert crashing.run("bash", "-o", "pipefail", "-c", f"{command} {redirection}").returncode == 0
    assert crashing.passes_check()


def test_builds_at_once_in_one_folder(crashing, tmp_path):
    outputs = ["one", "two", "two"]
    builds = [crashing.start(*crashing.args, "-o", name, f"--guard-cache={tmp_path}/cache") for name in outputs]
    for build in builds:
        build.communicate()
    assert [build.returncode for build in builds] == [0, 0, 0] and not scratch(crashing)
    assert all(crashing.passes_check(name) for name in outputs)


@pytest.mark.parametrize("test", ["./check {}", "./check '{}'", './check "{}"'])
def test_odd_paths(crashing, test):
    folder = "a b'c\"d\ne$f\\"
    (crashing / folder).mkdir()
    for name in ("app", "app.fdata"):
        shutil.copy(crashing / name, crashing / folder)
    result = crashing.guard(f"{folder}/app", "-o", f"{folder}/out 'x\udcff", "-data", f"{folder}/app.fdata",
                            *crashing.flags, f"--guard-test={test}", "--guard-launcher=env", "--guard-effort=quick")
    assert result.report["outcome"] == "repaired" and "warning: the launcher" not in result.stderr
    assert crashing.passes_check(f"{folder}/out 'x\udcff")


def test_only_the_final_runs_side_files_appear(crashing):
    crashing.sh("clang-19 -O2 -gdwarf-5 -gsplit-dwarf -fno-pie -c main.c leaf.c; clang-19 -no-pie -Wl,-q main.o leaf.o -o app")
    before = crashing.listing()
    args = [*crashing.args, "-w", "saved.yaml"]
    options = {"limits": {resource.RLIMIT_CORE: resource.getrlimit(resource.RLIMIT_CORE)[1]}}
    assert crashing.guard("bisect", *args, **options).returncode == 0
    assert crashing.listing() == before

    report = crashing.guard(*args, **options).report
    written = {name: (crashing / name).read_bytes() for name in set(crashing.listing()) - set(before)}
    assert sorted(written) == ["app.out", "leaf.dwo.dwo", "main.dwo.dwo", "saved.yaml"]
    crashing.bare(*report["repair"]["arguments"])
    for name, data in written.items():
        assert without_build_id(data) == without_build_id((crashing / name).read_bytes())


def test_a_flood_does_not_reach_the_log(prepare):
    result = prepare("compressed-dwarf5").rescue("--guard-mend=off", "--guard-allow=debug-info")
    assert len(result.stderr) < 20000 and result.report["faults"][0]["kind"] == "hang"


def test_endless_padding_does_not_fill_the_disk(prepare):
    case = prepare("red-zone", 22)
    case.flags = ["-relocs=0", "-pad-funcs=main:4096"]
    result = case.guard(*case.args, "--guard-budget=1s", limits={resource.RLIMIT_FSIZE: 4 << 30})
    fault = result.report["faults"][0]
    assert (result.returncode, fault["kind"], fault["message"]) == (1, "hang", "writes its output without end")
    assert not (case / "app.out").exists()


def test_limits_are_refused_clearly(healthy):
    for depth in range(70):
        (healthy / f"r{depth}").write_text(f"@r{depth + 1}")
        (healthy / f"b{depth}").write_text(f"@b{depth + 1} @b{depth + 1}" if depth < 40 else "-lite")
    healthy.sh("head -c 2000000 /dev/zero | tr '\\0' x >long.fdata; truncate -s 300M huge.log")
    for args, status, limit in [(["app", "-o", "x", "@r0"], 125, "limit of 64 response files"),
                                (["app", "-o", "x", "@b0"], 125, "limit of 64 MiB"),
                                (["inspect", "app", "-data=long.fdata"], 125, "limit of 1 MiB"),
                                (["app", "-o", "x", "-data=long.fdata"], 1, "limit of 1 MiB"),
                                (["explain", "huge.log"], 125, "limit of 256 MiB")]:
        result = healthy.guard(*args)
        assert result.returncode == status and limit in result.stderr
