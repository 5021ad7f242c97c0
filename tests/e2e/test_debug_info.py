"""The debug-info check: source lines, file numbers, references and strings."""

import random
import re

import pytest
from elf_edit import Elf, defects, every_version, optimize, rebuild, said

RENUMBERED = "the line tables have lost a file and are not renumbered"


def source_of(case, binary, function):
    address = re.search(rf"(\w+) T {function}\n", case.sh(f"nm {binary}"))[1]
    return case.sh(f"llvm-addr2line-19 -s -e {binary} 0x{address}").split()[0]


def besides_ranges(case):
    """BOLT leaves some address wrong in nearly every output."""
    return [message for message in said(case, "debug-info") if "other code than it did" not in message]


def built_with(prepare, compiler, version=22):
    case = prepare("dwz-after", version)
    rebuild(case, f"{compiler} main.c", "main", "walk")
    return case


@every_version(22, 19, 16, 15)
def test_warns_of_the_file_numbers_of_gcc(prepare, version):
    case = prepare("dwz-after", version)
    optimize(case)
    assert source_of(case, "app", "walk") != source_of(case, "app.out", "walk")
    assert any(message.startswith("warning") and RENUMBERED in message for message in said(case, "debug-info"))


def test_the_warning_is_gone_when_the_files_are_right(prepare):
    case = prepare("dwz-after", 22)
    # The unit and entry 0 of its table get another name, so that BOLT has nothing to merge.
    case.sh("gcc -O2 -gdwarf-5 -S main.c && sed -i -E '/\\.(file 0|string)/s/main\\.c/unit.c/' main.s")
    rebuild(case, "gcc main.s", "main", "walk")
    optimize(case)
    assert source_of(case, "app", "walk") == source_of(case, "app.out", "walk")

    # What is left is another fault: BOLT writes 0 for a file that an abbreviation held.
    (message,) = besides_ranges(case)
    assert "that abbreviations held" in message
    declared = [re.findall(r"decl_file.*unit\.c", case.sh(f"llvm-dwarfdump-19 {name}")) for name in ("app", "app.out")]
    assert not declared[0] and declared[1]


@every_version(19, 22, 16, 15)
def test_warns_of_operands_that_name_no_entry(prepare, version):
    case = prepare("dwz-implicit-pointer", version)
    optimize(case)
    (message,) = [message for message in said(case, "debug-info") if "name no entry" in message]
    offset = re.search(r"\(offset 0x(\w+)\)", message)[1]
    entries = [case.sh(f"readelf --debug-dump=info {name}") for name in ("app", "app.out")]
    assert [f"><{offset}>: Abbrev" in text for text in entries] == [True, False]


@every_version(22, 19)
@pytest.mark.parametrize("compiler", [
    "clang-19 -gdwarf-5", "clang-19 -gdwarf-4", "gcc -gdwarf-4", "gcc -gdwarf-3", "gcc -gdwarf-4 -flto",
    "clang-19 -gdwarf-4 -gsplit-dwarf", "clang-19 -g -flto -fuse-ld=lld",
    "gcc -gdwarf-4 -fdebug-types-section", "gcc -gdwarf-4 -ffunction-sections -Wl,--gc-sections"])
def test_sound_debug_info_raises_no_alarm(prepare, version, compiler):
    case = built_with(prepare, compiler, version)
    optimize(case)
    assert besides_ranges(case) == []
    case.mend()
    assert said(case, "debug-info") == []


def test_the_string_table_of_bolt_16_is_a_warning(prepare):
    case = prepare("dwz-implicit-pointer", 16)
    rebuild(case, "clang++-19 -gdwarf-5 main.cc", "main")
    optimize(case)
    (message,) = besides_ranges(case)
    assert message.startswith("warning") and ".debug_str_offsets" in message
    elf = Elf(case / "app.out")
    table = elf.section(".debug_str_offsets")
    assert elf.get("I", table.start) + 4 < len(table)


def test_inlined_and_folded_code_may_have_the_lines_of_others(prepare):
    case = prepare("folded-addresses", 22)
    sources = " ".join(path.name for path in case.folder.glob("*.c"))
    profile = (case / "app.fdata").read_text()
    rebuild(case, f"clang-19 -g {sources}")
    (case / "app.fdata").write_text(profile)
    optimize(case, "-update-debug-sections", "-inline-all", "-lite=0")
    assert source_of(case, "app.out", "main") == source_of(case, "app", "main")
    assert besides_ranges(case) == []


def line_operation(case, pattern):
    """The offset in .debug_line of the output's first operation that reads so."""
    return int(re.search(rf"\[0x(\w+)\]\s+{pattern}", case.sh("readelf --debug-dump=rawline app.out"))[1], 16)


def test_finds_a_wrong_line_in_moved_code(prepare):
    case = built_with(prepare, "clang-19 -g")
    optimize(case, "-lite=0")
    with Elf(case / "app.out") as elf:
        elf.add("B", elf.section(".debug_line")[line_operation(case, "Advance Line") + 1], 20)
    (defect,) = [each for each in defects(case, "debug-info") if each["kind"] != "debug-ranges"]
    assert defect["level"] == "warning" and "another source line" in defect["message"]
    assert defect["function"] in ("main", "walk", "step")
    assert re.search(r"source +main\.c:\d+", case.guard("verify", "app", "app.out").stdout)


def first_attribute(case, name):
    """The offset in .debug_info of the output's first such attribute."""
    return int(re.search(rf"<(\w+)> +{name} ", case.sh("readelf --debug-dump=info app.out"))[1], 16)


@pytest.mark.parametrize("section, place, amount, words", [
    (".debug_info", "DW_AT_type", 1, "references that name no entry: 1,"),
    (".debug_str_offsets", 8 + 4 * 5, 1 << 20, "attributes that name no string"),
    (".debug_str_offsets", 8 + 4 * 5, 1, "entries have other names"),
    (".debug_str_offsets", 0, -8, "their header in .debug_str_offsets"),
    (".debug_loclists", 12, 1 << 20, "lists of locations or ranges"),
])
def test_finds_a_planted_reference(prepare, section, place, amount, words):
    case = built_with(prepare, "clang-19 -g")
    optimize(case)
    offset = first_attribute(case, place) if isinstance(place, str) else place
    with Elf(case / "app.out") as elf:
        elf.add("I", elf.section(section)[offset], amount)
    (message,) = besides_ranges(case)
    assert message.startswith("warning") and words in message


def test_reads_a_compressed_input(prepare):
    case = prepare("dwz-after", 22)
    optimize(case)
    plain = said(case, "debug-info")
    case.sh("objcopy --compress-debug-sections=zstd app; objcopy --compress-debug-sections=zlib app.out")
    assert any(RENUMBERED in message for message in plain) and said(case, "debug-info") == plain


@pytest.mark.parametrize("name", ["app", "app.out"])
def test_damaged_debug_info_gets_an_answer(prepare, name):
    case = built_with(prepare, "clang-19 -g")
    optimize(case)
    sound, chance, noticed = (case / name).read_bytes(), random.Random(1), 0
    for section in ("info", "abbrev", "line", "str_offsets", "loclists") * 3:
        (case / name).write_bytes(sound)
        with Elf(case / name) as elf:
            for place in chance.sample(elf.section(f".debug_{section}"), 12):
                elf.data[place] = chance.randrange(256)
        messages = said(case, "debug-info")
        assert not any("parser dies" in message for message in messages)
        noticed += bool(messages)
    assert name == "app" or noticed == 15
