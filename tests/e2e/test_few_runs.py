"""A failure that names its cause takes no search, and the cost that is printed is the true one."""

import pytest

from support import changes

STATIC_PIE = "gcc -O2 -static-pie -Wl,-q,-z,pack-relative-relocs main.c -o app"


def test_a_profile_that_cannot_be_read(prepare):
    assert prepare("bat-samples").rescue("--guard-jobs=1").report["trials"] <= 4


def test_risc_v_at_a_fixed_address_says_what_it_loses(prepare):
    result = prepare("riscv", 22).rescue("--guard-jobs=1")
    assert result.report["trials"] <= 25
    assert "-relocs=0" in changes(result.report)[1]
    assert result.report["gain_kept"] == 1 and result.report["work_kept"] < 0.5
    assert "keeps 100" not in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("version", [19, 22])
def test_a_static_pie_with_packed_relocations_keeps_relocation_mode(prepare, version):
    case = prepare("red-zone", version)
    case.sh(f"{STATIC_PIE}; ./app >expected; echo '0 [unknown] 0 1 main 0 0 1' >app.fdata")
    case.flags[:] = ["-lite=0", "-reorder-blocks=ext-tsp"]
    report = case.rescue("--guard-jobs=1").report
    assert report["trials"] <= 20 and changes(report)[:2] == ([], [])


def test_inspect_says_why_an_output_will_double(prepare):
    case = prepare("red-zone")
    assert "-no-huge-pages avoids that" in case.guard("inspect", "app").stdout
    assert case.guard("inspect", "app", "-no-huge-pages").report["facts"]["elf"]["growth"] is None


def test_a_pass_of_another_machine_goes_though_its_crash_does_not_repeat(prepare):
    case = prepare("aarch64-flags", 22)
    case.flags[:] = ["-reorder-blocks=ext-tsp", "-frame-opt=hot"]
    bolt = case.wrapped_bolt('has -frame-opt=hot && { [ $number = 1 ] && kill -SEGV $$; echo "BOLT-ERROR: $((number % 2))" >&2; exit 1; }')
    assert changes(case.rescue(bolt, "--guard-jobs=1").report)[:3] == (["-frame-opt=hot"], [], [])
