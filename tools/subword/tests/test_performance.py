# SPDX-License-Identifier: MIT
"""Compares the llvm-mca cycles of subword's output with those of its input, under the same gcc."""
from dataclasses import replace
from pathlib import Path

import pytest

from bench import LENGTHS, generate_driver, measure_costs
from harness.compare import INCLUDE_FLAG
from harness.parse import Function, parse_functions
from harness.toolchain import GCC, SUBWORD, TESTS_DIRECTORY, run_command

SOURCE = TESTS_DIRECTORY / "passes/profitability.c"
# The comment gives the driver the scalar arguments. off=7 selects rows of 8 elements.
FUNCTIONS = [replace(f, comment="t=77 off=7") for f in parse_functions(SOURCE.read_text())]
MAX_CYCLE_RATIO = 1.1


@pytest.mark.parametrize("function", FUNCTIONS, ids=[f.name for f in FUNCTIONS])
def test_output_is_not_slower(function: Function, tmp_path: Path) -> None:
    output = tmp_path / "packed.c"
    run_command(SUBWORD, SOURCE, "-o", output, "--", INCLUDE_FLAG)
    run_command(*GCC, "-fno-builtin", "-xc", "-c", "-", "-o", tmp_path / "driver.o",
                stdin=generate_driver([function]))
    before, after = (measure_costs([*GCC, INCLUDE_FLAG], path, [function], tmp_path)
                     for path in (SOURCE, output))
    for length in LENGTHS:
        key = (function.name, length)
        assert after[key].cycles <= MAX_CYCLE_RATIO * before[key].cycles, f"{length} elements"
