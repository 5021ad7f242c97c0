import fcntl
import os
import shutil
import subprocess

import pytest
from support import ROOT, Case, processes_in, wait_until

# Their crash is the tests' means to start a search, which a mend would spare. --guard-mend=on wins.
SEARCHED = {"inline-across-units", "shared-library", "two-faults", "cpython", "many-culprits"}


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("BOLTGUARD_", "GITHUB_", "LLVM_", "MAKE", "MFLAGS")) or name == "STRIP":
            monkeypatch.delenv(name)
    monkeypatch.setenv("BOLTGUARD_CACHE", "off")
    monkeypatch.setenv("G_SLICE", "always-malloc")
    monkeypatch.setenv("G_DEBUG", "fatal-criticals")
    # boltguard survives the death of its children, so their findings would go unseen on stderr.
    for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        monkeypatch.setenv(variable, f"log_path={tmp_path}/sanitizer")
    yield
    findings = [path.read_text() for path in tmp_path.glob("sanitizer.*")]
    assert not findings, findings[0]


@pytest.fixture
def prepare(tmp_path, tmp_path_factory, monkeypatch):
    """Gives a Case. Each is built once for all the workers, and copied."""
    base = tmp_path_factory.getbasetemp()
    store = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "prepared"
    store.mkdir(exist_ok=True)
    folders = []

    def make(name, version=19):
        built = store / f"{name}-{version}"
        with open(f"{built}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (built / "check").exists():
                subprocess.run([ROOT / "tests/corpus/prepare", name, built, str(version)], check=True)
        monkeypatch.delenv("BOLTGUARD_MEND", raising=False)
        if name in SEARCHED and version < 22:
            monkeypatch.setenv("BOLTGUARD_MEND", "off")
        folders.append(tmp_path / f"case{len(folders)}")
        shutil.copytree(built, folders[-1], symlinks=True)
        return Case(folders[-1], version)

    yield make
    for folder in folders:
        wait_until(lambda: not processes_in(folder), 10)
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def crashing(prepare):
    return prepare("inline-across-units")


@pytest.fixture
def healthy(crashing, monkeypatch):
    monkeypatch.delenv("BOLTGUARD_MEND", raising=False)
    crashing.flags.remove("-inline-all")
    return crashing
