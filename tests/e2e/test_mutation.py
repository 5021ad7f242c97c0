"""`verify` on outputs that are wrong in one place, and on files that are damaged."""

import struct
import sys

import pytest
from support import BOLTGUARD, ROOT

sys.path.append(str(ROOT / "tests/mutation"))
import mutate
from binary import Binary

SOURCE = ROOT / "tests/corpus/mixed/main.cc"
KINDS, MUTANTS_OF_A_KIND = 11, 10


def optimized(case):
    assert case.bare(*case.args).returncode == 0
    return case


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mixed", "mixed-aarch64"])
def test_planted_faults_are_found(prepare, name):
    case = optimized(prepare(name, 22))
    assert case.passes_check()
    assert case.run(BOLTGUARD, "verify", "app", "app.out").returncode == 0
    results = list(mutate.measure(BOLTGUARD, case / "app", case / "app.out", MUTANTS_OF_A_KIND, seed=1))
    assert len(results) == KINDS * MUTANTS_OF_A_KIND, mutate.table(results)
    assert sum(result.is_found for result in results) >= 0.98 * len(results), mutate.table(results)


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-no-pie", "-shared -fPIC -Wl,-Bsymbolic"])
def test_other_aarch64_files_are_proved(prepare, flags):
    case = prepare("mixed-aarch64", 22)
    case.sh(f"aarch64-linux-gnu-g++ -O1 {flags} -static-libstdc++ -Wl,-q,--gc-sections {SOURCE} -o app")
    found = optimized(case).guard("verify", "app", "app.out").report["verification"]
    # The library exports some functions of libstdc++ whose noexcept BOLT does lose.
    errors = {each["kind"] for each in found["defects"] if each["level"] == "error"}
    assert not found["functions"]["unproved"] and errors <= ({"termination"} if "-shared" in flags else set())


@pytest.mark.slow
@pytest.mark.parametrize("flags, is_broken", [("-static", True), ("-static -Wl,--eh-frame-hdr", False)])
def test_a_static_program_that_throws(prepare, flags, is_broken):
    case = prepare("mixed", 22)
    case.sh(f"g++ -O1 {flags} -Wl,-q,--gc-sections main.cc -o app")
    assert case.bare("app", "-o", "app.out", "-funcs=main,_Z5apply.*").returncode == 0
    assert case.passes_check() != is_broken
    result = case.run(BOLTGUARD, "verify", "app", "app.out")
    assert ("registers only its old unwind rules" in result.stdout + result.stderr) == is_broken


def put(data, offset, code):
    return data[:offset] + code + data[offset + len(code):]


def filled(name):
    def fill(binary):
        section = next(each for each in binary.sections if each.name == name)
        return put(binary.data, section.offset, b"\xee" * section.size)
    return fill


def misplaced(name):
    def misplace(binary):
        index = [each.name for each in binary.sections].index(name)
        table, = struct.unpack_from("<Q", binary.data, 40)
        return put(binary.data, table + 64 * index + 24, struct.pack("<Q", 1 << 62))
    return misplace


DAMAGE = {
    "empty": lambda binary: b"",
    "text": lambda binary: b"#!/bin/sh\n",
    "half a header": lambda binary: binary.data[:40],
    "half": lambda binary: binary.data[:len(binary.data) // 2],
    "last bytes": lambda binary: binary.data[:-10],
    "machine": lambda binary: put(binary.data, 18, b"\xb7"),
    "segment table": lambda binary: put(binary.data, 32, b"\xee" * 8),
    "section table": lambda binary: put(binary.data, 40, b"\xee" * 8),
    "code outside the file": misplaced(".text"),
    "symbols outside the file": misplaced(".symtab"),
    "code": filled(".text"),
    "symbols": filled(".symtab"),
    "unwind rules": filled(".eh_frame"),
}


@pytest.mark.parametrize("name", ["app", "app.out"])
def test_a_damaged_file_never_passes(healthy, name):
    binary = Binary(optimized(healthy) / name)
    assert healthy.run(BOLTGUARD, "verify", "app", "app.out").returncode == 0
    wrong = {}
    for what, damage in DAMAGE.items():
        (healthy / name).write_bytes(damage(binary))
        result = healthy.run(BOLTGUARD, "verify", "app", "app.out")
        said = result.stdout + result.stderr
        if result.returncode <= 0 or not said or "crashed" in said or "dies on it" in said:
            wrong[what] = result.returncode, said
    assert not wrong
