# SPDX-License-Identifier: MIT
"""Packs a C or C++ file, and runs harness.c to compare each packed function with its source."""
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .parse import Function, Parameter, extract_report, parse_functions
from .toolchain import BUILD_DIRECTORY, CLANG, GCC, QEMU, SUBWORD, TESTS_DIRECTORY, run_command

INCLUDE_FLAG = f"-I{TESTS_DIRECTORY}/harness"
WARNING_FLAGS = ["-Wall", "-Wextra", "-Wshadow"]
# These make the compiler call the hooks of harness.c.
SANITIZER_FLAGS = ["-w", "-fsanitize=thread,signed-integer-overflow,shift-exponent,"
                   "integer-divide-by-zero,float-cast-overflow",
                   "--param=tsan-instrument-func-entry-exit=0"]
# The commands that compile the packed code.
COMPILERS = {
    "gcc": [*GCC, "-O3", *WARNING_FLAGS],
    "sanitized": [*GCC, "-O1", *SANITIZER_FLAGS],
    "clang": [*CLANG, "-O2", *WARNING_FLAGS],
}


@dataclass
class Comparison:
    function: Function
    report: str     # from --explain
    error: str      # empty if the packed function matched its source


def get_argument_kind(parameter: Parameter) -> str:
    """Return the enum arg_kind constant of harness.h for parameter."""
    if parameter.is_pointer:
        return "ARG_RESTRICT" if parameter.is_restrict else "ARG_POINTER"
    kinds = {"n": "ARG_LENGTH", "off": "ARG_OFFSET", "shift": "ARG_SHIFT", "step": "ARG_STRIDE",
             "flag": "ARG_STRIDE"}
    return kinds.get(parameter.name, "ARG_SCALAR")


def uses_float(function: Function) -> bool:
    return (any(p.is_float for p in function.parameters) or
            bool(re.search(r"float|double|\d\.\d", function.body)))


def format_test_case(function: Function, has_optimised_source: bool) -> str:
    uses_globals = bool(re.search(r"(?<![a-z])g_", function.body))
    optimised = "0"
    if uses_float(function):
        optimised = f"{'optimised' if has_optimised_source else 'source'}_{function.name}"
    arguments = ", ".join(f"{{ {get_argument_kind(p)}, {p.size}, {int(p.is_float)}, "
                          f"{int(p.name == 'table')} }}"
                          for p in function.parameters if p.is_pointer or not p.is_float)
    return (f'{{ "{function.name}", source_{function.name}, {function.name}, {optimised}, '
            f"{function.result_size}, {int(uses_globals)}, {{ {arguments} }} }},\n")


def generate_test_table(functions: list[Function], has_optimised_source: bool) -> str:
    """Return a C file that defines test_cases[] for harness.c."""
    declarations = "".join(f"test_function source_{f.name}, optimised_{f.name}, {f.name};\n"
                           for f in functions)
    rows = "".join(format_test_case(f, has_optimised_source) for f in functions)
    return (f'#include "harness.h"\n{declarations}'
            f"const struct test_case test_cases[] = {{\n{rows}{{ 0 }} }};\n")


def compile_renamed(compiler: list[str], source: Path, functions: list[Function],
                    output: Path) -> Path:
    """Compile source to output, with the stem of output as the prefix of each function."""
    run_command(*compiler, "-w", INCLUDE_FLAG, "-fno-exceptions", "-c", source, "-o", output,
                *(f"-D{f.name}={output.stem}_{f.name}" for f in functions))
    return output


def run_harness(program: Path, function_count: int, round_count: int) -> list[str]:
    """Return an error message for each function, which is empty if the function passed."""
    lines: list[str] = []
    # The harness exits at a failure, so restart it at the next function.
    while len(lines) < function_count:
        process = subprocess.run([*QEMU, program, str(round_count), str(len(lines))],
                                 capture_output=True, text=True, check=False)
        lines += process.stdout.splitlines() or [f"the harness crashed: {process.stderr}"]
    return ["" if line.endswith(": equal at 301 lengths") else line for line in lines]


def compare_file(source: Path, compiler: list[str], round_count: int = 1) -> dict[str, Comparison]:
    """Return the comparison of each function by name.

    If round_count is above 1, the harness also tests lengths above 65,535.
    """
    functions = parse_functions(source.read_text())
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        packed = directory / f"packed{source.suffix}"
        explain_output = run_command(SUBWORD, source, "-o", packed, "--explain", "--", INCLUDE_FLAG)
        objects = [directory / "packed.o", BUILD_DIRECTORY / "subword-obj/harness.o"]
        # Random programs cause warnings, but none may refer to an identifier that subword added.
        run_command(*compiler, INCLUDE_FLAG, "-fno-exceptions", "-c", packed, "-o", objects[0],
                    forbidden_stderr="sw_(?!m(in|ax)_element)")
        # This object is linked first, so that its instrumented copies of C++ templates are used.
        objects.insert(0, compile_renamed([*GCC, *SANITIZER_FLAGS], source, functions,
                                          directory / "source.o"))
        has_optimised_source = "-O1" not in compiler and any(map(uses_float, functions))
        if has_optimised_source:
            objects.append(compile_renamed(compiler, source, functions, directory / "optimised.o"))
        run_command(*GCC, INCLUDE_FLAG, "-static", "-o", directory / "harness", *objects, "-xc",
                    "-", "-lm", stdin=generate_test_table(functions, has_optimised_source))
        errors = run_harness(directory / "harness", len(functions), round_count)
    return {function.name: Comparison(function, extract_report(explain_output, function), error)
            for function, error in zip(functions, errors, strict=True)}
