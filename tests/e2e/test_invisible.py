"""Healthy runs in odd places, where boltguard must still not be seen."""

import fcntl
import os
import signal
import subprocess
import sys

import pytest
from support import BOLTGUARD, INLINING_PAIR, TEST, assert_invisible, blamed, in_mounts, observe, real_bolt, wait_until


@pytest.mark.parametrize("version", [19, 22])
def test_split_dwarf_4(prepare, version):
    case = prepare("split-dwarf4", version)
    case.bare(*case.args)
    assert_invisible(case, case.args)

    damage = "objcopy --dump-section .debug_line=line $out line.o; : >line; objcopy --update-section .debug_line=line $out"
    report = case.guard("check", *case.args, case.wrapped_bolt(after=damage), "--guard-budget=0.01").report
    assert report["faults"][0]["kind"] == "bad-output"


UNLOADABLE = """--- !ELF
FileHeader: {Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_EXEC, Machine: EM_X86_64, Entry: 0x401000}
ProgramHeaders:
  - {Type: PT_LOAD, Flags: [PF_R, PF_X], VAddr: 0x401000, FirstSec: .text, LastSec: .text}
  - {Type: PT_DYNAMIC, Flags: [PF_R], VAddr: 0x602000, FirstSec: .dynamic, LastSec: .dynamic}
Sections:
  - {Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Address: 0x401000, Content: 31C0C3}
  - Name: .dynamic
    Type: SHT_DYNAMIC
    Flags: [SHF_ALLOC]
    Address: 0x602000
    AddressAlign: 8
    Link: .dynstr
    Entries: [{Tag: DT_NEEDED, Value: 1}, {Tag: DT_STRTAB, Value: 0x700000}, {Tag: DT_NULL, Value: 0}]
Symbols: [{Name: main, Type: STT_FUNC, Section: .text, Value: 0x401000, Size: 3, Binding: STB_GLOBAL}]
DynamicSymbols: [{Name: library, Binding: STB_GLOBAL}]
"""


def test_a_flaw_that_the_input_had_too(prepare):
    case = prepare("inline-across-units", 22)
    case.run("yaml2obj-19", "-o", "app", input=UNLOADABLE, check=True)
    assert_invisible(case, ["app", "-o", "app.out"])


@pytest.mark.parametrize("version", [15, 16])
@pytest.mark.parametrize("linker", ["bfd", "lld-19"])
def test_the_order_of_appended_sections(prepare, version, linker):
    """Enough units to make .debug_aranges larger than the user's note and smaller than ours."""
    case = prepare("inline-across-units", version)
    case.sh(f"""for i in 1 2; do echo "int f$i(void) {{ return $i; }}" >f$i.c; done
                clang-19 -O2 -g -fuse-ld={linker} -Wl,--emit-relocs main.c leaf.c f?.c -o app""")
    script = case.script("script", f'exec {real_bolt(version)} "$@"')
    args = ["app", "-o", "app.out", "-update-debug-sections"]
    assert_invisible(case, args, bolt=script)
    assert_invisible(case, [*args, "-enable-bat"])
    assert_invisible(case, [*args, "-instrument"], bolt=script)


@pytest.mark.parametrize("version", [15, 22])
def test_a_note_without_a_section_header(prepare, version, monkeypatch):
    case = prepare("inline-across-units", version)
    args = ["app", "-o", "app.out", "-remove-symtab"]
    assert observe(case, case.command(*args, "--guard-mend=off"), "app.out")[3] == observe(case, ["./bolt", *args], "app.out")[3]
    monkeypatch.setenv("BOLTGUARD_VERIFY", "basic")
    case.sh("clang-19 -O2 -fuse-ld=lld-19 -Wl,--emit-relocs main.c leaf.c -o app")
    assert_invisible(case, ["app", "-o", "app.out", "-remove-symtab"])


@pytest.mark.parametrize("version", [19, 22])
def test_links_to_bolts_other_modes(prepare, version):
    case = prepare("inline-across-units", version)
    case.sh(f"""mkdir bin far; ln -s {real_bolt(version)} bin/llvm-bolt
                for name in perf2bolt llvm-boltdiff; do ln -s llvm-bolt bin/$name; ln -s ../bin/$name far; done
                nm app | awk '$3 == "scale" {{ print "B X:0", $1, 5, 0 }}' >events""")

    def observe():
        results = [case.run("far/perf2bolt", "app", "-pa", "-p", "events", "-o", "profile"),
                   case.run("bin/llvm-boltdiff", "app", "app", "-data=app.fdata", "-data2=app.fdata"),
                   case.run("bin/perf2bolt", "--help")]
        # Further down, llvm-boltdiff lists equal counts in an order that changes from run to run.
        starts = [(each.returncode, each.stdout[:1000], each.stderr) for each in results]
        return starts, (case / "profile").read_bytes()

    bare = observe()
    assert [status for status, _, _ in bare[0]] == [0, 0, 0]
    case.sh(f"rm profile; cd bin; mv llvm-bolt llvm-bolt.real; ln -s {BOLTGUARD} llvm-bolt")
    assert observe() == bare


def test_a_launcher_with_our_link_first_on_path(crashing):
    crashing.sh(f"mkdir ours real; ln -s {BOLTGUARD} ours/llvm-bolt; ln -s {real_bolt()} real/llvm-bolt")
    path = f"{crashing / 'ours'}:{crashing / 'real'}:/usr/bin:/bin"
    result = crashing.rescue("--guard-bolt=", "--guard-launcher=env", "--guard-effort=quick", env={"PATH": path})
    assert blamed(result.report) == [("crash", INLINING_PAIR)] and "the launcher" not in result.stderr


@pytest.mark.parametrize("folder", ["rw", "ro"])
def test_outputs_that_are_mounted_files(healthy, folder):
    healthy.sh("mkdir box; touch box/out box/report report; head -c 9000000 /dev/zero >mounted")
    prefix = in_mounts(f"""mount --bind -o {folder} box box
                           mount --bind mounted box/out; mount --bind report box/report""")
    args = [*healthy.args, "-o", "box/out"]
    result = healthy.run(*prefix, *healthy.command(*args, TEST, "--guard-mend=off", "--guard-report=box/report"))
    assert result.returncode == 0, result.stderr
    healthy.bare(*args)
    assert len(set(healthy.sh("stat -c %a mounted box/out; cmp mounted box/out").split())) == 1
    assert '"healthy"' in (healthy / "report").read_text()


@pytest.mark.parametrize("long_tmpdir", [False, True])
def test_a_test_that_binds_a_socket(healthy, long_tmpdir):
    folder = healthy / ("long" * 20)
    folder.mkdir()
    bind = "import os, socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 's' * 40)"
    test = f'--guard-test=echo "$TMPDIR" >used; {sys.executable} -c "{bind}" && ./check {{}}'
    result = healthy.guard(*healthy.args, "-o", folder / "out", test, env={"TMPDIR": str(folder) if long_tmpdir else "/tmp"})
    assert result.returncode == 0, result.stderr
    healthy.sh('! test -e "$(dirname "$(cat used)")"')


def test_sigterm_while_the_reader_is_stalled(healthy):
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    command = healthy.command(*healthy.args, healthy.wrapped_bolt("echo news; sleep 0.1; touch stalled"))
    with open(reader), open(writer), subprocess.Popen(command, cwd=healthy.folder, stdout=writer, stderr=writer) as process:
        try:
            wait_until((healthy / "stalled").exists)
            process.terminate()
            assert process.wait(10) == -signal.SIGTERM
        finally:
            process.kill()
    assert not list(healthy.folder.glob(".boltguard-*"))


def test_an_empty_home(crashing):
    crashing.rescue("--guard-effort=quick", env={"BOLTGUARD_CACHE": "", "HOME": "", "XDG_CACHE_HOME": ""})
    assert not (crashing / ".cache").exists()


def test_a_test_that_starts_the_build_again(healthy):
    build = " ".join(healthy.command(*healthy.args))
    healthy.script("build", f'echo >>entries; [ "$(wc -l <entries)" -lt 20 ] || exit 0; exec {build}')
    result = healthy.run("./build", env={"BOLTGUARD_TEST": "./build && ./check {}"})
    assert result.returncode == 125 and "starts the build again" in result.stderr
    assert not (healthy / "app.out").exists()

    (healthy / "entries").unlink()
    assert healthy.run("./build", env={"BOLTGUARD_TEST": "BOLTGUARD_TEST= ./build && ./check {}"}).returncode == 0
