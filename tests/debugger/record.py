"""Runs inside gdb. Stops once at each function of the file STOPS, and writes what gdb shows to RECORD."""

import json
import os
from pathlib import Path

import gdb

DEEPEST = 10
SMALLEST_ADDRESS = 1 << 16


def shown(symbol: gdb.Symbol, frame: gdb.Frame) -> str:
    """What may be an address is blurred, since code and heap lie elsewhere in the output."""
    try:
        value = symbol.value(frame)
        kind = value.type.strip_typedefs()
        if value.is_optimized_out:
            return "<optimized out>"
        if kind.code == gdb.TYPE_CODE_PTR and kind.target().code == gdb.TYPE_CODE_FUNC:
            return str(value).partition(" ")[2]
        if kind.code == gdb.TYPE_CODE_FLT:
            return f"{float(value):.9f}"
        if not kind.is_scalar or kind.code == gdb.TYPE_CODE_REF:
            return f"{kind.sizeof} bytes"
        return str(int(value)) if abs(int(value)) < SMALLEST_ADDRESS else "<large>"
    except gdb.error as error:
        return str(error).partition(" 0x")[0]


def variables(frame: gdb.Frame) -> list[tuple[str, str]]:
    found = []
    try:
        block = frame.block()
    except RuntimeError:
        return []
    while block:
        found += [(each.name, shown(each, frame)) for each in block if each.is_variable or each.is_argument]
        block = None if block.function else block.superblock
    return found


def describe(frame: gdb.Frame) -> dict[str, object]:
    place = frame.find_sal()
    return {
        "function": frame.name(),
        "inlined": frame.type() == gdb.INLINE_FRAME,
        "line": place.symtab and f"{Path(place.symtab.filename).name}:{place.line}",
        "values": variables(frame),
    }


def is_inferred(frame: gdb.Frame) -> bool:
    """From a tail call, which has left no frame on the stack."""
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    return frame.type() == gdb.TAILCALL_FRAME


def frames() -> list[dict[str, object]]:
    found, frame, real = [], gdb.newest_frame(), 0
    while frame and real < DEEPEST:
        found.append(describe(frame) | {"inferred": is_inferred(frame)})
        real += not found[-1]["inferred"]
        frame = frame.older()
    return found


def main() -> None:
    stops = json.loads(Path(os.environ["STOPS"]).read_text())
    gdb.execute("starti", to_string=True)
    base = next(int(line.split()[0], 16) for line in gdb.execute("info proc mappings", to_string=True).splitlines() if "/" in line)
    names = {address + (base if stops["is_relative"] else 0): name for name, address in stops["functions"].items()}
    for address in names:
        gdb.Breakpoint(f"*{address:#x}", temporary=True, internal=True)
    record = {}
    while True:
        gdb.execute("continue", to_string=True)
        if not gdb.selected_inferior().pid:
            break
        record[names[gdb.newest_frame().pc()]] = frames()
    Path(os.environ["RECORD"]).write_text(json.dumps(record))


main()
