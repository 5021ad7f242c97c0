"""What goes on around BOLT is never laid at its door."""

import os
import platform
import signal
import sys
import time

import pytest
from support import INLINING_PAIR, TEST, blamed, in_mounts, wait_until, without_leak_check

KILL_ON_PTRACE = """
import ctypes, os, struct, sys
LOAD, JUMP_IF_EQUAL, RETURN, PTRACE, KILL, ALLOW = 0x20, 0x15, 0x06, 101, 0x80000000, 0x7fff0000
rules = [(LOAD, 0, 0, 0), (JUMP_IF_EQUAL, 0, 1, PTRACE), (RETURN, 0, 0, KILL), (RETURN, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
libc, word = ctypes.CDLL(None), ctypes.c_ulong
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2
assert libc.prctl(NO_NEW_PRIVILEGES, word(1), word(0), word(0), word(0)) == 0
assert libc.prctl(SET_SECCOMP, word(FILTER), struct.pack("HP", len(rules), ctypes.addressof(code))) == 0
os.execvp(sys.argv[1], sys.argv[1:])
"""


def test_a_sandbox_that_kills_on_ptrace(crashing):
    prefix = [sys.executable, "-c", KILL_ON_PTRACE]
    if platform.machine() != "x86_64" or crashing.run(*prefix, "true").returncode:
        pytest.skip("no seccomp filter here")
    result = crashing.rescue("--guard-effort=quick", prefix=prefix, env=without_leak_check())
    assert blamed(result.report) == [("crash", INLINING_PAIR)] and "SIGSYS" not in result.stderr


def test_a_noexec_output_folder(healthy):
    prefix = in_mounts("mkdir box; mount -t tmpfs -o noexec none box")
    result = healthy.guard(*healthy.args, "-o", "box/out", TEST, prefix=prefix)
    assert result.report["outcome"] == "healthy", result.stderr


def test_a_program_that_runs_only_beside_the_input(healthy):
    healthy.sh("""mkdir box; clang-19 -shared -fPIC leaf.c -o libleaf.so
                  clang-19 -O2 main.c -L. -lleaf -Wl,--emit-relocs,-rpath,'$ORIGIN' -o app""")
    before = healthy.listing()
    assert healthy.guard("app", "-o", "box/out", TEST).report["outcome"] == "healthy"
    assert healthy.listing() == sorted([*before, "box/out"])


def test_a_test_that_passes_on_no_copy(healthy):
    result = healthy.guard(*healthy.args, "--guard-test=test {} -ef app")
    assert (result.returncode, result.report["faults"]) == (125, []) and "every copy" in result.stderr


def stop_for_a_while(process, mark, seconds):
    wait_until(mark.exists)
    os.kill(process.pid, signal.SIGSTOP)
    mark.with_name("stopped").touch()
    time.sleep(seconds)
    os.kill(process.pid, signal.SIGCONT)
    return process.communicate()[1]


WAIT_FOR_THE_STOP = "touch started; until [ -e stopped ]; do sleep 0.01; done"


def test_time_spent_stopped_is_no_hang(healthy):
    bolt = healthy.wrapped_bolt(f"{WAIT_FOR_THE_STOP}; seq 40000")
    with healthy.start(*healthy.args, bolt, "--guard-timeout=3") as process:
        said = stop_for_a_while(process, healthy / "started", 3.2)
    assert process.returncode == 0 and "hang" not in said and "failed" not in said


def test_time_spent_stopped_is_not_taken_from_the_budget(crashing):
    bolt = crashing.wrapped_bolt(f"if ((number == 2)); then {WAIT_FOR_THE_STOP}; fi")
    with crashing.start(*crashing.args, bolt, "--guard-budget=4", "--guard-effort=quick", "--guard-jobs=1") as process:
        said = stop_for_a_while(process, crashing / "started", 4.2)
    assert process.returncode == 0, said


def test_little_free_memory_does_not_end_a_run_that_fits(crashing):
    crashing.sh("printf 'MemAvailable: 10000 kB\\nSwapFree: 0 kB\\n' >meminfo")
    hold = f"{sys.executable} -c 'import time; held = b\"x\" * 30000000; time.sleep(0.15)'"
    bolt = crashing.wrapped_bolt(f"((number > 2)) || {hold}")
    result = crashing.rescue(bolt, "--guard-effort=quick", prefix=in_mounts("mount --bind meminfo /proc/meminfo"))
    assert blamed(result.report) == [("crash", INLINING_PAIR)]
