"""Mach-O is proved like ELF, or refused by name. A small loader runs the programs."""

import random

import pytest

from support import ROOT

PROGRAM = """
    int table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
    __attribute__((noinline)) int steps(int n) {
        int count = 0;
        for (; n != 1; count++) if (n & 1) n = 3 * n + table[1]; else n /= 2;
        return count; }
    int main(void) {
        int sum = 0;
        for (int i = 1; i < 30; i++) sum = i % 3 ? sum + steps(i) : sum ^ table[i & 7];
        return sum; }"""
# BOLT takes the slot's first value for the only target of the jump.
CHANGED_SLOT = r"""
    __asm__(".globl _main, _eight; _eight: mov $8, %eax; ret;"
            "_main: lea _eight(%rip), %rax; mov %rax, Lslot(%rip); jmp *Lslot(%rip); Lcase: mov $7, %eax; ret;"
            ".data; Lslot: .quad Lcase");"""
LARGE_FRAME = """
    __attribute__((noinline)) void fill(volatile char *p) { *p = 1; }
    int main(void) { volatile char room[9000]; fill(room); return room[0]; }"""
REVERSE = ["app", "-o", "app.out", "-reorder-blocks=reverse"]


@pytest.fixture
def mach_o(prepare):
    def make(source=PROGRAM, options="", link="", machine="x86_64"):
        case = prepare("strip-after", 22)
        (case / "app.c").write_text(source)
        case.sh(
            f"clang-19 --target={machine}-apple-macos11 -O2 -fno-stack-protector -fno-stack-check -falign-functions=64 "
            f"-femit-dwarf-unwind=no-compact-unwind {options} -c app.c && rm app && "
            f"ld64.lld-19 -arch {machine} -platform_version macos 11 11 {link} app.o -o app && "
            f"gcc {ROOT}/tests/e2e/run-mach-o.c -o run"
        )
        return case

    return make


def outcome(case, name):
    entry = case.sh("/usr/lib/llvm-19/bin/llvm-nm app | grep ' _main$'").split()[0]
    result = case.run("timeout", "5", "./run", name, entry)
    return result.returncode, result.stdout


@pytest.mark.parametrize("options", ["-O0", "-O2", "-Os -fomit-frame-pointer"])
def test_a_sound_output_is_proved_and_is_bolts_own(mach_o, options):
    case = mach_o(options=options)
    result = case.guard(*REVERSE)
    counts = result.report["verification"]["functions"]
    assert result.returncode == 0 and counts["proved"] == counts["rewritten"] > 0, result.stderr
    assert outcome(case, "app.out") == outcome(case, "app") and outcome(case, "app")[0] == 0
    published = (case / "app.out").read_bytes()
    assert case.bare(*REVERSE).returncode == 0 and (case / "app.out").read_bytes() == published


def test_a_wrong_output_is_not_published(mach_o):
    case = mach_o(CHANGED_SLOT)
    result = case.guard(*REVERSE)
    assert outcome(case, "app") == (0, "8\n")
    assert result.returncode == 1 and not (case / "app.out").exists(), result.stderr
    assert "bad-output" in result.stderr and "unreadable-input" not in result.stderr
    assert case.bare(*REVERSE).returncode == 0 and outcome(case, "app.out") != (0, "8\n")


def test_no_changed_byte_that_shows_is_published(mach_o):
    case = mach_o()
    assert case.bare("app", "-o", "sound", "-reorder-blocks=reverse").returncode == 0
    sound, original, expected = (case / "sound").read_bytes(), (case / "app").read_bytes(), outcome(case, "app")
    places = [at for at in range(len(sound)) if sound[at] != original[at]]
    table = sound.index(bytes([3, 0, 0, 0, 1, 0, 0, 0, 4]))
    bolt, shown = case.wrapped_bolt(after='cp edited "$out"'), 0
    for at in [table, *random.Random(1).sample(places, 20)]:
        (case / "edited").write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        if outcome(case, "edited") != expected:
            shown += 1
            assert case.guard(bolt, *REVERSE).returncode == 1 and not (case / "app.out").exists(), at
    assert shown > 10


@pytest.mark.parametrize(
    ("cause", "build"),
    [
        ("is signed", {"link": "-adhoc_codesign"}),
        ("has chained fixups", {"link": "-fixup_chains"}),
        ("has exception tables", {"options": "-femit-dwarf-unwind=always"}),
        ("depend on its code", {"source": LARGE_FRAME, "options": "-fomit-frame-pointer"}),
        ("not linked for x86-64", {"machine": "arm64"}),
    ],
)
def test_what_cannot_be_proved_is_refused_by_name(mach_o, cause, build):
    case = mach_o(**build)
    result = case.guard(*REVERSE)
    assert (result.returncode, result.report["needs_allow"], result.report["trials"]) == (1, "unproved", 0)
    assert cause in result.stderr and not (case / "app.out").exists()


def test_it_may_be_accepted_as_unproved(mach_o):
    case = mach_o(link="-fixup_chains")
    result = case.guard(*REVERSE, "--guard-allow=unproved")
    assert result.returncode == 0 and "nothing is proved" in result.stderr
    assert outcome(case, "app.out") == outcome(case, "app")


@pytest.mark.sanitized
def test_a_file_that_is_cut_off_is_named(mach_o):
    case = mach_o()
    whole = (case / "app").read_bytes()
    for size in (4, 40, 300, 4000, len(whole) - 1):
        (case / "app").write_bytes(whole[:size])
        result = case.guard(*REVERSE)
        assert result.returncode == 1 and "damaged or cut off" in result.stderr, size
