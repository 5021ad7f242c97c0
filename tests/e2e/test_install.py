"""The static program, the script that installs packages, and the demo."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import BOLTGUARD, ROOT, real_bolt, run


@pytest.mark.slow
def test_the_static_program_in_a_root_with_nothing_but_bolt(prepare, tmp_path):
    build = Path(BOLTGUARD).parent
    made = run(["make", "-s", f"BUILD={os.path.relpath(build, ROOT)}", "static"], ROOT)
    assert made.returncode == 0, made.stderr
    assert "DYNAMIC" not in run(["readelf", "-l", build / "boltguard-static"], ROOT).stdout

    root = tmp_path / "root"
    (root / "bin").mkdir(parents=True)
    for library in re.findall(r"(/\S+) \(", run(["ldd", real_bolt()], ROOT).stdout):
        folder = root / ("lib64" if "ld-linux" in library else "lib")
        folder.mkdir(exist_ok=True)
        shutil.copy(library, folder)
    shutil.copy(real_bolt(), root / "bin/llvm-bolt.real")
    shutil.copy(build / "boltguard-static", root / "bin/llvm-bolt")
    inside = ["env", "-i", "PATH=/bin", shutil.which("unshare"), "--map-root-user", f"--root={root}"]
    if run([*inside, "/bin/llvm-bolt.real", "--version"], ROOT).returncode:
        pytest.skip("user namespaces are refused here")

    for name, repair in (("inline-across-units", "renumber the files"), ("red-zone", "checksum/1")):
        case = prepare(name)
        for file in ("app", "app.fdata"):
            shutil.copy(case / file, root)
        (root / "args").write_text("\n".join(case.flags), encoding="utf-16")
        result = run([*inside, "llvm-bolt", "app", "-o", "app.out", "-data=app.fdata", "@args"], ROOT)
        assert result.returncode == 0 and "was rescued" in result.stderr and repair in result.stderr, result.stderr
        assert case.passes_check(root / "app.out")


class Machine:
    """A copy of the script, on a PATH of chosen tools."""

    def __init__(self, folder, *tools):
        self.folder = folder
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (folder / "bin").mkdir()
        for tool in ("dirname", "grep", "sed", "tr", "env", "mkdir", "rm", "find", *tools):
            (folder / "bin" / tool).symlink_to(shutil.which(tool))

    def fake(self, name, body):
        (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def lacks(self, package, removes=""):
        self.fake("id", "echo 1000")
        self.fake("dpkg-query", f'[ "$4" = {package} ] || echo install ok installed')
        self.fake("apt-get", f'case $2 in --simulate) echo "{removes}" ;; *) echo "apt-get $*" >>calls ;; esac')

    def install(self, **env):
        return run(["scripts/install-packages", "build"], self.folder, env={"PATH": str(self.folder / "bin"), **env})

    def calls(self):
        return (self.folder / "calls").read_text() if (self.folder / "calls").exists() else ""


def test_without_apt_the_packages_are_listed(tmp_path):
    result = Machine(tmp_path).install()
    assert result.returncode == 0 and "no apt" in result.stderr and "libglib2.0-dev" in result.stderr


def test_a_user_installs_through_sudo_and_only_what_is_missing(tmp_path):
    machine = Machine(tmp_path)
    machine.lacks("libyaml-dev")
    result = machine.install()
    assert result.returncode == 1 and "As root, run: apt-get install --no-remove libyaml-dev" in result.stderr
    machine.fake("sudo", 'printf "sudo " >>calls; exec "$@"')
    assert machine.install().returncode == 0
    update, install = machine.calls().splitlines()
    assert update.startswith("sudo apt-get update") and re.fullmatch(r"sudo apt-get install .*--no-remove.* libyaml-dev", install)


def test_a_conflict_stops_it_before_anything_is_removed(tmp_path):
    machine = Machine(tmp_path)
    machine.lacks("libyaml-dev", removes="Remv precious [1.0]")
    machine.fake("sudo", 'exec "$@"')
    result = machine.install()
    assert result.returncode == 1 and "would remove: precious" in result.stderr and "install" not in machine.calls()


@pytest.mark.slow
def test_libunwind_is_unpacked_beside_clangs(tmp_path):
    """The real apt, with a private list of installed packages in which LLVM's unwinder has the place."""
    machine = Machine(tmp_path, "apt-get", "dpkg", "dpkg-query", "dpkg-deb", "tar")
    entries = [entry for entry in Path("/var/lib/dpkg/status").read_text().strip().split("\n\n")
               if not re.match(r"Package: libunwind(-\d+)?-dev\n", entry)]
    entries.append("Package: theirs\nStatus: install ok installed\nArchitecture: all\nVersion: 1\n"
                   "Maintainer: none\nDescription: none\nConflicts: libunwind-dev\n")
    (tmp_path / "status").write_text("\n\n".join(entries))
    (tmp_path / "apt.conf").write_text(f'Dir::State::status "{tmp_path}/status"; Dir::Cache "{tmp_path}";\n')
    machine.fake("id", 'if [ "$1" = -u ]; then echo 1000; else exec /usr/bin/id "$@"; fi')
    machine.fake("sudo", 'echo "$*" >>calls')
    if not run(["apt-cache", "madison", "libunwind-dev"], ROOT).stdout:
        pytest.skip("apt has no package lists here")
    private = {"APT_CONFIG": f"{tmp_path}/apt.conf", "DPKG_ADMINDIR": str(tmp_path)}
    result = machine.install(**private)
    assert result.returncode == 0 and "would remove theirs" in result.stdout, result.stderr
    assert "libunwind-dev" not in machine.calls() and machine.install(**private).stdout == ""

    for name in ("Makefile", "analysis", "packaging", "profiles", "support", "tests", "wrapper"):
        (tmp_path / name).symlink_to(ROOT / name)
    assert run(["make", "-s", "build/wrapper/process/unwind.o", "CPPFLAGS=-H"], tmp_path).stderr.count("build/beside/") > 1


@pytest.mark.slow
def test_the_demo_fits_a_screen_and_shows_both_faults():
    result = run([ROOT / "scripts/demo", BOLTGUARD], ROOT)
    right, rescued, broken, caught = re.findall(r'prints "(.*?)"', result.stdout)
    assert result.returncode == 0 and right == rescued == caught != broken
    assert len(result.stdout.splitlines()) <= 30 and "exits 139" in result.stdout and "speed:" in result.stdout
