"""The eleven kinds of fault. Each lists its sites, and makes a mutant of one or declines it.

Sites are all that lie in, or belong to, a function that BOLT rewrote. A mutant is left out only if:
- it changes a no-op;
- its new branch target leads, over no-ops and plain jumps alone, to where the old one does;
- its unwind rule holds for no instruction, since a later rule at the same address replaces it.
"""

import re
import struct
from collections import defaultdict, namedtuple
from functools import cached_property

from binary import AARCH64, EXECUTABLE, RELA, X86_64, Cursor, disassemble_each, frames

Mutant = namedtuple("Mutant", "function patches description")  # The patches are {address: bytes}.

NO_OP = re.compile(r"(data16 |cs )*nop|xchg %ax,%ax")
DIRECT = re.compile(r"(?:bnd |addr32 )?(j\w+|call|bl?|b\.\w+|[ct]bn?z) (?:.*, )?(?:0x)?([0-9a-f]+)$")
CALLS, JUMPS = ("call", "bl"), ("jmp", "b")
SYNTAX = {
    X86_64: {
        "condition": r"^(?:j(?!mp)|set|cmov)(\w+)",
        "register": r"%(\w+)",
        "constant": r"\$(0x\w+)",
        "offset": r"(?<![$\w])(-?0x\w+)",
        "store": r"(lock )?(?!cmp\w? |test|bt |nop|call|jmp|notrack|push|prefetch|i?div|i?mul|f(?!i?st)|ldmx)"
                 r"\w+ (.*,)?[^,(]*\([^)]*\)$|push",
    },
    AARCH64: {
        "condition": r"(?:^b\.|, )(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)\b|^[ct]b(n?z)",
        "register": r"(?<= |\[|\{)([xwbhsdqv]\d\d?|[xw]zr|sp)\b",
        "constant": r"^[^\[#]*#(-?\w+)",
        "offset": r"\[.*#(-?\w+)|^(?:adrp?|ldr) \w+, (?:0x)?([0-9a-f]+)$",
        "store": r"st",
    },
}


def branch(instruction):
    """The mnemonic and the target of a direct call, jump or branch."""
    match = DIRECT.match(instruction.text)
    return (match[1], int(match[2], 16)) if match else (None, None)


def blanked(pattern, text):
    """The text without what the pattern's groups match."""
    return re.sub(pattern, lambda match: match.string[match.start():match.start(match.lastindex)] + "?", text)


def signed_bytes(value, size):
    return value.to_bytes(size, "little", signed=True) if abs(value + 0.5) < 1 << 8 * size - 1 else None


def leb_bytes(value, size):
    if 0 < value < 1 << 7 * size:
        return bytes(value >> 7 * i & 127 | (128 if i < size - 1 else 0) for i in range(size))
    return None


class Planter:
    def __init__(self, original, output):
        self.output, self.machine = output, output.machine
        self.syntax = SYNTAX[self.machine]
        self.rewritten = {each.address: each for each in output.functions
                          if output.section_at(each.address)
                          and not output.section_at(each.address).name.startswith((".bolt.org", ".plt"))
                          and output.read(each.address, each.size) != original.read(each.address, each.size)}
        self.code = {each: [one for one in output.code_of(each) if not NO_OP.match(one.text)]
                     for each in self.rewritten.values()}
        self.parts = defaultdict(list)
        for function in self.code:
            for name in function.names:
                self.parts[name].append(function)

    def kinds(self):
        """For each kind, its sites and what plants it at one."""
        kinds = {kind: (self.matching(self.syntax[kind]), lambda site, random, kind=kind: self.flip(kind, site, random))
                 for kind in ("condition", "constant", "register", "offset")}
        direct = self.matching(DIRECT)
        return kinds | {
            "callee": ([each for each in direct if branch(each)[0] in CALLS], self.change_callee),
            "branch target": ([each for each in direct if branch(each)[0] not in CALLS], self.change_target),
            "dropped store": (self.matching(f"^(?:{self.syntax['store']})"), self.drop),
            "data pointer": (list(self.pointers()), self.change_pointer),
            "jump table entry": (list(self.table_entries()), self.change_entry),
            "unwind rule": (list(self.rules()), self.change_rule),
            "landing pad": (list(self.landing_pads()), self.change_entry),
        }

    def matching(self, pattern):
        search = re.compile(pattern).search
        return [each for code in self.code.values() for each in code if search(each.text)]

    def replace(self, instruction, code, what):
        return code and Mutant(self.output.function_at(instruction.address), {instruction.address: code},
                               f"{instruction.text} -> {what}")

    def flip(self, kind, instruction, random):
        """Any one bit that, to objdump, changes this part of the instruction and no other."""
        size, word = len(instruction.bytes), int.from_bytes(instruction.bytes, "little")
        codes = [(word ^ 1 << bit).to_bytes(size, "little") for bit in range(8 * size)]
        texts = zip(codes, disassemble_each(self.machine, [instruction.bytes] * len(codes)),
                    disassemble_each(self.machine, codes))
        choices = [(code, new) for code, old, new in texts if new and new != old
                   and blanked(self.syntax[kind], new) == blanked(self.syntax[kind], old)
                   and (kind != "offset" or not DIRECT.match(old))]
        return choices and self.replace(instruction, *random.choice(choices))

    def drop(self, instruction, _):
        return self.replace(instruction, self.machine.nop * (len(instruction.bytes) // len(self.machine.nop)), "nop")

    def aimed(self, instruction, target):
        code = instruction.bytes
        if self.machine is X86_64:
            size = 1 if len(code) < 5 else 4
            distance = signed_bytes(target - instruction.address - len(code), size)
            return distance and code[:-size] + distance
        mnemonic = branch(instruction)[0]
        low, width = (0, 26) if mnemonic in ("b", "bl") else (5, 14 if mnemonic[0] == "t" else 19)
        distance, mask = (target - instruction.address) // 4, (1 << width) - 1
        word = int.from_bytes(code, "little") & ~(mask << low) | (distance & mask) << low
        return word.to_bytes(4, "little") if abs(distance) < 1 << width - 1 else None

    def destination(self, address):
        for _ in range(100):
            instruction = self.output.instructions.get(address)
            if instruction and NO_OP.match(instruction.text):
                address += len(instruction.bytes)
            elif instruction and branch(instruction)[0] in JUMPS:
                address = branch(instruction)[1]
        return address

    def other(self, old, candidates, encode, random):
        """A target that differs in effect and can be encoded, with its encoding."""
        for target in random.sample(candidates, len(candidates)):
            if encode(target) and self.destination(target) != self.destination(old):
                return target, encode(target)
        return 0, None

    def redirect(self, instruction, candidates, random):
        target, code = self.other(branch(instruction)[1], candidates, lambda to: self.aimed(instruction, to), random)
        return self.replace(instruction, code, f"{target:x}")

    def change_callee(self, instruction, random):
        return self.redirect(instruction, list(self.rewritten), random)

    def change_target(self, instruction, random):
        code = self.code[self.output.function_at(instruction.address)]
        return self.redirect(instruction, [each.address for each in code], random)

    def pointers(self):
        """The address of each word that points at a rewritten function, its copies, and that function."""
        relocated = set()
        for section in (each for each in self.output.loaded if each.type == RELA):
            for row, (place, kind, addend) in enumerate(struct.iter_unpack("<QQQ", self.output.contents(section))):
                relocated.add(place)
                if kind == self.machine.relative and addend in self.rewritten:
                    copies = [place] if self.output.number(place, 8) == addend else []
                    yield [section.address + 24 * row + 16, *copies], addend
        for section in self.output.loaded:
            if self.output.is_fixed and section.type in (1, 14, 15) and not section.flags & EXECUTABLE:
                for place in range(section.address + -section.address % 8, section.address + section.size - 7, 8):
                    value, = struct.unpack_from("<Q", self.output.data, section.offset + place - section.address)
                    if value in self.rewritten and place not in relocated:
                        yield [place], value

    def change_pointer(self, site, random):
        places, old = site
        new, code = self.other(old, list(self.rewritten), lambda to: to.to_bytes(8, "little"), random)
        return code and Mutant(self.rewritten[old], dict.fromkeys(places, code), f"pointer {old:x} -> {new:x}")

    def starts(self, function):
        return sorted({each.address for name in function.names for part in self.parts[name] for each in self.code[part]})

    def change_entry(self, site, random):
        function, place, old, encode = site
        new, code = self.other(old, self.starts(function), encode, random)
        return code and Mutant(function, {place: code}, f"entry {old:x} -> {new:x}")

    def table_entries(self):
        for function, code in self.code.items():
            if any(re.match(r"(notrack )?jmp \*|br ", each.text) for each in code):
                yield from (self.x86_64_entries if self.machine is X86_64 else self.aarch64_entries)(function, code)

    @staticmethod
    def tables_named(code):
        """Addresses that may be tables, with the size of their entries."""
        for each in code:
            if match := re.match(r"lea (-?0x\w+)\(%rip\)", each.text):
                yield each.address + len(each.bytes) + int(match[1], 16), 4
            elif match := re.search(r"[ *](0x\w+)\(,%\w+,8\)", each.text):
                yield int(match[1], 16), 8

    @cached_property
    def named(self):
        return {table for table, _ in self.tables_named(self.output.instructions.values())}

    def x86_64_entries(self, function, code):
        starts = set(self.starts(function))
        for table, size in sorted(set(self.tables_named(code))):
            base, place = table if size == 4 else 0, table
            while (target := base + self.output.number(place, size, signed=True)) in starts:
                yield function, place, target, lambda to, base=base, size=size: signed_bytes(to - base, size)
                place += size
                if place in self.named:
                    break

    def aarch64_entries(self, function, code):
        """GCC's form: a bound, a table of bytes or halves, and a label that they count words from."""
        pattern = (r"cmp w\d+, #(\w+)\n(?:(?!cmp).*\n){1,6}?adrp (x\d+), (\w+)\nadd \2, \2, #(\w+)\n"
                   r"ldr([bh]) w\d+, \[\2, .*\nadr x\d+, (\w+)\nadd .*sxt[bh] #2\nbr ")
        for count, _, page, low, unit, label in re.findall(pattern, "\n".join(each.text for each in code)):
            table, size, base = int(page, 16) + int(low, 16), 1 if unit == "b" else 2, int(label, 16)
            for place in range(table, table + size * (int(count, 16) + 1), size):
                yield (function, place, base + 4 * self.output.number(place, size, signed=True),
                       lambda to, base=base, size=size: signed_bytes((to - base) // 4, size))

    @cached_property
    def frames(self):
        return [(self.rewritten[each.start], each) for each in frames(self.output) if each.start in self.rewritten]

    def rules(self):
        """The operand of each rule that places the frame or a saved register."""
        for function, frame in self.frames:
            cursor, row, location = Cursor(self.output, frame.rules), {}, 0
            while cursor.address < frame.end:
                code = cursor.fixed(1)
                if code >> 6 == 1 or code in (2, 3, 4):
                    step = code & 63 if code >> 6 else cursor.fixed(1 << code - 2)
                    location += step * frame.code_unit
                    if step:
                        yield from row.values()
                        row = {}
                else:
                    self.read_rule(code, cursor, row, function)
            if location < frame.size:
                yield from row.values()

    @staticmethod
    def read_rule(code, cursor, row, function):
        """Keeps in `row` the last rule for each thing, at one address."""
        def operand(subject, step):
            row[subject] = (function, cursor.address, step, subject)
            cursor.leb()

        if code >> 6 == 2 or code in (0x05, 0x11):
            operand(f"the slot of register {code & 63 if code >> 6 else cursor.leb()}", 1)
        elif code >> 6 == 3 or code in (0x06, 0x07, 0x08):
            row.pop(f"the slot of register {code & 63 if code >> 6 else cursor.leb()}", None)
        elif code in (0x0c, 0x0d, 0x0e):
            if code != 0x0e:
                operand("the frame's register", 1)
            if code != 0x0d:
                operand("the frame's offset", 8)
        elif code == 0x0b:  # A remembered state comes back.
            row.clear()
        elif code in (0x0f, 0x10, 0x16):  # Expressions.
            if code != 0x0f:
                cursor.leb()
            cursor.fixed(cursor.leb())
        else:
            for _ in range({0x09: 2, 0x12: 2, 0x13: 1, 0x14: 2, 0x15: 2, 0x2e: 1}.get(code, 0)):
                cursor.leb()

    def change_rule(self, site, random):
        function, place, step, subject = site
        old = self.output.number(place, 1)
        new = old ^ step << random.randrange(3)
        return Mutant(function, {place: bytes([new])}, f"{subject}: {old} -> {new}")

    def landing_pads(self):
        omitted = 0xff
        for function, frame in self.frames:
            if not frame.exception_table:
                continue
            cursor = Cursor(self.output, frame.exception_table)
            encoding = cursor.fixed(1)
            base = frame.start if encoding == omitted else cursor.encoded(encoding)
            if cursor.fixed(1) != omitted:
                cursor.leb()
            encoding = cursor.fixed(1)
            end = cursor.leb() + cursor.address
            write = leb_bytes if encoding == 1 else signed_bytes
            while cursor.address < end:
                cursor.encoded(encoding), cursor.encoded(encoding)
                place, pad = cursor.address, cursor.encoded(encoding)
                if pad:
                    yield function, place, base + pad, (
                        lambda to, base=base, size=cursor.address - place, write=write: to > base and write(to - base, size))
                cursor.leb()
