# SPDX-License-Identifier: MIT
"""Generates random integer loops. Each depends only on its seed, and is usually defined."""
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

PRELUDE = """\
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include "harness.h"
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ({ __typeof__(a) x_ = (a); __typeof__(b) y_ = (b); x_ > y_ ? x_ : y_; })
static inline int clamp(int v, int lo, int hi)
{
	if (v < lo)
		return lo;
	return v > hi ? hi : v;
}
static inline void split_bytes(int v, int *low, uint8_t *high)
{
	*low = v & 255;
	*high = (uint8_t)(v >> 8);
}
"""

# The width of each type, excluding its sign bit.
MAGNITUDE_BITS = {
    "uint8_t": 8,
    "int8_t": 7,
    "char": 8,
    "uint16_t": 16,
    "int16_t": 15,
    "int": 31,
    "uint32_t": 32,
    "int64_t": 63,
    "uint64_t": 64
}
ELEMENT_TYPES = ["uint8_t"] * 8 + ["int8_t"] * 4 + ["int16_t"] * 5 + ["uint16_t"] * 3 + [
    "int", "uint32_t", "char"
]
INDEX_TYPES = ["int"] * 5 + ["unsigned int", "size_t", "long", "uint16_t", "short", "uint8_t"]
CONSTANTS = [
    0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 15, 16, 63, 64, 77, 100, 127, 128, 129, 254, 255, 256, 1000,
    32767, 32768, 65535, -1, -2, -127, -128, -129, -32768
]
CLAMP_BOUNDS = [(0, 255), (0, 255), (-128, 127), (-127, 127), (-32768, 32767), (0, 65535),
                (16, 235)]


class Value(NamedTuple):
    """A C expression. If bits is at most 30 it fits in an int. Otherwise it may have any value."""
    text: str
    bits: int


@dataclass
class Array:
    name: str
    ctype: str
    stride: int
    index: str
    written: bool = False
    has_variable_stride: bool = False
    accessor: str = ""      # the expression to subscript, if it is not the name

    def format_element(self, offset: int | str) -> str:
        return f"{self.accessor or self.name}[{self.index} + {offset}]"


class LoopGenerator:
    prelude = PRELUDE
    epilogue = ""
    suffix = ".c"

    def __init__(self, seed: int):
        self.name = f"seed_{seed}"
        self.random = random.Random(seed)
        self.choice, self.randint = self.random.choice, self.random.randint
        self.form = self.choice(
            ["up"] * 5 + ["down", "while", "do", "pointer", "pointer", "end_pointer", "step_2",
                          "unrolled", "unrolled"])
        # The harness passes at most eight arguments, so a function has only one of these.
        self.optional_parameter = self.choice(["q", "q", "off", "off", "step", "flag"])
        self.arrays: list[Array] = []
        self.values: list[Value] = []
        self.scalars: dict[str, str] = {}
        self.carried: list[str] = []
        self.results: list[str] = []
        self.body: list[str] = []

    def random_bool(self, probability: float) -> bool:
        return self.random.random() < probability

    def uses_parameter(self, name: str, probability: float) -> bool:
        """Declare the optional parameter name with this probability, if it is the chosen one."""
        if self.optional_parameter != name or not self.random_bool(probability):
            return False
        self.scalars[name] = "int"
        return True

    def add_array(self, ctype: str = "") -> Array:
        name, ctype = "abcd"[len(self.arrays)], ctype or self.choice(ELEMENT_TYPES)
        stride = self.choice([1] * 18 + [2, 2, 3, 4] * 2 + [6, 8])
        if self.form == "unrolled":
            stride = self.choice([1, 1, 1, 2])
        index = f"{stride} * i"
        if self.form != "end_pointer" and self.uses_parameter("step", 0.4):
            self.arrays.append(Array(name, ctype, 1, "0" if self.form == "pointer" else
                                     "step * (i / 2)" if self.form == "step_2" else "step * i",
                                     has_variable_stride=True))
            return self.arrays[-1]
        if self.form in ("pointer", "end_pointer"):
            index = "0"
        elif self.form == "step_2":
            stride, index = self.choice([(2, "i"), (2, "i"), (1, "i / 2"), (2, "(i | 1)"),
                                         (4, "2 * i"), (6, "3 * i"), (8, "4 * i")])
        elif self.random_bool(0.08):
            index = f"{stride} * ((long)n - 1 - (long)i)"
        elif self.uses_parameter("off", 0.15):
            index += " + off"
        elif stride <= 4 and ctype in MAGNITUDE_BITS and self.random_bool(0.06):
            name, ctype = self.choice([("g_u8", "uint8_t"), ("g_s16", "int16_t")])
        self.arrays.append(Array(name, ctype, stride, index))
        return self.arrays[-1]

    def choose_word_type(self, a: Array) -> str:
        """Return a type that covers the elements of one iteration of a byte array, or ""."""
        if a.ctype not in ("uint8_t", "int8_t") or a.stride not in (2, 4):
            return ""
        return self.choice(["uint16_t", "int16_t"] if a.stride == 2 else ["uint32_t", "int"])

    def add_lookup(self, indices: Array) -> None:
        table = Array("table", self.choice(["uint8_t", "int8_t", "char"]), 0, "0")
        self.arrays.append(table)
        self.add_local(table.ctype, table.format_element(
            f"{self.choice([0, 0, 7])} + {indices.format_element(self.randint(0, 1))}"))

    def add_load(self) -> None:
        a = self.add_array()
        if (a.ctype, a.stride, len(self.arrays)) == ("uint8_t", 1, 1) and self.random_bool(0.25):
            self.add_lookup(a)
            return
        if (word_type := self.choose_word_type(a)) and self.random_bool(0.3):
            self.add_local(word_type, "0")
            name = self.values[-1].text
            self.body.append(f"memcpy(&{name}, &{a.format_element(0)}, sizeof({name}));")
            return
        if self.values and self.random_bool(0.15 if a.stride == 1 else 0.02):
            condition, default = self.generate_condition(1), self.generate_operand(0)
            self.add_local(a.ctype, f"{condition} ? {a.format_element(0)} : {default.text}")
            return
        if self.random_bool(0.2 if a.stride == 2 else 0.05) and MAGNITUDE_BITS[a.ctype] <= 16:
            self.add_local("int", self.choice(["0", "1", "2"]), 22)
            self.body.append(f"for (int k = 0; k < {self.randint(2, 4)}; k++) "
                             f"{self.values[-1].text} += {a.format_element('k')}"
                             f"{self.choice(['', '', ' * k'])};")
            return
        for offset in self.random.sample(range(a.stride + 2), self.choice([1, 1, 1, 2, 3])):
            self.add_local(a.ctype, a.format_element(offset))

    def add_local(self, ctype: str, text: str, bits: int = 64) -> None:
        name = f"v{len(self.body)}"
        self.body.append(f"{ctype} {name} = {text};")
        self.values.append(Value(name, min(bits, MAGNITUDE_BITS[ctype])))

    def generate_parameter(self) -> Value:
        if self.random_bool(0.1):
            return Value("(short)g_int", 15)
        name = self.choice(["p", "q" if self.optional_parameter == "q" else "p"])
        ctype = self.scalars.setdefault(name, self.choice(["int", "int", "uint8_t", "int16_t"]))
        return Value(name, min(MAGNITUDE_BITS[ctype], 12))

    def generate_operand(self, depth: int) -> Value:
        if self.random_bool(0.3):
            k = self.choice(CONSTANTS)
            return Value(f"({k})", k.bit_length())
        return self.generate_parameter() if self.random_bool(0.15) else self.generate_value(depth)

    def generate_condition(self, depth: int) -> str:
        if self.uses_parameter("flag", 0.4):
            return self.choice(["flag", "!flag"])
        op = self.choice(["<", ">", "<", ">", "<=", ">=", "==", "!="])
        text = f"{self.generate_value(depth).text} {op} {self.generate_operand(depth).text}"
        if self.random_bool(0.15):
            return f"({text}) {self.choice(['&&', '||'])} !({self.generate_condition(0)})"
        return text

    def build_binary(self, x: Value, op: str, y: Value) -> Value:
        bits = x.bits + y.bits if op == "*" else max(x.bits, y.bits) + 1
        if bits <= 30:
            return Value(f"({x.text} {op} {y.text})", bits)
        if bits <= 62 and self.random_bool(0.3):
            return Value(f"((int64_t){x.text} {op} (int64_t){y.text})", 64)
        bits = 64 if bits > 62 else 32
        return Value(f"((uint{bits}_t){x.text} {op} {y.text})", bits)

    def generate_shift(self, x: Value) -> Value:
        k = self.choice([1, 1, 2, 2, 3, 4, 7, 8, 8, 9, 14, 15, 16])
        count, rounding = str(k), Value(str((1 << k - 1) - self.random_bool(0.1)), k)
        if self.random_bool(0.15):
            self.scalars["shift"] = "int"
            k, count = 0, "shift"
            rounding = Value(self.choice(["(1 << (shift - 1))", "((1 << shift) >> 1)"]), 12)
        if self.random_bool(0.5):
            x = self.build_binary(x, "+", rounding)
        return Value(f"({x.text} >> {count})", x.bits if x.bits > 30 else max(x.bits - k, 1))

    def generate_value(self, depth: int) -> Value:
        if depth <= 0:
            if self.form not in ("pointer", "end_pointer") and self.random_bool(0.03):
                return Value("(uint16_t)i", 16)
            return self.choice(self.values)
        x, y = self.generate_value(depth - 1), self.generate_operand(depth - self.randint(1, 2))
        bits = max(x.bits, y.bits)
        narrow = x if x.bits <= 30 else Value(f"(int16_t){x.text}", 15)
        lo, hi = self.choice(CLAMP_BOUNDS)
        ctype = self.choice(ELEMENT_TYPES)
        divisor = self.choice([2, 2, 3, 4, 5, 7, 9, 10, 16, 100, 255, 255, 256, 65535, -3, -4])
        weight = self.choice([1, 3, 5, 7])
        generators: list[Callable[[], Value]] = [
            lambda: Value(
                f"(({weight} * {narrow.text} + {8 - weight} * (uint8_t){y.text} + 4)"
                " >> 3)", narrow.bits + 9),
            lambda: self.build_binary(x, self.choice("+++--"), y),
            lambda: self.build_binary(x, self.choice("+-"), self.generate_value(depth - 1)),
            lambda: self.build_binary(x, "*", y),
            lambda: self.build_binary(x, self.choice("&|^"), y),
            lambda: Value(f"((uint8_t){x.text} << {self.randint(3, 9)} | ({y.text} & 31))",
                          max(y.bits, 17)),
            lambda: self.generate_shift(x),
            lambda: self.generate_shift(self.build_binary(x, self.choice("++-*"), y)),
            lambda: Value(f"({narrow.text} {self.choice('//%')} {divisor})", narrow.bits),
            lambda: Value(f"((uint32_t){x.text} << ({y.text} & 7))", 32),
            lambda: Value(f"({self.choice('-~!')}{narrow.text})", narrow.bits),
            lambda: Value(f"abs({narrow.text})", narrow.bits),
            lambda: Value(f"({ctype}){x.text}", MAGNITUDE_BITS[ctype]),
            lambda: Value(f"clamp({x.text}, {lo}, {hi})", hi.bit_length()),
            lambda: Value(f"MIN({x.text}, {y.text})", bits),
            lambda: Value(f"MAX({x.text}, {self.generate_operand(0).text} + 0)",
                          max(bits, self.get_max_bits())),
            lambda: Value(f"({self.generate_condition(depth - 2)} ? {x.text} : {y.text})", bits),
            lambda: Value(f"({self.generate_condition(depth - 1)})", 1),
        ]
        return self.choice(generators)()

    def get_max_bits(self) -> int:
        return max(17, *(v.bits for v in self.values))

    def generate_expression(self) -> Value:
        return self.generate_value(self.choice([0, 1, 1, 2, 2, 3]))

    def add_optionally_guarded(self, statement: str) -> None:
        self.body.append(f"if ({self.generate_condition(1)}) {statement}" if self.
                         random_bool(0.2) else statement)

    def add_carried_variable(self, *types: str) -> Value:
        name, ctype = f"r{len(self.results)}", self.choice(types)
        start = self.generate_parameter().text if self.random_bool(0.4) else self.choice(CONSTANTS)
        self.carried.append(f"{ctype} {name} = {start};")
        self.results.append(name)
        return Value(name, MAGNITUDE_BITS[ctype])

    def add_temporary(self) -> None:
        v = self.generate_expression()
        self.add_local(self.choice(["int", "int", *ELEMENT_TYPES[::4]]), v.text,
                       v.bits + 24 * (v.bits > 30))
        self.values[-1] = Value(self.values[-1].text, max(self.values[-1].bits, 16))
        if self.random_bool(0.4):
            name = self.values[-1].text
            self.body.append(f"if ({self.generate_condition(0)}) "
                             f"{name} = (int8_t){self.generate_expression().text};")

    def add_indirect_temporary(self) -> None:
        """Pass a value through the address of a local, a union or a local array."""
        v, name = self.generate_expression(), f"t{len(self.body)}"
        statements, results = self.choice([
            (f"int {name}; uint8_t {name}h; split_bytes((int16_t){v.text}, &{name}, &{name}h);",
             [name, f"{name}h"]),
            (f"union {{ uint32_t word; int8_t bytes[4]; }} {name}; {name}.word = {v.text}; "
             f"{name}.bytes[1] ^= 5;",
             [f"{name}.bytes[{self.randint(0, 3)}]", f"{name}.word >> 8"]),
            (f"int16_t {name}[2]; {name}[1] = {v.text}; {name}[0] = {name}[1] >> 3;",
             [f"{name}[0]", f"{name}[1]"]),
        ])
        self.body.append(statements)
        for result in results:
            self.add_local("int16_t", result)

    def add_store(self) -> None:
        a = self.add_array() if len(self.arrays) < 4 and self.random_bool(0.8) else self.choice(
            self.arrays)
        a.written = True
        if (word_type := self.choose_word_type(a)) and self.random_bool(0.3):
            self.add_local(word_type, self.generate_expression().text)
            name = self.values[-1].text
            self.body.append(f"memcpy(&{a.format_element(0)}, &{name}, sizeof({name}));")
            return
        first = self.choice([0, 0, 0, 1, 2, 5, 20, 140])
        for offset in range(first, first + (max(a.stride, 1) if self.random_bool(0.8) else 1)):
            lvalue, v = a.format_element(offset), self.generate_value(self.randint(1, 3))
            if self.random_bool(0.15):
                self.add_local(a.ctype, lvalue)
                self.add_optionally_guarded(f"{lvalue} = {v.text};")
            elif a.stride == 1 and self.random_bool(0.1):
                op = self.choice(["=", "=", "^="])
                self.body.append(f"if ({self.generate_condition(1)}) {lvalue} {op} {v.text};")
            elif self.random_bool(0.1):
                self.body.append(f"if ({self.generate_condition(1)}) {lvalue} = {v.text}; "
                                 f"else {lvalue} = {self.generate_expression().text};")
            elif self.random_bool(0.1):
                self.body.append(f"{lvalue} {self.choice('+-^|&')}= (uint32_t){v.text};")
            else:
                self.body.append(f"{lvalue} = {v.text};")

    def add_reduction(self) -> None:
        v = self.generate_expression()
        r = self.add_carried_variable("uint32_t", "uint32_t", "uint64_t", "uint16_t", "uint8_t",
                                      "int16_t", *["int", "int64_t"] * (v.bits <= 20))
        if self.random_bool(0.1):
            self.values.append(r)
        self.add_optionally_guarded(
            self.choice([f"{r.text} += {v.text};"] * 4 + [
                f"{r.text} -= {v.text};", f"if ({self.generate_condition(1)}) {r.text}++;",
                f"{r.text} {self.choice('|&^')}= {v.text};"
            ]))
        if self.random_bool(0.3):
            self.values += [r] * 3

    def add_minmax(self) -> None:
        v, r = self.generate_expression(), self.add_carried_variable("int", "int", "int",
                                                                     *ELEMENT_TYPES[::4])
        update = f"{r.text} = {v.text};"
        if self.form not in ("pointer", "end_pointer") and self.random_bool(0.5):
            update += f" {self.add_carried_variable('int', 'int64_t', 'uint16_t').text} = i;"
        condition = f"{v.text} {self.choice(['<', '>', '<=', '>='])} {r.text}"
        if self.random_bool(0.2):
            condition, update = self.generate_condition(1), update.split("; ")[-1]
        self.add_optionally_guarded(f"if ({condition}) {{ {update} }}")

    def add_recurrence(self) -> None:
        v, r = self.generate_expression(), self.add_carried_variable("int16_t", "uint8_t",
                                                                     "uint16_t")
        self.add_local("int", r.text, r.bits)
        if self.random_bool(0.5):
            v = self.generate_shift(self.build_binary(Value(f"3 * {r.text}", 18), "+", v))
        self.body.append(f"{r.text} = {v.text};")

    def generate_loop_syntax(self, index: str) -> tuple[str, str]:
        """Return the text that precedes the loop body and the text that follows it."""
        first, condition = self.choice([0, 0, 0, 1,
                                        3]), self.choice(["i < n", "n > i", "i + 1 <= n"])
        increments = "".join(f" {a.name} += {'step' if a.has_variable_stride else a.stride};"
                             for a in self.arrays)
        a = self.arrays[0]
        if self.form in ("up", "while", "do") and index != "uint8_t":
            self.results += ["i"] * self.random_bool(0.5)
        return {
            "up": (f"for (i = {first}; {condition}; i++) {{", "}"),
            "down":
            self.choice([("for (i = n; i-- > 0;) {", "}"), ("for (i = n; i; --i) {", "}")]),
            "while": ("while (i != n) {", "i += 1; }"),
            "do": ("if (n) do {", "} while (++i < n);"),
            "pointer": (self.choice(["while (n--) {", "for (; n > 0; n--) {"]), f"{increments} }}"),
            "end_pointer": (f"for (const {a.ctype} *end = {a.name} + {a.stride} * n; "
                            f"{a.name} {self.choice(['<', '!='])} end;) {{", f"{increments} }}"),
            "unrolled": ("", ""),
            "step_2": ("for (i = 0; i < 2 * n; i += 2) {", "}"),
        }[self.form]

    def add_final_value(self) -> None:
        """Assign a variable in each iteration, and read it only after the loop."""
        v = self.generate_expression()
        self.body.append(f"{self.add_carried_variable('int', 'uint8_t').text} = {v.text};")

    def generate_body(self) -> None:
        for _ in range(self.choice([1, 1, 2, 2, 3])):
            if len(self.arrays) < 3:
                self.add_load()
        for _ in range(self.choice([0, 0, 1, 1, 2, 3])):
            self.choice([self.add_temporary] * 3 + [self.add_reduction] * 3 +
                        [self.add_minmax] * 2 + [self.add_recurrence, self.add_store] +
                        [self.add_indirect_temporary, self.add_final_value])()
        if self.random_bool(0.5 if self.results else 1):
            self.add_store()

    def generate_loop(self, index: str) -> list[str]:
        """Return the lines of the loop, which may be in a macro or contain directives."""
        head, tail = self.generate_loop_syntax(index)
        body = [f"\t{line}" for line in self.body]
        if self.form == "unrolled":
            copy_count = self.choice([2, 4])
            return [f"for ({index} base = 0; base + {copy_count} <= n; base += {copy_count})",
                    f"for (int copy = 0; copy < {copy_count}; copy++) {{",
                    f"\tconst {index} i = base + copy;", *body, "}"]
        if self.random_bool(0.08):
            return [f"#define LOOP_{self.name}(result) {head} (void)result;",
                    f"LOOP_{self.name}(0)", *body, tail]
        if self.random_bool(0.05):
            return [f"#define LOOP_{self.name}(...) {head} __VA_ARGS__ {tail}",
                    f"LOOP_{self.name}(", *body, ")"]
        if self.random_bool(0.08):
            body = ["#ifdef MIN", *body, "#else", "return 0;", "#endif"]
        return [head, *body, tail]

    def generate_function(self) -> str:
        self.generate_body()
        index = self.choice({"step_2": INDEX_TYPES[:-1],
                             "unrolled": ["int", "long"]}.get(self.form, INDEX_TYPES))
        loop = self.generate_loop(index)
        restrict = self.choice(["", "restrict "])
        parameters = [
            f"{'' if a.written else 'const '}{a.ctype} *{restrict}{a.name}" for a in self.arrays
            if not a.name.startswith("g_")
        ]
        parameters += [f"{ctype} {name}" for name, ctype in self.scalars.items()]
        lines = [
            f"{index} i = 0;", *self.carried, "uint64_t h = 0;", *loop,
            *(f"h = h * 1000003 + {r};" for r in self.results), "return h;"
        ]
        return (f"uint64_t {self.name}({', '.join([*parameters, f'{index} n'])})\n{{\n" +
                "".join(f"\t{line}\n" for line in lines) + "}\n")


def generate_source(generator: type[LoopGenerator], seeds: range) -> str:
    functions = "".join(f"\n{generator(seed).generate_function()}" for seed in seeds)
    return generator.prelude + functions + generator.epilogue
