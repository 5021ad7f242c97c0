"""Plants one fault in an output, and reads what `verify` says of it."""

import struct

import pytest

PT_LOAD, PT_INTERP, PT_TLS = 1, 3, 7
PT_GNU_STACK, PT_GNU_RELRO, PT_GNU_PROPERTY = 0x6474E551, 0x6474E552, 0x6474E553


class Elf:
    """A 64-bit file that is written back when the `with` block ends. Places are file offsets."""

    def __init__(self, path):
        self.path = path
        self.data = bytearray(path.read_bytes())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.path.write_bytes(self.data)

    def get(self, form, place):
        return struct.unpack_from("<" + form, self.data, place)[0]

    def put(self, form, place, value):
        struct.pack_into("<" + form, self.data, place, value)

    def add(self, form, place, amount):
        self.put(form, place, self.get(form, place) + amount)

    def text(self, place):
        return self.data[place:self.data.index(0, place)].decode()

    def segments(self, kind):
        places = (self.get("Q", 32) + 56 * i for i in range(self.get("H", 56)))
        return [place for place in places if self.get("I", place) == kind]

    def header(self, name):
        places = [self.get("Q", 40) + 64 * i for i in range(self.get("H", 60))]
        names = self.get("Q", places[self.get("H", 62)] + 24)
        return next(place for place in places if self.text(names + self.get("I", place)) == name)

    def section(self, name):
        start = self.get("Q", self.header(name) + 24)
        return range(start, start + self.get("Q", self.header(name) + 32))

    def dynamic_symbol(self, name):
        names = self.section(".dynstr").start
        return next(place for place in self.section(".dynsym")[::24]
                    if self.text(names + self.get("I", place)) == name)

    def dynamic_value(self, tag):
        return next(place + 8 for place in self.section(".dynamic")[::16] if self.get("q", place) == tag)


def optimize(case, *flags):
    result = case.bare(*case.args, *flags)
    assert result.returncode == 0, result.stderr


def rebuild(case, command, *functions):
    """A new `app`, with a profile that only says which functions ran."""
    case.sh(f"{command} -O2 -Wl,--emit-relocs -o app")
    (case / "app.fdata").write_text("".join(f"0 [unknown] 0 1 {name} 0 0 1\n" for name in functions))


def defects(case, check, *options):
    result = case.guard("verify", "app", "app.out", *options)
    assert result.returncode in (0, 1), result.stderr
    return [defect for defect in result.report["verification"]["defects"] if defect["check"] == check]


def said(case, check, *options):
    return [f"{defect['level']}: {defect['message']}" for defect in defects(case, check, *options)]


def every_version(first, *others):
    return pytest.mark.parametrize(
        "version", [first, *(pytest.param(version, marks=pytest.mark.slow) for version in others)])
