"""Generates random loops that mix floating-point and integer values."""
from collections.abc import Callable

from .generate import ELEMENT_TYPES, MAGNITUDE_BITS, LoopGenerator

FLOAT_CONSTANTS = ["0.0f", "0.5f", "1.0f", "2.0f", "255.0f", "0.1f", "(-3.7f)", "(1.0f / 255)",
                   "3", "0.5", "0.299"]
START_VALUES = ["0.0f", "-0.0f", "-1e6f", "1e6f", "-INFINITY", "INFINITY", "NAN"]


class FloatLoopGenerator(LoopGenerator):

    def __init__(self, seed: int):
        super().__init__(seed)
        self.floats: list[str] = []

    def add_float_local(self, text: str, ctype: str = "float") -> None:
        self.floats.append(f"f{len(self.body)}")
        self.body.append(f"{ctype} {self.floats[-1]} = {text};")

    def add_float_load(self) -> None:
        a = self.add_array(self.choice(["float"] * 5 + ["int", "int8_t", "uint8_t", "int16_t"]))
        for offset in self.random.sample(range(a.stride + 1), self.choice([1, 1, 1, 2])):
            self.add_float_local(a.format_element(offset))
            if a.ctype in MAGNITUDE_BITS:
                self.add_local(a.ctype, a.format_element(offset))

    def generate_float_operand(self, depth: int) -> str:
        if self.random_bool(0.25):
            return self.choice(FLOAT_CONSTANTS)
        if self.random_bool(0.25):
            name = self.choice(["x", "y"])
            self.scalars[name] = "float"
            return name
        return self.generate_float(depth)

    def generate_float_condition(self, depth: int) -> str:
        op = self.choice(["<", ">", "<", ">", "<=", ">=", "==", "!="])
        return f"{self.generate_float(depth)} {op} {self.generate_float_operand(depth - 1)}"

    def generate_float(self, depth: int) -> str:
        if depth <= 0:
            return self.choice(self.floats)
        x, y = self.generate_float(depth - 1), self.generate_float_operand(depth - 1)
        function = self.choice(["fabsf", "floorf", "ceilf", "truncf", "roundf", "rintf", "-"])
        generators: list[Callable[[], str]] = [
            lambda: f"({x} * {y})",
            lambda: f"({x} {self.choice('+-*/')} {y})",
            lambda: f"({y} {self.choice('+-/')} {x})",
            lambda: f"({x} * {y} {self.choice('+-')} {self.generate_float_operand(depth - 1)})",
            lambda: f"({self.generate_float_operand(depth - 1)} {self.choice('+-')} {x} * {y})",
            lambda: f"({function}({x}))",
            # The sign of fmin(0.0, -0.0) is unspecified.
            lambda: f"{self.choice(['fminf', 'fmaxf'])}({x}, {self.choice(['0.5f', '-7.0f'])})",
            lambda: f"({x} {self.choice('<>')} {y} ? {x} : {y})",
            lambda: f"({self.generate_float_condition(depth - 1)} ? {x} : {y})",
            lambda: f"(float){self.generate_value(1).text}" if self.values else x,
        ]
        return self.choice(generators)()

    def generate_float_expression(self) -> str:
        return self.generate_float(self.choice([0, 1, 1, 1, 2, 2]))

    def add_float_temporary(self) -> None:
        self.add_float_local(self.generate_float_expression(),
                             self.choice(["float"] * 7 + ["double"]))

    def add_conversion(self) -> None:
        """The clamp also excludes NaN, whose conversion is undefined."""
        self.add_float_temporary()
        name, ctype = self.floats[-1], self.choice(ELEMENT_TYPES)
        lo, hi = (0, 255) if ctype[0] in "uc" else (-128, 127)
        clamped = f"({name} > {lo} ? ({name} < {hi} ? {name} : {hi}) : {lo})"
        self.add_local(ctype, self.choice([
            f"({ctype}){clamped}", f"({ctype})roundf({clamped})", f"lrintf({clamped})",
            f"({self.generate_float_condition(0)})"]))

    def add_float_minmax(self) -> None:
        self.add_float_local(self.generate_float(self.randint(0, 1)))
        value, best = self.floats[-1], f"r{len(self.results)}"
        ctype = self.choice(["float"] * 4 + ["double"])
        self.carried.append(f"{ctype} {best} = {self.choice(START_VALUES)};")
        self.results.append(f"hash_float({best})")
        update = f"{best} = {value};"
        if self.form not in ("pointer", "end_pointer") and self.random_bool(0.7):
            self.carried.append(f"int {best}i = -1;")
            self.results.append(f"{best}i")
            update += f" {best}i = i;"
        op = self.choice(["<", ">", ">", "<=", ">="])
        self.body.append(self.choice([f"if ({value} {op} {best}) {{ {update} }}"] * 4 + [
            f"if ({best} {op} {value}) {{ {update} }}",
            f"if (!({value} {op} {best})) {{ {update} }}",
            f"{best} = {value} {op} {best} ? {value} : {best};"]))

    def add_float_store(self) -> None:
        a = self.add_array(self.choice(["float"] * 9 + ["double"]))
        a.written = True
        for offset in range(a.stride):
            op = self.choice(["="] * 6 + ["+=", "*="])
            statement = f"{a.format_element(offset)} {op} {self.generate_float_expression()};"
            if a.stride == 1 and self.random_bool(0.15):
                statement = f"if ({self.generate_float_condition(0)}) {statement}"
            self.body.append(statement)

    def generate_body(self) -> None:
        for _ in range(self.randint(1, 2)):
            self.add_float_load()
        for _ in range(self.randint(0, 2)):
            self.choice([self.add_float_temporary, self.add_float_minmax])()
        if self.random_bool(0.3):
            self.add_conversion()
            a = self.add_array(self.choice(ELEMENT_TYPES))
            a.written = True
            self.body += [f"{a.format_element(k)} = {self.values[-1].text};"
                          for k in range(a.stride)]
        elif not self.results or self.random_bool(0.3):
            self.add_float_store()
