# SPDX-License-Identifier: MIT
"""usage: bench.py FILE.c...

Traces one call of each function under qemu-user, from its first instruction to its return.
A comment such as "bench: shift=4" above a function specifies its scalar arguments.
"""
import random
import re
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from harness.parse import Function, extract_report, is_packed, parse_functions
from harness.toolchain import CLANG, GCC, QEMU, SUBWORD, run_command

LENGTHS = (1920, 224, 32, 8)
# Sufficient for a stride of 4 with 32-bit elements, plus a margin.
ARRAY_BYTES = 16 * max(LENGTHS) + 256


class Cost(NamedTuple):
    instructions: int
    cycles: int
    accesses: int


def generate_driver(functions: list[Function]) -> str:
    """Return a C program that calls each function at each length, on the same random data."""
    text = "#include <string.h>\n"
    random_data = ",".join(map(str, random.Random(1).randbytes(ARRAY_BYTES + 512)))
    text += f"static const char random_data[] = {{ {random_data} }};\n"
    text += f"static _Alignas(64) char a[8][{ARRAY_BYTES}];\n"
    calls = ""
    for function in functions:
        text += f"void {function.name}();\n"
        for n in LENGTHS:
            values = {"n": n, **dict(re.findall(r"(\w+)=(-?\d+)", function.comment))}
            calls += "".join(f"memcpy(a[{i}], random_data + {61 * i}, {ARRAY_BYTES});\n"
                             for i, p in enumerate(function.parameters) if p.is_pointer)
            arguments = [
                f"a[{i}] + 64" if p.is_pointer else f"{values[p.name]}L"
                for i, p in enumerate(function.parameters)
            ]
            calls += f"{function.name}({', '.join(arguments)});\n"
    return f"{text}int main(void)\n{{\n{calls}return 0;\n}}\n"


def estimate_cost(trace: list[str]) -> Cost:
    # llvm-mca assumes 100 cycles for a call, so replace each call with a branch.
    text = "\n".join(re.sub(r"^bl\b", "b", re.sub(r"0x\w+ <.*", ".", line)) for line in trace)
    report = run_command("llvm-mca-22", "-mtriple=aarch64", "-mcpu=cortex-a53", "-iterations=1",
                         "-all-views=false", "-summary-view", stdin=text + "\n")
    return Cost(len(trace), int(re.findall(r"Total Cycles: +(\d+)", report)[0]),
                sum(line.startswith(("ld", "st")) for line in trace))


def measure_costs(compiler: list[str], source: Path, functions: list[Function],
                  directory: Path) -> dict[tuple[str, int], Cost]:
    program, log = directory / "program", directory / "log"
    run_command(*compiler, "-O3", "-c", source, "-o", directory / "loops.o")
    run_command(*GCC, "-static", directory / "driver.o", directory / "loops.o", "-o", program)
    listing = run_command("llvm-objdump-22", "-d", "--no-show-raw-insn", program)
    instructions = {
        int(address, 16): text
        for address, text in re.findall(r"^ +(\w+):\s+(.*)", listing, re.M)
    }
    entry_points = {
        name: int(address, 16)
        for address, name in re.findall(r"^(\w+) <(\w+)>:", listing, re.M)
    }
    run_command(*QEMU, "-singlestep", "-d", "exec,nochain", "-D", log, program)
    trace = [int(address, 16) for address in re.findall(r"\[\w+/(\w+)/", log.read_text())]

    costs, end = {}, 0
    for function in functions:
        for n in LENGTHS:
            start = trace.index(entry_points[function.name], end)
            end = trace.index(trace[start - 1] + 4, start)
            executed = [instructions[address] for address in trace[start:end]]
            costs[function.name, n] = estimate_cost(executed)
    return costs


def run_benchmark(source: Path, directory: Path) -> None:
    functions = parse_functions(source.read_text())
    explain_output = run_command(SUBWORD, source, "-o", directory / "packed.c", "--explain")
    run_command(*GCC, "-fno-builtin", "-xc", "-c", "-", "-o", directory / "driver.o",
                stdin=generate_driver(functions))
    builds = [
        measure_costs(GCC, source, functions, directory),
        measure_costs(CLANG, source, functions, directory),
        measure_costs(GCC, directory / "packed.c", functions, directory)
    ]

    for n in LENGTHS:
        print(f"\n{source.name}, {n} elements: gcc -O3, clang -O3, subword with gcc -O3, speedup")
        print(" " * 30 + "".join(f"{title:>30}" for title in Cost._fields))
        speedups, cycle_ratios = [], []
        for function in functions:
            columns = list(zip(*(build[function.name, n] for build in builds)))
            speedups.append([min(gcc, llvm) / packed for gcc, llvm, packed in columns])
            cycle_ratios.append(columns[1][2] / columns[1][0])
            print(f"{function.name:30}" +
                  "".join(f"{a:9}{b:7}{c:7}{speedup:7.2f}"
                          for (a, b, c), speedup in zip(columns, speedups[-1])) +
                  ("" if is_packed(extract_report(explain_output, function)) else "  left alone"))
        print(f"{'geometric mean':30}" + "".join(f"{geometric_mean(g):30.2f}"
                                                 for g in zip(*speedups)))
        print(f"Cycles relative to gcc -O3: at most {max(cycle_ratios):.2f}, "
              f"above 1.05 for {sum(ratio > 1.05 for ratio in cycle_ratios)} loops")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as directory_name:
            run_benchmark(Path(name), Path(directory_name))
