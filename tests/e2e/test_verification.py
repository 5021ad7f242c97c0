"""Outputs that BOLT calls good, inputs that need mending, and the user's test."""

import re

import pytest
from support import BASIC, TEST, UNMENDED, blamed, changes, without_build_id

PATCH = """patch() { /usr/bin/python3 -c '
import sys
path, old, new = sys.argv[1:]
data = open(path, "rb").read()
assert old.encode() in data
open(path, "wb").write(data.replace(old.encode(), new.encode()))' "$out" "$@"; }
"""
SECTION = "offset=$(readelf -SW $out | sed -n 's/.* %s *PROGBITS *[0-9a-f]* \\([0-9a-f]*\\).*/\\1/p'); "
OVERWRITE = "printf '\\377%%.0s' {1..12} | dd of=$out bs=1 seek=$((0x$offset + %d)) conv=notrunc"

DAMAGE = {
    "no output": 'rm "$out"',
    "section table": 'truncate -s -100 "$out"',
    "entry point": "printf '\\1\\0\\0\\0' | dd of=$out bs=1 seek=24 conv=notrunc",
    "needed library": PATCH + "patch libc.so.6 libq.so.6",
    "dynamic symbol": PATCH + "patch printf printg",
    "debug info": SECTION % ".debug_info" + OVERWRITE % 12,
    "debug info is unreadable": SECTION % ".debug_line" + OVERWRITE % 4,
}


@pytest.mark.parametrize("defect", DAMAGE)
def test_a_damaged_output_is_a_fault(healthy, defect):
    healthy.flags = ["-update-debug-sections", "-split-eh", "-reorder-blocks=ext-tsp"]
    bolt = healthy.wrapped_bolt(after=f"if has -split-eh; then {DAMAGE[defect]}; fi 2>/dev/null")
    report = healthy.rescue(bolt, "--guard-effort=quick").report
    assert report["faults"][0]["kind"] == "bad-output" and defect in report["faults"][0]["message"]
    is_mended = "debug" in defect
    assert changes(report)[0] == ([] if is_mended else ["-split-eh"])
    assert not is_mended or not healthy.guard("verify", "app", "app.out").report["verification"]["defects"]


def test_some_defects_are_only_warnings(prepare):
    case = prepare("computed-gotos", 22)
    report = case.guard(*case.args, UNMENDED).report
    assert report["outcome"] == "healthy"
    assert [warning["id"] for warning in report["warnings"]] == [
        "gnu-stack-consumed", "gcc-dwarf5-file-tables"]
    assert "dwz-refuses" in [defect["kind"] for defect in report["verification"]["defects"]]


@pytest.mark.parametrize("version", [19, 22])
@pytest.mark.parametrize("compiler", [
    "gcc -Wl,--gc-sections -ffunction-sections", "gcc -gdwarf-4 -flto",
    "gcc -Wl,-z,pack-relative-relocs -fPIE -pie", "clang-19 -fuse-ld=lld-19", "clang-19 -gdwarf-4 -gsplit-dwarf",
    "g++ -fdebug-types-section -gdwarf-4", "clang-19 -xc++ -fdebug-types-section"])
def test_ordinary_binaries_verify(prepare, compiler, version):
    case = prepare("inline-across-units", version)
    case.sh(f"{compiler} -O2 -g -Wl,--emit-relocs main.c leaf.c -o app")
    args = ["app", "-o", "app.out", "-update-debug-sections", "-reorder-blocks=ext-tsp"]
    report = case.guard(*args).report
    assert report["outcome"] == "healthy", report["faults"]
    assert case.passes_check()


@pytest.mark.parametrize("version", [19, 22])
@pytest.mark.parametrize("linking", ["-static", "-static-pie -fPIE"])
def test_the_errors_in_static_glibc(prepare, linking, version):
    """A `jb __chk_fail` that ends a function becomes a `jmp`, and `setenv` gets strcmp's resolver for strcmp."""
    case = prepare("inline-across-units", version)
    case.sh(f"gcc {linking} -O2 -g -Wl,--emit-relocs main.c leaf.c -o app")
    args = ["app", "-o", "app.out", "-update-debug-sections", "-reorder-blocks=ext-tsp"]
    if (linking, version) == ("-static-pie -fPIE", 19):  # BOLT itself fails on glibc's computed gotos.
        bare = case.bare(*args)
        assert bare.returncode == 1 and "unable to get new address" in bare.stderr
        return

    assert case.guard(*args, BASIC).report["outcome"] == "healthy" and case.passes_check()
    defects = case.guard("verify", "app", "app.out").report["verification"]["defects"]
    wrong = {re.sub(r"__mem\w+_chk_\w+", "*_chk", defect["function"] or defect["kind"])
             for defect in defects if defect["level"] == "error"}
    assert wrong == {"*_chk", "__add_to_environ", *(["unwind-index"] if linking == "-static" else [])}
    if version == 22:
        report = case.guard(*args, "--guard-effort=quick").report
        assert report["outcome"] == "repaired" and not changes(report)[0] and case.passes_check()


@pytest.mark.parametrize("compression", ["zstd", "zlib-gnu"])
def test_other_compressions(healthy, compression):
    healthy.sh(f"""g++ -O2 -gdwarf-4 -no-pie -Wl,--emit-relocs,--compress-debug-sections={compression} \
                   -include vector -include map main.c leaf.c -o app""")
    healthy.flags = ["-update-debug-sections"]
    result = healthy.guard(*healthy.args)
    assert result.report["facts"]["elf"]["compression"] == compression[:4]
    assert changes(result.report) == ([], [], [], 1)
    assert "leaf.c:" in healthy.sh("addr2line -e app.out $(nm app.out | awk '/scale/ { print $1 }')")


VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank": lambda text: text.replace("\n", "\n\n", 3).encode(),
    "comments": lambda text: ("# run 1\n" + text.replace("\n", "\n# more\n", 1)).encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no newline": lambda text: text.rstrip().encode(),
    "memory first": lambda text: (text.replace("\n", "\n4 main 1a 3 [unknown] 1234 5\n", 1)).encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_untidy_profile_gives_the_clean_ones_binary(healthy, variant):
    healthy.mend()
    clean = (healthy / "app.out").read_bytes()
    (healthy / "app.fdata").write_bytes(VARIANTS[variant]((healthy / "app.fdata").read_text()))
    assert changes(healthy.rescue().report) == ([], [], [], 1)
    assert without_build_id((healthy / "app.out").read_bytes()) == without_build_id(clean)


def test_a_yaml_profile_saved_on_windows(healthy):
    healthy.sh(r"./bolt app -o x -data=app.fdata -w p.yaml; sed 's/$/\r/' p.yaml >app.fdata")
    assert changes(healthy.rescue().report) == ([], [], [], 1)


def test_a_blank_last_line_is_healthy(healthy):
    healthy.sh("echo >>app.fdata")
    assert healthy.guard(*healthy.args).report["outcome"] == "healthy"


def test_torn_lines_are_named(prepare):
    assert "1 torn line, line 21" in prepare("torn-profile").rescue().stderr


@pytest.mark.parametrize("make", [": >app.fdata", "cp main.c app.fdata", "gzip <app.fdata >z; mv z app.fdata",
                                  "head -n 1 app.fdata | cat - main.c >z; mv z app.fdata"])
def test_a_mostly_unreadable_profile_is_a_mistake(healthy, make):
    healthy.sh(make)
    result = healthy.guard(*healthy.args, "--guard-allow=unoptimized")
    assert (result.returncode, result.report["trials"]) == (1, 1) and "app.fdata" in result.report["mistake"]
    assert not (healthy / "app.out").exists()


def test_a_profile_from_a_pipe(healthy):
    command = " ".join(healthy.command("app -o app.out -data=<(cat app.fdata)"))
    result = healthy.run("bash", "-c", command)
    assert result.returncode == 1 and "not a regular file" in result.stderr


def test_a_test_that_fails_on_the_input(healthy):
    result = healthy.guard(*healthy.args, "--guard-test=echo no such suite; false {}")
    assert result.returncode == 125 and "on the input" in result.stderr and "no such suite" in result.stderr
    assert not (healthy / "app.out").exists()


def test_no_binary_is_run_without_a_test(crashing):
    crashing.sh("""echo '#include <stdio.h>
                   __attribute__((constructor)) void mark(void) { fopen("ran", "w"); }' >mark.c
                   clang-19 -O2 -gdwarf-5 -no-pie -Wl,--emit-relocs main.c leaf.c mark.c -o app""")
    assert crashing.guard("app", "-o", "app.out", *crashing.flags).report["outcome"] == "repaired"
    assert not (crashing / "ran").exists()


def test_the_test_cannot_change_the_files(healthy):
    before = (healthy / "app").read_bytes()
    assert healthy.guard(*healthy.args, "--guard-test=./check {} && : >{}").returncode == 0
    assert healthy.passes_check() and (healthy / "app").read_bytes() == before


def test_a_program_that_needs_its_own_folder(healthy):
    healthy.sh("""clang-19 -shared -fPIC leaf.c -o libleaf.so
                  clang-19 -O2 main.c -L. -lleaf -Wl,--emit-relocs,-rpath,'$ORIGIN' -o app""")
    assert healthy.guard("app", "-o", "app.out", TEST).report["outcome"] == "healthy"


def test_a_miscompile_that_hangs_the_test(healthy):
    test = healthy.script("hangs", './check "$1" || sleep 600')
    healthy.flags = ["-break-funcs=scale"]
    report = healthy.rescue(f"--guard-test={test} {{}}", "--guard-test-timeout=1", BASIC, "--guard-effort=quick").report
    assert blamed(report) == [("bad-output", ["-break-funcs=scale"])]
