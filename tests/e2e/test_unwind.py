"""Unwind rules, their index and exception tables: real faults, planted ones, and a second judge."""

import re
import struct

import pytest
from support import ROOT

PT_GNU_EH_FRAME = 0x6474E550
SLOW = pytest.mark.slow


def optimize(case, *flags):
    result = case.bare("app", "-o", "app.out", "-data=app.fdata", *(flags or case.flags))
    assert result.returncode == 0, result.stderr


def defects(case, output="app.out"):
    found = case.guard("verify", "app", output).report["verification"]["defects"]
    return [defect for defect in found if defect["check"] in ("unwind", "exceptions")]


def summary(found, level):
    return sorted({(d["kind"], d["function"]) for d in found if d["level"] == level})


class Tables:
    """Finds an output's entries by its index, so that a test can damage them."""

    def __init__(self, case):
        self.case = case
        self.bytes = (case / "app.out").read_bytes()
        start, count = *struct.unpack_from("<Q", self.bytes, 32), self.bytes[56]
        self.headers = {at: struct.unpack_from("<IIQQQQ", self.bytes, at)
                        for at in range(start, start + 56 * count, 56)}
        self.header_at = next(at for at, h in self.headers.items() if h[0] == PT_GNU_EH_FRAME)
        self.index_at, self.base = self.headers[self.header_at][2:4]

    def word(self, at):
        return struct.unpack_from("<i", self.bytes, at)[0]

    def offset(self, address):
        return next(address - start + offset for kind, _, offset, start, _, size in self.headers.values()
                    if kind == 1 and start <= address < start + size)

    def row(self, name):
        address = int(re.search(rf"(\w+) . {name}$", self.case.sh("nm app.out"), re.M)[1], 16)
        rows = range(self.index_at + 12, self.index_at + 12 + 8 * self.word(self.index_at + 8), 8)
        return next(at for at in rows if self.base + self.word(at) == address)

    def entry(self, name):
        return self.offset(self.base + self.word(self.row(name) + 4))

    def rules(self, name):
        """The places of an entry's program, less its padding."""
        at = self.entry(name)
        start = at + 17 + self.bytes[at + 16]
        return range(start, start + len(self.bytes[start:at + 4 + self.word(at)].rstrip(b"\0")))

    def planted(self, at, new):
        (self.case / "planted").write_bytes(self.bytes[:at] + new + self.bytes[at + len(new):])
        return defects(self.case, "planted")


@pytest.fixture
def sound(prepare):
    case = prepare("inlined-unwind", 22)
    optimize(case, "-reorder-blocks=ext-tsp", "-skip-funcs=parse_valid")
    assert defects(case) == []
    return Tables(case)


def on_versions(name, versions, *expected):
    return [pytest.param(name, version, *expected, id=f"{name}-{version}", marks=[SLOW] if i else [])
            for i, version in enumerate(versions)]


@pytest.mark.parametrize("name, version, errors", [
    *on_versions("inlined-unwind", (22, 19, 16, 15), [("unwind-rules", "add_parsed")]),
    *on_versions("pac-ret", (19, 16), [("unwind-rules", "_Z5admitl")]),
    *on_versions("folded-fragments", (22, 19, 16, 15), [("unwind-rules", "with_large_frame")]),
    *on_versions("first-landing-pad", (22, 19, 16, 15), [("exceptions", "check")]),
    *on_versions("landing-pad-base", (19, 16, 15), [("exception-encoding", "main")])])
def test_a_broken_unwind_is_found_and_repaired_without_a_test(prepare, name, version, errors):
    case = prepare(name, version)
    optimize(case)
    assert not case.passes_check()
    found = summary(defects(case), "error")
    assert [(kind, function) for kind, function in found if ".cold" not in function] == errors
    case.rescue("--guard-effort=quick")


@pytest.mark.parametrize("name", ["pac-ret", "landing-pad-base"])
def test_a_mended_bolt_is_left_alone(prepare, name):
    case = prepare(name, 22)
    optimize(case)
    assert case.passes_check()
    assert defects(case) == []


@pytest.mark.parametrize("name, version", on_versions("debug-frame", (19, 22, 16, 15)))
def test_a_stale_debug_frame_is_a_warning(prepare, name, version):
    case = prepare(name, version)
    optimize(case)
    found = defects(case)
    assert summary(found, "warning") == [("debug-frame", name) for name in ("inner", "main", "middle")]
    assert summary(found, "error") == []


def test_both_rules_are_shown(prepare):
    case = prepare("inlined-unwind", 22)
    optimize(case)
    error = defects(case)[0]
    assert error["input"].endswith("the CFA is rsp+16") and error["output"].endswith("the CFA is rsp+8")


@pytest.mark.parametrize("function", ["main", "add_parsed", "parse_valid"])
def test_each_changed_byte_of_a_rule_is_found(sound, function):
    assert sound.rules(function)
    for at in sound.rules(function):
        found = sound.planted(at, bytes([sound.bytes[at] ^ 2]))
        assert {defect["function"] for defect in found} == {function}, hex(at)


def test_a_changed_aarch64_rule_is_found(prepare):
    case = prepare("pac-ret", 22)
    optimize(case, "-reorder-blocks=ext-tsp")
    tables = Tables(case)
    for at in tables.rules("main")[:9]:
        found = tables.planted(at, bytes([tables.bytes[at] ^ 2]))
        assert {defect["function"] for defect in found} == {"main"}, hex(at)


def test_a_short_entry_leaves_a_call_without_rules(sound):
    found = sound.planted(sound.entry("add_parsed") + 12, struct.pack("<i", 1))
    assert summary(found, "error") == [("unwind-missing", "add_parsed")]


@pytest.mark.parametrize("function", ["add_parsed", "parse_valid"])
def test_the_index_must_lead_to_the_right_entry(sound, function):
    other = sound.row("parse") + 4
    found = sound.planted(sound.row(function) + 4, sound.bytes[other:other + 4])
    assert ("unwind-index", function) in summary(found, "error")


def test_the_index_must_be_reachable(sound):
    assert ("unwind-index", None) in [(d["kind"], d["function"]) for d in sound.planted(sound.header_at, bytes(4))]


def test_the_personality_must_be_kept(sound):
    entry = sound.entry("main")
    common = entry + 4 - sound.word(entry + 4)
    pointer = sound.bytes.index(b"zPLR\0", common) + 10
    found = sound.planted(pointer, bytes([sound.bytes[pointer] ^ 16]))
    assert ("personality", "main") in summary(found, "error")


def test_a_flaw_of_the_input_is_no_defect(prepare):
    case = prepare("inlined-unwind", 22)
    case.sh("clang-19 -O2 -fno-pie -S main.cc && sed -i 's/cfi_def_cfa_offset 16/cfi_def_cfa_offset 48/' main.s"
            " && grep -q 'cfa_offset 48' main.s && clang-19 --driver-mode=g++ -no-pie -Wl,-q main.s -o app")
    optimize(case, "-reorder-blocks=reverse")
    assert defects(case) == []


def test_counters_need_no_rules(prepare):
    case = prepare("folded-fragments", 22)
    assert case.bare("app", "-o", "app.out", "-instrument").returncode == 0
    assert defects(case) == []


@pytest.mark.parametrize("flags, loses", [(["-inline-all"], True), ([], False)])
def test_a_real_unwinder_loses_the_stack_only_where_it_is_reported(prepare, flags, loses):
    case = prepare("inlined-unwind", 22)
    case.sh(f"gcc -O2 -shared -fPIC {ROOT}/tests/e2e/step-unwind.c -o step-unwind.so")
    optimize(case, "-reorder-blocks=ext-tsp", *flags)

    def lost_in(binary):
        steps = case.run(f"./{binary}", env={"LD_PRELOAD": "./step-unwind.so", "STEPS": "20000"}).stderr
        symbols = sorted((int(address, 16), name) for address, name in
                         re.findall(r"(\w+) [tT] (\w+)$", case.sh(f"nm {binary}"), re.M))
        return {max(symbol for symbol in symbols if symbol[0] <= int(address, 16))[1]
                for address in re.findall(r"lost at (0x\w+)", steps)}

    lost = lost_in("app.out") - lost_in("app")
    assert bool(lost) == loses
    # Below a wrong call, the stack is lost in the callee too.
    assert lost - {"parse_valid"} == {defect["function"] for defect in defects(case)}


def test_objdump_and_readelf_confirm_each_error(prepare):
    case = prepare("inlined-unwind", 22)
    optimize(case)
    case.guard("verify", "app", "app.out", "--guard-report=found.json")
    verdicts = case.sh(f"python3 -B {ROOT}/tests/mutation/recheck.py app.out found.json")
    assert re.search(r"^([1-9]\d*) of \1 confirmed$", verdicts, re.M)
