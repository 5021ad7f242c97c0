"""The checks of structure, symbols, hardening and packaging, against the loader and the real tools."""

import pytest
from elf_edit import (PT_GNU_PROPERTY, PT_GNU_RELRO, PT_GNU_STACK, PT_INTERP, PT_LOAD, PT_TLS, Elf,
                      every_version, optimize, rebuild, said)

CHECKS = ("structure", "symbols", "hardening", "packaging")
DT_INIT_ARRAYSZ, DT_FLAGS, DT_FLAGS_1 = 27, 30, 0x6FFFFFFB
SYMBOL_INFO, SYMBOL_SECTION, SYMBOL_VALUE, SYMBOL_SIZE = 4, 6, 8, 16
SEGMENT_FLAGS, SEGMENT_OFFSET, SEGMENT_MEMORY = 4, 8, 40


def about(case, word):
    return [message for message in said(case, "packaging") if word in message]


@every_version(19, 22, 16, 15)
def test_a_moved_end_is_a_warning(prepare, version):
    case = prepare("end-symbol", version)
    optimize(case)
    (message,) = said(case, "symbols")
    assert message.startswith("warning: the dynamic symbol _end ") and not case.passes_check()


@every_version(16, 15, 22)
def test_data_that_cannot_be_written_is_an_error(prepare, version):
    case = prepare("readonly-reordered-data", version)
    optimize(case)
    errors = [message.startswith("error: section .data ") for message in said(case, "structure")]
    assert errors == ([] if version == 22 else [True])
    assert case.passes_check() == (not errors)
    assert said(case, "structure", "--guard-verify=basic") == []


@every_version(22, 19, 16, 15)
@pytest.mark.parametrize("linker", ["bfd", "lld"])
@pytest.mark.parametrize("flags", [[], ["-use-gnu-stack"]])
def test_foresees_what_stripping_does(prepare, version, linker, flags):
    case = prepare("strip-after", version)
    rebuild(case, f"gcc main.c -fuse-ld={linker}", "main", "walk")
    optimize(case, *flags)
    warned = bool(about(case, "strip"))
    assert warned == (not flags)
    for tool in ("strip app.out -o copy", "eu-strip app.out -o copy", "objcopy app.out copy"):
        assert (case.run("sh", "-c", f"{tool} && ./copy").returncode != 0) == warned, tool
    assert bool(case.run("objcopy", "--only-keep-debug", "app.out", "copy").stderr) == warned
    assert any("PT_GNU_STACK is gone" in text for text in said(case, "hardening")) == bool(flags)


def test_check_warns_of_strip_once(prepare):
    case = prepare("strip-after", 22)
    result = case.guard("check", *case.args, "--guard-mend=off")
    assert "strip-breaks-output" in [warning["id"] for warning in result.report["warnings"]]
    assert (result.stdout + result.stderr).count("llvm-strip") == 1


def dwz_accepts(case, name):
    return case.run("dwz", name, "-o", "copy").returncode == 0


@every_version(19, 22, 16, 15)
@pytest.mark.parametrize("name, reason", [("dwz-after", ".debug_addr"), ("dwz-implicit-pointer", "no entry")])
def test_foresees_that_dwz_refuses(prepare, version, name, reason):
    case = prepare(name, version)
    optimize(case)
    (message,) = about(case, "dwz")
    assert message.startswith("warning: dwz accepts the input") and reason in message
    assert dwz_accepts(case, "app") and not dwz_accepts(case, "app.out")


@pytest.mark.parametrize("compiler", ["gcc -gdwarf-4", "clang-19 -gdwarf-4", "clang-19 -gdwarf-5"])
def test_is_silent_when_dwz_treats_both_alike(prepare, compiler):
    case = prepare("dwz-after", 22)
    rebuild(case, f"{compiler} main.c", "main", "walk")
    optimize(case)
    assert about(case, "dwz") == []
    assert dwz_accepts(case, "app") == dwz_accepts(case, "app.out")


@pytest.fixture
def hardened(prepare):
    case = prepare("strip-after", 22)
    (case / "more.c").write_text("__thread long own = 1; long table[4] = {1};\n")
    rebuild(case, "gcc main.c more.c -rdynamic -fcf-protection -Wl,-z,now,-z,relro,-z,ibt,-z,shstk",
            "main", "walk")
    optimize(case)
    return case


def swap_loads(elf):
    a, b = elf.segments(PT_LOAD)[1:3]
    elf.data[a:a + 56], elf.data[b:b + 56] = elf.data[b:b + 56], elf.data[a:a + 56]


def bind_lazily(elf):
    elf.put("Q", elf.dynamic_value(DT_FLAGS), 0)
    elf.add("Q", elf.dynamic_value(DT_FLAGS_1), -1)


def segment_field(kind, index, field, form, amount):
    return lambda elf: elf.add(form, elf.segments(kind)[index] + field, amount)


def symbol_field(name, field, form, amount):
    return lambda elf: elf.add(form, elf.dynamic_symbol(name) + field, amount)


FAULTS = {
    "not in the order": ("structure", "error", swap_loads),
    "is writable, and its segment is not": ("structure", "error", segment_field(PT_LOAD, 3, SEGMENT_FLAGS, "I", -2)),
    "PT_TLS": ("structure", "error", segment_field(PT_TLS, 0, SEGMENT_MEMORY, "Q", 8)),
    "another interpreter": ("structure", "error", segment_field(PT_INTERP, 0, SEGMENT_OFFSET, "Q", 1)),
    "of the dynamic section": ("structure", "error", lambda elf: elf.put("Q", elf.dynamic_value(DT_INIT_ARRAYSZ), 0)),
    "walk does not name": ("symbols", "error", symbol_field("walk", SYMBOL_VALUE, "Q", 1)),
    "walk has a size": ("symbols", "warning", symbol_field("walk", SYMBOL_SIZE, "Q", 4096)),
    "walk has another binding": ("symbols", "error", symbol_field("walk", SYMBOL_INFO, "B", 16)),
    "table has moved": ("symbols", "error", symbol_field("table", SYMBOL_VALUE, "Q", 8)),
    "table has another size": ("symbols", "error", symbol_field("table", SYMBOL_SIZE, "Q", -8)),
    "table has another kind of section": (
        "symbols", "error", lambda elf: elf.put("H", elf.dynamic_symbol("table") + SYMBOL_SECTION, 0xFFF1)),
    "other versions": ("symbols", "error", lambda elf: elf.add("H", elf.section(".gnu.version")[2], 1)),
    "the stack executable": ("hardening", "error", segment_field(PT_GNU_STACK, 0, SEGMENT_FLAGS, "I", 1)),
    "covers less": ("hardening", "error", segment_field(PT_GNU_RELRO, 0, SEGMENT_MEMORY, "Q", -8)),
    "BIND_NOW": ("hardening", "error", bind_lazily),
    "writable and executable": ("hardening", "error", segment_field(PT_LOAD, 1, SEGMENT_FLAGS, "I", 2)),
    "SHSTK": ("hardening", "error", lambda elf: elf.add(
        "I", elf.get("Q", elf.segments(PT_GNU_PROPERTY)[0] + SEGMENT_OFFSET) + 24, -2)),
}


def test_finds_each_planted_fault(hardened):
    sound = (hardened / "app.out").read_bytes()
    for words, (check, level, plant) in FAULTS.items():
        assert not any(words in message for message in said(hardened, check)), words
        with Elf(hardened / "app.out") as elf:
            plant(elf)
        assert any(message.startswith(level) and words in message for message in said(hardened, check)), words
        (hardened / "app.out").write_bytes(sound)


def test_what_the_input_had_wrong_is_no_defect(hardened):
    for name in ("app", "app.out"):
        with Elf(hardened / name) as elf:
            swap_loads(elf)
            FAULTS["the stack executable"][2](elf)
    assert said(hardened, "structure") == said(hardened, "hardening") == []


def test_section_symbols_stay_where_they_are(prepare):
    case = prepare("strip-after", 22)
    rebuild(case, "aarch64-linux-gnu-gcc main.c", "main", "walk")
    optimize(case, "-lite=0")
    assert " SECTION " in case.sh("readelf --dyn-syms app") and said(case, "symbols") == []


@every_version(22, 19)
@pytest.mark.parametrize("options", [
    "-rdynamic -fuse-ld=lld", "-rdynamic -fuse-ld=gold", "-rdynamic -fuse-ld=mold", "-rdynamic -no-pie",
    "-shared -fPIC", pytest.param("-static", marks=pytest.mark.slow),
    pytest.param("-static-pie", marks=pytest.mark.slow)])
def test_other_ways_to_link_raise_no_alarm(prepare, version, options):
    case = prepare("strip-after", version)
    rebuild(case, f"gcc main.c {options} -Wl,-z,now", "main", "walk", "step")
    optimize(case, "-icf=1", "-hot-text", "-plt=all")
    messages = [message for check in CHECKS for message in said(case, check)]
    assert [text for text in messages if not any(true in text for true in (" _end ", "GNU strip", "libdw"))] == []
