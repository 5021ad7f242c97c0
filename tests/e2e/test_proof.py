"""The proof of rewritten code, and the repairs that go straight to what it names. No test is given."""

import xml.etree.ElementTree as xml

import pytest
from support import blamed, changes, real_bolt

# Case, versions, the most runs.
SILENT = [
    ("red-zone", (22, 19, 16, 15), 4),
    ("folded-addresses", (19, 22, 16, 15), 4),
    ("aarch64-skip-main", (19,), 6),
    ("mold-aarch64-plt", (16, 15), 10),
    ("relative-vtables", (19, 16, 15), None),
    ("readonly-reordered-data", (16, 15), None),
    ("conditional-tail-call", (19, 22), None),
    ("falling-through", (22, 19), None),
    ("internal-call-return", (19,), None),
    ("lock-prefix", (22, 19), 4),
    ("several-entries", (22, 19), None),
    ("plt-order", (22, 15), 3),
    ("dropped-label", (22, 19), 4),
    ("static-key", (22, 19), 4),
    ("section-bounds", (22, 19), None),
    ("cfi-jump-table", (22, 16), None),
    ("cfi-prefix", (22, 19), None),
]
PASSES = [
    "-reorder-blocks=reverse",
    "-reorder-blocks=ext-tsp -split-functions -split-all-cold -split-eh -jump-tables=aggressive",
    "-indirect-call-promotion=all -icp-jump-tables-targets -peepholes=all -plt=all",
    "-reg-reassign -skip-funcs=main,_.*",  # It leaves their .cold parts as they were.
    "-inline-small-functions -tail-duplication=moderate -align-blocks",
    "-relocs=0 -reorder-blocks=ext-tsp",
    "-instrument -instrumentation-file=counts",
]


def optimize(case, *flags):
    result = case.run("timeout", "-s", "KILL", "300", real_bolt(case.version), "app", "-o", "app.out", *flags)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name, version, most_runs", [
    pytest.param(name, version, runs, id=f"{name}-{version}", marks=[pytest.mark.slow] * bool(index))
    for name, versions, runs in SILENT for index, version in enumerate(versions)])
def test_a_silent_fault_is_repaired(prepare, name, version, most_runs):
    report = prepare(name, version).rescue("--guard-jobs=2").report
    assert report["faults"][0]["kind"] == "bad-output"
    assert any(defect["level"] == "error" for defect in report["verification"]["defects"])
    assert most_runs is None or report["trials"] <= most_runs


def test_the_named_function_is_skipped_and_the_flag_is_blamed(prepare):
    report = prepare("red-zone", 22).rescue().report
    assert (blamed(report), changes(report)) == ([("bad-output", ["-frame-opt=hot"])], ([], [], ["checksum/1"], 0))


def test_all_defects_of_one_output_are_repaired_together(prepare):
    case = prepare("red-zone", 22)
    bolt = case.wrapped_bolt()
    report = case.rescue(bolt, "-break-funcs=main", "--guard-effort=quick", "--guard-jobs=1").report
    assert len(report["faults"]) == 2
    assert "main" in case.runs()[1].split("-skip-funcs=")[1] and sorted(changes(report)[2]) == ["checksum/1", "main"]


@pytest.mark.parametrize("version", [19, *(pytest.param(v, marks=pytest.mark.slow) for v in (22, 16, 15))])
def test_go_is_refused_in_one_run(prepare, version):
    case = prepare("go-runtime", version)
    result = case.guard(*case.args)
    assert (result.returncode, result.report["trials"]) == (1, 1)
    assert "Go is not supported" in result.stderr and not (case / "app.out").exists()
    assert case.guard(*case.args, "--guard-allow=unoptimized").returncode == 0 and case.passes_check()


def test_a_finding_shows_both_sides_in_every_form(prepare):
    case = prepare("conditional-tail-call")
    optimize(case, "-data=app.fdata", *case.flags)
    result = case.guard("verify", "app", "app.out")
    lines = result.stdout.splitlines()
    assert result.returncode == 1 and lines[0].startswith("error: code: dispatch+0x")
    assert "jmp %rax" in lines[1] and "jz " in lines[2] and "1 refuted" in lines[-1]

    message = result.report["verification"]["defects"][0]["message"]
    checked = case.guard("check", *case.args, "--guard-junit=junit.xml", env={"GITHUB_ACTIONS": "true"})
    assert checked.returncode == 1
    assert any(line.startswith("::error") and message in line for line in (checked.stdout + checked.stderr).splitlines())
    assert message in xml.tostring(xml.parse(case / "junit.xml").getroot(), encoding="unicode")
    assert case.guard("verify", "app", "app.out", "--guard-verify=basic").returncode == 0


@pytest.mark.parametrize("version", [22, pytest.param(19, marks=pytest.mark.slow)])
@pytest.mark.parametrize("flags", PASSES)
def test_sound_passes_are_proved(prepare, version, flags):
    case = prepare("mixed", version)
    optimize(case, *([] if "-instrument" in flags else ["-data=app.fdata"]), *flags.split(),
             *(flag for flag in case.flags if flag.startswith("-skip-funcs")))
    result = case.guard("verify", "app", "app.out")
    functions = result.report["verification"]["functions"]
    assert result.returncode == 0, result.stdout
    assert functions["proved"] == functions["rewritten"] > 0


RULES = [
    "-insert-retpolines",
    "-insert-retpolines -r11-availability=never",
    "-simplify-rodata-loads",
    "-cmov-conversion -cmov-conversion-misprediction-threshold=-1 -cmov-conversion-bias-threshold=-1",
    "-three-way-branch",
    "-inline-memcpy",
    "-tail-duplication=aggressive -tail-duplication-const-copy-propagation -tail-duplication-minimum-offset=0 -reorder-blocks=none",
    "-jt-footprint-reduction -jump-tables=move",
    "-frame-opt=all -frame-opt-rm-stores",
    "-indirect-call-promotion=calls -icp-eliminate-loads",
]


@pytest.mark.parametrize("version", [22, pytest.param(19, marks=pytest.mark.slow)])
@pytest.mark.parametrize("flags", RULES)
def test_a_pass_that_has_a_rule_is_proved(prepare, version, flags):
    case = prepare("passes", version)
    optimize(case, *case.args[3:], *flags.split()[1:])
    without = case.sh("objdump -d --no-addresses -j .text app.out")
    optimize(case, *case.args[3:], *flags.split())
    assert case.sh("objdump -d --no-addresses -j .text app.out") != without, "the pass has done nothing"
    assert case.passes_check()
    assert_all_proved(case)


def test_the_summary_counts_what_a_pass_without_a_rule_costs(prepare):
    result = prepare("passes").rescue("-memcpy1-spec=copy", "--guard-allow=demands")
    assert "cause:    -memcpy1-spec=copy; in function copy" in result.stderr and "which is not modelled" in result.stderr
    assert changes(result.report) == ([], [], ["copy"], 0)


def interpreter(opcodes):
    labels = ", ".join(f"&&op{i}" for i in range(opcodes))
    handlers = "".join(f"op{i}: sum = sum * {2 * i + 3} + note(sum ^ {i}); goto *table[*code++];\n" for i in range(1, opcodes))
    return f"""__attribute__((noipa)) long note(long x) {{ return x >> 3; }}
__attribute__((noipa)) long interpret(const short *code) {{
  static const void *const table[] = {{{labels}}};
  long sum = 1;
  goto *table[*code++];
{handlers}op0: return sum; }}
int main(void) {{ return interpret((const short[]){{5, {opcodes - 1}, 77, 0}}) == 0; }}"""


def test_a_threaded_interpreter_is_proved_and_has_its_unwind_rules_checked(prepare):
    case = prepare("red-zone", 22)
    (case / "vm.c").write_text(interpreter(500))
    case.sh("gcc -O2 -fno-gcse -fno-crossjumping -fno-pie -no-pie -Wl,--emit-relocs vm.c -o app")
    optimize(case, "-reorder-blocks=reverse", "-funcs=interpret")
    assert int(case.sh("objdump --disassemble=interpret app.out | grep -c 'jmp  *\\*'")) >= 500 and case.sh("./app.out") == ""
    assert_all_proved(case)

    # BOLT gives an inlined push no rule, and here only the table leads to one.
    case.sh("""printf '.globl note\\n.type note, @function\\nnote: push %%rbx; mov %%rdi, %%rax; pop %%rbx; ret\\n.size note, .-note\\n' >note.s
        sed -i '1s/.*/long note(long);/' vm.c
        gcc -O2 -fno-gcse -fno-crossjumping -fno-pie -no-pie -Wl,--emit-relocs,-z,noexecstack vm.c note.s -o app""")
    optimize(case, "-reorder-blocks=reverse", "-inline-all")
    found = case.guard("verify", "app", "app.out").report["verification"]
    assert not found["unproved"] and not found["functions"]["refuted"]
    assert [each["function"] for each in found["defects"] if each["kind"] == "unwind-rules"] == ["interpret"]


def test_another_bolt_is_used_only_when_allowed(prepare):
    case = prepare("asm-strings")
    assert case.rescue().report["repair"]["bolt"] is None
    result = case.rescue("--guard-allow=other-bolt")
    assert result.report["repair"]["bolt"] == "llvm-bolt-22" and "use llvm-bolt-22" in result.stderr
    assert changes(result.report) == ([], [], [], 0)

    made = (case / "app.out").read_bytes()
    case.sh("cp ../report.json recorded.json && rm app.out")
    assert case.rescue("--guard-repair=recorded.json").report["trials"] == 1
    assert (case / "app.out").read_bytes() == made


def test_mends_can_be_refused(prepare):
    case = prepare("torn-profile")
    result = case.guard(*case.args, "--guard-mend=off", f"--guard-bolt={real_bolt()}")
    assert result.report["outcome"] == "failed" and not (case / "app.out").exists()


LOOKALIKES = r"""
__asm__(".globl opening, closing\nopening: mov $1, %eax\nret\nclosing: nop\n");
__attribute__((noinline)) long pick(unsigned long x, volatile long *p) {
  switch ((x & MASK) % 7) {
  case 0: return p[0] + 1; case 1: return p[1] * 3; case 2: p[2] = 5; return 2; case 3: return p[3] - 9;
  case 4: p[0] = x; return 7; case 5: return p[1] ^ 77; default: return 0; } }
int main(int count) { volatile long p[4] = {0}; return pick(count, p); }
"""


def test_a_mask_that_looks_like_an_address_and_an_exported_label(prepare):
    case = prepare("red-zone", 22)
    (case / "lookalikes.c").write_text(LOOKALIKES)
    mask = "0x7fffffff"
    for _ in range(2):
        case.sh(f"gcc -w -O2 -fno-pie -no-pie -rdynamic -Wl,--emit-relocs -DMASK={mask} lookalikes.c -o app")
        optimize(case, "-reorder-blocks=reverse", "-jump-tables=move")
        mask = hex(int(case.sh("nm app.out | awk '$3 == \"pick\" { print $1 }'"), 16) | 7)
    assert_all_proved(case)


def test_a_library_that_takes_the_address_of_an_exported_label(prepare):
    case = prepare("red-zone", 22)
    (case / "lookalikes.c").write_text(LOOKALIKES + "extern char closing[]; char *end(void) { return closing; } char *last = closing;")
    case.sh("gcc -w -O2 -fPIC -shared -Wl,--emit-relocs,-Bsymbolic -DMASK=15 lookalikes.c -o app")
    optimize(case, "-reorder-blocks=reverse")
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0, result.stdout


def assert_all_proved(case):
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0 and not result.report["verification"]["unproved"], result.stdout


LONG_PADDING = """
__attribute__((noinline, aligned(256))) int first(int x) { return x + 1; }
__attribute__((noinline, aligned(256))) int second(int x) { return x > 3 ? first(x) * 3 : x; }
int main(int count) { return second(count) - 1; }
"""


def test_a_jump_over_padding_is_padding(prepare):
    case = prepare("red-zone", 22)
    (case / "padded.c").write_text(LONG_PADDING)
    case.sh("gcc -w -O2 padded.c -o app")
    optimize(case)
    assert_all_proved(case)


PUSHED_ARGUMENTS = """
__attribute__((noinline)) void many(long a, long b, long c, long d, long e, long f, long g, long h) {
  if (a + b + c + d + e + f + g > h) throw a; }
__attribute__((noinline)) long caller(long x) {
  __asm__ volatile("mov $1, %%ebx" ::: "rbx");
  for (int i = 0; i < 99; i++) __asm__ volatile("mov $1, %%r15d; add %%r15d, %%r15d" ::: "r15");
  try { many(x, 1, 2, 3, 4, 5, 6, 9); } catch (long v) { return v; }
  return 0; }
int main(int count, char **) { return caller(count) == 0; }
"""


def test_the_unwinder_pops_the_arguments_of_a_call_that_throws(prepare):
    case = prepare("red-zone", 22)
    (case / "pushed.cc").write_text(PUSHED_ARGUMENTS)
    case.sh("clang++-19 -O2 -Wl,--emit-relocs pushed.cc -o app")
    optimize(case, "-instrument", "-instrumentation-file=counts")
    case.sh("./app.out")
    optimize(case, "-data=counts", "-reg-reassign")
    case.sh("./app.out")
    assert_all_proved(case)


def test_two_stubs_of_one_resolver_are_one_callee(prepare):
    case = prepare("plt-order", 22)
    optimize(case, "-relocs=0", "-reorder-blocks=reverse")
    assert case.passes_check()
    assert_all_proved(case)


def test_a_number_in_position_independent_code_names_no_label(prepare):
    case = prepare("red-zone", 22)
    (case / "number.S").write_text("""
        .globl main, other
        .type main, @function
        main:   mov $1, %eax
                jmp 1f
                ud2
        1:      dec %eax
                ret
        .size main, . - main
        .type other, @function
        other:  cmp $(NUMBER), %edi
                mov %rsi, %rsp
                ret
        .size other, . - other
        .section .note.GNU-stack, "", @progbits
    """)
    case.sh("""
        gcc -pie number.S -DNUMBER=0x1000 -o app
        gcc -pie number.S -DNUMBER=$((0x$(nm app | sed -n 's/ T main$//p') + 9)) -o app""")
    optimize(case)
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0 and result.report["verification"]["functions"]["proved"], result.stdout


def test_a_hazard_of_the_input_is_not_blamed_for_an_unproved_function(prepare):
    case = prepare("plt-order", 22)
    (case / "new.s").write_text("""
        .globl newer
        .type newer, @function
        newer:  .byte 0xc4, 0xe2, 0x7b, 0xda, 0xc1 # vsm4rnds4, which BOLT decodes and Zydis 4.0 does not
                ret
        .size newer, . - newer
        .section .note.GNU-stack, "", @progbits
    """)
    case.sh("gcc -O2 -fno-builtin -fPIE -pie -Wl,--emit-relocs,-z,lazy main.c new.s -o app")
    case.has_profile = False
    result = case.rescue()
    assert [fault["hazard"] for fault in result.report["faults"] if "newer is not proved" in str(fault)] == [None]


@pytest.mark.parametrize("version", [19, 22])
def test_a_case_of_a_switch_may_start_with_an_address_that_lld_has_relaxed(prepare, version):
    case = prepare("red-zone", version)
    (case / "switch.s").write_text("""
        .globl main
        .type main, %function
        main:   adr x1, 1f
                add x1, x1, x0, lsl #2
                br x1
        1:      adrp x0, word
                add x0, x0, :lo12:word
                ret
        .size main, . - main
        .data
        word:   .quad 0
    """)
    case.sh("clang-19 --target=aarch64-linux-gnu -fuse-ld=lld -Wl,--emit-relocs switch.s -o app")
    assert "nop" in case.sh("aarch64-linux-gnu-objdump --disassemble=main app")
    optimize(case)
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("options", ["--target=riscv64-linux-gnu -fno-pie -no-pie -Os", "-mcmodel=large -fPIE -pie -O1"])
def test_exception_tables_with_relocations_and_far_tail_calls_raise_no_alarm(prepare, options):
    case = prepare("red-zone", 22)
    (case / "calls.cc").write_text("""
        #include <cstdio>
        __attribute__((noinline)) int last(const char *text) { return puts(text); }
        struct Guard { ~Guard() { puts("out"); } };
        __attribute__((noinline)) void step(int n) { if (n > 5) throw n; }
        void guarded(int n) { Guard guard; step(n); }
        int main(int n, char **words) { try { guarded(n); } catch (int) { last(*words); } }
    """)
    case.sh(f"clang++-19 {options} -fuse-ld=lld -Wl,--emit-relocs calls.cc -o app")
    optimize(case, "-reorder-blocks=reverse")
    result = case.guard("verify", "app", "app.out")
    assert result.returncode == 0, result.stdout
