"""Every hazard is foreseen by `inspect`, or recognised when it strikes."""

import re

import pytest
import test_corpus
from support import BOLTGUARD, ROOT, hazards, real_bolt, run

AARCH64_DEBUG = "aarch64-linux-gnu-gcc -O2 -gdwarf-5 -Wl,-q main.c -o app"

# Case (with a version, if not 19), setup, arguments, hazard, part of its message.
FORESEEN = [
    ("torn-profile", "", "-data=app.fdata", "torn-profile", "line 21 (too many fields)"),
    ("blank-line-profile", "", "-data=app.fdata", "untidy-profile", "line 2 (blank line)"),
    ("red-zone", "", "-skip-funcs=checksum,main,absent", "skip-funcs-local-name", "write checksum/1 for checksum."),
    ("red-zone", "echo '1 main 4 1 other 0 0 9' >p", "-data=p", "stale-profile", "50%"),
    ("red-zone", "echo '1 main ffff 1 main 0 0 9' >p", "-data=p", "stale-profile", "0%"),
    ("red-zone", "", "-data=missing", "unreadable-profile", "No such file"),
    ("red-zone", "cp main.c app", "", "unreadable-input", "not an ELF file"),
    ("red-zone", "strip app", "", "stripped-input", ""),
    ("red-zone", "./bolt app -o x; mv x app", "", "already-processed", ""),
    ("red-zone", "", "-funcs=a -skip-funcs=b", "skip-funcs-with-funcs", ""),
    ("red-zone", "", "-use-gnu-stack", "gnu-stack-consumed", "PT_GNU_STACK"),
    ("red-zone", "", "-frame-opt=hot -split-functions -split-strategy=cdsplit", "frame-opt-cdsplit", ""),
    ("red-zone", "", "-instrument", "instrument-shared-profile", ""),
    ("red-zone", "", "-instrument", "runtime-library-path", ""),
    ("red-zone", "gcc -g -gdwarf64 main.c -o app", "-update-debug-sections", "dwarf64", "1 of 1"),
    ("computed-gotos", "", "-update-debug-sections", "gcc-dwarf5-file-tables", "1 of 1"),
    ("computed-gotos", "", "-use-old-text", "computed-gotos-old-text", "interpret"),
    ("computed-gotos", "gcc -O2 -pie -fPIE -Wl,-q,-z,pack-relative-relocs main.c -o app", "", "computed-gotos", "interpret"),
    ("computed-gotos", "gcc -O2 -pie -fPIE -Wl,-q,-z,pack-relative-relocs main.c -o app", "", "packed-relocations", ""),
    ("computed-gotos 22", "gcc -O2 -pie -fPIE -Wl,-q,-z,pack-relative-relocs main.c -o app", "", "computed-gotos-packed", "interpret"),
    ("riscv", "", "", "riscv-fixed-address", ""),
    ("riscv", "", "-frame-opt=hot", "x86-only-pass-riscv", ""),
    ("folded-addresses", "gcc -O2 -fno-ipa-icf -pie -fPIE -Wl,-q main.c -o app", "-icf=1", "icf-address-taken",
     "list_length, tuple_length"),
    ("red-zone", "", "-use-aggr-reg-reassign", "aggressive-reg-reassign", ""),
    ("inlined-unwind", "", "-frame-opt=hot", "moved-save-rules", ""),
    ("inlined-unwind", "", "-inline-all", "inlined-unwind-rules", ""),
    ("conditional-tail-call", "", "-frame-opt=hot -indirect-call-promotion=all", "frame-opt-tail-call", ""),
    ("conditional-tail-call", "", "-frame-opt=hot -inline-all", "frame-opt-inlined-tail-call", ""),
    ("pac-ret", "", "", "signed-return-addresses", ""),
    ("red-zone", "gcc -O2 -Wl,-q -Dchecksum=RC4_options main.c -o app", "", "openssl-rc4-options", "RC4_options/1"),
    ("red-zone", "gcc -shared -fPIC -nostartfiles -Wl,-q main.c -o app", "-instrument", "instrument-no-finalizer", ""),
    ("plt-order", "", "", "plt-order", ""),
    ("red-zone", "gcc -O2 -fno-pie -no-pie -Wl,-q main.c -o app", "-plt=all", "needs-bind-now", ""),
    ("go-runtime", "", "", "go-runtime", "Go is not supported"),
    ("riscv-got", "", "", "riscv-got", "survey"),
    ("mold-aarch64-plt 15", "", "", "linker-stubs", "labs$pltgot"),
    ("mold-aarch64-plt 15", "", "", "relaxed-got-loads", "_start"),
    ("cold-parent", "", "", "cold-fragments", "measure.cold"),
    ("aarch64-flags", "", "-inline-all", "aarch64-inlining", ""),
    ("cross-instrument 16", "", "-instrument", "aarch64-instrumentation", ""),
    ("cross-instrument 16", AARCH64_DEBUG, "-update-debug-sections", "aarch64-line-strings", ""),
    ("inline-across-units 15", "", "-update-debug-sections", "dwarf5-addrx", ""),
    ("inline-across-units 15", "printf 'no_lbr\\n1 main 0 9\\n' >p", "-data=p", "no-lbr-lite", ""),
]

# An ADR in a function whose indirect jump BOLT does not understand.
FAR_ADR = """cat >far.s <<END
.globl far
.type far, %function
far: adr x0, main
     cbz x1, 1f
     br x2
1:   ret
.byte 255, 255, 255, 255
.size far, .-far
END
aarch64-linux-gnu-gcc -O2 -Wl,-q main.c far.s -o app"""

# Case, setup, a command that fails, hazard.
RECOGNISED = [
    ("cold-parent", "", "./bolt app -o x", "cold-fragments"),
    ("split-dwarf-path", "", "./bolt app -o x -update-debug-sections", "dwo-path"),
    ("asm-strings", "objcopy --redefine-sym variant_name=RC4_options app", "./bolt app -o x", "openssl-rc4-options"),
    ("cross-instrument", FAR_ADR, "./bolt app -o x", "aarch64-adr-relaxation"),
    ("red-zone", "/usr/lib/llvm-22/bin/llvm-bolt app -o x -data=app.fdata -w p.yaml",
     "./bolt app -o x -data=p.yaml", "profile-of-newer-bolt"),
    # Only a huge input would take the memory, so the last words are added.
    ("red-zone", "", f"{real_bolt()} app -o x -instrument; echo 'LLVM ERROR: out of memory'", "instrument-memory"),
]


def prepared(prepare, name, setup):
    name, _, version = name.partition(" ")
    case = prepare(name, int(version or 19))
    case.sh(setup)
    return case


@pytest.mark.parametrize("name, setup, args, hazard, detail", FORESEEN, ids=[row[3] for row in FORESEEN])
def test_inspect_foresees(prepare, name, setup, args, hazard, detail):
    report = prepared(prepare, name, setup).guard("inspect", "app", *args.split()).report
    assert detail in hazards(report)[hazard]["message"]


@pytest.mark.parametrize("name, setup, command, hazard", RECOGNISED, ids=[row[3] for row in RECOGNISED])
def test_explain_recognises(prepare, name, setup, command, hazard):
    case = prepared(prepare, name, setup)
    log = case.sh(f"{{ {command}; }} 2>&1 || true")
    typed = command.split(";")[0].replace("./bolt", "llvm-bolt")
    assert case.guard("explain", input=f"{typed}\n{log}").report["hazards"][0]["id"] == hazard


def test_every_hazard_has_a_test():
    known = re.findall(r"^  (\S+) \(", run([BOLTGUARD, "help", "hazards"], ROOT).stdout, re.M)
    tested = {row[3] for row in FORESEEN + RECOGNISED} | {row[-1] for row in test_corpus.TABLE}
    tested |= set(re.findall(r"^like (\S+)", "".join(path.read_text() for path in (ROOT / "tests/repros").glob("*.sh")), re.M))
    # These cure without a search: in `make other-bolts`, repros/irelative-both.sh and test_few_runs.py.
    tested |= {"dwo-path-17", "irelative-in-both-tables", "riscv-splitting"}
    assert known and set(known) - tested == set()
