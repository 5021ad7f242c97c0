"""A second opinion on each unwind error of x86-64 in a report, from objdump and readelf alone.

  recheck.py OUTPUT REPORT

Follows the paths from the function's entry to the faulted call, and compares what they did to the
stack with readelf's row for it. Exits 1 unless each error is confirmed.
"""

import bisect
import json
import re
import subprocess
import sys
from collections import namedtuple

from binary import Binary, objdump

MOST_STATES = 300000
KEPT = ("rbx", "rbp", "r12", "r13", "r14", "r15")
# The CFA is `depth` over rsp, or None when the code no longer says. `slots` has (register, CFA offset).
State = namedtuple("State", "depth frame slots changed")


def rule_rows(path):
    """By address: each column's rule, as readelf prints it."""
    rows, columns = {}, []
    for line in subprocess.run(["readelf", "-wFN", path], capture_output=True, text=True).stdout.splitlines():
        words = re.sub(r" \(\w+\)", "", line).split()
        if start := re.search(r" FDE .* pc=([0-9a-f]+)", line):
            rows[int(start[1], 16)] = {"CFA": "rsp+8"}
        elif words[:1] == ["LOC"]:
            columns = words[1:]
        elif len(words) == len(columns) + 1 and len(words[0]) == 16:
            rows[int(words[0], 16)] = dict(zip(columns, words[1:]))
    return rows


def whole_register(name):
    return {"ebx": "rbx", "bx": "rbx", "bl": "rbx", "ebp": "rbp", "bp": "rbp", "bpl": "rbp"}.get(name, name[:3])


def step(state, text):
    depth, frame, slots, changed = state
    operation, _, operands = text.partition(" ")

    def save(register, offset):
        is_first = register in KEPT and register not in changed and depth is not None
        return slots | {(register, offset - depth)} if is_first else slots

    if operation == "push":
        return State(depth and depth + 8, frame, save(operands[1:], -8), changed)
    if operation == "pop":
        return State(depth and depth - 8, frame, slots, changed | {operands[1:]})
    if operation == "leave" or text == "mov %rbp,%rsp":
        return State(frame and frame - 8 * (operation == "leave"), frame, slots, changed)
    if move := re.fullmatch(r"(?:(add|sub) \$|lea )(-?0x\w+)(?:\(%(rsp|rbp)\))?,%rsp", text):
        amount = (int(move[2], 16) + 2**63) % 2**64 - 2**63
        base = frame if move[3] == "rbp" else depth
        return state._replace(depth=base and base + (amount if move[1] == "sub" else -amount))
    if store := re.fullmatch(r"mov %(\w+),(-?0x\w+)?\(%rsp\)", text):
        return state._replace(slots=save(store[1], int(store[2] or "0", 16)))

    target = re.search(r"(?:^|,)%(\w+)$", operands)
    if not target or operation.startswith(("cmp", "test")):
        return state
    return State(None if target[1] == "rsp" else depth, depth if text == "mov %rsp,%rbp" else frame, slots,
                 changed | {whole_register(target[1])} & set(KEPT))


def fatal_stubs(path):
    listing = subprocess.run(["objdump", "-d", "-j.plt", "-j.plt.sec", path], capture_output=True, text=True).stdout
    return set(re.findall(r"^0*(\w+) <(?:__stack_chk_fail|abort|__assert_fail|\w*__throw_\w+)@plt>", listing, re.MULTILINE))


def states_at(binary, address, fatal):
    """Code that no branch leads to is taken for a case of each jump through a register."""
    names = binary.function_at(address).names
    parts = [each for each in binary.functions if each.names & names]
    code = {each.address: each for part in parts for each in objdump(
        binary.machine, "-d", f"--start-address={part.address}", f"--stop-address={part.address + part.size}", binary.path)}
    targets = {address: int(jump[1], 16) for address, each in code.items()
               if (jump := re.match(r"j\w+ ([0-9a-f]+)", each.text))}
    ends = {address for address, each in code.items() if re.match(r"(notrack |repz )?(jmp|ret|ud2)", each.text)
            or each.text.startswith("call") and each.text.split()[1] in fatal}
    cases = {address + len(code[address].bytes) for address in ends} - set(targets.values())

    entries = {part.address for part in parts} - set(targets.values()) or {parts[0].address}
    seen, queue = set(), [(min(entries), State(8, None, frozenset(), frozenset()))]
    while queue:
        here, state = place = queue.pop()
        if here not in code or place in seen or len(seen) > MOST_STATES:
            continue
        seen.add(place)
        after = step(state, code[here].text)
        following = [targets.get(here)] + [here + len(code[here].bytes)] * (here not in ends)
        if "jmp *" in code[here].text and state.depth != 8:
            following += cases
        queue += [(each, after) for each in following]
    return {state for here, state in seen if here == address}


def disagreement(state, row):
    """What the row gets wrong on a path, or None."""
    base, offset = row["CFA"].split("+")
    distance = state.depth if base == "rsp" else state.frame
    if distance != int(offset):
        return f"the CFA is {f'{base}+{distance}' if distance else f'not a constant over {base}'}, not {row['CFA']}"
    for register in KEPT:
        rule = row.get(register, "u")
        if rule.startswith("c") and (register, int(rule[1:])) not in state.slots:
            return f"{register} is not at {rule}"
        if not rule.startswith("c") and register in state.changed:
            return f"{register} is changed and has no rule"
    return None


def main(output, report):
    with open(report) as file:
        defects = json.load(file)["verification"]["defects"]
    errors = [each for each in defects if (each["kind"], each["level"]) == ("unwind-rules", "error")]
    binary, rows, fatal = Binary(output), rule_rows(output), fatal_stubs(output)
    starts = sorted(rows)

    confirmed = 0
    for error in errors:
        address = int(error["address"], 16)
        row = rows[starts[bisect.bisect_right(starts, address) - 1]]
        findings = {disagreement(state, row) for state in states_at(binary, address, fatal)}
        is_confirmed = findings and None not in findings
        confirmed += bool(is_confirmed)
        verdict = min(findings) if is_confirmed else "IN DOUBT" if findings else "NOT REACHED"
        print(f"{error['function']} {address:#x}: {verdict}")
    print(f"{confirmed} of {len(errors)} confirmed")
    return confirmed < len(errors)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
