"""`explain`, on logs that the real tools make."""

import html
import json
import re
import shutil
import subprocess
import textwrap

import pytest
from support import BOLTGUARD, INLINING_PAIR, ROOT, VERSIONS, blamed, hazards, real_bolt, run


def log_of(case, *argv, **options):
    return case.run(*argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options).stdout


def each_line(form):
    return lambda log: "".join(form.format(line) for line in log.splitlines())


PASTED = {
    "plain": str,
    "make": lambda log: f"make[1]: Entering directory '/b'\n{log}make[1]: *** [Makefile:9: stamp] Fehler 139\n",
    "github": each_line("2026-03-04T05:06:07.1234567Z {}\n"),
    "gitlab": each_line("2026-03-04T05:06:07.123456Z 01E {}\n"),
    "jenkins": each_line("[12:34:56] [build] {}\n"),
    "docker": each_line("#14 71.52 {}\n"),
    "job": each_line("cpython-3.13> {}\n"),
    "quoted": each_line("> {}\n"),
    "colour": each_line("\x1b[0;1;31m{}\x1b[0m\n"),
    "crlf": each_line("{}\r\n"),
    "html": lambda log: html.escape(log).replace("-", "&#45;"),
    "syslog": each_line("Mar  4 05:06:07 builder make[812]: {}\n"),
    "double-spaced": each_line("{}\n\n"),
    "latin-1": lambda log: "Speicherzugriffsfehler \udce4\n" + log,
}


@pytest.mark.parametrize("form", PASTED)
def test_the_inlining_crash(crashing, form):
    log = log_of(crashing, real_bolt(), *crashing.args)
    result = crashing.guard("explain", input=PASTED[form](log))
    report = result.report
    assert result.returncode == 0 and blamed(report) == [("crash", [])]
    assert report["tool"] == {"program": "llvm-bolt", "version": "19", "arguments": crashing.args}
    assert (report["hazards"][0]["id"], report["hazards"][0]["flags"]) == ("dwarf5-cross-unit-inlining", INLINING_PAIR)
    assert "the frame optimizer had finished" in result.stdout and "not confirmed" in result.stdout


def test_the_suggested_bisection_settles_it(crashing):
    (crashing / "log").write_text(log_of(crashing, real_bolt(), *crashing.args))
    command = crashing.guard("explain", "log").report["explanation"]["next_command"]
    assert blamed(crashing.guard(*command.split()[1:]).report) == [("crash", INLINING_PAIR)]


TITLES = [
    "BOLT-ERROR: library not found\n\n{}",
    "BOLT-ERROR: input file was processed by BOLT\n{}",
    "llvm-bolt segfaults with -o out -inline-all (Segmentation fault)\n\n```\n{}\n```\n\nLast week it was Killed.\n",
    "[BOLT] Assertion `Size && \"empty\"' failed in perf2bolt\n\nSome get \"BOLT-ERROR: library not found\", but I get:\n\n{}",
    "# LLVM ERROR: out of memory?\n{}\n\nIs this the same as `BOLT-ERROR: parent function not found for f.cold`?\n",
]
INLINING = "dwarf5-cross-unit-inlining"
# Every case whose run of BOLT fails, or says that it has lost the profile.
FAILING = [
    ("aarch64-flags", (22, 19, 16, 15), "crash", "x86-only-pass", []),
    ("aarch64-skip-main", (16, 15), "crash", None, []),
    ("asm-strings", (19, 16, 15), "error", "data-in-code", ["variant_name"]),
    ("bat-samples", VERSIONS, "error", "untidy-profile", []),
    ("blank-line-profile", VERSIONS, "bad-output", "untidy-profile", []),
    ("cold-parent", (19, 22), "error", "cold-fragments", ["measure.cold/1"]),
    ("compressed-dwarf4", (16, 15), "crash", None, []),
    ("compressed-dwarf5", (19, 22, 16, 15), "hang", "compressed-debug-sections", []),
    ("computed-gotos", (19,), "error", "computed-gotos", ["interpret"]),
    ("cross-instrument", (19, 22), "error", "runtime-of-other-machine", []),
    ("cross-instrument", (16, 15), "crash", "aarch64-instrumentation", []),
    ("inline-across-units", (19, 16, 15), "crash", INLINING, []),
    ("internal-calls", (19,), "crash", None, []),
    ("many-culprits", (19, 16, 15), "crash", INLINING, []),
    ("no-relocations", (19, 22, 16, 15), "error", "no-relocations", []),
    ("old-bolt", (16, 15), "error", "flag-of-other-version", []),
    ("pac-ret", (15,), "error", "unknown-unwind-rules", ["main"]),
    ("riscv", (22, 19), "error", "dynamic-relocations-overflow", []),
    ("shared-library", (19, 16, 15), "crash", INLINING, []),
    ("split-dwarf-path", (19,), "error", "dwo-path", []),
    ("stale-profile", (19, 22, 16, 15), "error", "stale-profile", []),
    ("static-instrument", (16, 19, 22, 15), "error", "static-instrumentation", []),
    ("torn-profile", (19, 22, 16, 15), "error", "torn-profile", []),
    ("two-faults", (19,), "crash", INLINING, []),
]


def run_by_hand(case):
    command = f"{real_bolt(case.version)} " + " ".join(case.args).replace(" -data", " \\\n  -data")
    return command, log_of(case, "sh", "-c", f"timeout -s KILL 60 {command} 2>&1 | head -c 50000")


def verdict(case, log):
    report = case.guard("explain", input=log).report
    suspect = report["hazards"][0]["id"] if report["hazards"] else None
    return report["faults"][0]["kind"], suspect, report["faults"][0]["functions"], report["tool"]


@pytest.mark.parametrize("name, version, kind, suspect, functions", [
    pytest.param(name, version, *rest, id=f"{name}-{version}", marks=[pytest.mark.slow] * (version != versions[0]))
    for name, versions, *rest in FAILING for version in versions])
def test_the_corpus_alone_in_a_build_and_under_titles(prepare, name, version, kind, suspect, functions):
    case = prepare(name, version)
    command, log = run_by_hand(case)
    if suspect == "x86-only-pass" and None in (verdict(case, log)[1], verdict(case, f"$ {command}\n{log}")[1]):
        command, log = run_by_hand(case)  # These passes run into undefined code, and rarely end elsewhere.
    earlier = f"{real_bolt(version)} app -o other\nBOLT-INFO: Target architecture: x86_64\nBOLT-INFO: setting _end to 0x9\n"
    alone, typed = verdict(case, log), verdict(case, f"$ {command}\n{log}")
    assert alone[:3] == typed[:3] == (kind, suspect, functions)
    assert typed[3] == {"program": "llvm-bolt", "version": str(version), "arguments": " ".join(case.args).split()}
    assert verdict(case, f"{earlier}{command}\n{log}\nerror: build failed\n") == typed
    for title in TITLES:
        assert verdict(case, title.format(log)) == alone, title
        assert verdict(case, title.format(f"$ {command}\n{log}")) == typed, title


def test_a_silent_fault_is_sent_to_verify(prepare):
    case = prepare("folded-addresses")
    command, log = run_by_hand(case)
    for title in ["{}", *TITLES]:
        result = case.guard("explain", input=title.format(f"$ {command}\n{log}"))
        assert result.returncode == 1 and result.report["explanation"]["advised_command"] == "boltguard verify app app.out"
    result = case.guard("explain", input=f"$ {command}\n{log}$ ./app.out\nSegmentation fault (core dumped)\n")
    assert blamed(result.report) == [("bad-output", [])] and not hazards(result.report)
    assert "-icf=1" in result.report["explanation"]["flags"]
    assert case.guard(*result.report["explanation"]["advised_command"].split()[1:]).returncode == 1


def test_errors_that_bolt_survives_are_no_failure(prepare):
    case = prepare("static-instrument", 16)
    log = log_of(case, "./bolt", "app", "-o", "x")
    result = case.guard("explain", input=log)
    assert "BOLT-ERROR" in log and result.returncode == 1 and "carried on after 4 lines" in result.stdout


@pytest.mark.parametrize("name, version", [("cold-parent", 19), ("computed-gotos", 19), ("asm-strings", 19), ("old-bolt", 16)])
def test_the_advice_works(prepare, name, version):
    case = prepare(name, version)
    command, log = run_by_hand(case)
    report = case.guard("explain", input=f"{command}\n{log}").report
    command = command.replace("\\\n", "")
    for change in report["hazards"][0]["changes"]:
        if copying := change.partition("a copy: ")[2]:
            command = f"{copying}; " + command.replace(" app ", " app.copy ")
        elif match := re.fullmatch(r"for (.*), write (.*)|drop (.*)", change):
            command = command.replace(match[1] or match[3], match[2] or "")
        else:
            command += change.removeprefix("add")
    case.sh(command)
    assert case.passes_check() and report["explanation"]["next_command"] is None
    (case / "app.out").unlink()
    assert case.guard(*report["explanation"]["advised_command"].split()[1:]).returncode == 0 and case.passes_check()


@pytest.mark.parametrize("command, tool, suspect", [
    ("llvm-bolt app -o x -reorder-blokcs=ext-tsp", "llvm-bolt", "refused-option"),
    ("llvm-bolt app -data=app.fdata", "llvm-bolt", "missing-option"),
    ("llvm-bolt app app.fdata main.c -o x", "llvm-bolt", "wrong-inputs"),
    ("llvm-bolt app -o x -data=none", "llvm-bolt", "missing-file"),
    ("llvm-bolt app -o no/x", "llvm-bolt", "unwritable-file"),
    ("llvm-bolt main.c -o x", "llvm-bolt", "unreadable-input"),
    ("llvm-bolt app -o x -strict -lite", "llvm-bolt", "conflicting-options"),
    ("llvm-bolt app -o x -funcs=a -skip-funcs=b", "llvm-bolt", "skip-funcs-with-funcs"),
    ("llvm-bolt-7 app -o x", "llvm-bolt", "tool-not-found"),
    ("llvm-bolt app -o x; llvm-bolt x -o y", "llvm-bolt", "already-processed"),
    ("strip app; llvm-bolt app -o x", "llvm-bolt", "stripped-input"),
    ("gcc -fsanitize=address -static-libasan main.c leaf.c -o app; llvm-bolt app -o x", "llvm-bolt", "instrumented-input"),
    ("llvm-bolt app -o x -instrument -runtime-instrumentation-lib=none.a", "llvm-bolt", "runtime-library-path"),
    ("perf2bolt app -p main.c -o x", "perf2bolt", "unreadable-recording"),
    ("echo '1 a 0 1 b 0 0 x' >torn.fdata; merge-fdata app.fdata torn.fdata >x", "merge-fdata", "torn-raw-profile"),
    ("echo no_lbr >other.fdata; echo boltedcollection >>b.fdata; merge-fdata app.fdata b.fdata >x", "merge-fdata", "profiles-of-different-kinds")])
def test_mistakes_get_a_cause_and_no_bisection(healthy, command, tool, suspect):
    log = log_of(healthy, "sh", "-xc", command, env={"PATH": "/usr/lib/llvm-19/bin:/usr/bin"})
    result = healthy.guard("explain", input=log)
    assert (result.report["tool"]["program"], result.report["hazards"][0]["id"]) == (tool, suspect)
    assert result.report["tool"]["arguments"] and "bisect" not in result.stdout


def pasted(name):
    return (ROOT / "tests/logs" / f"{name}.log").read_text()


@pytest.mark.parametrize("name, suspects, functions, said, unsaid", [
    ("github-issue", [INLINING], [], ["llvm-bolt 19.1.7", "command:  llvm-bolt tinyvm -o", "SIGSEGV", "while emitting"], []),
    ("ci-timestamps", ["cold-fragments"], ["scan_block.cold/1"],
     ["command:  llvm-bolt build/gateway -o", "parent function not found", "no rebuild", "--strip-symbol=scan_block.cold "], ["##[error]"]),
    ("rpmbuild-mock", ["computed-gotos"], ["eval_loop/1"], ["unable to get new address", "while writing"], ["Bad exit", "Exception"]),
    ("cargo-opt-dist", ["flag-of-other-version"], [],
     ["-dyno-stats\n", "'cdsort'", "'cdsplit'", "'all'", "=hfsort+", "drop -split-strategy", "write -icf=1"], ["`", "[at"]),
    ("assertion", ["misread-jump-table"], [], ["crash", "JT label should match", "while building the CFG", "command:  llvm-bolt ledgerd"], []),
    ("cannot-relax-adr", ["aarch64-adr-relaxation"], ["decode_frame/1", "block_cipher_neon"],
     ["-skip-funcs=decode_frame/1,block_cipher_neon"], []),
    ("runtime-library", ["runtime-library-path", "runtime-library-missing"], [],
     ["/usr/lib/libbolt_rt_instr.a", "libbolt-N-dev", "after the passes"], ["bisect"]),
    ("perf2bolt-mismatch", ["recording-of-other-build"], [],
     ["perf2bolt (version unknown) failed", "another build", "Record again", "only if the code is the same"], ["bisect"]),
    ("quoted-title", ["bpf-atomic-store"], ["reset"], ["@packets", "node:     AtomicStore", "-mcpu=v4"], ["plain store"])])
@pytest.mark.sanitized
def test_logs_as_people_paste_them(healthy, name, suspects, functions, said, unsaid):
    for form in ("plain", "github", "quoted", "crlf", "html"):
        result = healthy.guard("explain", input=PASTED[form](pasted(name)))
        assert list(hazards(result.report)) == suspects and result.report["faults"][0]["functions"] == functions, form
        assert [text for text in said if text not in result.stdout] == [text for text in unsaid if text in result.stdout] == []


def test_the_stack_alone_names_the_suspect(healthy):
    log = "".join(line for line in pasted("github-issue").splitlines(True) if "-o tinyvm.bolt" not in line)
    assert verdict(healthy, log)[:2] == ("crash", INLINING)


@pytest.mark.parametrize("name", ["assertion", "rpmbuild-mock", "cannot-relax-adr"])
@pytest.mark.parametrize("width", [72, 80, 120])
def test_wrapped_lines(healthy, name, width):
    lines = (textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in pasted(name).splitlines())
    wrapped, whole = (healthy.guard("explain", input=log).report for log in ("\n".join(lines), pasted(name)))
    assert all(wrapped[key] == whole[key] for key in ("tool", "hazards"))
    assert all(wrapped["faults"][0][key] == whole["faults"][0][key] for key in ("kind", "functions", "stage"))


@pytest.mark.parametrize("form", [
    "dev@box:~/my build$ sudo time llvm-bolt app -o 'app out' -icf 2>&1 | tee log\n{}",
    "cd build && for bin in app; do \\\n  merge-fdata a.fdata >b.fdata; \\\n  llvm-bolt app -o \"app out\" -icf; \\\ndone\n{}",
    "{}subprocess.CalledProcessError: Command '['llvm-bolt', 'app', '-o', 'app out', '-icf']' returned non-zero exit status 1.\n",
    'running: "llvm-bolt" "app" "-o" "app out" "-icf"\n{}',
    "I ran `llvm-bolt app -o 'app out' -icf` and got:\n\n```\n{}```\n",
    "```\n{}```\n\nThe command:\n\n    llvm-bolt app -o 'app out' -icf\n"])
def test_commands_as_they_are_shown(healthy, form):
    log = form.format("BOLT-ERROR: parent function not found for f.cold/1\n")
    assert verdict(healthy, log)[3]["arguments"] == ["app", "-o", "app out", "-icf"]


STACK = "".join(f" #{i} 0x000056033603{i}bd1 (/usr/lib/llvm-16/bin/llvm-bolt+0x1ad{i}bd1)\n" for i in range(4))
START = "BOLT-INFO: Target architecture: aarch64\nBOLT-INFO: pre-processing profile using perf data aggregator\n"
CONVERTING = "PERF2BOLT: Starting data aggregation job for perf.data\n" + START


@pytest.mark.parametrize("log, said", [
    (f"Stack:\n```\n{STACK}```\n", "llvm-bolt 16 failed"),
    (f"Stack:\n```\n{STACK}```\nAll of it:\n```\nllvm-bolt a -o b\n{START}{STACK}```\n", "command:  llvm-bolt a -o b"),
    (f"I get\n```{START}BOLT-ERROR: library not found: x.a```\n", "library not found: x.a)"),
    (f"clang version 17.0.4\n{START}not implemented\nUNREACHABLE executed at Builder.h:15!\n", "not implemented"),
    (f"clang version 17.0.4\n{START}BOLT-ERROR: no\n", "llvm-bolt (version unknown)"),
    (f"$ perf2bolt -p p -o f `which app`\n{CONVERTING}Error reading BOLT data input file: line 1, column 4: malformed field\n",
     "unknown-sample-format"),
    (f"{CONVERTING}PERF-ERROR: return code 255\nfailed to process type: 70\n", "failed to process type"),
    ("# RUN: at line 9\nllvm-bolt a -o b\n# .---command stderr---\n# | BOLT-ERROR: invalid reserved space boundaries\n", "llvm-bolt a -o b"),
    ("$ llvm-bolt a -o b\nstdout: none\nstderr: BOLT-ERROR: library not found\n", "llvm-bolt a -o b"),
    ("$ llvm-bolt a -o b\nKilled\n", "no-memory"),
    ("#0  0x0000555556 in llvm::bolt::ShrinkWrapping::perform(bool) ()\n", "flags:    -frame-opt")])
def test_other_shapes(healthy, log, said):
    result = healthy.guard("explain", input=log)
    assert result.returncode == 0 and said in result.stdout and "only a title" not in result.stdout


ASSERTED = "llvm-bolt: /src/bolt/lib/Core/X.cpp:9: void f(): Assertion `{}' failed.\n"
FRAME = " #7 0x0000555556 llvm::bolt::{} (/bin/llvm-bolt+0x1d7abaf)\n"
COMMAND = "$ llvm-bolt-19 a -o b -update-debug-sections -inline-all -frame-opt=hot -split-functions\n"
OVERFLOW = "BOLT-INFO: Target architecture: {}\nBOLT-ERROR: Offset overflow for {}\n"


@pytest.mark.parametrize("log, suspects, flags, said, unsaid", [
    (OVERFLOW.format("x86_64", "dynamic relocation"), ["dynamic-relocations-overflow"], [], "IRELATIVE", "RISC-V"),
    (OVERFLOW.format("riscv64", "dynamic relocation"), ["dynamic-relocations-overflow"], [], "RISC-V", "IRELATIVE"),
    (OVERFLOW.format("x86_64", "relr.dyn section"), ["packed-relocations-overflow"], [], "pack-relative-relocs", "RISC-V"),
    (COMMAND + ASSERTED.format('!StateStack.empty() && "corrupt CFI stack"'), ["unknown-unwind-rules"], [], "bisect", "DWARF 5"),
    (COMMAND + ASSERTED.format("__n < this->size()") + FRAME.format("SplitFunctions::splitFunction()"), [], ["-split-functions"],
     "splits cold code", "DWARF 5"),
    (FRAME.format("ShrinkWrapping::perform(bool)"), [], ["-frame-opt"], "Drop that flag", "AArch64"),
    (CONVERTING + FRAME.format("BinaryFunction::disassemble()"), [], [], "boltguard bisect BINARY -lite=0", "Suspect")])
def test_a_known_fault_is_named_only_on_its_own_evidence(tmp_path, log, suspects, flags, said, unsaid):
    result = run([BOLTGUARD, "explain", "--guard-report=report.json"], tmp_path, input=log)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (list(hazards(report)), report["explanation"]["flags"]) == (suspects, flags)
    assert said in result.stdout and unsaid not in result.stdout


def test_later_failures_and_mere_quotations_are_marked(healthy):
    result = healthy.guard("explain", input=pasted("runtime-library") + pasted("ci-timestamps"))
    assert "parent function" in result.report["explanation"]["later_errors"][0] and "later:" in result.stdout
    result = healthy.guard("explain", input='It stops with "BOLT-ERROR: library not found" for me.\n')
    assert result.report["explanation"]["quoted"] and "runtime-library-missing" in hazards(result.report)


def test_every_message_that_names_a_hazard_names_a_known_one():
    table = (ROOT / "wrapper/explain/message_table.c").read_text()
    named = set(re.findall(r'\.id = "([\w-]+)"(?:}|, \.)', table))
    assert named and named <= set(re.findall(r"^  (\S+) \(", run([BOLTGUARD, "help", "hazards"], ROOT).stdout, re.M))


def test_a_log_without_a_failure(healthy):
    for log in ("", "main.c:3:1: error: expected ';'\n", log_of(healthy, "./bolt", *healthy.args)):
        result = healthy.guard("explain", input=log)
        assert result.returncode == 1 and "No failure" in result.stdout


def clang_command(case, source):
    shutil.copy(ROOT / "tests/compiler-crashes" / source, case.folder)
    return ["clang-19", "-g", "-O2", "-Wall", "-DX=1", "-target", "bpf", "-c", source, "-o", "out.o"]


@pytest.mark.parametrize("source, node, function, advice", [
    ("atomic-sub.c", "AtomicLoadSub", "leave", "-mcpu=v3"),
    ("atomic-store.c", "AtomicStore", "reset", "clang 22 and -mcpu=v4")])
def test_bpf_crashes(healthy, source, node, function, advice):
    log = log_of(healthy, *clang_command(healthy, source), "-fno-crash-diagnostics")
    result = healthy.guard("explain", input=html.escape(log))
    assert result.report["explanation"]["node"] == node and result.report["faults"][0]["functions"] == [function]
    assert result.report["faults"][0]["pass"] == "BPF DAG->DAG Pattern Instruction Selection"
    assert result.stdout.startswith("clang 19") and advice in result.stdout


@pytest.mark.parametrize("source", ["atomic-sub.c", "atomic-store.c"])
def test_bisecting_clang(healthy, source):
    command = [*clang_command(healthy, source), "-MD", "-MF", "out.d"]
    healthy.sh("echo earlier >out.o; mkdir tmp")
    before = healthy.listing()
    result = healthy.guard("bisect", "--", *command, env={"TMPDIR": str(healthy / "tmp")})
    assert result.returncode == 0 and blamed(result.report) == [("crash", ["-target bpf"])]
    assert healthy.listing() == before and (healthy / "out.o").read_text() == "earlier\n"
    assert healthy.guard("bisect", "--", *command[:5], *command[7:]).returncode == 1


def test_bisecting_llc_and_lld(healthy):
    healthy.sh(" ".join(clang_command(healthy, "atomic-sub.c")[:-2]) + " -emit-llvm -S -o x.ll")
    before = healthy.listing()
    report = healthy.guard("bisect", "--", "llc-19", "-O1", "-mcpu", "v1", "x.ll").report
    assert blamed(report) == [("crash", [])] and healthy.listing() == before
    healthy.sh("clang-19 -c -fPIC main.c")
    report = healthy.guard("bisect", "--", "ld.lld-19", "--fatal-warnings", "-z", "nosuch", "-O1", "-shared",
                           "main.o", "-o", "x").report
    assert blamed(report) == [("error", ["--fatal-warnings", "-z nosuch"])]


@pytest.mark.parametrize("arguments, status, message", [
    ("-O2 -c missing.c", 1, "no such file"), ("-c main.c leaf.c", 125, "one source file")])
def test_a_mistake_in_a_tools_command(healthy, arguments, status, message):
    result = healthy.guard("bisect", "--", "clang-19", *arguments.split())
    assert result.returncode == status and message in result.stderr
