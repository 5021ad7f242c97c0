"""boltguard in BOLT's place: invisible when healthy, and as strict as BOLT with mistakes."""

import json
import os
import pty
import shutil
import stat
import subprocess

import pytest
from support import BOLTGUARD, INLINING_PAIR, TEST, UNMENDED, VERSIONS, assert_invisible, blamed, real_bolt, without_warnings


@pytest.mark.parametrize("version", VERSIONS)
def test_healthy_runs_equal_bare_bolt(prepare, version):
    case = prepare("inline-across-units", version)
    case.flags.remove("-inline-all")
    (case / "words").write_text("-o 'app out' -data=app.fdata\n@args2\n")
    (case / "args2").write_text("\r\n".join(case.flags))
    assert_invisible(case, case.args)
    assert_invisible(case, ["--data", "app.fdata", "-o=x", "app", "", "-icf=1", "-icf=0"], "x")
    assert_invisible(case, ["app", "@words"], "app out")
    assert_invisible(case, ["app", "-o", "first", "-o", "y" * 255, "-bolt-info=0"], "y" * 255)
    assert_invisible(case, ["app", "-instrument", "-o", "app.out"], bolt=real_bolt(version))

    assert case.guard(*case.args, case.wrapped_bolt()).returncode == 0
    assert len(case.runs()) == 1


def test_output_and_errors_keep_their_order(healthy):
    args = ["app", "-o", "app.out", "-data=app.fdata"]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    bare = healthy.run("./bolt", *args, **merged).stdout
    assert "BOLT-WARNING" in bare
    assert without_warnings(healthy.run(*healthy.command(*args, UNMENDED), **merged).stdout) == bare


def test_a_response_file_too_long_for_a_command_line(healthy):
    (healthy / "long").write_text("-skip-funcs=" + ",".join(f"{'f' * 200}{i}" for i in range(1000)))
    assert_invisible(healthy, [*healthy.args, "@long"])


FIELD = {
    "python-build-standalone": "app -o app.out -data=app.fdata -update-debug-sections "
    "-skip-funcs=RC4_options/1,sha256_update/.*,update_block.* -reorder-blocks=ext-tsp "
    "-reorder-functions=cdsort -split-functions -split-strategy=cdsplit -icf=safe -inline-all -split-eh "
    "-reorder-functions-use-hot-size -peepholes=none -jump-tables=aggressive -inline-ap "
    "-indirect-call-promotion=all -dyno-stats -frame-opt=hot",
    "rust-instrument": "-instrument app --instrumentation-file=/tmp/prof.fdata "
    "--instrumentation-file-append-pid -o app.out",
    "rust": "app -data app.fdata -o app.out -reorder-blocks=ext-tsp -reorder-functions=cdsort "
    "-split-functions -split-strategy=cdsplit -split-all-cold -jump-tables=move -icf=all "
    "-update-debug-sections -dyno-stats",
    "clang": "app -o app.out -data app.fdata -reorder-blocks=ext-tsp -reorder-functions=cdsort "
    "-split-functions -split-all-cold -split-eh -dyno-stats -use-gnu-stack -update-debug-sections ",
    "clang-aggregate": "app --aggregate-only --profile-format=yaml -pa -p events -o app.out",
    "julia-instrument": "app -o app.out --instrument --instrumentation-file-append-pid "
    "--instrumentation-file=/tmp/app-prof -no-huge-pages",
    "julia": "app -data app.fdata -o app.out -reorder-blocks=ext-tsp -reorder-functions=cdsort "
    "-split-functions -split-all-cold -jump-tables=move -no-huge-pages -icf=1 -split-strategy=cdsplit "
    "-update-debug-sections -dyno-stats -skip-funcs=.*apply_cl.* --use-old-text",
}


@pytest.mark.parametrize("build", FIELD)
def test_invocations_of_real_builds(prepare, build):
    case = prepare("inline-across-units", 22)
    case.sh("nm app | awk '$3 == \"scale\" { print \"B X:0\", $1, 5, 0 }' >events")
    args = FIELD[build].split(" ")
    assert_invisible(case, args)
    if "aggregate" not in build:
        result = case.guard(*args, f"--guard-bolt={real_bolt(19)}", TEST)
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("flag", ["--version", "--help"])
def test_version_and_help_under_bolts_name_are_bolts(healthy, flag):
    (healthy / "llvm-bolt").symlink_to(BOLTGUARD)
    result = healthy.run("./llvm-bolt", flag, "--guard-bolt=./bolt")
    assert (result.returncode, result.stdout) == (0, healthy.bare(flag).stdout)


@pytest.mark.parametrize("mistake", [
    "app -o app.out -reorder-blokcs=ext-tsp", "app -o app.out -reorder-blocks=ext-tps",
    "app -o app.out -icf=all -icf=al", "app -o app.out -icf=all -lite=no", "missing -o app.out",
    "main.c -o app.out", "app -o app.out -data=missing", "app", "app -o no/folder", "app -o .",
    "app -o app.out a b", "app -o app.out -funcs=main -skip-funcs=scale", "app -o app.out @.",
    "app -o app.out @circle"])
def test_a_mistake_gets_bolts_answer_and_no_search(healthy, mistake):
    (healthy / "app.out").write_text("earlier")
    (healthy / "circle").write_text("@circle")
    args = mistake.split()
    bare = healthy.bare(*args)
    guarded = healthy.run(*healthy.command(*args, "--guard-allow=unoptimized"))
    assert bare.returncode == 1
    assert (guarded.returncode, guarded.stdout, guarded.stderr) == (1, bare.stdout, bare.stderr)
    assert (healthy / "app.out").read_text() == "earlier"
    healthy.guard(*args, healthy.wrapped_bolt())
    assert len(healthy.runs()) == 1


@pytest.mark.parametrize("option, advice", [
    ("--guard-tets=true", "did you mean --guard-test"), ("--guard-jobs=many", "a number"),
    ("--guard-timeout=5x", "a time"), ("--guard-allow=all", "debug-info"),
    ("--guard-report", "--guard-report=FILE"), ("--guard-bolt=./missing", "--guard-bolt=PATH"),
    (f"--guard-bolt={BOLTGUARD}", "boltguard itself"), ("--guard-report=app", "would overwrite"),
    ("--guard-junit=no/folder.xml", "cannot write")])
def test_our_own_usage_errors(healthy, option, advice):
    result = healthy.run(*healthy.command(*healthy.args, option))
    assert result.returncode == 125 and advice in result.stderr
    assert not (healthy / "app.out").exists()


def test_the_flag_wins_over_the_variable(healthy):
    assert healthy.guard(*healthy.args, env={"BOLTGUARD_TEST": "false {}"}).returncode == 125
    assert healthy.guard(*healthy.args, TEST, env={"BOLTGUARD_TEST": "false {}"}).returncode == 0


def test_finds_the_real_bolt(healthy):
    def found(*folders):
        path = ":".join(str(healthy / folder) for folder in folders)
        result = healthy.run(healthy / "front/llvm-bolt", "--version", env={"PATH": path})
        return result.stdout or (result.returncode, result.stderr)

    for folder in ("front", "copy", "plain", "numbered"):
        (healthy / folder).mkdir()
    (healthy / "front/llvm-bolt").symlink_to(BOLTGUARD)
    shutil.copy(BOLTGUARD, healthy / "copy/llvm-bolt")
    status, message = found("front", "copy")
    assert status == 125 and "install BOLT" in message
    for version in (15, 22):
        (healthy / f"numbered/llvm-bolt-{version}").symlink_to(real_bolt(version))
    assert "version 22." in found("front", "numbered")
    (healthy / "plain/llvm-bolt").symlink_to(real_bolt(16))
    assert "version 16." in found("front", "copy", "numbered", "plain")
    (healthy / "front/llvm-bolt.real").symlink_to(real_bolt(19))
    assert "version 19." in found("front", "plain")


def test_a_bolt_that_leads_back_to_us_is_refused(healthy):
    loop = healthy.script("loop", f'exec {BOLTGUARD} "$@"')
    result = healthy.guard(*healthy.args, f"--guard-bolt={loop}")
    assert result.returncode == 125 and "leads back" in result.stderr


def test_output_may_be_the_input(crashing):
    crashing.sh("ln app other-name; cp app original")
    assert crashing.guard("app", "-o", "app", *crashing.args[3:]).returncode == 0
    assert crashing.passes_check("app") and b".bolt.org" in (crashing / "app").read_bytes()
    crashing.sh("cmp other-name original")


def test_output_through_a_symlink(crashing):
    crashing.sh("mkdir elsewhere; ln -s elsewhere/real app.out")
    crashing.rescue()
    assert (crashing / "app.out").is_symlink() and os.listdir(crashing / "elsewhere") == ["real"]


def test_devices_and_pipes_are_not_replaced(crashing):
    crashing.sh("ln -s /dev/null null; mkfifo pipe")
    for output in ("/dev/null", "null"):
        assert crashing.guard(*crashing.args, "-o", output).report["outcome"] == "repaired"
    assert stat.S_ISCHR(os.stat("/dev/null").st_mode) and (crashing / "null").is_symlink()
    with subprocess.Popen("cat pipe >piped; chmod +x piped", shell=True, cwd=crashing.folder):
        assert crashing.guard(*crashing.args, "-o", "pipe").returncode == 0
    assert (crashing / "pipe").is_fifo() and crashing.passes_check("piped")


MAKEFILE = """\
SHELL = /bin/sh -e
optimized: app
\tcp app app.prebolt
\t$(LLVM_BOLT) ./app -instrument -instrumentation-file-append-pid \
-instrumentation-file=$(CURDIR)/app.bolt -o app.bolt_inst -update-debug-sections
\tmv app.bolt_inst app
\t./app
\t/usr/lib/llvm-19/bin/merge-fdata app.*.fdata >app.fdata
\trm -f app.*.fdata
\t$(LLVM_BOLT) ./app.prebolt -o app.bolt -data=app.fdata $(FLAGS); true
\tmv app.bolt app
"""


@pytest.mark.parametrize("name, error", [("inline-across-units", "Error 139"), ("two-faults", "Error 1")])
def test_cpythons_three_steps(prepare, name, error):
    def make(case, bolt):
        (case / "Makefile").write_text(MAKEFILE)
        (case / "app.fdata").unlink()
        return case.run("make", f"LLVM_BOLT={bolt}", f"FLAGS={' '.join(case.flags)}",
                        env={"BOLTGUARD_BOLT": "llvm-bolt-19", "LC_ALL": "C"})

    assert make(prepare(name), real_bolt()).stderr.rstrip().endswith(error)
    case = prepare(name)
    (case / "llvm-bolt").symlink_to(BOLTGUARD)
    result = make(case, case / "llvm-bolt")
    assert result.returncode == 0, result.stderr
    assert case.passes_check("app") and b".bolt.org" in (case / "app").read_bytes()


def test_the_summary_is_short_and_can_be_pasted(crashing):
    lines = [line for line in crashing.rescue().stderr.splitlines() if line.startswith("boltguard:")]
    start = next(index for index, line in enumerate(lines) if "was rescued" in line)
    findings, summary = lines[:start], lines[start:]
    assert len(summary) <= 12 and len(findings) <= 4
    assert "found: crash" in findings[0] and "-inline-all" in findings[0]
    assert "in hand: remove -inline-all" in findings[1] and "at most" in findings[1]
    fields = dict(line[len("boltguard:"):].strip().split(":", 1) for line in summary[1:])
    assert "-update-debug-sections together with -inline-all" in fields["cause"]
    assert "SIGSEGV" in fields["failure"] and "%" in fields["cost"] and "not tested" in fields["checked"]
    crashing.sh(f"./bolt app -o pasted -data=app.fdata {fields['flags']}; ./check pasted")


def test_progress_on_a_terminal_is_one_line(crashing):
    ours, theirs = pty.openpty()
    with subprocess.Popen(crashing.command(*crashing.args), cwd=crashing.folder, stderr=theirs,
                          stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    left_on_screen = [line.split(b"\r\x1b[K")[-1] for line in shown.split(b"\n")]
    assert shown.count(b"boltguard: trial") > 5 and not any(b"boltguard: trial" in line for line in left_on_screen)


def test_report_on_stdout_and_by_output_name(crashing):
    result = crashing.run(*crashing.command(*crashing.args, "--guard-report=-"))
    assert blamed(json.loads(result.stdout)) == [("crash", INLINING_PAIR)]
    crashing.run(*crashing.command(*crashing.args, "--guard-report=%o.json"))
    assert json.loads((crashing / "app.out.json").read_text())["outcome"] == "repaired"
