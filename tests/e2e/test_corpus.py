"""Every case of tests/corpus, on every BOLT version."""

import pytest
from support import BASIC, INLINING_PAIR, TEST, UNMENDED, blamed, changes, hazards, wait_until, without_build_id

ICP, FRAME, DEBUG = "-indirect-call-promotion=all", "-frame-opt=hot", "-update-debug-sections"
MEND = ([], [], [], 1)
OLD_FLAGS = ["--reorder-functions cdsort", "--split-strategy cdsplit", "--icf=all"]


def skip(*functions):
    return [], [], list(functions), 0


def remove(*flags):
    return list(flags), [], [], 0


# Case, versions, faults, repair, hazard.
TABLE = [
    ("inline-across-units", (19, 16, 15), [("crash", INLINING_PAIR)], skip("scale", "offset"),
     "dwarf5-cross-unit-inlining"),
    ("shared-library", (19, 16, 15), [("crash", INLINING_PAIR)], skip("mix/1"),
     "dwarf5-cross-unit-inlining"),
    ("computed-gotos", (19,), [("error", [])], skip("interpret"), "computed-gotos"),
    ("two-faults", (19,), [("crash", INLINING_PAIR), ("error", [])],
     skip("scale", "offset", "interpret"), "computed-gotos"),
    ("aarch64-flags", (19, 16, 15), [("crash", [ICP]), ("crash", ["-inline-all"]), ("crash", [FRAME])],
     remove("-inline-all", ICP, FRAME), "x86-only-pass"),
    ("aarch64-flags", (22,), [("crash", [ICP]), ("error", [FRAME])], remove(ICP, FRAME), "x86-only-pass"),
    ("compressed-dwarf5", (19, 22, 16), [("hang", [DEBUG])], MEND, "compressed-debug-sections"),
    ("compressed-dwarf4", (19, 22), [("bad-output", [DEBUG])], MEND, "compressed-debug-sections"),
    ("compressed-dwarf4", (16, 15), [("crash", [DEBUG])], MEND, "compressed-debug-sections"),
    ("folded-addresses", (19, 22, 16, 15), [("bad-output", ["-icf=1"])], skip("list_length"),
     "icf-address-taken"),
    ("red-zone", (22, 19, 16, 15), [("bad-output", [FRAME])], skip("checksum/1"),
     "frame-opt-frame-pointer"),
    ("short-jump", (19, 22), [("bad-output", [FRAME])], skip("checksum/1"), None),
    ("torn-profile", (19, 22, 16, 15), [("error", [])], MEND, "torn-profile"),
    ("blank-line-profile", (19, 22, 16, 15), [("bad-output", [])], MEND, "untidy-profile"),
    ("old-bolt", (16, 15), [("error", [flag]) for flag in OLD_FLAGS],
     (OLD_FLAGS, ["-reorder-functions=hfsort+", "-icf=1"], [], 0), "flag-of-other-version"),
    ("no-relocations", (19, 22), [("error", ["-reorder-functions=cdsort"])],
     remove("-reorder-functions=cdsort"), "no-relocations"),
    ("no-relocations", (16, 15), [("error", ["-reorder-functions=hfsort+"])],
     remove("-reorder-functions=hfsort+"), "no-relocations"),
]


def rows(first_only):
    seen = set()
    for name, versions, faults, repair, hazard in TABLE:
        for version in versions:
            if name not in seen or not first_only:
                yield pytest.param(name, version, faults, repair, hazard, id=f"{name}-{version}",
                                   marks=[pytest.mark.slow] if name in seen else [])
            seen.add(name)


FIELDS = "name, version, faults, repair, hazard"
every_version = pytest.mark.parametrize(FIELDS, rows(first_only=False))
first_version = pytest.mark.parametrize(FIELDS, list(rows(first_only=True)))


# The table has what a search finds for these; by default, the line tables are mended instead.
MENDED = {"inline-across-units": MEND, "shared-library": MEND, "two-faults": ([], [], ["interpret"], 1)}
# Mends of the inputs that come before the first run. Decompression leaves no failure to see.
MENDED_FIRST = {"computed-gotos": 1, "aarch64-flags": 1, "compressed-dwarf5": 2, "compressed-dwarf4": 1}


def by_default(name, faults, repair):
    return [] if name.startswith("compressed") else faults, (*repair[:3], MENDED_FIRST.get(name, repair[3]))


@every_version
@pytest.mark.sanitized
def test_repairs(prepare, name, version, faults, repair, hazard):
    case = prepare(name, version)
    before = case.listing()
    inputs = [(case / name).read_bytes() for name in ("app", "app.fdata")]
    report = case.rescue(TEST, "--guard-mend=on").report
    assert (blamed(report), changes(report)) == by_default(name, faults, MENDED.get(name, repair))
    assert hazard is None or hazard in hazards(report)
    assert case.listing() == sorted([*before, "app.out"])
    assert inputs == [(case / name).read_bytes() for name in ("app", "app.fdata")]

    published = (case / "app.out").read_bytes()
    assert b"boltguard-scratch" not in published
    if not report["repair"]["input_changes"]:
        case.sh("cp ../report.json repair.json")
        case.rescue("--guard-repair=repair.json", UNMENDED)
        published = (case / "app.out").read_bytes()
        assert case.bare(*report["repair"]["arguments"]).returncode == 0
        assert without_build_id((case / "app.out").read_bytes()) == without_build_id(published)


@pytest.mark.parametrize("name, version", [
    ("inline-across-units", 22), ("shared-library", 22), ("two-faults", 22), ("old-bolt", 22),
    ("computed-gotos", 15), ("computed-gotos", 16), ("computed-gotos", 22)])
def test_leaves_healthy_versions_alone(prepare, name, version):
    case = prepare(name, version)
    report = case.guard(*case.args, TEST, UNMENDED).report
    assert (report["outcome"], report["trials"], report["faults"]) == ("healthy", 1, [])
    assert all(hazard["level"] != "error" for hazard in report["hazards"])
    published = (case / "app.out").read_bytes()
    case.bare(*case.args)
    assert (case / "app.out").read_bytes() == published


@first_version
def test_blind_bisection_finds_the_cause(prepare, name, version, faults, repair, hazard):
    case = prepare(name, version)
    result = case.guard("bisect", *case.args, TEST, "--guard-knowledge=off")
    assert result.returncode == 0
    assert sorted(blamed(result.report)) == sorted(faults)
    functions = {function for fault in result.report["faults"] for function in fault["functions"]}
    assert functions >= set(repair[2])
    assert not (case / "app.out").exists()


@pytest.mark.parametrize(FIELDS, [row for row in rows(first_only=True) if row.values[-1]])
def test_inspect_foresees_it(prepare, name, version, faults, repair, hazard):
    case = prepare(name, version)
    result = case.guard("inspect", *case.args, case.wrapped_bolt())
    found = hazards(result.report)
    assert hazard in found and hazard in result.stdout
    assert set(repair[2]) <= {function for each in found.values() for function in each["functions"]}
    assert result.returncode == any(each["level"] == "error" for each in found.values())
    assert case.runs() == []


@pytest.mark.slow
@pytest.mark.parametrize(FIELDS, [row for row in rows(first_only=True) if not row.id.startswith("compressed")])
def test_repair_depends_on_the_inputs_alone(prepare, tmp_path, name, version, faults, repair, hazard):
    case = prepare(name, version)
    options = [case.wrapped_bolt('[ $number = "$(cat ../fatal)" ] && touch ../reached && sleep 600'), TEST]
    cache = f"--guard-cache={tmp_path}/cache"
    (tmp_path / "fatal").write_text("")
    outputs = set()

    def rescue(*more):
        (case / "app.out").unlink(missing_ok=True)
        report = case.rescue(*options, *more).report
        assert (blamed(report), changes(report)) == by_default(name, faults, repair)
        outputs.add((case / "app.out").read_bytes())
        return report

    cold = rescue("--guard-jobs=1")
    rescue("--guard-jobs=8")
    # What the test reads may have changed, so a failure that only it saw is run again.
    doubted = cold["faults"][0]["test_output"] is not None

    case.runs()
    finished = cold["trials"] // 2
    (tmp_path / "fatal").write_text(str(finished + 1))
    with case.start(*case.args, *options, cache, "--guard-jobs=1") as process:
        wait_until((tmp_path / "reached").exists)
        process.kill()
    (tmp_path / "fatal").write_text("")
    # One more where the plan's own run was among those that finished. A cause is confirmed by three
    # runs if they are short and else by one, so a busy machine moves the count by two for each fault.
    surplus = rescue(cache, "--guard-jobs=1")["trials"] - (cold["trials"] - finished + doubted)
    assert surplus in [own + 2 * slow for own in (0, 1) for slow in range(-len(faults), len(faults) + 1)]
    assert rescue(cache)["trials"] == 1 + doubted
    assert len(outputs) == 1


def test_bolt_15_keeps_the_debug_info_of_compressed_dwarf5(prepare):
    """It crashes on this program's debug info even when that is not compressed."""
    case = prepare("compressed-dwarf5", 15)
    report = case.rescue().report
    assert blamed(report) == [("crash", [DEBUG])] and changes(report)[:3] == ([], [], [])
    assert line_of_main(case, "app.out") == line_of_main(case, "app")


def line_of_main(case, binary):
    return case.sh(f"addr2line -e {binary} $(nm {binary} | awk '$3 == \"main\" {{ print $1 }}')")


@pytest.mark.parametrize("version", [15, 16, 19])
def test_debug_info_survives_the_rescue(prepare, version):
    case = prepare("inline-across-units", version)
    kinds = [defect["kind"] for defect in case.rescue().report["verification"]["defects"]]
    assert ("debug-string-table" in kinds) == (version < 19)
    assert "main.c:" in line_of_main(case, "app.out")
    assert line_of_main(case, "app.out") == line_of_main(case, "app")


@pytest.mark.slow
@pytest.mark.long
def test_cpython(prepare):
    case = prepare("cpython")
    result = case.rescue("--guard-mend=on")
    assert "crash" not in [kind for kind, _ in blamed(result.report)]
    assert (result.report["repair"]["mends"], result.report["repair"]["removed"]) == (["line-tables"], [])
    assert result.report["gain_kept"] >= 0.99
    assert line_of_main(case, "app.out") == line_of_main(case, "app")

    crashed = case.guard(*case.args, UNMENDED, "--guard-effort=quick")
    explained = case.guard("explain", input=crashed.stdout + crashed.stderr)
    assert set(INLINING_PAIR) <= set(explained.report["explanation"]["flags"])
    assert "the frame optimizer had finished" in explained.stdout


@pytest.mark.slow
def test_a_likely_crash_is_mended_beside_the_first_run(prepare):
    case = prepare("inline-across-units")
    case.sh("truncate -s +11M app")
    case.wrapped_bolt(before='''
        [ $number = 1 ] && for _ in $(seq 600); do
            [ "$(wc -l <../runs)" -gt 1 ] && touch ../overlapped && break; sleep 0.1; done''')
    case.sh("mv wrapped llvm-bolt-19")
    options = ["--guard-bolt=./llvm-bolt-19", "--guard-mend=on", "--guard-jobs=2", "--guard-cache=off", BASIC]
    case.rescue(*options, "--guard-effort=quick")
    assert (case / "../overlapped").exists()


@pytest.mark.slow
def test_two_culprits_among_2000(prepare):
    report = prepare("many-functions").rescue(TEST).report
    assert changes(report) == skip("f1488", "f613")
    assert [fault["functions"] for fault in report["faults"]] == [["f1488", "f613"]]


def test_a_miscompiled_function_is_blamed_and_not_its_short_jumping_caller(prepare):
    case = prepare("short-jump")
    case.rescue(TEST)
    assert case.sh("./app.out x") == case.sh("./app x")


@pytest.mark.parametrize("knowledge", ["on", "off"])
def test_sixty_culprits_and_a_fault_behind_them(prepare, knowledge):
    report = prepare("many-culprits").rescue(TEST, f"--guard-knowledge={knowledge}", "--guard-jobs=1").report
    assert blamed(report) == [("crash", INLINING_PAIR), ("bad-output", ["-icf=1"])]
    assert report["faults"][0]["more_functions"] and len(report["faults"][0]["functions"]) < 5
    assert len({"list_length", "tuple_length"} & set(report["repair"]["skipped_functions"])) == 1
    assert report["gain_kept"] > 0.95 and not report["cut_short"]
    assert report["trials"] < 120  # One by one, the sixty would take some 400.
