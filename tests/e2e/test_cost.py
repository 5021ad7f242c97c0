"""The footprint of the hot code, the ranking by it, and --guard-bench."""

import pytest
from support import BASIC

HOT = 700


@pytest.fixture
def scattered(healthy):
    """Hot functions of a few bytes, each on a cache line of its own between cold ones."""
    functions = "".join(f"""
        .type hot{i},@function
        hot{i}: movl ${i},sink(%rip); ret
        .size hot{i},.-hot{i}
        .type cold{i},@function
        cold{i}: .rept 40; inc %eax; .endr; ret
        .size cold{i},.-cold{i}""" for i in range(HOT))
    calls = "".join(f"call hot{i}\n" for i in range(HOT))
    (healthy / "app.s").write_text(f"""{functions}
        .comm sink,4
        .globl main
        .type main,@function
        main: push %rbx; mov $100,%ebx
        1: {calls} dec %ebx; jne 1b
        xor %eax,%eax; pop %rbx; ret
        .size main,.-main\n""")
    healthy.sh("gcc app.s -no-pie -Wl,--emit-relocs,-z,noexecstack -o app")
    loop, end = 6, 6 + 5 * HOT + 2
    (healthy / "app.fdata").write_text(
        f"0 [unknown] 0 1 main 0 0 1\n1 main {end:x} 1 main {loop:x} 0 99\n1 main {end:x} 1 main {end + 6:x} 0 1\n"
        + "".join(f"1 main {loop + 5 * i:x} 1 hot{i}/1 0 0 100\n" for i in range(HOT)))
    healthy.script("check", 'exec "$(realpath "$1")"')
    healthy.flags = ["-reorder-functions=hfsort", "-use-compact-aligner", "-align-functions=4"]
    return healthy


def test_the_footprint_counts_what_ran_and_sees_the_layout(scattered):
    footprint = scattered.guard(*scattered.args).report["footprint"]
    before, after = footprint["input"], footprint["output"]
    assert before["instructions"] == after["instructions"] == 5 + 100 * (3 * HOT + 2)
    assert before["lines"] > HOT > 3 * after["lines"] and before["pages"] > after["pages"]
    assert before["line_misses"] > 10 * after["line_misses"] and before["work"] > after["work"]


def test_inlined_code_is_counted_once(scattered):
    result = scattered.guard(*scattered.args, "-inline-all")
    footprint = result.report["footprint"]
    assert f"at {HOT} call sites" in result.stdout
    assert footprint["output"]["instructions"] == 5 + 100 * (HOT + 2)


def test_the_repair_with_the_smaller_footprint_wins(scattered):
    """By nominal weights the order of the functions would be kept at any price."""
    scattered.flags.insert(0, "-inline-all")
    bolt = scattered.wrapped_bolt("has -inline-all && has -reorder-functions=hfsort && kill -SEGV $$")
    result = scattered.rescue(bolt)
    assert result.report["repair"]["removed"] == ["-reorder-functions=hfsort"]
    assert result.report["layout_lost"] == ["-reorder-functions=hfsort"]
    assert f"the hot code takes {result.report['footprint']['output']['lines']} cache lines" in result.stderr


def test_without_proofs_or_branches_there_is_no_footprint(scattered):
    assert scattered.guard(*scattered.args, BASIC).report["footprint"] is None
    (scattered / "app.fdata").write_text("no_lbr\n1 main 6 100\n")
    report = scattered.guard(*scattered.args).report
    assert (report["outcome"], report["footprint"]) == ("healthy", None)


def test_a_healthy_run_is_timed_in_turns_on_copies(healthy):
    bench = "--guard-bench=if cmp -s {} app; then echo in; else echo out; fi >>turns; : >{}"
    result = healthy.guard(*healthy.args, bench)
    timed, turns = result.report["bench"], (healthy / "turns").read_text().split()
    assert turns[:5] == ["in", "in", "out", "out", "in"] and len(turns) == 1 + 2 * timed["rounds"]
    assert 0 < timed["low"] <= timed["speedup"] <= timed["high"]
    assert "boltguard: app.out runs at " in result.stderr
    assert healthy.passes_check() and healthy.passes_check("app")


def test_a_rescued_output_is_timed(crashing):
    result = crashing.rescue("--guard-bench=test -x {}", "--guard-effort=quick")
    assert result.report["bench"]["rounds"] >= 6 and "x the input's speed" in result.stderr


@pytest.mark.parametrize("command, reason", [
    ("true", "it has no {}"),
    ("echo oh {}; exit 3", "fails (exit status 3) on app. It ended with: oh"),
    ("cmp -s {} app", "fails (exit status 1) on app.out"),
    (": {}; sleep 60", "does not end in time"),
])
def test_a_bench_that_fails_is_only_a_warning(healthy, command, reason):
    limit = ["--guard-test-timeout=0.2"] if "sleep" in command else []
    result = healthy.guard(*healthy.args, f"--guard-bench={command}", *limit)
    assert (result.returncode, result.report["outcome"], result.report["bench"]) == (0, "healthy", None)
    assert "bench" in [warning["id"] for warning in result.report["warnings"]]
    assert reason in result.stderr and healthy.passes_check()
