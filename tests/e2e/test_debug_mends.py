"""The mends of debug info, judged by gdb."""

import re
import sys

import pytest
from elf_edit import rebuild, said
from support import BOLTGUARD, INLINING_PAIR, ROOT, blamed, changes

MENDS = "--guard-mend=on"
ONE_MEND = ([], [], [], 1)
STRICT = "--guard-verify=strict"
GCC = "gcc -gdwarf-5"


def gdb(case, binary, *commands):
    words = [word for command in commands for word in ("-ex", command)]
    return case.run("gdb", "-nx", "-batch", "-iex", "set filename-display absolute", *words, binary).stdout


def places(case, binary, function):
    """The file and line of each of a function's instructions."""
    listing = gdb(case, binary, f"disassemble {function}")
    addresses = re.findall(r"^ +(0x[0-9a-f]+) <", listing, re.M)
    lines = gdb(case, binary, *(f"info line *{address}" for address in addresses))
    return {(file, int(line)) for line, file in re.findall(r'^Line (\d+) of "(.*?)"', lines, re.M)}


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
    assert version < 19 or not said(case, "debug-info")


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


def constants(case, binary):
    return re.findall(r"DW_AT_(?:decl_\w+|call_file|byte_size|data_member_location) *: .*",
                      case.sh(f"readelf --debug-dump=info {binary}"))


@pytest.mark.parametrize("version, options", [(22, ""), (19, "-shared -fPIC"), (16, "")])
def test_the_files_of_gcc_keep_their_names(prepare, version, options):
    case = prepare("inline-across-units", version)
    case.sh("mkdir src; mv leaf.c src")
    rebuild(case, f"{GCC} {options} main.c src/leaf.c", "main", "scale", "offset")
    case.flags = ["-update-debug-sections", "-reorder-blocks=ext-tsp", "-use-gnu-stack"]
    case.mend(MENDS)
    for function in ("main", "scale"):
        assert set() < places(case, "app.out", function) <= places(case, "app", function)
    assert constants(case, "app.out") == constants(case, "app")
    assert not said(case, "debug-info")


def test_the_layout_of_types_is_restored(prepare):
    case = prepare("inline-across-units", 22)
    (case / "types.c").write_text("""
        struct a { char x:1, y:1, z:1; } a;
        struct b { int x:3, y:3, z:3; void *p; int *q; long *r; } b;""")
    rebuild(case, f"{GCC} main.c leaf.c types.c", "main")
    case.flags = ["-update-debug-sections", "-use-gnu-stack"]
    layouts = ("ptype /o struct a", "ptype /o struct b")
    case.bare(*case.args)
    assert gdb(case, "app.out", *layouts) != gdb(case, "app", *layouts)
    case.mend(MENDS)
    assert gdb(case, "app.out", *layouts) == gdb(case, "app", *layouts)
    assert constants(case, "app.out") == constants(case, "app")


@pytest.mark.parametrize("version", [22, 19])
@pytest.mark.parametrize("name", ["dwz-after", "dwz-implicit-pointer"])
def test_dwz_accepts_the_output(prepare, name, version):
    case = prepare(name, version)
    result = case.mend(STRICT)
    assert "dwz-refuses" in {each["kind"] for each in result.report["verification"]["defects"]}
    assert "warning" not in result.stderr and case.passes_check()


def test_what_cannot_be_mended_is_said_and_is_no_fault(prepare):
    case = prepare("split-dwarf4", 19)
    result = case.guard(*case.args, STRICT, "-write-dwp")
    assert result.returncode == 0 and "debug-info" not in result.report["repair"]["output_mends"]


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["g++ -gdwarf-5", "g++ -gdwarf-4 -gsplit-dwarf -fdebug-types-section",
                                      "clang++-19 -gdwarf-5 -gsplit-dwarf", "clang++-19 -gdwarf-4 -fuse-ld=lld -Wl,--gdb-index"])
def test_gdb_shows_the_frames_and_values_of_the_input(prepare, compiler):
    case = prepare("mixed", 22)
    case.sh(f"""{compiler} -O2 -Wl,-q main.cc -o app; : >arguments
        ./bolt app -instrument -instrumentation-file=$PWD/app.fdata -o instrumented; ./instrumented""")
    result = case.run(sys.executable, "-B", ROOT / "tests/debugger/compare.py", BOLTGUARD, ".")
    assert result.returncode == 0 and result.stdout.count(": 0 differences") == 3, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name, version", [pytest.param("cpython", 19, marks=pytest.mark.long), ("many-culprits", 19), ("shared-library", 16)])
def test_larger_cases_keep_their_inlining(prepare, name, version):
    case = prepare(name, version)
    assert case.bare(*case.args).returncode
    report = case.rescue(MENDS).report
    assert "-inline-all" not in report["repair"]["removed"] and changes(report)[3] == 1
    assert not [each for each in report["verification"]["defects"] if each["kind"].startswith("source-")]


def test_the_guard_of_a_promoted_call_has_the_line_of_that_call(prepare):
    case = prepare("mixed", 22)
    (case / "guard.c").write_text("""long hot(long x) { return x == 7777; }
        long (*volatile chosen)(long) = hot;
        int main(void) { long sum = 0; for (long i = 0; i < 9999; i++)
            sum += chosen(i);
            return sum != 1; }""")
    case.sh("""gcc -O2 -g -fno-pie -no-pie -Wl,-q guard.c -o app; rm app.fdata
        ./bolt app -instrument -instrumentation-file=$PWD/app.fdata -o instrumented; ./instrumented""")
    result = case.guard("app", "-o", "app.out", "-data=app.fdata", "-update-debug-sections", "-inline-all",
                        "-indirect-call-promotion=all", "-reorder-blocks=ext-tsp")
    assert result.returncode == 0, result.stderr
    listing = case.sh("objdump --disassemble=main app.out")
    guard, inlined = (re.search(rf"(\w+):.*cmp +\$0x{operand},", listing)[1] for operand in ("[0-9a-f]{6}", "1e61"))
    assert re.findall(r"guard\.c:(\d+)", case.sh(f"llvm-addr2line-19 -e app.out {guard} {inlined}")) == ["4", "1"]
