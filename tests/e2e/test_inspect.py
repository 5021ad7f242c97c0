"""`inspect`, and the evidence from a crashed or hung BOLT."""

import random
import re

import pytest
from support import VERSIONS, hazards, real_bolt


def inspect(case, *args):
    return case.guard("inspect", "app", *args)


def test_facts(prepare):
    result = inspect(prepare("two-faults"), "-data=app.fdata")
    facts = result.report["facts"]
    assert (facts["elf"]["machine"], facts["elf"]["type"], facts["elf"]["relocations"]) == ("x86-64", "pie", True)
    assert any("clang version 19" in compiler for compiler in facts["elf"]["compilers"])
    assert facts["dwarf"]["units_by_version"] == {"5": 3} and ".debug_addr" in facts["dwarf"]["dwarf5_sections"]
    assert facts["profile"]["hottest"][0]["name"] == "main" and facts["profile"]["matching_share"] == 1
    assert re.search(r"units by version +5: 3", result.stdout)


@pytest.mark.parametrize("compiler, fact, value", [
    ("gcc -gdwarf-3", "units_by_version", {"3": 2}), ("gcc -g -gdwarf64", "dwarf64_units", 2),
    ("gcc -gdwarf-4 -gsplit-dwarf", "split_units", 2), ("clang-19 -g -gsplit-dwarf", "split_units", 2),
    ("gcc -g", "duplicate_file_tables", 2), ("gcc -g -Wl,--gc-sections -ffunction-sections", "units", 2),
    ("gcc -g -Wl,--compress-debug-sections=zstd", "units", 2)])
def test_dwarf_facts(healthy, compiler, fact, value):
    healthy.sh(f"{compiler} -O2 -Wl,--emit-relocs main.c leaf.c -o app")
    dwarf = inspect(healthy).report["facts"]["dwarf"]
    assert (dwarf[fact], dwarf["problem"]) == (value, None)


@pytest.mark.parametrize("version", [4, 5])
def test_type_units(prepare, version):
    case = prepare("compressed-dwarf4")
    case.sh(f"g++ -gdwarf-{version} -fdebug-types-section main.cc -o app")
    assert inspect(case).report["facts"]["dwarf"]["type_units"] > 5


def test_a_remedy_removes_the_hazard(prepare):
    case = prepare("folded-addresses", 22)
    assert list(hazards(inspect(case, "-icf=safe", "-frame-opt=hot", "-use-gnu-stack=0").report)) == ["moved-save-rules"]
    case = prepare("computed-gotos")
    assert hazards(inspect(case, "-skip-funcs=inter.*").report) == {}


def test_yaml_and_perf_data(healthy):
    healthy.sh("./bolt app -o x -data=app.fdata -w p.yaml; printf PERFILE2 >perf.data")
    profile = inspect(healthy, "-data=p.yaml").report["facts"]["profile"]
    assert (profile["format"], profile["hottest"][0]["name"], profile["matching_share"]) == ("yaml", "main", 1)
    result = inspect(healthy, "-data=perf.data")
    assert (result.returncode, result.report["facts"]["profile"]) == (0, {"format": "perf.data"})


def test_a_damaged_binary_never_kills_boltguard(healthy):
    whole = (healthy / "app").read_bytes()
    generator = random.Random(1)
    for _ in range(30):
        damaged = bytearray(whole)
        for _ in range(40):
            damaged[generator.randrange(12000, len(whole))] = generator.randrange(256)
        (healthy / "app").write_bytes(damaged)
        # The libraries may die here, in a child, and that is the point.
        result = healthy.guard("inspect", "app", env={"ASAN_OPTIONS": "", "UBSAN_OPTIONS": ""})
        assert result.returncode in (0, 1) and result.report


def test_a_binary_with_unreadable_debug_info_still_gets_its_run(healthy):
    healthy.sh("head -c 300 /dev/zero | tr '\\0' '\\377' >junk; objcopy --update-section .debug_abbrev=junk app")
    result = healthy.guard("app", "-o", "app.out")
    assert result.report["outcome"] == "healthy" and result.report["facts"]["dwarf"]["problem"]


# A process has one tracer, so under strace ours is refused. LeakSanitizer needs one too.
WITHOUT_PTRACE = {"prefix": ["strace", "-f", "-qq", "-e", "trace=none", "-o", "/dev/null"],
                  "env": {"ASAN_OPTIONS": "detect_leaks=0"}}


def crash(case, flag, **options):
    return case.guard("bisect", "app", "-data=app.fdata", flag, **options).report["faults"][0]


@pytest.mark.parametrize("version", VERSIONS)
def test_stacks_on_every_version(prepare, version):
    case = prepare("aarch64-flags", version)
    # In about one run of a hundred, BOLT 15 damages its own stack here and so crashes elsewhere.
    for _ in range(3 if version == 15 else 1):
        # Without a symbolizer BOLT's own dump has no offsets, so these can only come from ptrace.
        fault = crash(case, "-icp=all", env={"LLVM_DISABLE_SYMBOLIZATION": "1", "PATH": "/bin-none"})
        if not fault["flaky"] and fault["signature"] != "crash: ":
            break
    assert (fault["stage"], fault["pass"]) == ("passes", "indirect-call-promotion")
    assert len(fault["stack"]) > 6 and all(re.fullmatch(r"[\w.+-]+\+0x[0-9a-f]+", frame) for frame in fault["stack"])
    assert fault["stack"][-2].startswith("libc.so")


def test_signatures_with_and_without_ptrace(prepare):
    case = prepare("aarch64-flags")
    signatures = [{crash(case, flag, **options)["signature"] for options in ({}, {}, WITHOUT_PTRACE, WITHOUT_PTRACE)}
                  for flag in ("-icp=all", "-inline-all")]
    assert len(signatures[0]) == len(signatures[1]) == 1 and signatures[0] != signatures[1]
    dumped, traced = (crash(case, "-icp=all", **options)["stack"][0] for options in (WITHOUT_PTRACE, {}))
    assert traced == f"llvm-{dumped}"  # The dump names the module after argv[0].


def test_where_a_hung_bolt_spins(prepare):
    fault = crash(prepare("compressed-dwarf5"), "-update-debug-sections")
    assert fault["kind"] == "hang" and sum(frame.startswith("llvm-bolt+") for frame in fault["stack"]) > 3


def test_healthy_runs_are_not_traced(healthy):
    bolt = healthy.wrapped_bolt("grep TracerPid /proc/$$/status >>tracers")
    healthy.guard(*healthy.args, bolt)
    healthy.guard("check", *healthy.args, bolt)
    assert (healthy / "tracers").read_text().split() == ["TracerPid:", "0"] * 2


@pytest.mark.parametrize("name, flags, verdict, change", [
    ("red-zone", [], "yes", None), ("red-zone", ["-use-gnu-stack"], "yes", "drop -use-gnu-stack"),
    ("red-zone", ["-frame-opt=hot"], "risky", "Drop -frame-opt"),
    ("no-relocations", ["-reorder-functions=cdsort"], "no", "--emit-relocs"), ("go-runtime", [], "no", "Go code")])
def test_the_answer_comes_first(prepare, name, flags, verdict, change):
    result = prepare(name).guard("inspect", "app", "-data=app.fdata", *flags)
    answer, lines = result.report["answer"], result.stdout.splitlines()
    assert answer["verdict"] == verdict and lines[0] == answer["message"] and lines[0].lower().startswith(verdict)
    assert change in lines[1] and change in answer["changes"][0] if change else answer["changes"] == []


LFS_POINTER = "printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%064d\\nsize 512\\n' 7"


@pytest.mark.parametrize("name", ["app", "app.fdata"])
@pytest.mark.parametrize("make, words", [
    ("gzip", "is compressed with gzip"), ("xz", "is compressed with xz"), (LFS_POINTER, "is a Git LFS pointer")])
def test_a_stand_in_for_a_file_is_called_what_it_is(healthy, name, make, words):
    healthy.sh(f"{make} <{name} >x; cat x >{name}")
    inspected, dropped_in = healthy.guard("inspect", *healthy.args), healthy.guard(*healthy.args)
    assert inspected.returncode == 1 and f"{name} {words}" in inspected.stdout.splitlines()[1]
    assert dropped_in.returncode == 1 and f"{name} {words}" in dropped_in.stderr


def test_locals_that_lto_renamed_are_not_stale(healthy):
    (healthy / "hot.c").write_text(
        "static __attribute__((noinline)) long spin(long n) { volatile long s = 0; while (n--) s += n; return s; }\n"
        "long enter(long n) { return spin(n); }\nconst char *stamp = STAMP;\n")
    (healthy / "use.c").write_text("long enter(long); int main(int c, char **v) { return !enter(9999 + c); }\n")
    build = "clang-19 -O2 -flto=thin -fuse-ld=lld -Wl,-q use.c hot.c -DSTAMP='\"{}\"' -o app; nm app | grep -o 'spin.llvm.*'"
    first = healthy.sh(build.format("monday"))
    healthy.sh(f"{real_bolt()} app -instrument -instrumentation-file=$PWD/p -o counted; ./counted")
    assert healthy.sh(build.format("tuesday")) != first

    assert "stale" not in healthy.bare("app", "-o", "x", "-data=p").stderr
    assert "stale-profile" not in hazards(healthy.guard("inspect", "app", "-data=p").report)
