"""Small programs that the real BOLT breaks, or that it changes rightly in a way that is easy to mistake."""

import pytest

from support import BOLTGUARD, ROOT, run

REPROS = ROOT / "tests/repros"


@pytest.mark.parametrize("script", sorted(REPROS.glob("*.sh")), ids=lambda path: path.stem)
def test_holds(script, tmp_path):
    result = run([REPROS / "run", BOLTGUARD, script], tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name, version", [("static-aarch64", 19), ("static-aarch64", 16), ("second-entry-pointer", 16),
                                           ("second-entry-pointer", 15), ("large-code-model", 16), ("large-code-model", 15),
                                           ("riscv-got", 19), ("riscv-got", 22)])
def test_is_rescued_with_no_test(prepare, name, version):
    case = prepare(name, version)
    assert case.bare(*case.args).returncode or not case.passes_check()
    case.rescue()
