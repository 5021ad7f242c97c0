"""`inspect`, and the evidence from a crashed or hung BOLT."""

import random
import re

import pytest
from support import VERSIONS, hazards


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


def test_a_binary_that_libdwarf_cannot_read_still_gets_its_run(healthy):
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
    # Without a symbolizer BOLT's own dump has no offsets, so these can only come from ptrace.
    fault = crash(case, "-icp=all", env={"LLVM_DISABLE_SYMBOLIZATION": "1", "PATH": "/bin-none"})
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
