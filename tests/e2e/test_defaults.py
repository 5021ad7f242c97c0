"""With no option set, what is published works as its input does. The programs are the judges."""

import re

import pytest

from support import BASIC, ROOT, UNMENDED, changes

HELLO = 'int puts(const char *); int main(void) { puts("ran"); }'
TYPES = """
    #include <stdio.h>
    struct P { int a; long b; char c; } p = {1, 2, 3};
    struct Q { long x, y; int z; } q = {4, 5, 6};
    int main(void) { return printf("%d\\n", p.a + q.z) < 0; }"""
REGISTRY = """
    #include <stdio.h>
    __attribute__((noipa)) void on_read(void) { puts("x"); }
    __attribute__((noipa)) void on_write(void) { puts("x"); }
    void (*slots[4])(void); int count;
    __attribute__((noipa)) void add(void (*callback)(void)) {
        for (int i = 0; i < count; i++) if (slots[i] == callback) return;
        slots[count++] = callback; }
    int main(void) { add(on_read); add(on_write); printf("%d registered\\n", count); }"""
FALLS_THROUGH = r"""
    __asm__(".globl twice, more\n.type twice, @function\n.type more, @function\n"
            "twice: add %edi, %edi\n.size twice, .-twice\nmore: lea 1(%rdi), %eax\nret\n.size more, .-more");
    int twice(int), more(int), printf(const char *, ...);
    int main(int count) { printf("%d %d\n", twice(count + 20), more(count)); }"""


@pytest.fixture
def program(prepare):
    """Builds `app` from a text, in a case whose arguments then have no profile."""
    def make(source, options="", flags=(), compiler="gcc", version=22):
        case = prepare("strip-after", version)
        (case / "app.c").write_text(source)
        case.sh(f"{compiler} -w -O2 -Wl,--emit-relocs app.c {options} -o app")
        case.flags, case.has_profile = list(flags), False
        return case
    return make


def publish(case, *options, **more):
    result = case.guard(*case.args, *options, **more)
    assert result.returncode == 0, result.stderr
    return result


def assert_same(case, *judge):
    before, after = (case.run(*judge, name) for name in ("./app", "./app.out"))
    assert before.returncode == 0 and before.stdout
    assert (after.returncode, after.stdout) == (0, before.stdout)


def test_an_everyday_debug_build_is_one_run_and_one_line(program):
    case = program(TYPES, "-g", ["-update-debug-sections"])
    result = case.mend(case.wrapped_bolt())
    assert len(case.runs()) == 1
    assert "boltguard: mended app.out: line tables, debug info, program headers, order of the unwind sections\n" in result.stderr
    assert "warning" not in result.stderr and "--guard" not in result.stderr
    assert (result.report["repair"]["mends"], len(result.report["repair"]["output_changes"])) == (["line-tables"], 3)
    assert_same(case, "gdb", "-nx", "-batch", "-ex", "p p", "-ex", "p q", "-ex", "list main")
    case.sh("strip --remove-section=.comment --remove-section=.note app.out")
    assert_same(case)


def test_without_the_proof_and_the_mends_the_bytes_are_bolts(program):
    case = program(TYPES, "-g", ["-update-debug-sections", "-use-gnu-stack"])
    assert "PT_GNU_STACK is gone" in publish(case, BASIC, UNMENDED).stderr
    published = (case / "app.out").read_bytes()
    case.bare(*case.args)
    assert (case / "app.out").read_bytes() == published


def test_a_library_leaves_the_stack_as_it_was(program):
    case = program("int f(void) { return 1; }", "-shared -fPIC", ["-use-gnu-stack"])
    case.mend()
    assert_same(case, "sh", "-c", r"LD_PRELOAD=$0 awk '/\[stack\]/ { print $2 }' /proc/self/maps")


def test_a_program_keeps_the_executable_stack_that_it_needs(program):
    case = program("""
        __attribute__((noipa)) int apply(int (*function)(int)) { return function(41); }
        int main(int count) { int add(int x) { return x + count; } printf("%d", apply(add)); }""",
                   "-z execstack", ["-use-gnu-stack"])
    assert publish(case).report["outcome"] == "repaired"
    assert_same(case)


def test_a_mended_error_takes_one_run(program):
    case = program("""
        #include <pthread.h>
        static void *leave(void *value) { pthread_exit(value); }
        int main(void) { pthread_t thread; pthread_create(&thread, 0, leave, 0); pthread_join(thread, 0); puts("joined"); }""",
                   "-static", ["-funcs=main,leave.*,__pthread_exit.*"])
    result = case.run(*case.command(case.wrapped_bolt(), *case.args))
    assert result.returncode == 0 and "was rescued" in result.stderr and len(case.runs()) == 1
    assert_same(case)


def test_callbacks_keep_their_own_addresses(program):
    case = program(REGISTRY, flags=["-icf=1"])
    assert changes(publish(case).report) == ([], [], ["on_write"], 0)
    assert_same(case)
    assert "now share them" in case.mend("--guard-allow=folded-addresses").stderr


def test_the_property_note_keeps_its_header(program):
    case = program(HELLO, "-fcf-protection -z shstk")
    case.mend()
    headers = case.sh("readelf -lW app.out")
    assert re.search(r"GNU_PROPERTY +(\w+)", headers)[1] in re.findall(r"NOTE +(\w+)", headers)


def test_a_static_program_of_lld_survives_strip(program):
    case = program(HELLO, "-static -fuse-ld=lld-19 -Wl,--eh-frame-hdr", ["-funcs=main"], "clang-19")
    case.mend("--guard-verify=strict")
    case.sh("strip app.out")
    assert_same(case)


def test_debugedit_reads_mended_line_tables(program):
    case = program(HELLO, "-g")
    (case / "rare.h").write_text("static inline int thrice(volatile int *p) { return *p + *p + *p; }")
    (case / "rare.c").write_text('#include "rare.h"\nint rare(int *p) { return thrice(p); }')
    case.sh("gcc -O2 -g -Wl,--emit-relocs app.c rare.c -o app")
    case.mend("-update-debug-sections", "-skip-funcs=rare")
    assert_same(case, "sh", "-ec", r"""rm -f list; cp $0 copy; debugedit -b "$PWD" -d /usr/src/app -l list copy 2>&1
                                       tr '\0' '\n' <list | sort -u | grep '\.[ch]$'""")


def test_the_symbols_serve_the_proof_before_they_are_removed(program):
    case = program(FALLS_THROUGH, flags=["-remove-symtab", "-reorder-functions=user", "-function-order=order"])
    (case / "order").write_text("more\nmain\ntwice\n")
    assert "twice" in publish(case).report["repair"]["skipped_functions"]
    assert_same(case)
    assert ".symtab" not in case.sh("readelf -S app.out")


def test_no_flag_excuses_a_difference(program):
    case = program(FALLS_THROUGH, flags=["-memcpy1-spec=main", "-reorder-functions=user", "-function-order=order"])
    (case / "order").write_text("more\nmain\ntwice\n")
    assert "twice" in publish(case).report["repair"]["skipped_functions"]
    assert_same(case)


def test_an_unproved_function_is_left_as_it_was(program):
    case = program("""
        void *memcpy(void *, const void *, unsigned long); char from[9] = "ran", to[9];
        __attribute__((noipa)) void copy(unsigned long size) { memcpy(to, from, size); puts(to); }
        int main(void) { copy(4); }""", "-fno-builtin", ["-memcpy1-spec=copy"])
    result = publish(case, "--guard-effort=quick")
    assert changes(result.report) == ([], [], ["copy"], 0) and "failed" not in result.stderr
    assert_same(case)
    assert "1 function is not proved" in case.mend("--guard-allow=unproved").stderr
    for command in (["verify", "app", "app.out"], ["check", *case.args]):
        assert [case.guard(*command, *allow).returncode for allow in ([], ["--guard-allow=unproved"])] == [1, 0]


def test_where_nothing_can_be_proved_the_command_fails_at_once(program):
    case = program(HELLO)
    with open(case / "app", "r+b") as app:
        app.seek(18)
        app.write(bytes([21]))  # PowerPC, which has no decoder.
    result = case.guard(*case.args)
    assert (result.returncode, result.report["needs_allow"], result.report["trials"]) == (1, "unproved", 0)
    assert "--guard-allow=unproved" in result.stderr and not (case / "app.out").exists()
    assert publish(case, "--guard-allow=unoptimized").report["outcome"] == "unoptimized"


def test_a_stripped_input_is_proved_by_its_unwind_entries(program):
    case = program(HELLO, flags=["-allow-stripped"])
    case.sh("strip app")
    result = case.guard(*case.args)
    assert (result.returncode, result.report["trials"]) == (0, 1)
    assert result.report["verification"]["functions"]["unproved"] == 0 and case.sh("./app.out") == case.sh("./app")


def test_a_killed_mend_changes_nothing(program):
    case = program(TYPES, "-g", ["-update-debug-sections"])
    case.mend()
    calm = (case / "app.out").read_bytes()
    case.sh(f"gcc -shared -fPIC -D_GNU_SOURCE {ROOT}/tests/e2e/mishap.c -o mishap.so")
    for step in (1, 4, 9, 14, 20, 27, 35):
        (case / "counter").write_bytes(bytes(8))
        publish(case, env={"LD_PRELOAD": "./mishap.so", "MISHAP": "write", "MISHAP_STEP": str(step),
                           "MISHAP_COUNTER": "counter", "ASAN_OPTIONS": "verify_asan_link_order=0"})
        assert int.from_bytes((case / "counter").read_bytes(), "little") >= step
        assert (case / "app.out").read_bytes() == calm, step


@pytest.mark.slow
def test_a_lack_of_memory_is_no_verdict(program):
    case = program(HELLO, "-gdwarf-4", ["-update-debug-sections"])
    case.bare(*case.args)
    statuses = {case.run("sh", "-c", f'ulimit -v {megabytes << 10}; exec "$@"', "sh",
                         *case.command("verify", "app", "app.out")).returncode for megabytes in range(40, 400, 3)}
    assert 0 in statuses and 1 not in statuses


def test_a_deadlock_is_a_hang(program):
    case = program(HELLO, flags=["-split-eh"])
    (case / "stuck.c").write_text("""
        #include <pthread.h>
        int main(void) { static pthread_mutex_t lock; pthread_mutex_lock(&lock); pthread_mutex_lock(&lock); }""")
    case.sh("gcc stuck.c -o stuck")
    report = publish(case, case.wrapped_bolt("((number == 1)) && exec ./stuck"), "--guard-effort=quick").report
    assert [fault["kind"] for fault in report["faults"]] == ["hang"]
    assert_same(case)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [["-split-strategy=cdsplit", "-jump-tables=move"], ["-split-eh", "-use-gnu-stack"]],
                         ids=["rust", "clang"])
def test_an_interpreter_under_real_flags(prepare, flags):
    case = prepare("computed-gotos", 22)
    case.flags = ["-update-debug-sections", "-reorder-blocks=ext-tsp", "-reorder-functions=cdsort", "-split-functions",
                  "-split-all-cold", *flags]
    case.mend()
    assert re.search(r"GNU_STACK .* RW  ", case.sh("readelf -lW app.out"))
    assert_same(case, "sh", "-c", "gdb -nx -batch -ex 'info line interpret' -ex 'info line main' $0 | grep -o '\".*\"'")
    case.sh("strip app.out")
    assert case.passes_check()


def test_the_summary_of_a_rescue_fits_a_terminal_and_its_flags_can_be_pasted(prepare):
    case = prepare("two-faults")
    skipped = "-skip-funcs=" + ",".join(f"a_function_that_is_not_there_{number}" for number in range(4))
    result = case.rescue(skipped, "--guard-mend=on")
    lines = result.wrapped[result.wrapped.index("boltguard: "):].splitlines()
    summary = lines[next(index for index, line in enumerate(lines) if "was rescued" in line):]
    assert max(len(line) for line in lines if line.startswith(("boltguard: ", "    -"))) <= 80
    labels = [line.split()[1] for line in summary[1:] if line.startswith("boltguard:   ") and line[13] != " "]
    assert labels[0] == "next:" and labels.index("cause:") < labels.index("repair:") < labels.index("cost:")
    pasted = case.sh("echo" + "\n".join(line for line in summary if line.startswith("    "))).split()
    assert [flag for flag in pasted if "skip-funcs" not in flag] == case.flags
    assert ",".join(flag.partition("=")[2] for flag in pasted if "skip-funcs" in flag) == skipped.partition("=")[2] + ",interpret"
