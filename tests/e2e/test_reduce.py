"""A bundle keeps only what its failure needs, and still shows it with BOLT alone."""

import re
import shutil
import tarfile

import pytest

from support import BASIC, BOLTGUARD, ROOT, TEST, real_bolt, run

SECRETS = """#include <stdio.h>
const char *secret_table[] = {"the launch code is 0000", "another private text"};
__attribute__((noinline, section("secret_section"))) int secret_helper(int secret_argument)
{ static int secret_counter; return puts(secret_table[secret_argument & 1]) + secret_counter++; }
"""
# They do not fail, fail by a mistake, or only warn. The real CPython has the benchmark.
NO_FAULT = {"cpython-3.13", "cross-instrument", "debug-frame", "dwz-after", "dwz-implicit-pointer", "end-symbol", "mixed",
            "mixed-aarch64", "passes", "pointer-kinds", "split-dwarf4", "stale-profile", "static-instrument", "strip-after"}


def bundle(case, *args, mode="bisect"):
    """Unpacks it, and then takes the case's own files away."""
    result = case.guard(*mode.split(), *case.args, *args, "--guard-bundle=bug.tar.gz")
    folder = case.folder.parent / "unpacked"
    with tarfile.open(case / "bug.tar.gz") as archive:
        archive.extractall(folder)
    result.size = (case / "bug.tar.gz").stat().st_size
    result.everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    result.issue = (folder / "report.md").read_text()
    result.folder = folder
    shutil.move(case.folder, case.folder.parent / "gone")
    return result


def reproduce(result, version):
    return run(["sh", "-c", "./reproduce.sh; exit"], result.folder, env={"LLVM_BOLT": real_bolt(version), "SECONDS_ALLOWED": "5"})


def listed(result, title):
    return re.search(rf"^{title}:.*\n((?:  .*\n)*)", result.issue, re.M)[1].split()


def long_names(case):
    return {name.encode() for name in re.findall(r" [Tt] ([A-Za-z]\w*_\w{6,})$", case.sh("nm app"), re.M)}


@pytest.mark.sanitized
def test_a_crash_keeps_two_functions_and_none_of_the_users_words(crashing):
    (crashing / "secret_file.c").write_text(SECRETS)
    crashing.sh("clang-19 -O2 -gdwarf-5 -Wl,-q,-rpath=/secret_folder -rdynamic main.c leaf.c secret_file.c -o app")
    result = bundle(crashing, "-skip-funcs=secret_helper", mode="")
    assert not re.findall(rb"secret|launch code|private text|leaf\.c|scale\0|" + re.escape(bytes(crashing.folder)), result.everything)
    assert len(listed(result, "Functions whose code is left")) == 2 and result.size < 10_000
    assert listed(result, "Strings") == listed(result, "File names") == listed(result, "Other symbols") == []
    assert "llvm-bolt 22: passes" in result.issue and "-update-debug-sections -inline-all\n" in result.issue
    assert re.search(r"## Disassembly\n.*call", result.issue, re.S) and "It holds the code of main, " in result.stderr
    assert (reproduce(result, 19).returncode, reproduce(result, 22).returncode) == (139, 0)


def test_a_bad_output_is_shown_without_running_it(prepare):
    result = bundle(prepare("red-zone", 22))
    shown = reproduce(result, 22)
    assert shown.returncode == 0 and re.search(r"^func_\d+: +\| func_\d+:$", shown.stdout, re.M)
    assert b"checksum" not in result.everything
    command = shown.stdout.splitlines()[-1].partition(": boltguard ")[2]
    verified = run([BOLTGUARD, *command.split()], result.folder)
    assert verified.returncode == 1 and result.issue.split("```text\n")[1].splitlines()[0] in verified.stdout


def test_a_name_that_the_failure_needs_stays_and_is_listed(healthy):
    bolt = healthy.wrapped_bolt('for word; do [[ $word == */app || $word == app ]] && input=$word; done\n'
                                'nm "$input" | grep -q " scale$" && { echo "BOLT-ERROR: no" >&2; exit 1; }')
    healthy.flags[:] = []
    result = bundle(healthy, bolt)
    assert "scale" in listed(result, "Functions whose code is left") + listed(result, "Other symbols")
    assert b"offset\0" not in result.everything


@pytest.mark.parametrize("name, options", [("inline-across-units", ["--guard-reduce=off"]), ("red-zone", [BASIC, TEST])])
def test_the_whole_binary_is_packed_only_with_a_word(prepare, name, options):
    case = prepare(name)
    whole = (case / "app").read_bytes()
    result = bundle(case, *options)
    assert (result.folder / "inputs/app").read_bytes() == whole
    assert "holds the whole binary" in result.issue and "contains your binary" in result.stderr


def test_a_yaml_profile_is_reduced_too(prepare):
    case = prepare("red-zone", 22)
    case.sh("./bolt app -o x -data=app.fdata -w app.yaml; mv app.yaml app.fdata")
    result = bundle(case)
    assert b"checksum" not in result.everything and reproduce(result, 22).returncode == 0
    assert (result.folder / "inputs/app.fdata").read_text().count("- name:") == 1


@pytest.mark.long
def test_a_static_pie(prepare):
    case = prepare("red-zone")
    case.sh("gcc -O2 -static-pie -Wl,-q,-z,pack-relative-relocs main.c -o app; echo '0 [unknown] 0 1 main 0 0 1' >app.fdata")
    case.flags[:] = ["-lite=0"]
    names = long_names(case)
    result = bundle(case, mode="check")
    assert result.size < 60_000 and not names & set(re.findall(rb"\w+", result.everything))
    assert_reproduces(result, 19)


def assert_reproduces(result, version):
    kind, again = result.report["faults"][0]["kind"], reproduce(result, version)
    if kind == "bad-output":
        check = re.search(r"^(\S+): ", (result.folder / "listing.txt").read_text())[1]
        verified = run([BOLTGUARD, "verify", "inputs/app", "output", "--guard-report=-"], result.folder)
        assert again.returncode == 0, again.stderr
        assert f'"kind": "{check}"' in verified.stdout or "invalid profile data" in again.stderr
    else:
        # After an error in one of its threads, BOLT can abort while it exits.
        assert again.returncode > 128 or (kind == "error" and again.returncode == 1), again.stderr
        message = (result.folder / "listing.txt").read_text().partition("\n")[0]
        assert kind != "error" or re.search(r"\((?:\S+: )?(.{20})", message)[1] in again.stderr


@pytest.mark.parametrize("name", [
    pytest.param(path.parent.name, marks=[pytest.mark.long] * (path.parent.name not in ("split-dwarf-path", "torn-profile")))
    for path in sorted(ROOT.glob("tests/corpus/*/case.sh")) if path.parent.name not in NO_FAULT])
def test_each_failing_case_reproduces(prepare, name):
    version = int(re.search(r"^fails_on=\((\d+)", (ROOT / "tests/corpus" / name / "case.sh").read_text(), re.M)[1])
    case = prepare(name, version)
    names = long_names(case) if name == "cpython" else set()
    result = bundle(case, "--guard-effort=quick", "--guard-mend=off", mode="check" if name.startswith(("cpython", "many")) else "bisect")
    assert "The binary is reduced" in result.issue and result.size < 100_000
    assert not names & set(re.findall(rb"\w+", result.everything))
    assert_reproduces(result, version)
