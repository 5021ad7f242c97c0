"""The search and the choice of repair, on faults beyond the corpus."""

import pytest
from support import INLINING_PAIR, TEST, blamed, changes

CRASH = "kill -SEGV $$"


def test_three_flags_together(healthy):
    trio = ["-split-functions", "-inline-ap", "-use-gnu-stack"]
    bolt = healthy.wrapped_bolt(" && ".join(f"has {flag}" for flag in trio) + f" && {CRASH}")
    report = healthy.rescue(bolt).report
    assert blamed(report) == [("crash", trio)]
    assert changes(report) == (["-inline-ap"], [], [], 0)


def test_a_flag_that_we_have_never_heard_of(healthy):
    unknown = ["-ext-tsp-max-chain-size", "32"]
    bolt = healthy.wrapped_bolt(f"has {unknown[0]} && {CRASH}")
    healthy.flags += unknown
    assert changes(healthy.rescue(bolt).report) == ([" ".join(unknown)], [], [], 0)


def test_bisect_finds_causes_that_share_a_flag(healthy):
    bolt = healthy.wrapped_bolt(f"has -split-eh && {{ has -icf=1 || has -inline-ap; }} && {CRASH}")
    report = healthy.guard("bisect", *healthy.args, bolt).report
    assert sorted(flags for _, flags in blamed(report)) == [["-icf=1", "-split-eh"], ["-split-eh", "-inline-ap"]]


def test_a_pass_that_is_on_by_default(healthy):
    report = healthy.rescue(healthy.wrapped_bolt(f"has -strip-rep-ret=0 || {CRASH}")).report
    assert report["faults"][0]["default_passes"] == ["strip-rep-ret"]
    assert changes(report) == ([], ["-strip-rep-ret=0"], [], 0)


def test_relocation_mode_is_the_last_thing_to_give_up(healthy):
    report = healthy.rescue(healthy.wrapped_bolt(f"has -relocs=0 || {CRASH}")).report
    assert changes(report) == (["-reorder-functions=cdsort"], ["-relocs=0"], [], 0)
    assert report["gain_kept"] is None


def test_a_weaker_flag_when_no_function_is_to_blame(healthy):
    report = healthy.rescue(healthy.wrapped_bolt(f"has -reorder-functions=cdsort && {CRASH}")).report
    assert changes(report) == (["-reorder-functions=cdsort"], ["-reorder-functions=hfsort"], [], 0)


def test_a_silent_hang(healthy):
    bolt = healthy.wrapped_bolt("has -split-eh && sleep 600")
    report = healthy.rescue(bolt, "--guard-timeout=2", "--guard-effort=quick").report
    assert report["faults"][0]["kind"] == "hang" and changes(report)[0] == ["-split-eh"]


@pytest.mark.parametrize("growth", [
    "kill -KILL $$", "exec /usr/bin/python3 -c 'import time\nx = []\nwhile x.append(b\"x\" * 2**24) or 1: time.sleep(0.005)'"])
def test_memory(healthy, growth):
    bolt = healthy.wrapped_bolt(f"has -split-eh && {growth}")
    result = healthy.rescue(bolt, "--guard-memory=300M", "--guard-effort=quick")
    assert result.report["faults"][0]["kind"] == "memory" and changes(result.report)[0] == ["-split-eh"]


@pytest.mark.parametrize("when", ["number == 1", "number <= 2", "number % 2", "number % 3 == 1"])
def test_a_flaky_failure_blames_nothing(healthy, when):
    bolt = healthy.wrapped_bolt(f"(({when})) && {CRASH}")
    result = healthy.rescue(bolt, "--guard-jobs=1")
    assert blamed(result.report) == [("crash", [])] and result.report["faults"][0]["flaky"]
    assert changes(result.report) == ([], [], [], 0) and "does not repeat" in result.stderr
    healthy.runs()
    assert healthy.guard("bisect", *healthy.args, bolt, "--guard-jobs=1").returncode == 1


def test_a_test_that_fails_now_and_then_ships_nothing(healthy):
    test = healthy.script("unsteady", 'cmp -s "$1" app && exit; echo >>count; (($(wc -l <count) % 3 != 1))')
    result = healthy.guard(*healthy.args, f"--guard-test={test} {{}}", "--guard-jobs=1")
    assert result.returncode == 1 and not (healthy / "app.out").exists()


def test_a_failure_that_our_own_flags_would_hide(healthy):
    bolt = healthy.wrapped_bolt(f"has -split-eh && ! has -v=1 && ! has -keep-tmp && {CRASH}")
    assert blamed(healthy.rescue(bolt).report) == [("crash", ["-split-eh"])]


def test_debug_info_is_dropped_only_when_allowed(healthy):
    bolt = healthy.wrapped_bolt(f"has -update-debug-sections && {CRASH}")
    (healthy / "app.out").write_text("earlier")
    refused = healthy.guard(*healthy.args, bolt, "--guard-mend=off")
    assert refused.returncode == 139 and "--guard-allow=debug-info" in refused.stderr
    assert blamed(refused.report) == [("crash", ["-update-debug-sections"])]
    assert (healthy / "app.out").read_text() == "earlier"
    assert "no debug info" in healthy.rescue(bolt, "--guard-mend=off", "--guard-allow=debug-info").stderr
    assert healthy.rescue(bolt, "--guard-allow=debug-info").report["repair"]["mends"][-1] == "withheld-debug-info"


def test_allow_is_a_last_resort(crashing):
    assert changes(crashing.rescue("--guard-allow=debug-info,unoptimized").report)[0] == []


def test_the_input_is_shipped_only_when_allowed(healthy):
    bolt = healthy.wrapped_bolt("echo 'BOLT-ERROR: no' >&2; exit 3")
    refused = healthy.guard(*healthy.args, bolt)
    assert refused.returncode == 3 and "--guard-allow=unoptimized" in refused.stderr
    assert not (healthy / "app.out").exists()
    allowed = healthy.guard(*healthy.args, bolt, "--guard-allow=unoptimized")
    assert (allowed.returncode, allowed.report["outcome"]) == (0, "unoptimized")
    healthy.sh("cmp app app.out; ./check app.out")


def test_skipping_every_profiled_function_needs_allow(prepare):
    case = prepare("computed-gotos")
    (case / "app.fdata").write_text("0 [unknown] 0 1 interpret 0 0 9\n")
    args = ["app", "-o", "app.out", "-data=app.fdata"]
    assert case.bare(*args, "-skip-funcs=interpret", "-o", "skipped").returncode == 0
    bolt = case.wrapped_bolt("has -relocs=0 || has -lite=0 || has -jump-tables=none && exit 1")
    refused = case.guard(*args, bolt)
    assert (refused.returncode, refused.report["needs_allow"]) == (1, "unoptimized")
    assert refused.report["faults"][0]["functions"] == ["interpret"] and not (case / "app.out").exists()


def test_quick_stops_at_the_first_repair(crashing):
    for knowledge in ("on", "off"):
        result = crashing.rescue("--guard-effort=quick", f"--guard-knowledge={knowledge}")
        assert changes(result.report) == (["-inline-all"], [], [], 0)
        assert "not yet minimal" in result.stderr and not result.report["faults"][0]["minimal"]


def test_a_budget_uses_the_repair_in_hand(crashing):
    bolt = crashing.wrapped_bolt('[[ $words == *-funcs-file* ]] && sleep 600')
    result = crashing.rescue(bolt, "--guard-budget=8", "--guard-jobs=2")
    assert result.report["cut_short"] and "--guard-budget" in result.stderr
    assert changes(result.report) == (["-inline-all"], [], [], 0)


@pytest.mark.parametrize("selection, skipped", [
    ("-skip-funcs=off.*", ["scale"]), ("-funcs=main,sc.*,_start", ["scale"])])
def test_the_users_selection_is_kept(crashing, selection, skipped):
    report = crashing.rescue(selection).report
    assert changes(report) == ([], [], skipped, 0)
    assert crashing.bare(*report["repair"]["arguments"], "-print-cfg").stdout.count('Function "offset"') == 0
    assert crashing.passes_check()


def test_names_are_ready_to_paste(healthy):
    (healthy / "odd.cc").write_text("""
        #include <cstdio>
        namespace n { __attribute__((noinline)) static long twice(long x) { return 2 * x + 1; } }
        __attribute__((noinline)) long odd(long x) asm("odd.name$1");
        long odd(long x) { return x * 7 + 3; }
        int main(int count, char **) {
            long sum = 0;
            for (int i = 0; i < 1000; i++) sum += n::twice(i + count) + odd(i);
            std::printf("%ld\\n", sum);
        }""")
    healthy.sh("""clang-19 -O2 -no-pie -Wl,--emit-relocs odd.cc -o app; ./app >expected
                  /usr/lib/llvm-19/bin/llvm-bolt app -instrument -instrumentation-file=$PWD/app.fdata -o i; ./i""")
    healthy.flags = ["-break-funcs=odd.*,_ZN1n.*"]
    result = healthy.rescue(TEST)
    assert sorted(result.report["repair"]["skipped_functions"]) == ["_ZN1nL5twiceEl/1", "odd.name$1"]
    assert "n::twice(long)" in result.stderr and r"odd\.name\$1" in result.stderr
    assert healthy.bare(*result.report["repair"]["arguments"]).returncode == 0 and healthy.passes_check()


def test_a_function_search_gives_up_when_it_cannot_win(healthy):
    """Every one of 300 callees crashes BOLT, and skipping them costs more than the inliner gains."""
    body = "long t = 0; for (int i = 0; i < x; i++) t += __builtin_expect(x > 1, 0) ? g(i) : 1; return t;"
    (healthy / "callers.c").write_text("long g(long);" + "".join(
        f"long c{i}(long); __attribute__((noinline)) long f{i}(long x) {{ x = c{i}(x); {body} }}"
        for i in range(300)) + "int main() { long s = 0;" + "".join(f"s += f{i}(9);" for i in range(300))
        + "return s == 1; }")
    (healthy / "callees.c").write_text(
        "".join(f"long c{i}(long x) {{ long y = x; if (__builtin_expect(x > 1, 0)) y = x * x % 97; return y + 20; }}"
                for i in range(300)))
    healthy.sh("""echo 'long g(long x) { return x + 1; }' >g.c; clang-19 -O1 -c g.c
                  clang-19 -O1 -gdwarf-5 -no-pie -Wl,--emit-relocs callers.c callees.c g.o -o app; ./app >expected
                  /usr/lib/llvm-19/bin/llvm-bolt app -instrument -instrumentation-file=$PWD/app.fdata -o i; ./i""")
    healthy.flags = ["-reorder-blocks=ext-tsp", *INLINING_PAIR]
    report = healthy.rescue().report
    assert blamed(report) == [("crash", INLINING_PAIR)]
    assert report["trials"] < 250 and len(report["repair"]["skipped_functions"]) < 300


def test_instrumenting_is_rescued_and_tested_on_a_twin(prepare):
    case = prepare("computed-gotos")
    before = case.listing()
    args = ["app", "-instrument", "-instrumentation-file-append-pid",
            f"-instrumentation-file={case.folder}/app.bolt", "-o", "app.out", TEST]
    report = case.guard(*args).report
    assert changes(report) == ([], [], ["interpret"], 0)
    assert case.guard(*args, "-skip-funcs=interpret").report["outcome"] == "healthy"
    assert case.listing() == sorted([*before, "app.out"])
    assert case.passes_check() and len(list(case.folder.glob("app.bolt.*.fdata"))) == 1


@pytest.mark.parametrize("flag, added", [("-icf=safe", ["-icf=0"]), ("-log-file=log", [])])
def test_newer_flags(prepare, flag, added):
    case = prepare("inline-across-units", 16)
    case.flags = [flag]
    result = case.rescue()
    assert changes(result.report) == ([flag], added, [], 0)
    assert "/dev/pts" not in result.stderr and "/dev/pts" not in result.report["faults"][0]["message"]


def test_a_newer_flag_beside_a_typo_is_still_a_mistake(prepare):
    case = prepare("old-bolt", 16)
    result = case.guard(*case.args, "-reorder-blocks")
    assert result.returncode == 1 and result.report["mistake"] and "requires a value" in result.stderr


def test_on_aarch64_an_untested_repair_prefers_a_flag(prepare):
    """Skipping main there breaks this program's comparison of two function pointers."""
    case = prepare("aarch64-flags")
    case.flags = ["-split-eh", "-reorder-blocks=ext-tsp"]
    selects_main = '{ [[ $words != *-funcs-file* ]] || grep -qx main $(grep -o "/[^ ]*/functions" <<<"$words"); }'
    bolt = case.wrapped_bolt(f"has -split-eh && ! has -skip-funcs=main && {selects_main} && {CRASH}")
    assert changes(case.rescue(bolt).report) == (["-split-eh"], [], [], 0)


def test_a_function_that_only_a_skip_list_keeps_out(healthy):
    skipped = r"[[ $words =~ -skip-funcs=([^\ ]*,)?(offset|\.\*)[,\ ] ]]"
    bolt = healthy.wrapped_bolt(f"{skipped} || {{ echo 'BOLT-ERROR: bad relocation' >&2; exit 1; }}")
    assert changes(healthy.rescue(bolt).report) == ([], [], ["offset"], 0)


def test_a_crash_that_comes_elsewhere_each_time(healthy):
    dump = 'printf "Stack dump:\\n0 bolt 0x%016x\\n1 bolt 0x%016x\\n" $((number * 200)) $((number * 8)) >&2'
    bolt = healthy.wrapped_bolt(f"has -split-eh && {{ {dump}; exit 139; }}")
    assert blamed(healthy.rescue(bolt).report) == [("crash", ["-split-eh"])]


@pytest.mark.parametrize("odd_run", range(1, 7))
def test_a_crash_that_comes_elsewhere_once_blames_no_other_flag(healthy, odd_run):
    healthy.flags = ["-split-eh", "-reorder-blocks=ext-tsp", "-split-functions"]
    dump = f'printf "Stack dump:\\n0 bolt 0x%016x\\n1 bolt 0x%016x\\n" $((number == {odd_run} ? 400 : 200)) 8 >&2'
    bolt = healthy.wrapped_bolt(f"has -split-eh && {{ {dump}; exit 139; }}")
    report = healthy.rescue(bolt, "--guard-jobs=1").report
    assert blamed(report) == [("crash", ["-split-eh"])] and changes(report) == (["-split-eh"], [], [], 0)
