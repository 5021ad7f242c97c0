"""Mends of a copy of the symbol table or the profile, which need no test and lose nothing."""

import pytest
from support import changes, real_bolt


def assert_mended(case, *untouched):
    before = [(case / name).read_bytes() for name in untouched]
    result = case.rescue()
    assert changes(result.report) == ([], [], [], 1), result.stderr
    assert [(case / name).read_bytes() for name in untouched] == before
    return result


@pytest.mark.parametrize("version", [19, 22])
@pytest.mark.parametrize("name", ["cold-parent", "bat-samples"])
def test_case_is_repaired(prepare, name, version):
    assert assert_mended(prepare(name, version), "app", "app.fdata").report["trials"] <= 6


@pytest.mark.parametrize("version", [19, 22])
def test_orphans_of_one_name_each_find_their_parent(prepare, version):
    case = prepare("cold-parent", version)
    case.sh("""
        gcc -O2 -c main.c -o other.o
        objcopy --redefine-sym measure=sse_measure --redefine-sym main=other --weaken other.o
        gcc -Wl,--emit-relocs main.o other.o -o app
        echo '0 [unknown] 0 1 sse_measure 0 0 10' >>app.fdata""")
    assert_mended(case, "app")


def test_fragment_that_nothing_jumps_to_is_not_given_a_parent(prepare):
    case = prepare("cold-parent")
    case.sh("objcopy --redefine-sym complain=lost.cold app")
    result = case.guard(*case.args)
    assert result.returncode == 1 and "parent function not found" in result.stderr


def with_yaml_of_bolt_22(case):
    case.sh(f"""
        timeout -s KILL 60 {real_bolt(22)} app -o /dev/null -data=app.fdata -w new.yaml
        mv new.yaml app.fdata""")
    profile = case / "app.fdata"
    text = profile.read_text().replace("    nblocks:", "    inline_tree: [ { g: 1 }, { } ]\n    nblocks:")
    profile.write_text(text.replace("\n...", "\npseudo_probe_desc:\n  gs: [ 1 ]\n..."))


def test_keys_of_a_newer_bolt_are_left_out(prepare):
    case = prepare("strip-after")
    case.flags.append("-use-gnu-stack")  # Its check strips.
    assert case.bare(*case.args, "-w", "whole.yaml").returncode == 0
    with_yaml_of_bolt_22(case)
    case.flags += ["-w", "mended.yaml"]
    assert_mended(case, "app.fdata")
    whole, mended = ((case / name).read_text().split("functions:")[1] for name in ("whole.yaml", "mended.yaml"))
    assert mended == whole
