"""`explain`, on logs that the real tools make."""

import html
import shutil
import subprocess

import pytest
from support import INLINING_PAIR, ROOT, blamed, real_bolt


def log_of(case, *argv, **options):
    return case.run(*argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options).stdout


def each_line(form):
    return lambda log: "".join(form.format(line) for line in log.splitlines())


PASTED = {
    "plain": str,
    "make": lambda log: f"make[1]: Entering directory '/b'\n{log}make[1]: *** [Makefile:9: stamp] Fehler 139\n",
    "github": each_line("2026-03-04T05:06:07.1234567Z {}\n"),
    "gitlab": each_line("2026-03-04T05:06:07.123456Z 01E {}\n"),
    "jenkins": each_line("[12:34:56] [build] {}\n"),
    "docker": each_line("#14 71.52 {}\n"),
    "job": each_line("cpython-3.13> {}\n"),
    "quoted": each_line("> {}\n"),
    "colour": each_line("\x1b[0;1;31m{}\x1b[0m\n"),
    "crlf": each_line("{}\r\n"),
    "html": lambda log: html.escape(log).replace("-", "&#45;"),
    "latin-1": lambda log: "Speicherzugriffsfehler \udce4\n" + log,
}


@pytest.mark.parametrize("form", PASTED)
def test_the_inlining_crash(crashing, form):
    log = log_of(crashing, real_bolt(), *crashing.args)
    result = crashing.guard("explain", input=PASTED[form](log))
    report = result.report
    assert result.returncode == 0 and blamed(report) == [("crash", [])]
    assert report["tool"] == {"program": "llvm-bolt", "version": "19", "arguments": crashing.args}
    assert (report["hazards"][0]["id"], report["hazards"][0]["flags"]) == ("dwarf5-cross-unit-inlining", INLINING_PAIR)
    assert "the frame optimizer had finished" in result.stdout and "not confirmed" in result.stdout


def test_the_suggested_bisection_settles_it(crashing):
    (crashing / "log").write_text(log_of(crashing, real_bolt(), *crashing.args))
    command = crashing.guard("explain", "log").report["explanation"]["next_command"]
    assert blamed(crashing.guard(*command.split()[1:]).report) == [("crash", INLINING_PAIR)]


@pytest.mark.parametrize("name, version, kind, suspect, functions", [
    ("computed-gotos", 19, "error", "computed-gotos", ["interpret"]),
    ("torn-profile", 19, "error", "torn-profile", []),
    ("blank-line-profile", 19, "bad-output", "untidy-profile", []),
    ("no-relocations", 19, "error", "no-relocations", []),
    ("old-bolt", 16, "error", "flag-of-other-version", []),
    ("aarch64-flags", 22, "crash", "x86-only-pass", []),
    ("compressed-dwarf5", 19, "hang", "compressed-debug-sections", [])])
def test_other_failures_in_a_build_log(prepare, name, version, kind, suspect, functions):
    case = prepare(name, version)
    earlier = f"{real_bolt(version)} app -o other\n" + log_of(case, real_bolt(version), "app", "-o", "other", "-lite=0", "-funcs=main")
    command = f"{real_bolt(version)} " + " ".join(case.args).replace(" -data", " \\\n  -data")
    log = log_of(case, "sh", "-c", f"timeout -s KILL 60 {command} 2>&1 | head -c 50000")
    report = case.guard("explain", input=f"{earlier}{command}\n{log}\nerror: build failed\n").report
    assert (report["faults"][0]["kind"], report["faults"][0]["functions"]) == (kind, functions)
    assert report["hazards"][0]["id"] == suspect and report["tool"]["arguments"] == case.args


def test_a_log_without_a_failure(healthy):
    for log in ("", "main.c:3:1: error: expected ';'\n", log_of(healthy, "./bolt", *healthy.args)):
        result = healthy.guard("explain", input=log)
        assert result.returncode == 1 and "No failure" in result.stdout


def clang_command(case, source):
    shutil.copy(ROOT / "tests/compiler-crashes" / source, case.folder)
    return ["clang-19", "-g", "-O2", "-Wall", "-DX=1", "-target", "bpf", "-c", source, "-o", "out.o"]


@pytest.mark.parametrize("source, node, function, advice", [
    ("atomic-sub.c", "AtomicLoadSub", "leave", "-mcpu=v3"),
    ("atomic-store.c", "AtomicStore", "reset", "clang 22 and -mcpu=v4")])
def test_bpf_crashes(healthy, source, node, function, advice):
    log = log_of(healthy, *clang_command(healthy, source), "-fno-crash-diagnostics")
    result = healthy.guard("explain", input=html.escape(log))
    assert result.report["explanation"]["node"] == node and result.report["faults"][0]["functions"] == [function]
    assert result.report["faults"][0]["pass"] == "BPF DAG->DAG Pattern Instruction Selection"
    assert result.stdout.startswith("clang 19") and advice in result.stdout


@pytest.mark.parametrize("source", ["atomic-sub.c", "atomic-store.c"])
def test_bisecting_clang(healthy, source):
    command = [*clang_command(healthy, source), "-MD", "-MF", "out.d"]
    healthy.sh("echo earlier >out.o; mkdir tmp")
    before = healthy.listing()
    result = healthy.guard("bisect", "--", *command, env={"TMPDIR": str(healthy / "tmp")})
    assert result.returncode == 0 and blamed(result.report) == [("crash", ["-target bpf"])]
    assert healthy.listing() == before and (healthy / "out.o").read_text() == "earlier\n"
    assert healthy.guard("bisect", "--", *command[:5], *command[7:]).returncode == 1


def test_bisecting_llc_and_lld(healthy):
    healthy.sh(" ".join(clang_command(healthy, "atomic-sub.c")[:-2]) + " -emit-llvm -S -o x.ll")
    before = healthy.listing()
    report = healthy.guard("bisect", "--", "llc-19", "-O1", "-mcpu", "v1", "x.ll").report
    assert blamed(report) == [("crash", [])] and healthy.listing() == before
    healthy.sh("clang-19 -c -fPIC main.c")
    report = healthy.guard("bisect", "--", "ld.lld-19", "--fatal-warnings", "-z", "nosuch", "-O1", "-shared",
                           "main.o", "-o", "x").report
    assert blamed(report) == [("error", ["--fatal-warnings", "-z nosuch"])]


@pytest.mark.parametrize("arguments, status, message", [
    ("-O2 -c missing.c", 1, "no such file"), ("-c main.c leaf.c", 125, "one source file")])
def test_a_mistake_in_a_tools_command(healthy, arguments, status, message):
    result = healthy.guard("bisect", "--", "clang-19", *arguments.split())
    assert result.returncode == status and message in result.stderr
