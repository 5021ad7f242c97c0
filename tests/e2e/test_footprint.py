"""The simulated run behind the footprint, against what really runs."""

import random
import re

import pytest

# A switch, an indirect call, a tail call, recursion, a loop to inline and a cold part.
MACHINE = r"""
#define APART __attribute__((noinline, noclone))
volatile unsigned sink;

APART static unsigned ones(unsigned n) { unsigned sum = 0; for (; n; n >>= 1) sum += n & 1; return sum; }
APART static unsigned twice(unsigned n) { sink = n; return 2 * n; }
APART static unsigned thrice(unsigned n) { sink = n; return ones(n & 15) + 3 * n; }
APART static unsigned depth(unsigned n) { if (!n) return 0; unsigned d = depth(n - 1); sink = d; return d + 1; }
APART __attribute__((cold)) static void complain(unsigned n) { sink = n; }
unsigned (*volatile handlers[])(unsigned) = {twice, twice, twice, twice, twice, twice, twice, thrice};

APART static unsigned step(unsigned operation, unsigned n)
{
	if (n == 0x12345678) { complain(n); sink = 1; }
	switch (operation) {
	case 0: return ones(n & 255) + 1;
	case 1: return handlers[n >> 9 & 7](n) ^ 5;
	case 2: return depth(n >> 12 & 3) + n;
	case 3: return twice(n);
	case 4: return n + sink;
	case 5: sink = n; return n * 7;
	default: return n - 1;
	}
}

APART static void work(void)
{
	for (unsigned i = 0, n = 1; i < 3000; i++) {
		n = n * 1103515245 + 12345;
		sink = step(n >> 20 & 1 ? 1 : n >> 16 & 7, n);
	}
}

int main(void) { work(); return 0; }
"""
LAYOUT = ["-reorder-blocks=ext-tsp", "-reorder-functions=hfsort", "-split-functions"]


@pytest.fixture
def machine(healthy):
    """GCC's code, with the exact profile of its one run."""
    (healthy / "machine.c").write_text(MACHINE)
    healthy.sh("gcc -O2 machine.c -fno-pie -no-pie -Wl,--emit-relocs -o app;"
               "$(realpath bolt) app -instrument -instrumentation-file=$PWD/app.fdata -o app.inst; ./app.inst")
    healthy.flags = LAYOUT
    return healthy


def footprint(case, *flags):
    result = case.guard(*case.args, *flags)
    assert result.report["outcome"] == "healthy", result.stderr
    return result.report["footprint"]


def executed(case, binary):
    """The instructions that run in the program itself, which lies below the libraries."""
    case.sh(f"qemu-x86_64 -singlestep -d exec,nochain -dfilter 0x400000..0xffffff -D trace {binary}")
    return len(re.findall(r"^Trace", (case / "trace").read_text(), re.M))


@pytest.mark.parametrize("flags", [
    [],
    ["-reorder-blocks=reverse"],
    ["-inline-all"],
    ["-indirect-call-promotion=all", "-jump-tables=aggressive"],
    ["-inline-all", "-inline-ap", "-indirect-call-promotion=all", "-jump-tables=aggressive", "-frame-opt=hot"],
    ["-skip-funcs=step.*"],
])
def test_the_instructions_are_those_that_run(machine, flags):
    machine.flags = [flag for flag in LAYOUT if flag.split("=")[0] not in " ".join(flags)]
    counted = footprint(machine, *flags)
    assert counted["input"]["instructions"] == pytest.approx(executed(machine, "app"), rel=0.01)
    assert counted["output"]["instructions"] == pytest.approx(executed(machine, "app.out"), rel=0.01)


def test_the_order_of_the_records_makes_no_difference(machine):
    profile = machine / "app.fdata"
    records = profile.read_text().splitlines()
    before = footprint(machine)["input"]

    halves = []
    for record in records:
        start, count = record.rsplit(" ", 1)
        halves += [f"{start} {int(count) // 2}\n", f"{start} {int(count) - int(count) // 2}\n"]
    random.Random(1).shuffle(halves)
    profile.write_text("".join(halves))
    assert footprint(machine)["input"] == before


def test_a_long_run_is_scaled_from_a_part(machine):
    profile = machine / "app.fdata"
    before = footprint(machine)["input"]
    profile.write_text(re.sub(r"(?m)\d+$", lambda count: str(int(count[0]) * 10**9), profile.read_text()))
    after = footprint(machine)["input"]
    assert after["instructions"] == pytest.approx(before["instructions"] * 10**9, rel=0.05)
    assert after["lines"] == after["line_misses"] == before["lines"]


def assembled(case, source, records):
    """`records` has FROM TO COUNT, by labels. Those that are not functions start with `at_`."""
    (case / "app.s").write_text(source)
    case.sh("gcc app.s -no-pie -Wl,--emit-relocs,-z,noexecstack -o labelled; objcopy -w -N 'at_*' labelled app")
    symbols = {name: int(address, 16) for address, _, name in map(str.split, case.sh("nm --defined-only labelled").splitlines())}
    functions = re.findall(r"\.globl (\w+)", source)

    def place(label):
        holder = max((name for name in functions if symbols[name] <= symbols[label]), key=symbols.get)
        return f"1 {holder} {symbols[label] - symbols[holder]:x}"

    (case / "app.fdata").write_text("0 [unknown] 0 1 main 0 0 1\n" + "".join(
        f"{place(source)} {place(target)} 0 {count}\n" for source, target, count in records))
    case.flags = ["-reorder-blocks=ext-tsp"]
    return footprint(case)["input"]


def function(name, body):
    return f".globl {name}\n.type {name},@function\n{name}: {body}\n.size {name},.-{name}\n"


def test_the_side_of_a_branch_that_is_recorded_at_the_jump_behind_it(healthy):
    source = function("main", """mov $100,%ecx
        at_top: test $1,%cl
        at_branch: jne at_odd
        at_jump: jmp at_even
        at_odd: .rept 10; inc %eax; .endr
        at_even: dec %ecx
        at_loop: jne at_top
        at_end: ret""")
    records = [("at_branch", "at_odd", 50), ("at_jump", "at_even", 50), ("at_loop", "at_top", 99), ("at_loop", "at_end", 1)]
    counted = assembled(healthy, source, records)
    assert counted["instructions"] == pytest.approx(2 + 100 * 4 + 50 * 10 + 50, abs=15)


def test_a_branch_without_records_leads_on_to_those_with(healthy):
    source = function("main", """mov $100,%ecx
        at_top: test %ecx,%ecx; jns 1f
        ud2
        1: .rept 10; inc %eax; .endr
        dec %ecx
        at_loop: jne at_top
        at_end: ret""")
    counted = assembled(healthy, source, [("at_loop", "at_top", 99), ("at_loop", "at_end", 1)])
    assert counted["instructions"] == pytest.approx(2 + 100 * 14, abs=15)


@pytest.mark.parametrize("body, records", [
    ("at_top: inc %eax\nat_loop: jmp at_top", [("at_loop", "at_top", 5)]),
    ("at_top: inc %eax\nat_loop: jne at_top\nret", [("at_loop", "at_top", 2**63 - 1)]),
    ("push %rbx\nat_test: je 1f\nat_call: call main\ncall main\n1: pop %rbx\nret", [("at_test", "at_call", 2**62)]),
], ids=["jump", "branch", "recursion"])
def test_a_run_that_would_never_end_is_cut_short(healthy, body, records):
    counted = assembled(healthy, function("main", body), records)
    assert counted["lines"] <= 2 < counted["instructions"]


@pytest.mark.parametrize("in_turns", [False, True])
def test_only_code_that_runs_in_turns_competes_for_the_cache(healthy, in_turns):
    """Each function fits the cache, and both together do not. They run equally often either way."""
    large = ".rept 4000; addq $1000,%rax; .endr; ret"
    source = function("first", large) + function("second", large) + function("main", f"""push %rbx; mov $40,%ebx
        at_one: call first; {"call second" if in_turns else ""}
        dec %ebx
        at_loop: jne at_one
        at_next: mov $40,%ebx
        at_two: {"" if in_turns else "call second"}
        dec %ebx
        at_again: jne at_two
        at_end: pop %rbx; ret""")
    records = [("at_loop", "at_one", 39), ("at_loop", "at_next", 1), ("at_again", "at_two", 39), ("at_again", "at_end", 1)]
    counted = assembled(healthy, source, records)
    assert counted["instructions"] == pytest.approx(80 * 4000, rel=0.03)
    misses_per_line = counted["line_misses"] / counted["lines"]
    assert misses_per_line > 35 if in_turns else misses_per_line < 3
