"""Random C functions, each with the helpers that it calls."""

import random

HELPERS = """
#define APART __attribute__((noinline))
extern long cells[16], outside(long, long);
extern void fail(void) __attribute__((noreturn));
APART static long h_leaf(long a, int b) { return a * 3 ^ b; }
APART static int h_pick(int a, unsigned char b) { return a > b ? a - b : a & 4 ? cells[b & 15] : b * 5; }
APART static long h_many(long a, long b, long c, long d, long e, long f, long g, long h, long i, int j) {
  return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23L * j; }
APART static void h_fill(long *to, long a) { to[0] += a; to[1] ^= a >> 3; }
APART static long h_deep(long a, long b) { return outside(a, 1) + outside(b, a) * b; }
"""
TYPES = ["long", "long", "int", "int", "unsigned", "unsigned long", "short", "unsigned char"]
PARAMETERS = ["a", "b", "c"]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = PARAMETERS + [f"v{i}" for i in range(self.random.randint(2, 6))]
        self.has_array = self.random.random() < 0.4

    def choose(self, *makers):
        return self.random.choice(makers)()

    def name(self):
        return self.random.choice(self.names)

    def place(self):
        index = self.choose(lambda: self.random.randrange(4), lambda: f"{self.name()} & 3")
        return f"{self.random.choice(['p', 'cells'] + ['local'] * 2 * self.has_array)}[{index}]"

    def value(self, depth=2):
        if not depth:
            return self.choose(self.name, self.name, self.name, self.place, lambda: str(self.random.randint(1, 300)))
        left, right = self.value(depth - 1), self.value(self.random.randrange(depth))
        return self.choose(
            *[lambda: f"({left} {self.random.choice('+-*^|&')} {right})"] * 5,
            lambda: f"({left} {self.random.choice(['<<', '>>'])} ({right} & 15))",
            lambda: f"({left} {self.random.choice('/%')} (({right} & 63) + 1))",
            lambda: f"({self.condition()} ? {left} : {right})",
            lambda: f"(long)(({left} & 255) * d)",
            lambda: f"{self.random.choice(['h_leaf', 'h_pick', 'h_deep', 'outside'])}({left}, {right})",
            lambda: f"h_leaf({left}, {right})")

    def condition(self):
        return self.choose(lambda: f"{self.value(0)} {self.random.choice(['<', '>', '<=', '!='])} {self.value(0)}",
                           lambda: f"({self.name()} & {1 << self.random.randrange(4)})")

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth) for _ in range(self.random.randint(1, 2))) + " }"

    def switch(self):
        cases = " ".join(f"case {i}: {self.statement(0)} {'break;' * (self.random.random() < 0.8)}" for i in range(7))
        return f"switch ({self.name()} & 7) {{ {cases} }}"

    def statement(self, depth):
        simple = [lambda: f"{self.name()} {self.random.choice(['=', '+=', '^='])} {self.value()};"] * 4 + [
            lambda: f"{self.place()} = {self.value(1)};",
            lambda: f"{self.name()} += h_many({', '.join(self.value(0) for _ in range(10))});",
            lambda: f"h_fill({'local' if self.has_array else 'p'}, {self.value(1)});"]
        nested = [lambda: f"if ({self.condition()}) {self.block(depth - 1)} else {self.block(depth - 1)}",
                  lambda: f"if ({self.condition()}) return {self.value(1)};",
                  lambda: f"if ({self.name()} == 12345) fail();",
                  lambda: f"for (int i = {self.name()} & 3; i >= 0; i--) {self.block(depth - 1)}", self.switch]
        return self.choose(*simple, *nested * (depth > 0))

    def function(self):
        variables = " ".join(f"{self.random.choice(TYPES)} {name} = {self.random.choice(PARAMETERS)} * {i + 2};"
                             for i, name in enumerate(self.names[len(PARAMETERS):]))
        array = "long local[4] = {a, b, c, 4};" * self.has_array
        body = "\n  ".join(self.statement(2) for _ in range(self.random.randint(2, 4)))
        result = " + ".join(self.names + ["local[0] + local[1]"] * self.has_array)
        head = "long subject(long a, int b, unsigned char c, long *p, double d)"
        return f"{head} {{\n  {variables} {array}\n  {body}\n  return {result};\n}}\n"


def program(seed):
    return HELPERS + Writer(seed).function()
