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


def assert_gdb_sees_the_input(case, function):
    """Without the input's .dwo files, if it has any."""
    commands = (f"info scope {function}", f"ptype {function}")
    names = lambda text: re.findall(r"^Symbol (\w+)|^type = (.*)", text, re.M)
    before, lines = names(gdb(case, "app", *commands)), places(case, "app", function)
    case.sh("find . -name '*.dwo' ! -name '*.dwo.dwo' -exec mv {} {}.old ';'")
    assert len(before) > 1 and names(gdb(case, "app.out", *commands)) == before
    assert set() < places(case, "app.out", function) <= lines


@pytest.mark.parametrize("options", ["-gz=zlib", "-gz=zlib-gnu", "-gz=zlib -gsplit-dwarf", "-gz=zlib -g3"])
def test_compressed_strings_and_dwo_files_are_written_whole(prepare, options):
    case = prepare("inline-across-units", 22)
    rebuild(case, f"{GCC} {options} main.c leaf.c", "main", "scale")
    case.flags = ["-update-debug-sections", "-reorder-blocks=ext-tsp"]
    result = case.guard(*case.args, MENDS)
    assert result.returncode == 0 and "debug-info" in result.report["repair"]["output_mends"]
    assert "boltguard: warning" not in result.stderr and not said(case, "debug-info")
    assert_gdb_sees_the_input(case, "scale")


@pytest.mark.parametrize("version, options", [(19, ""), (22, "-gz"), (22, "-gsplit-dwarf")])
def test_debug_info_that_bolt_cannot_update_is_written_without_it(prepare, version, options):
    """BOLT crashes on all DWARF 5 that GCC writes for RISC-V."""
    case = prepare("inline-across-units", version)
    case.sh(f"riscv64-linux-gnu-gcc -O1 -gdwarf-5 {options} -Wl,-q main.c leaf.c -o app")
    args = ["app", "-o", "app.out", "-update-debug-sections", "-reorder-blocks=reverse"]
    assert case.bare(*args).returncode
    result = case.guard(*args, MENDS)
    assert result.returncode == 0 and blamed(result.report) == [("crash", ["-update-debug-sections"])]
    assert changes(result.report)[:3] == ([], [], []) and "withheld-debug-info" in result.report["repair"]["mends"]
    assert not said(case, "debug-info") and "compressed-debug-sections" not in result.stderr
    assert bool(list(case.folder.glob("*.dwo.dwo"))) == ("split" in options)
    before, after = (case.sh(f"llvm-addr2line-19 -f -e {binary} 0x$(nm {binary} | awk '$3 == \"scale\" {{ print $1 }}')")
                     for binary in ("app", "app.out"))
    assert "leaf.c:" in before and after == before


def test_withholding_is_no_repair_where_the_debug_info_cannot_be_written(prepare):
    """The entries of clang's DWARF64 have no room for the offset of a list of ranges."""
    case = prepare("inline-across-units", 22)
    rebuild(case, "clang-19 -gdwarf-5 -gdwarf64 main.c leaf.c", "main")
    case.flags = ["-update-debug-sections", "-reorder-functions=random"]
    result = case.guard(*case.args, MENDS, case.wrapped_bolt("has -update-debug-sections && kill -SEGV $$"))
    assert result.returncode and result.report["needs_allow"] == "debug-info" and not (case / "app.out").exists()
    assert blamed(result.report) == [("crash", ["-update-debug-sections"])]
