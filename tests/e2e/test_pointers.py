"""The checks of pointers, of unmoved code and of folded functions."""

import re
import struct

import pytest

KEPT = "-Wl,--emit-relocs"
PIE, FIXED = f"gcc {KEPT}", f"gcc -fno-pie -no-pie {KEPT}"
AARCH64 = f"aarch64-linux-gnu-gcc {KEPT}"
OLD_TEXT = "-use-old-text -no-huge-pages -align-text=16 -align-functions=1 -lite=0"


def optimize(case, *flags):
    names = {flag.split("=")[0] for flag in flags}
    result = case.bare(*[word for word in case.args if word.split("=")[0] not in names], *flags)
    assert result.returncode == 0, result.stderr


def defects(case, level="error"):
    """Those of the checks that are tested here."""
    found = case.guard("verify", "app", "app.out").report["verification"]["defects"]
    return [defect for defect in found if defect["level"] == level and (
        defect["check"] in ("pointer", "identity") or re.search("did not rewrite|old copy", defect["message"]))]


def functions(case):
    return sorted({defect["function"] for defect in defects(case)}, key=str)


def built(prepare, compiler, flags=""):
    case = prepare("pointer-kinds", 22)
    case.sh(f"{compiler} -O2 main.c -o app")
    optimize(case, *flags.split())
    return case


class Binary:
    """An ELF file that is edited by address."""

    def __init__(self, case, name="app.out"):
        self.path = case / name
        self.bytes = bytearray(self.path.read_bytes())
        rows = [line.split() for line in case.sh(f"llvm-nm-19 --defined-only {name}").splitlines()]
        self.symbols = {row[2]: int(row[0], 16) for row in rows if len(row) == 3}

    def offset(self, address):
        start, = struct.unpack_from("<Q", self.bytes, 32)
        for index in range(struct.unpack_from("<H", self.bytes, 56)[0]):
            kind, _, offset, base, _, size = struct.unpack_from("<IIQQQQ", self.bytes, start + 56 * index)
            if kind == 1 and base <= address < base + size:
                return offset + address - base
        raise AssertionError(f"{address:#x} is not loaded")

    def write(self, offset, layout, *values):
        struct.pack_into(layout, self.bytes, offset, *values)
        self.path.write_bytes(self.bytes)

    def relocation(self, place):
        """The offset of the relative relocation of a place."""
        return self.bytes.index(struct.pack("<QQ", place, 8))

    def point(self, place, target):
        relocated = struct.unpack_from("<H", self.bytes, 16)[0] == 3
        self.write(self.relocation(place) + 16 if relocated else self.offset(place), "<Q", target)

    def call_field(self, caller, callee):
        """The address of the distance in an x86 call or jump."""
        for place in range(self.symbols[caller], self.symbols[caller] + 100):
            if place + 4 + struct.unpack_from("<i", self.bytes, self.offset(place))[0] == self.symbols[callee]:
                return place
        raise AssertionError(f"{caller} does not name {callee}")


# Case, versions, a function that is named, part of the message.
FAULTS = [
    ("folded-addresses", (19, 22, 16, 15), "list_length", "compares a pointer with it"),
    ("aarch64-skip-main", (19,), "twice", "two pointers to it can differ"),
    ("packed-pointers", (22, 19), "twice", "two pointers to it can differ"),
    ("mold-aarch64-plt", (16, 15), "labs$pltgot/1", "no longer jumps through its slot"),
    ("relative-vtables", (19, 16, 15), "_ZNK5Shape4areaEl", "overwritten"),
    ("plt-order", (22, 19), None, "is bound to something else"),
    ("dropped-label", (22,), "attempt", "runs off its end"),
    ("static-key", (22,), "traced", "keys describes traced+0x4"),
    ("section-bounds", (22,), "trusted", "between __start_handlers and __stop_handlers"),
    ("cfi-jump-table", (22,), "twice/1", "has left the table of jumps"),
    ("cfi-prefix", (22,), "square", "no longer before its entry"),
    ("go-runtime", (19, 22, 16, 15), None, "Go is not supported"),
]


@pytest.mark.parametrize("name, version, function, message", [
    pytest.param(name, version, function, message, marks=[pytest.mark.slow] if version != versions[0] else [])
    for name, versions, function, message in FAULTS for version in versions])
def test_finds_a_real_fault(prepare, name, version, function, message):
    case = prepare(name, version)
    optimize(case)
    assert not case.passes_check()
    found = case.guard("verify", "app", "app.out").report["verification"]["defects"]
    assert any(defect["function"] == function and message in defect["message"] for defect in found)


@pytest.mark.parametrize("name, version", [
    ("aarch64-skip-main", 22), ("mold-aarch64-plt", 19), ("mold-aarch64-plt", 22), ("relative-vtables", 22),
    ("computed-gotos", 16), ("computed-gotos", 22)])
def test_passes_a_version_without_the_fault(prepare, name, version):
    case = prepare(name, version)
    optimize(case)
    assert case.passes_check()
    assert defects(case) == []


@pytest.mark.parametrize("name, version", [("folded-addresses", 19), ("packed-pointers", 22)])
def test_skipping_the_named_functions_cures(prepare, name, version):
    case = prepare(name, version)
    optimize(case)
    optimize(case, "-skip-funcs=" + ",".join(functions(case)))
    assert case.passes_check()
    assert defects(case) == []


@pytest.mark.parametrize("compiler, flags", [
    (PIE, ""), (FIXED, ""), (PIE, "-hugify"), (FIXED, "-hot-text"), (PIE, OLD_TEXT), (FIXED, OLD_TEXT),
    (f"{FIXED} -Wl,-z,now", "-jump-tables=move -plt=all"), (PIE, "-instrument"), (FIXED, "-instrument"), (PIE, "-force-patch"),
    (FIXED, "-reorder-data=.data -lite=0"), (FIXED, "-relocs=0"), ("gcc", ""), ("gcc -fno-pie -no-pie", ""),
    (f"clang-19 -fuse-ld=lld {KEPT}", ""), (f"{PIE} -fuse-ld=gold", ""), (f"{PIE} -fuse-ld=mold", ""),
    (f"{PIE} -shared -fPIC", ""), (f"{PIE} -static", ""), (f"{PIE} -static-pie", ""),
    (AARCH64, ""), (f"{AARCH64} -fno-pie -no-pie", ""), (f"{AARCH64} -shared -fPIC", "")])
def test_passes_a_healthy_output(prepare, compiler, flags):
    assert defects(built(prepare, compiler, flags)) == []


@pytest.mark.parametrize("compiler, flags", [(PIE, ""), (FIXED, ""), (FIXED, "-reorder-data=.data -lite=0")])
@pytest.mark.parametrize("wrong", ["another function", "the middle", "the old copy"])
def test_finds_a_wrong_pointer(prepare, compiler, flags, wrong):
    case = built(prepare, compiler, flags)
    output = Binary(case)
    output.point(output.symbols["handlers"], {
        "another function": output.symbols["thrice"], "the middle": output.symbols["twice"] + 1,
        "the old copy": Binary(case, "app").symbols["twice"]}[wrong])
    assert functions(case) == ["twice"]


@pytest.mark.parametrize("compiler, flags, name", [
    (PIE, "", "primes"), (PIE, "", "counter"), ("gcc", "", "counter"),
    (FIXED, "-reorder-data=.data -lite=0", "counter")])
def test_finds_a_changed_word(prepare, compiler, flags, name):
    case = built(prepare, compiler, flags)
    output = Binary(case)
    assert (output.symbols[name] != Binary(case, "app").symbols[name]) == bool(flags)
    output.write(output.offset(output.symbols[name]), "<B", 77)
    assert [f"the data at {name} has changed" in defect["message"] for defect in defects(case)] == [True]


def test_finds_a_lost_relocation(prepare):
    case = built(prepare, PIE)
    output = Binary(case)
    output.write(output.relocation(output.symbols["handlers"] + 8) + 8, "<Q", 0)
    assert any(defect["function"] == "thrice" and "is lost" in defect["message"] for defect in defects(case))


def test_finds_a_wrong_entry_point(prepare):
    case = built(prepare, PIE)
    output = Binary(case)
    output.write(24, "<Q", output.symbols["main"])
    assert functions(case) == ["_start"]


def test_finds_a_wrong_callee_in_unmoved_code(prepare):
    case = built(prepare, PIE)
    output = Binary(case)
    place = output.call_field("rarely", "thrice")
    output.write(output.offset(place), "<i", output.symbols["twice"] - place - 4)
    assert functions(case) == ["thrice"]


def test_lets_unmoved_code_call_an_intact_old_copy(prepare):
    case = built(prepare, PIE)
    output = Binary(case)
    place = output.call_field("rarely", "thrice")
    output.write(output.offset(place), "<i", Binary(case, "app").symbols["thrice"] - place - 4)
    assert case.passes_check()
    assert defects(case) == []


@pytest.mark.parametrize("compiler", [PIE, AARCH64])
def test_finds_other_changes_of_unmoved_code(prepare, compiler):
    case = built(prepare, compiler)
    output = Binary(case)
    offset = output.offset(output.symbols["rarely"])
    output.write(offset, "<B", output.bytes[offset] ^ 1)
    assert functions(case) == ["rarely"]


def test_finds_a_patch_that_leads_astray(prepare):
    case = built(prepare, PIE, "-force-patch")
    output, old = Binary(case), Binary(case, "app").symbols["twice"]
    output.write(output.offset(old + 1), "<i", output.symbols["thrice"] - old - 5)
    assert functions(case) == ["twice"]


LABELLED = """
__attribute__((noinline)) long guarded(long *at) {
  long value;
  __asm__ volatile("nop; 1: mov (%%1), %%0; .pushsection %s, \\"a\\"; .long 1b - .; .popsection" : "=r"(value) : "r"(at));
  return value;
}
int main(void) { long zero = 0; return (int)guarded(&zero); }
"""


@pytest.mark.parametrize("section", ["__ex_table", "fault_sites"])
def test_finds_a_table_of_rewritten_code(prepare, section):
    case = prepare("pointer-kinds", 22)
    (case / "labelled.c").write_text(LABELLED % section)
    case.sh(f"{PIE} -O2 labelled.c -o app")
    optimize(case, "-lite=0")
    assert [(defect["function"], section in defect["message"]) for defect in defects(case)] == [("guarded", True)]


TWINS = """
#define TWIN(name) __attribute__((noinline)) long name(long x) { return x * 5 + 3; }
TWIN(first) TWIN(second) TWIN(third)
typedef long (*volatile Slot)(long);
%s
"""
ONE_TABLE = "Slot all[] = {first, second, third}; int main(int n, char **v) { return all[n](1); }"
COMPARED = "Slot a = first, b = second; int main(void) { return b == first; }"
APART = "Slot a = first, b = second; int main(void) { return a(1) + b(2) + third(3); }"


def folded(prepare, compiler, rest):
    case = prepare("pointer-kinds", 22)
    (case / "twins.c").write_text(TWINS % rest)
    case.sh(f"{compiler} -O2 -fno-ipa-icf twins.c -o app")
    optimize(case, "-lite=0", "-icf=all")
    return case


@pytest.mark.parametrize("compiler", [PIE, FIXED, AARCH64, f"{PIE} -shared -fPIC"])
@pytest.mark.parametrize("rest, named", [(ONE_TABLE, ["second", "third"]), (COMPARED, ["first"])],
                         ids=["table", "comparison"])
def test_finds_a_fold_that_the_program_sees(prepare, compiler, rest, named):
    case = folded(prepare, compiler, rest)
    if "-shared" in compiler and rest == COMPARED:  # All three are exported.
        named = ["first", "third"]
    assert functions(case) == named
    optimize(case, "-lite=0", "-icf=all", "-skip-funcs=" + ",".join(named))
    assert defects(case) == []


def test_other_folds_are_errors_unless_allowed(prepare, monkeypatch):
    case = folded(prepare, PIE, APART)
    assert functions(case) == ["second"]
    monkeypatch.setenv("BOLTGUARD_ALLOW", "folded-addresses")
    assert defects(case) == []
    assert ["2 functions" in defect["message"] for defect in defects(case, "warning")] == [True]


def test_a_fold_that_is_seen_cannot_be_allowed(prepare, monkeypatch):
    monkeypatch.setenv("BOLTGUARD_ALLOW", "folded-addresses")
    assert functions(folded(prepare, PIE, COMPARED)) == ["first"]


def test_constructors_and_virtual_functions_may_be_folded(prepare):
    case = prepare("pointer-kinds", 22)
    (case / "twins.cc").write_text("""
        #define TYPE(T) struct T { long x; T(); ~T(); virtual long get(); }; \\
            T::T() : x(1) {} T::~T() { *(volatile long *)&x = 0; } long T::get() { return x * 3; } T the_##T;
        TYPE(A) TYPE(B)""")
    case.sh("g++ -O2 -fno-ipa-icf -fno-lifetime-dse -shared -fPIC -Wl,--emit-relocs twins.cc -o app")
    optimize(case, "-lite=0", "-icf=all")
    assert len(set(case.sh("nm app.out | awk '/3getEv$/ { print $1 }'").split())) == 1
    assert defects(case) == []


def test_code_that_stays_may_count_back_from_a_function(prepare):
    case = prepare("pointer-kinds", 22)
    (case / "back.s").write_text("""
        .globl cold, main
        .type cold, @function; .type main, @function
        cold: movl $main - 1, %eax; ret
        .size cold, . - cold
        main: xorl %eax, %eax; ret
        .size main, . - main
        .section .note.GNU-stack, ""
    """)
    case.sh(f"{FIXED} back.s -o app; ./bolt app -o app.out -funcs=main")
    assert defects(case) == []

    main = int(case.sh("nm app.out | awk '$3 == \"main\" { print $1 }'"), 16)
    right, wrong = (b"\xb8" + struct.pack("<I", main - back) + b"\xc3" for back in (1, 2))
    output = (case / "app.out").read_bytes()
    assert output.count(right) == 1
    (case / "app.out").write_bytes(output.replace(right, wrong))
    assert len(defects(case)) == 1
