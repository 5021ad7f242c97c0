"""Mends of the output's program headers, _end and build ID."""

import re

import pytest

STRIPS = ("strip", "eu-strip", "llvm-strip")
FLAGS = ["-reorder-blocks=ext-tsp", "-reorder-functions=hfsort", "-split-functions"]
SHAPES = {"fixed": "-no-pie", "pie": "-pie", "library": "-shared -fPIC -Dmain=run",
          "static": "-static -Wl,--eh-frame-hdr"}


def build_id(case, name):
    return re.search(r"Build ID: (\w+)", case.sh(f"readelf -n {name}"))[1]


def link(case, shape, options):
    case.sh(f"""
        gcc -O2 -gdwarf-4 {SHAPES[shape]} {options} -Wl,--emit-relocs main.c -o app
        printf '0 [unknown] 0 1 %s 0 0 1\\n' walk step >app.fdata""")
    if shape == "library":
        case.sh("""
            echo 'int run(void); int main(void) { return run(); }' >host.c
            cp app copy && gcc host.c ./copy -o host""")


def assert_survives_packaging(case, shape):
    # llvm-strip refuses GNU ld's static executables with relocations, before BOLT too.
    strips = STRIPS[:2] if shape == "static" else STRIPS
    tools = ["cp app.out copy", *(f"{strip} app.out -o copy" for strip in strips),
             "objcopy --only-keep-debug app.out debug\n"
             "objcopy --strip-debug --add-gnu-debuglink=debug app.out copy"]
    for tool in tools:
        result = case.run("sh", "-ec", f"rm -f copy\n{tool}\nchmod +x copy")
        assert (result.returncode, result.stderr) == (0, ""), tool
        printed = case.sh("./host" if shape == "library" else "./copy")
        assert printed == (case / "expected").read_text(), tool
        assert re.search(r"GNU_STACK .* RW  ", case.sh("readelf -lW copy")), tool
    assert build_id(case, "debug") == build_id(case, "copy") == build_id(case, "app.out")


LAYOUTS = [(shape, f"-fuse-ld={linker}") for shape in ("fixed", "pie", "library") for linker in ("bfd", "lld")]
RARER = [*((19, *layout) for layout in LAYOUTS), (22, "static", ""), (19, "pie", "-fuse-ld=gold"),
         (22, "library", "-Wl,--hash-style=sysv"), (16, "pie", "-fuse-ld=lld"), (16, "library", ""),
         (15, "pie", ""), (15, "library", "-fuse-ld=lld")]


@pytest.mark.parametrize("stack", [[], ["-use-gnu-stack"]], ids=["moved", "consumed"])
@pytest.mark.parametrize("version, shape, options", [
    *((22, *layout) for layout in LAYOUTS), *(pytest.param(*row, marks=pytest.mark.slow) for row in RARER)])
def test_output_keeps_its_stack_header_and_survives_strip(prepare, version, shape, options, stack):
    case = prepare("strip-after", version)
    case.flags = FLAGS + stack
    link(case, shape, options)
    case.mend()
    assert_survives_packaging(case, shape)


def test_note_that_code_can_name_does_not_move(prepare):
    case = prepare("strip-after")
    (case / "note.s").write_text("""
        .section .note.mine, "a", @note
        .balign 4
        .globl mine
        mine: .long 4, 0, 1, 0x656d
        .section .note.GNU-stack, ""
    """)
    case.flags = [*FLAGS, "-use-gnu-stack"]
    link(case, "library", "note.s")
    result = case.guard(*case.args, "--guard-effort=quick")
    assert result.report["repair"]["removed"] == ["-use-gnu-stack"], result.stderr
    assert "PT_GNU_STACK is gone" in result.stderr and "warning:  GNU strip" in result.stderr
    assert "GNU_STACK" in case.sh("readelf -lW app.out")


@pytest.mark.parametrize("name, version", [
    ("strip-after", 19), ("debug-frame", 19), ("end-symbol", 15), ("end-symbol", 19), ("end-symbol", 22)])
def test_case_passes_after_one_run(prepare, name, version):
    case = prepare(name, version)
    case.mend()
    assert case.passes_check()


def test_mended_output_has_a_build_id_of_its_own(prepare):
    case = prepare("strip-after")
    assert case.guard(*case.args, "--guard-mend=off").report["outcome"] == "healthy"
    seen = [build_id(case, "app"), build_id(case, "app.out")]

    case.mend()
    first = (case / "app.out").read_bytes()
    seen.append(build_id(case, "app.out"))
    case.sh("cp ../report.json repair.json")
    cache = {"BOLTGUARD_CACHE": str(case.folder.parent / "cache")}
    for args, env in ((["--guard-repair=repair.json"], None), ([], cache), ([], cache)):
        (case / "app.out").unlink()
        result = case.guard(*case.args, *args, env=env)
        assert (case / "app.out").read_bytes() == first, result.stderr

    case.mend("-skip-funcs=walk")
    seen.append(build_id(case, "app.out"))
    assert len(set(seen)) == 4 and {len(one) for one in seen} == {40}
    assert case.run(case.command()[0], "verify", "app", "app.out").returncode == 0


@pytest.mark.parametrize("stack", [[], ["-use-gnu-stack"]], ids=["moved", "consumed"])
def test_headers_are_mended_after_the_unwind_rules(prepare, stack):
    case = prepare("inlined-unwind", 22)
    case.sh("clang-19 --driver-mode=g++ -O2 -fno-pie -no-pie -fuse-ld=lld -Wl,--emit-relocs main.cc -o app")
    case.flags = [flag for flag in case.flags if flag != "-use-gnu-stack"] + stack
    assert case.rescue().report["repair"]["output_mends"] == ["unwind", "program-headers"]
    assert_survives_packaging(case, "fixed")
