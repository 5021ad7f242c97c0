"""The manual, the completions and the packages agree with the program."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import BOLTGUARD, ROOT, run

HELP = run([BOLTGUARD, "help"], ROOT).stdout
OPTIONS = re.findall(r"^  --guard-([a-z-]+)=", HELP, re.M)


def test_the_manuals_tables_are_current(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    assert run([ROOT / "scripts/update-docs", BOLTGUARD, tmp_path / "docs"], ROOT).returncode == 0
    for page in ("usage.md", "hazards.md"):
        assert (tmp_path / "docs" / page).read_text() == (ROOT / "docs" / page).read_text(), "run `make docs`"
    ids = re.findall(r"^  (\S+) \(", run([BOLTGUARD, "help", "hazards"], ROOT).stdout, re.M)
    assert len(ids) == len(set(ids)) > 30
    assert all(f"| `{each}` |" in (ROOT / "docs/hazards.md").read_text() for each in ids)


def test_the_man_page_has_every_option():
    result = run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", Path(BOLTGUARD).with_suffix(".1")], ROOT)
    assert result.stderr == "" and len(OPTIONS) >= 14
    for option in OPTIONS:
        assert f"--guard-{option}=" in result.stdout
        assert "BOLTGUARD_" + option.upper().replace("-", "_") in result.stdout


def test_the_docs_name_no_option_that_does_not_exist():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        assert set(re.findall(r"--guard-([a-z-]+)", page.read_text())) <= set(OPTIONS), page


def test_the_schema_is_one():
    jsonschema.Draft202012Validator.check_schema(json.loads((ROOT / "docs/report.schema.json").read_text()))


@pytest.mark.parametrize("line, expected", [
    ("boltguard insp", ["inspect"]), ("boltguard app --guard-ef", ["--guard-effort="]),
    ("boltguard app --guard-effort=", ["quick", "thorough"]), ("boltguard --guard-report=", [])])
def test_bash_completion(tmp_path, line, expected):
    script = (f'. {ROOT}/packaging/completion.bash; COMP_LINE=$1 COMP_POINT=${{#1}} COMP_CWORD={line.count(" ")}; '
              f'_boltguard {BOLTGUARD}; echo "${{COMPREPLY[@]}}"')
    assert run(["bash", "-c", script, "bash", line], tmp_path).stdout.split() == expected


def test_zsh_completion():
    script = (f'_call_program() {{ shift; "$@" }}; _arguments() {{ print -l -- "$@" }}; words=({BOLTGUARD}); '
              f'() {{ . {ROOT}/packaging/completion.zsh }}')
    specs = run(["zsh", "-fc", script], ROOT).stdout.splitlines()
    assert "--guard-effort=-:value:(quick thorough)" in specs and len(specs) == len(OPTIONS) + 2


def recipes(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)


def test_the_ci_recipes_run(healthy):
    github, gitlab = map(yaml.safe_load, recipes("yaml"))
    steps = [step.get("run", "") for step in github["jobs"]["guard"]["steps"]] + gitlab["bolt"]["script"]
    commands = [step for step in steps if step.startswith("boltguard")]
    healthy.sh(f"mkdir ci; grep -v inline-all args >bolt.flags; {BOLTGUARD} check app --guard-report=ci/bolt.json")
    assert len(commands) == 2
    for command in commands:
        assert healthy.sh(command.replace("boltguard", BOLTGUARD, 1)).startswith("ok")


def test_the_toolchain_recipe(crashing):
    recipe = next(each for each in recipes("sh") if "llvm-bolt.real" in each)
    crashing.sh("mkdir bin; cd bin; ln -s /usr/lib/llvm-19/bin/llvm-bolt .\n"
                + recipe.replace("/usr/local/bin/boltguard", BOLTGUARD))
    assert "was rescued" in crashing.run("bin/llvm-bolt", *crashing.args).stderr
    assert crashing.run("bin/llvm-bolt", "app", "-instrument", "-o", "x").returncode == 0


def test_the_shared_library_recipe(prepare):
    """`python` here is a host that loads the library which the test preloads."""
    case = prepare("shared-library")
    recipe = next(each for each in recipes("sh") if "LD_PRELOAD" in each)
    case.script("python", 'library=$LD_PRELOAD; unset LD_PRELOAD; ./check "$library"')
    command = " ".join(case.command(*case.args, "-o", "libpython.so.bolt", "2>&1"))
    assert "passes --guard-test" in case.sh(recipe + command)


@pytest.mark.slow
def test_installed_from_the_tarball_and_the_deb(crashing, tmp_path):
    def make(folder, *words):
        result = run(["make", "-s", "-j2", "CFLAGS=-O0", *words], folder)
        assert result.returncode == 0, result.stderr

    make(ROOT, "dist", f"BUILD={tmp_path}")
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "source")
    source = next((tmp_path / "source").iterdir())
    make(source, "install", "deb", f"DESTDIR={tmp_path}/staged", "PREFIX=/opt")
    make(source, "install", f"PREFIX={tmp_path}/gone")
    make(source, "uninstall", f"PREFIX={tmp_path}/gone")
    assert not [path for path in (tmp_path / "gone").rglob("*") if not path.is_dir()]
    assert run(["dpkg-deb", "-x", next(source.glob("build/*.deb")), tmp_path / "deb"], ROOT).returncode == 0
    shutil.rmtree(source)

    for prefix in (tmp_path / "staged/opt", tmp_path / "deb/usr"):
        assert (prefix / "share/boltguard/report.schema.json").exists()
        result = crashing.run("llvm-bolt", *crashing.args,
                              env={"PATH": f"{prefix}/lib/boltguard:/usr/lib/llvm-19/bin:/usr/bin"})
        assert "was rescued" in result.stderr and crashing.passes_check()
