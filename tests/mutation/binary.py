"""An ELF file as objdump and a few lines of parsing see it. Nothing here comes from boltguard."""

import bisect
import re
import struct
import subprocess
import tempfile
from collections import defaultdict, namedtuple
from functools import cached_property
from pathlib import Path

Section = namedtuple("Section", "name type flags address offset size link")
Function = namedtuple("Function", "address size names")
Instruction = namedtuple("Instruction", "address bytes text")
Machine = namedtuple("Machine", "name objdump architecture nop relative")

X86_64 = Machine("x86-64", "x86_64-linux-gnu-objdump", "i386:x86-64", b"\x90", 8)
AARCH64 = Machine("AArch64", "aarch64-linux-gnu-objdump", "aarch64", b"\x1f\x20\x03\xd5", 1027)
SYMTAB, RELA, NOBITS = 2, 4, 8
ALLOCATED, EXECUTABLE = 2, 4
LINE = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f ]+)\t([^<\n]*)", re.MULTILINE)


def objdump(machine, *arguments):
    listing = subprocess.run([machine.objdump, "-wz", "--insn-width=16", *arguments],
                             check=True, capture_output=True, text=True).stdout
    comment, order = ("#", 1) if machine is X86_64 else ("//", -1)
    return [Instruction(int(address, 16), bytes.fromhex(code)[::order], " ".join(text.split(comment)[0].split()))
            for address, code, text in LINE.findall(listing)]


def disassemble_each(machine, codes):
    """The text of each, or None if it is not one instruction. The nth always has one address."""
    slot = 32 if machine is X86_64 else 4
    with tempfile.NamedTemporaryFile() as file:
        file.write(b"".join(code.ljust(slot, b"\x90") for code in codes))
        file.flush()
        found = {each.address: each for each in objdump(machine, "-D", "-bbinary", "-m", machine.architecture, file.name)}
    decoded = [found.get(slot * index) for index in range(len(codes))]
    return [each.text if each and each.bytes == code else None for each, code in zip(decoded, codes)]


def stem(name):
    """Without BOLT's number for a local, and without the suffix of a fragment."""
    return re.sub(r"(\.(cold|warm)(\.\d+)?)+$", "", re.sub(r"/[^/]*?\d+(?=$|\.cold|\.warm)", "", name).split("/")[0])


class Binary:
    def __init__(self, path):
        self.path = path
        self.data = Path(path).read_bytes()
        kind, machine = struct.unpack_from("<HH", self.data, 16)
        self.is_fixed = kind == 2
        self.machine = {62: X86_64, 183: AARCH64}[machine]
        table, = struct.unpack_from("<Q", self.data, 40)
        count, names = struct.unpack_from("<HH", self.data, 60)
        rows = [Section(*struct.unpack_from("<IIQQQQI", self.data, table + 64 * i)) for i in range(count)]
        self.sections = [row._replace(name=self.string(rows[names].offset + row.name)) for row in rows]
        self.loaded = [each for each in self.sections if each.flags & ALLOCATED and each.type != NOBITS]

    def string(self, offset):
        return self.data[offset:self.data.index(0, offset)].decode(errors="replace")

    def contents(self, section):
        return self.data[section.offset:section.offset + section.size]

    def section_at(self, address):
        return next((each for each in self.loaded if 0 <= address - each.address < each.size), None)

    def offset(self, address):
        section = self.section_at(address)
        return section and section.offset + address - section.address

    def read(self, address, size):
        offset = self.offset(address)
        return self.data[offset:offset + size] if offset else b""

    def number(self, address, size, signed=False):
        return int.from_bytes(self.read(address, size), "little", signed=signed)

    @cached_property
    def functions(self):
        names, sizes = defaultdict(set), defaultdict(int)
        for table in (each for each in self.sections if each.type == SYMTAB):
            for name, info, _, section, address, size in struct.iter_unpack("<IBBHQQ", self.contents(table)):
                if info & 15 in (2, 10) and section:
                    names[address].add(stem(self.string(self.sections[table.link].offset + name)))
                    sizes[address] = max(sizes[address], size)
        return [Function(address, sizes[address], frozenset(names[address])) for address in sorted(names) if sizes[address]]

    def function_at(self, address):
        function = self.functions[bisect.bisect_right(self.functions, address, key=lambda each: each.address) - 1]
        return function if 0 <= address - function.address < function.size else None

    @cached_property
    def instructions(self):
        return {each.address: each for each in objdump(self.machine, "-d", self.path) if not each.text.startswith(".")}

    def code_of(self, function):
        return [self.instructions[address] for address in range(function.address, function.address + function.size)
                if address in self.instructions]


class Cursor:
    """Reads DWARF's numbers."""

    def __init__(self, binary, address):
        self.data, self.address = binary.data, address
        self.shift = binary.offset(address) - address

    def fixed(self, size, signed=False):
        self.address += size
        end = self.address + self.shift
        return int.from_bytes(self.data[end - size:end], "little", signed=signed)

    def leb(self):
        value = shift = 0
        while True:
            byte = self.fixed(1)
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    def encoded(self, encoding):
        start, form = self.address, encoding & 7
        value = self.leb() if form == 1 else self.fixed({0: 8, 2: 2, 3: 4, 4: 8}[form], bool(encoding & 8))
        return value + start if value and encoding & 0x70 == 0x10 else value


Frame = namedtuple("Frame", "start size code_unit rules end exception_table")


def read_encodings(cursor):
    """Of a CIE, by the letters of its augmentation."""
    cursor.fixed(1)
    letters = bytes(iter(lambda: cursor.fixed(1), 0)).decode()
    encodings = {"code unit": cursor.leb()}
    for _ in range(3):
        cursor.leb()
    for letter in (each for each in letters if each in "PLR"):
        encodings[letter] = cursor.fixed(1)
        if letter == "P":
            cursor.encoded(encodings[letter])
    return encodings


def frames(binary):
    """The FDEs that the runtime finds, which are those in .eh_frame_hdr."""
    index = next((each.address for each in binary.loaded if each.name == ".eh_frame_hdr"), None)
    for row in range(binary.number(index + 8, 4) if index else 0):
        cursor = Cursor(binary, index + binary.number(index + 16 + 8 * row, 4, signed=True))
        end = cursor.fixed(4) + cursor.address
        encodings = read_encodings(Cursor(binary, cursor.address - cursor.fixed(4) + 8))
        start, size = cursor.encoded(encodings["R"]), cursor.encoded(encodings["R"] & 15)
        rules = cursor.leb() + cursor.address
        yield Frame(start, size, encodings["code unit"], rules, end,
                    cursor.encoded(encodings["L"]) if "L" in encodings else 0)
