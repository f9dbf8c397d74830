"""Generates random C++ loops: those of the C generators, written with the library and classes."""
import re

from .generate import MAGNITUDE_BITS, PRELUDE, Array, LoopGenerator, Value
from .generate_float import FloatLoopGenerator

CXX_PRELUDE = f"""\
#include "containers.hpp"
{PRELUDE}
template <class T> struct span {{
	T *elements;

	T &operator[](long index) const {{ return elements[index]; }}
}};

static void add_to(int &total, const int &term)
{{
	total += term;
}}

extern "C" {{
"""
# The largest index of any generated access.
CAPACITY = "8 * (size_t)n + 200"


class CxxLoopGenerator(FloatLoopGenerator):
    prelude = CXX_PRELUDE
    epilogue = "}\n"
    suffix = ".cpp"

    def add_array(self, ctype: str = "") -> Array:
        """Access the array through a container, unless the loop advances its pointer."""
        a = super().add_array(ctype)
        if "pointer" in self.form or a.name.startswith("g_"):
            return a
        name, data = f"{a.name}_view", f"const_cast<{a.ctype} *>({a.name})"
        array_type = f"std::array<{a.ctype}, 1 << 20>"
        vector = f"vector_view<{a.ctype}> {name}({a.name}, {CAPACITY});"
        declaration, a.accessor = self.choice([
            ("", a.name),
            (f"{vector} std::vector<{a.ctype}> &{name}_ = {name}.vector;", f"{name}_"),
            (f"{vector} auto *{name}_ = &{name}.vector;", f"{name}_->data()"),
            (f"auto &{name} = *reinterpret_cast<{array_type} *>({data});", name),
            (f"span<{a.ctype}> {name} = {{ {data} }};", name),
        ])
        self.carried.append(declaration)
        return a

    def generate_value(self, depth: int) -> Value:
        x = super().generate_value(depth)
        if depth <= 0 or self.random_bool(0.6):
            return x
        y, ctype = self.generate_operand(0), self.choice(["int16_t", "uint8_t", "int"])
        return Value(self.choice([
            f"std::{self.choice(['min', 'max'])}<{ctype}>({x.text}, {y.text})",
            f"std::clamp<{ctype}>({x.text}, 3, std::numeric_limits<int8_t>::max())",
            f"static_cast<{ctype}>({x.text})", f"{ctype}({x.text})"]), MAGNITUDE_BITS[ctype])

    def generate_float(self, depth: int) -> str:
        x = super().generate_float(depth)
        if depth <= 0 or self.random_bool(0.6):
            return x
        return self.choice([
            f"std::{self.choice(['min', 'max'])}<float>({x}, {self.generate_float_operand(0)})",
            f"std::{self.choice(['abs', 'floor', 'round'])}({x})", f"static_cast<float>({x})"])

    def add_indirect_temporary(self) -> None:
        self.add_local("int", f"(int16_t){self.generate_expression().text}", 17)
        name = self.values[-1].text
        self.body.append(f"int &{name}_ = {name}; "
                         f"add_to({name}_, (uint8_t){self.generate_value(0).text});")

    def generate_range_body(self) -> None:
        a = Array("a", self.choice(["float", "uint8_t", "int16_t"]), 1, "0", written=True)
        self.form = "pointer"
        self.arrays.append(a)
        self.carried.append(f"vector_view<{a.ctype}> range(a, n);")
        if a.ctype == "float":
            self.add_float_local("element")
            self.add_float_minmax()
            self.body.append(f"element = {self.generate_float_expression()};")
        else:
            self.add_local(a.ctype, "element")
            self.add_reduction()
            self.body.append(f"element = {self.generate_expression().text};")

    def add_element_search(self) -> None:
        a = self.arrays[0]
        begin, end = self.choice([(a.name, f"{a.name} + n"),
                                  ("searched.vector.begin()", "searched.vector.end()")])
        self.carried.append(f"vector_view<{a.ctype}> searched({a.name}, n); long found = std::"
                            f"{self.choice(['min', 'max'])}_element({begin}, {end}) - {begin};")
        self.results.append("found")

    def generate_body(self) -> None:
        if self.random_bool(0.1):
            self.generate_range_body()
        elif self.random_bool(0.5):
            LoopGenerator.generate_body(self)
        else:
            super().generate_body()
        if not self.arrays[0].name.startswith("g_") and self.random_bool(0.2):
            self.add_element_search()

    def generate_loop_syntax(self, index: str) -> tuple[str, str]:
        if any(re.search(r"\belement\b", line) for line in self.body):
            return self.choice([
                ("for (auto &element : range.vector) {", "}"),
                ("for (size_t k = 0; k < range.vector.size(); k++) { "
                 "auto &element = range.vector[k];", "}")])
        return super().generate_loop_syntax(index)
