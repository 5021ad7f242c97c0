"""The mends of debug info, judged by gdb."""

import re

import pytest
from support import INLINING_PAIR, blamed, changes

MENDS = "--guard-mend=on"
ONE_MEND = ([], [], [], 1)


def gdb(case, binary, *commands):
    words = [word for command in commands for word in ("-ex", command)]
    return case.run("gdb", "-nx", "-batch", "-iex", "set filename-display absolute", *words, binary).stdout


def places(case, binary, function):
    """The file and line of each of a function's instructions."""
    listing = gdb(case, binary, f"disassemble {function}")
    addresses = re.findall(r"^ +(0x[0-9a-f]+) <", listing, re.M)
    lines = gdb(case, binary, *(f"info line *{address}" for address in addresses))
    return {(file, int(line)) for line, file in re.findall(r'^Line (\d+) of "(.*?)"', lines, re.M)}


def debug_warnings(case):
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0, result.stdout
    return [line for line in result.stdout.splitlines() if "debug" in line or "line tables" in line]


def assert_inlined_lines_are_right(case):
    main, scale, offset = (places(case, "app", name) for name in ("main", "scale", "offset"))
    after = places(case, "app.out", "main")
    assert after & main and after & scale and after & offset and after <= main | scale | offset
    assert places(case, "app.out", "scale") == scale


@pytest.mark.parametrize("version", [19, 16, 15])
def test_inlining_across_units_costs_nothing(prepare, version):
    case = prepare("inline-across-units", version)
    before = (case / "app").read_bytes()
    report = case.rescue(MENDS).report
    assert (blamed(report), changes(report)) == ([("crash", INLINING_PAIR)], ONE_MEND)
    assert (case / "app").read_bytes() == before
    assert_inlined_lines_are_right(case)
    assert version < 19 or not debug_warnings(case)


@pytest.mark.parametrize("options", ["-gz=zlib", "-fdebug-macro -gembed-source", "-gsplit-dwarf"])
def test_units_from_several_folders(crashing, options):
    crashing.sh(f"""mkdir -p lib/src; mv leaf.c lib/src
        (cd lib; clang-19 -O2 -gdwarf-5 {options} -fno-pie -c src/leaf.c)
        clang-19 -O2 -gdwarf-5 {options} -fno-pie -no-pie -Wl,--emit-relocs main.c lib/leaf.o -o app""")
    assert changes(crashing.rescue(MENDS).report)[:3] == ([], [], [])
    assert_inlined_lines_are_right(crashing)


def test_a_damaged_table_is_left_to_the_search(crashing):
    offset = crashing.sh("objdump -h app | awk '$2 == \".debug_line\" { print $6 }'")
    with open(crashing / "app", "r+b") as app:
        app.seek(int(offset, 16) + 16)  # The first table's line range.
        app.write(b"\0")
    result = crashing.guard(*crashing.args, MENDS, "--guard-effort=quick")
    assert result.returncode in (0, 1), result.stderr
    assert not result.report["repair"] or not result.report["repair"]["input_changes"]
