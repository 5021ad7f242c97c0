"""What the end-to-end tests share: a folder with a corpus case, and ways to run things in it."""

import json
import os
import re
import resource
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BOLTGUARD = str((ROOT / os.environ.get("TESTED_BOLTGUARD", "build/boltguard")).resolve())
VERSIONS = (15, 16, 19, 22)
INLINING_PAIR = ["-update-debug-sections", "-inline-all"]
TEST = "--guard-test=./check {}"
BASIC = "--guard-verify=basic"  # Leaves a miscompile for the test to find.
UNMENDED = "--guard-mend=off"  # Leaves BOLT's own bytes.


def real_bolt(version=19):
    return f"/usr/lib/llvm-{version}/bin/llvm-bolt"


def closed(schema):
    """The schema allows later fields; the tests allow none that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    strict = {key: closed(value) for key, value in schema.items()}
    if "properties" in schema:
        strict["additionalProperties"] = False
    return strict


SCHEMA = closed(json.loads((ROOT / "docs/report.schema.json").read_text()))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def run(argv, cwd, env=None, limits=None, **options):
    def set_limits():
        for name, value in (limits or {}).items():
            resource.setrlimit(name, (value, value))

    if "stdout" not in options:
        options["capture_output"] = True
    return subprocess.run(
        [str(word) for word in argv], cwd=cwd, env={**os.environ, **(env or {})},
        preexec_fn=set_limits if limits else None, timeout=900, text=True, errors="surrogateescape", **options)


def unwrapped(text):
    """Joins the lines that a summary has broken to fit a terminal."""
    return re.sub(r"\nboltguard: (?: {12}(?!\| )|  (?![a-z ]{3,8}:(?: |$)| ))", " ", text, flags=re.M)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def processes_in(folder):
    """Every live process whose working folder is this one."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(entry / "cwd") == str(folder):
                found.append(int(entry.name))
        except OSError:
            pass
    return found


def in_mounts(script):
    """A prefix that runs a command after `script`, in a mount namespace of its own."""
    prefix = ["unshare", "--map-root-user", "--mount"]
    if run([*prefix, "mount", "-t", "tmpfs", "none", "/tmp"], "/").returncode:
        pytest.skip("mount namespaces are refused here")
    return [*prefix, "sh", "-ec", f'{script}\nexec "$@"', "sh"]


def without_leak_check():
    """For surroundings that lack what it needs: ptrace, and descriptors."""
    return {"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=0"}


class Case:
    """A private copy of a prepared corpus case."""

    def __init__(self, folder, version):
        self.folder = folder
        self.version = version
        self.has_profile = True
        self.flags = (folder / "args").read_text().splitlines()

    def __truediv__(self, name):
        return self.folder / name

    @property
    def args(self):
        return ["app", "-o", "app.out", *(["-data=app.fdata"] if self.has_profile else []), *self.flags]

    def run(self, *argv, **options):
        return run(argv, self.folder, **options)

    def sh(self, script):
        result = self.run("sh", "-ec", script)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def bare(self, *args):
        return self.run("timeout", "-s", "KILL", "300", "./bolt", *args)

    def command(self, *args):
        """The first --guard-bolt is a default, which a later one overrides."""
        return [BOLTGUARD, "--guard-bolt=./bolt", *args]

    def guard(self, *args, prefix=(), **options):
        """Runs boltguard; the result's `report` has been checked against the schema."""
        path = self.folder.parent / "report.json"
        path.unlink(missing_ok=True)
        result = self.run(*prefix, *self.command(f"--guard-report={path}", *args), **options)
        result.wrapped, result.stderr = result.stderr, result.stderr and unwrapped(result.stderr)
        result.report = json.loads(path.read_text()) if path.exists() else None
        if result.report:
            VALIDATOR.validate(result.report)
        return result

    def rescue(self, *args, **options):
        result = self.guard(*self.args, *args, **options)
        assert (result.returncode, result.report["outcome"]) == (0, "repaired"), result.stderr
        assert self.passes_check()
        return result

    def mend(self, *args, **options):
        """For an output that has only warnings: one run, nothing lost, and no word of a failure."""
        result = self.guard(*self.args, *args, **options)
        report = result.report
        assert (result.returncode, report["outcome"], report["faults"], report["trials"]) == (0, "healthy", [], 1), result.stderr
        assert changes(report)[:3] == ([], [], []) and "failed" not in result.stderr
        assert result.stderr.count("boltguard: mended ") == 1
        return result

    def start(self, *args, **options):
        return subprocess.Popen(self.command(*args), cwd=self.folder, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True, **options)

    def passes_check(self, name="app.out"):
        return self.run("./check", name).returncode == 0

    def script(self, name, body):
        path = self / name
        path.write_text(f"#!/bin/bash\n{body}\n")
        path.chmod(0o755)
        return f"./{name}"

    def wrapped_bolt(self, before="", after=""):
        """The real BOLT with shell code around it, for what it cannot be made to do on demand.

        The code has `has FLAG`, the output as $out and the number of the run as $number.
        """
        self.script("wrapped", f"""
            [ "$1" = --version ] && exec {real_bolt(self.version)} --version
            words=" $* "
            has() {{ [[ $words == *" $1 "* ]]; }}
            for word; do [ "$previous" = -o ] && out=$word; previous=$word; done
            number=$(flock ../runs sh -c 'printf "%s\\n" "$0" >>../runs; wc -l <../runs' "$*")
            {before}
            {real_bolt(self.version)} "$@" || exit
            {after}
            exit 0""")
        return "--guard-bolt=./wrapped"

    def runs(self):
        """The command lines that the wrapped BOLT has had since the last call."""
        path = self.folder.parent / "runs"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    def listing(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))


def without_build_id(data):
    """A repaired output is bare BOLT's but for the last half of this."""
    start = data.find(b"\4\0\0\0\x14\0\0\0\3\0\0\0GNU\0")
    return data if start < 0 else data[:start + 26] + data[start + 36:]


def without_warnings(text):
    """Nearly every output of BOLT has a flaw, which is printed unless it is mended."""
    return re.sub(r"^boltguard: warning: .*\n", "", text, flags=re.M)


def observe(case, argv, output):
    result = case.run(*argv, umask=0o027)
    path = case / output
    seen = (result.returncode, result.stdout, without_warnings(result.stderr), path.read_bytes(), path.stat().st_mode)
    path.unlink()
    return seen


def assert_invisible(case, args, output="app.out", bolt="./bolt"):
    bare = observe(case, [bolt, *args], output)
    assert bare[0] == 0, bare[2]
    before = case.listing()
    assert observe(case, case.command(f"--guard-bolt={bolt}", UNMENDED, *args), output) == bare
    assert case.listing() == before


def blamed(report):
    return [(fault["kind"], fault["flags"]) for fault in report["faults"]]


def hazards(report):
    return {hazard["id"]: hazard for hazard in report["hazards"]}


def changes(report):
    repair = report["repair"]
    return repair["removed"], repair["added"], repair["skipped_functions"], len(repair["input_changes"])
