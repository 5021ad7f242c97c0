"""Random edits of one function's assembly. Each takes a list of lines and changes it, or raises NoPlace."""

import re

X86_NAMES = [("rax", "eax", "ax", "al"), ("rbx", "ebx", "bx", "bl"), ("rcx", "ecx", "cx", "cl"), ("rdx", "edx", "dx", "dl"),
             ("rsi", "esi", "si", "sil"), ("rdi", "edi", "di", "dil"), ("rbp", "ebp", "bp", "bpl"),
             *((f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16))]
AARCH64_NAMES = [(f"x{n}", f"w{n}") for n in (*range(18), *range(19, 31))]
RISCV_NAMES = [(name,) for name in (*(f"a{n}" for n in range(8)), *(f"s{n}" for n in range(12)), *(f"t{n}" for n in range(7)), "ra")]
NAMES = {"x86_64": X86_NAMES, "aarch64": AARCH64_NAMES, "riscv64": RISCV_NAMES}
JUMPS = {"x86_64": "jmp", "aarch64": "b", "riscv64": "j"}
RETURN = re.compile(r"^\s+(retq?|jr\s+ra)\s*$")
SLOT = re.compile(r"(?<![\w.$+-])(-?\d*)(?=\((?:%r[sb]p|sp|s0)[,)])|(?:(?<=\[sp, )|(?<=\[sp, #)|(?<=\[x29, #))(-?\d+)")
NUMBER = re.compile(r"(?:(?<=[$#])|(?<=, )|(?<=\w,))-?\d+\b(?![(.])")
WIDTH = re.compile(r"(?<=^\t)(?:(addi?|sub|mul|slli|srli|srai)(w?)|([ls])[dwh]u?)\b")
CALL = re.compile(r"\s+(?:callq?|bl)\s+(h_[\w.]+)")


class NoPlace(Exception):
    pass


def is_instruction(line):
    return bool(re.match(r"\s+[a-z]", line))


class Editor:
    def __init__(self, random, machine, helpers):
        self.random, self.machine, self.helpers = random, machine, helpers
        self.families = NAMES[machine]
        self.places = {name: (family, size) for family in self.families for size, name in enumerate(family)}
        self.register = re.compile(r"\b(" + "|".join(self.places) + r")\b")

    def pick(self, lines, pattern=""):
        found = [i for i, line in enumerate(lines) if is_instruction(line) and re.search(pattern, line)]
        if not found:
            raise NoPlace
        return self.random.choice(found)

    def drop(self, lines):
        del lines[self.pick(lines)]

    def move(self, lines):
        line = lines.pop(self.pick(lines, self.random.choice(["", r"push|pop|sp\b"])))
        lines.insert(self.pick(lines), line)

    def swap(self, lines):
        first = self.pick(lines)
        second = first + 1 + self.pick(lines[first + 1:first + 4])
        lines[first], lines[second] = lines[second], lines[first]

    def widen(self, lines):
        if self.machine == "riscv64":
            at = self.pick(lines, WIDTH)
            size = self.random.choice(["d", "w", "wu", "h"])
            lines[at] = WIDTH.sub(lambda m: m[1] + ("" if m[2] else "w") if m[1] else m[3] + size, lines[at])
            return
        at = self.pick(lines, self.register)
        old = self.random.randrange(2)
        line = self.register.sub(lambda m: self.places[m[0]][0][1 - old] if self.places[m[0]][1] == old else m[0], lines[at])
        if self.machine == "x86_64":
            address = re.search(r"\(.*\)", lines[at])
            line = re.sub(r"\(.*\)", address[0], line) if address else line
            line = re.sub(rf"^(\s+\w+){'ql'[old]}\b", rf"\1{'lq'[old]}", line)
        lines[at] = line

    def shift_slot(self, lines):
        at = self.pick(lines, SLOT)
        slot, by = SLOT.search(lines[at])[0], self.random.choice([-16, -8, -4, 4, 8, 16])
        for i in range(len(lines)) if self.random.random() < 0.5 else [at]:
            lines[i] = SLOT.sub(lambda m: str(int(slot or 0) + by) if m[0] == slot else m[0], lines[i])

    def rename(self, lines):
        """In one instruction, from there on, or everywhere. It may exchange two."""
        at = self.pick(lines, self.register)
        old = self.places[self.random.choice(self.register.findall(lines[at]))][0]
        new = self.random.choice(self.families)
        names = dict(zip(old, new, strict=True)) | (dict(zip(new, old, strict=True)) if self.random.random() < 0.6 else {})
        for i in self.random.choice([[at], range(at, len(lines)), range(len(lines))]):
            lines[i] = self.register.sub(lambda m: names.get(m[0], m[0]), lines[i])

    def change_number(self, lines):
        at = self.pick(lines, NUMBER)
        lines[at] = NUMBER.sub(lambda m: str(int(m[0]) + self.random.choice([-8, -1, 1, 8, 16])), lines[at], count=1)

    def inline(self, lines):
        """As it stands, which is right for a leaf that does not look at its frame; or with one more edit."""
        at = self.pick(lines, CALL)
        end = f".Linlined{len(lines)}"
        body = [RETURN.sub(f"\t{JUMPS[self.machine]} {end}", line) for line in self.helpers[CALL.search(lines[at])[1]]]
        for label in re.findall(r"^(\.L\w+):", "\n".join(body), re.MULTILINE):
            body = [re.sub(rf"{re.escape(label)}\b", f"{label}in{len(lines)}", line) for line in body]
        if self.random.random() < 0.4:
            self.random.choice([self.drop, self.swap, self.rename])(body)
        lines[at:at + 1] = [*body, f"{end}:"]

    def edit(self, lines):
        """Returns the names of the edits, and the new lines. Some are edited twice."""
        edits = [self.drop, self.move, self.swap, self.widen, self.shift_slot, self.rename, self.change_number, self.inline]
        while True:
            chosen, edited = self.random.choices(edits, k=self.random.choice([1, 1, 1, 2])), list(lines)
            try:
                for each in chosen:
                    each(edited)
            except NoPlace:
                continue
            if edited != lines:
                return "+".join(each.__name__ for each in chosen), edited
