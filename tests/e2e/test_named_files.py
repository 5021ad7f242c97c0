"""Trials meet the files that the user's own run met: pipes, logs, side files, changing inputs."""

import re
import resource
import subprocess

import pytest
from support import TEST, UNMENDED, assert_invisible, blamed, changes, real_bolt, without_leak_check, without_warnings


def test_a_dwo_file_that_cannot_be_written(prepare):
    case = prepare("split-dwarf-path")
    before = case.listing()
    for mode in (["bisect"], ["check", case.wrapped_bolt()]):
        report = case.guard(*mode, *case.args).report
        fault, = report["faults"]
        assert (fault["flags"], fault["flaky"]) == (["-update-debug-sections"], False)
        assert "IO failure" in fault["message"]
    assert case.listing() == sorted([*before, "wrapped"])
    assert changes(case.rescue().report)[:2] == ([], [f"-dwarf-output-path={case.folder}"])
    assert "main.c" in case.sh("gdb -batch -ex 'info line main' app.out")

    assert case.guard("check", *case.args, f"--guard-bolt={real_bolt(22)}").returncode == 0
    assert not list(case.folder.glob("*.dwo.dwo"))


def test_a_side_file_that_cannot_be_written(prepare):
    case = prepare("split-dwarf4")
    fault, = case.guard(*case.args, "-dwarf-output-path=no/such/folder").report["faults"]
    assert (fault["flags"], fault["flaky"]) == (["-update-debug-sections"], False)


@pytest.mark.parametrize("source", ["<(echo main)", "fifo", "/dev/stdin <list"])
def test_a_list_that_can_be_read_once(prepare, source):
    case = prepare("computed-gotos")
    command = " ".join(case.command(*case.args, "-break-funcs=main", "--guard-launcher=env", f"-skip-funcs-file={source}"))
    writer = "mkfifo fifo; echo main >fifo &" if source == "fifo" else "echo main >list;"
    result = case.run("timeout", "60", "bash", "-c", f"{writer} {command}")
    assert result.returncode == 0 and case.passes_check(), result.stderr


def test_a_pipe_is_invisible(healthy):
    healthy.sh("nm app | awk '$3 == \"scale\" { print \"B X:0\", $1, 5, 0 }' >events")

    def observe(program):
        result = healthy.run("bash", "-c", f"{program} app -o out -pa -p <(cat events) -skip-funcs-file <(echo main)")
        return result.returncode, result.stdout, without_warnings(result.stderr), (healthy / "out").read_bytes()

    assert observe("./bolt") == observe(" ".join(healthy.command(UNMENDED)))


@pytest.mark.parametrize("version", [19, 22])
def test_a_healthy_runs_log_file(prepare, version):
    case = prepare("inline-across-units", version)
    args = ["app", "-o", "app.out", "-data=app.fdata", "-v=1", "-dyno-stats-all", "-no-threads", "-log-file", "log"]

    def logged():
        return re.sub(r"0x[0-9a-f]{12}", "POINTER", (case / "log").read_text())

    case.bare(*args)
    bare = logged()
    assert_invisible(case, args)
    assert logged() == bare and "BOLT-WARNING" in bare


def test_a_log_file_does_not_hide_the_error(prepare):
    case = prepare("computed-gotos")
    plain = case.rescue().report
    logged = case.rescue("-log-file=log").report
    assert logged["faults"][0]["message"] == plain["faults"][0]["message"] and changes(logged) == changes(plain)
    assert "BOLT-INFO" in (case / "log").read_text() and "BOLT-ERROR" not in (case / "log").read_text()


def test_a_flood_does_not_reach_the_log_file(prepare):
    case = prepare("compressed-dwarf5")
    result = case.rescue("-log-file=log", UNMENDED, "--guard-allow=debug-info", limits={resource.RLIMIT_FSIZE: 30 << 20})
    assert result.report["faults"][0]["kind"] == "hang" and (case / "log").stat().st_size < 20000


def test_a_log_file_that_bolt_refuses(prepare):
    case = prepare("inline-across-units")
    args = ["app", "-o", "app.out", "-log-file=no/folder"]
    assert case.guard(*args).stderr == case.bare(*args).stderr
    old = case.guard("check", "app", "-log-file=log", f"--guard-bolt={real_bolt(16)}")
    assert old.returncode == 1 and not (case / "log").exists()


@pytest.mark.parametrize("change", ["rm app", "cp $out new; mv new app", "cat $out >app"])
def test_an_input_that_changes_before_verification(healthy, change):
    damage = "sed -i s/libc.so.6/libq.so.6/ $out"
    result = healthy.guard(*healthy.args, healthy.wrapped_bolt(after=f"{damage}; {change}"))
    assert result.returncode == 125 and "while boltguard worked" in result.stderr
    assert not (healthy / "app.out").exists()


@pytest.mark.parametrize("name, change", [
    ("app", "clang-19 -O2 -gdwarf-4 -no-pie -Wl,--emit-relocs main.c leaf.c -o app"),
    ("app.fdata", "sed -i /main/d app.fdata")])
def test_an_input_that_changes_during_the_search(crashing, tmp_path, name, change):
    crashing.sh(f"cp {name} original")
    options = [crashing.wrapped_bolt(f"((number != 3)) || {change}"), "--guard-jobs=1", "--guard-effort=quick",
               f"--guard-cache={tmp_path}/cache"]
    result = crashing.guard(*crashing.args, *options)
    assert result.returncode == 125 and f"{name} was changed" in result.stderr
    assert not (crashing / "app.out").exists()

    crashing.sh(f"cp original {name}")
    assert changes(crashing.rescue(*options).report)[0] == ["-inline-all"]


def test_a_profile_that_bolt_rewrites_is_no_change(healthy):
    healthy.bare(*healthy.args, "-w", "saved")
    assert healthy.guard(*healthy.args, "-data=saved", "-w", "saved", TEST).returncode == 0


def test_few_descriptors_never_pass_a_bad_output(prepare):
    case = prepare("compressed-dwarf4")
    for most in range(9, 16):
        (case / "app.out").unlink(missing_ok=True)
        result = case.run(*case.command(*case.args), limits={resource.RLIMIT_NOFILE: most},
                          env=without_leak_check(), stdin=subprocess.DEVNULL)
        assert result.returncode == 125 or "compressed debug sections" in result.stderr, result.stderr
        assert (case / "app.out").exists() == (result.returncode == 0)
    assert result.returncode == 0


def test_a_test_that_never_sees_the_output(prepare):
    case = prepare("folded-addresses")
    case.sh("cp app app.out")
    for mode in ([], ["check"]):
        result = case.guard(*mode, *case.args, case.wrapped_bolt(), "--guard-test=./check app.out")
        assert result.returncode == 125 and "'./check {}'" in result.stderr and not case.runs()
    assert blamed(case.guard(*case.args, TEST, "--guard-effort=quick").report) == [("bad-output", ["-icf=1"])]
