"""The manual, the completions and the packages agree with the program."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import BOLTGUARD, ROOT, blamed, run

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


def cpython_recipe(case, marker, make):
    """Runs the recipe with a script for CPython's make, which gets configure's LLVM_BOLT."""
    recipe = next(each for each in recipes("sh") if marker in each)
    (case / "llvm-bolt").symlink_to(BOLTGUARD)
    case.script("configure", 'for word; do [[ $word != LLVM_BOLT=* ]] || echo "$word" >configured; done')
    case.script("make", f"set -e; . ./configured\n{make}")
    case.sh("PATH=$PWD:$PATH\n" + recipe.replace("/usr/local/lib/boltguard", str(case.folder)))


def report_on(case, output):
    return json.loads((case / f"boltguard-{output}.json").read_text())


def test_the_static_cpython_recipe(prepare):
    """Like Python's tests, this `python` fails when two of its functions are folded."""
    case = prepare("folded-addresses")
    (case / "python.c").write_text(
        "int program(void) __asm__(\"__real_main\"); extern void *slots[];\n"
        "int __wrap_main(void) { return program() || slots[0] == slots[1]; }\n")
    case.sh("clang-19 -O2 -g -fno-pie -no-pie -Wl,--emit-relocs,--wrap=main main.c python.c -o python")
    cpython_recipe(case, "--enable-bolt CC=", """
        $LLVM_BOLT python -instrument -instrumentation-file=$PWD/python.fdata -o python.bolt_inst
        ./python.bolt_inst
        $LLVM_BOLT python -o python.bolt -data=python.fdata $(cat args)""")
    assert report_on(case, "python.bolt_inst")["repair"]["skipped_functions"] == []
    assert blamed(report_on(case, "python.bolt")) == [("bad-output", ["-icf=1"])]
    assert case.passes_check("python.bolt") and "GNU_STACK" in case.sh("readelf -l python.bolt")


def test_the_shared_cpython_recipe(prepare, monkeypatch):
    """The launcher starts only with the library preloaded, and BOLT breaks a function in each."""
    case = prepare("shared-library")
    monkeypatch.delenv("BOLTGUARD_MEND")
    library = "libpython3.13.so.1.0"
    (case / "python.c").write_text("unsigned digest(unsigned); int main(void) { return !digest(99); }\n")
    case.sh(f"""clang-19 -O2 -Wl,--emit-relocs python.c ./app -o python.prebolt
                cp app {library}; cp app {library}.prebolt; ln {library} libpython3.13.so
                touch -d yesterday {library}""")
    linked = (case / library).stat().st_mtime_ns
    cpython_recipe(case, "--enable-shared", f"""
        $LLVM_BOLT python.prebolt -o python.bolt -break-funcs=main
        $LLVM_BOLT {library}.prebolt -o {library}.bolt -data=app.fdata -break-funcs=digest
        mv {library}.bolt {library}""")
    assert blamed(report_on(case, "python.bolt"))[0] == ("bad-output", ["-break-funcs=main"])
    assert blamed(report_on(case, f"{library}.bolt"))[0] == ("bad-output", ["-break-funcs=digest"])

    installed = case / "libpython3.13.so"
    assert b".note.bolt_info" in installed.read_bytes() and case.passes_check(installed.name)
    assert installed.stat().st_mtime_ns == linked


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
    linted = run(["lintian", "--allow-root", "--fail-on=error,warning", next(source.glob("build/*.deb"))], ROOT)
    assert linted.returncode == 0, linted.stdout
    shutil.rmtree(source)

    for prefix in (tmp_path / "staged/opt", tmp_path / "deb/usr"):
        assert (prefix / "share/boltguard/report.schema.json").exists()
        result = crashing.run("llvm-bolt", *crashing.args,
                              env={"PATH": f"{prefix}/lib/boltguard:/usr/lib/llvm-19/bin:/usr/bin"})
        assert "was rescued" in result.stderr and crashing.passes_check()
