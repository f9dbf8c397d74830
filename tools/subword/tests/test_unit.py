# SPDX-License-Identifier: MIT
"""Runs the C programs in unit/, which print "ok NAME" or "not ok NAME: ERROR" for each check."""
import re
from functools import cache

import pytest

from harness.toolchain import BUILD_DIRECTORY, GCC, QEMU, TESTS_DIRECTORY, run_command

PROGRAM_DIRECTORY = BUILD_DIRECTORY / "subword-obj/tests/unit"
SOURCE_DIRECTORY = TESTS_DIRECTORY.parent
RANGE_CHECKS = ["join, meet, order and widening", "lane widths",
                *"add mul and or xor min max eq lt sub div mod shl shr zext sext nsw abs".split(),
                "masked_load"]
PASS_CHECKS = ["inference and simplification", "division", "division of every value",
               "8 demanded bits", "16 demanded bits", "reassociation", "weighted means"]


def read_table_patterns(path: str) -> list[str]:
    """Return the first column of the rule table in the C file at path."""
    patterns = re.findall(r'^\t\{ "([^"]+)"', (SOURCE_DIRECTORY / path).read_text(), re.M)
    assert patterns, f"no table rows in {path}"
    return patterns


@cache
def run_program(name: str) -> list[str]:
    return run_command(PROGRAM_DIRECTORY / name).splitlines()


@pytest.fixture(scope="module")
def rule_results(pytestconfig: pytest.Config,
                 tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    """The output of the AArch64 program that rules_test generates."""
    instance_count = 4 if pytestconfig.getoption("full") else 1
    program = tmp_path_factory.mktemp("rules") / "rules"
    run_command(*GCC, "-std=gnu2x", "-static", f"-I{TESTS_DIRECTORY}/unit", f"-I{SOURCE_DIRECTORY}",
                "-ffp-contract=off", "-xc", "-", "-o", program, "-lm",
                stdin=run_command(PROGRAM_DIRECTORY / "rules_test", str(instance_count)))
    return run_command(*QEMU, program).splitlines()


@pytest.mark.xdist_group("rules")
@pytest.mark.parametrize("pattern", dict.fromkeys(read_table_patterns("isel/neon_rules.c")))
def test_neon_rules(pattern: str, rule_results: list[str]) -> None:
    assert any(line.startswith(f"ok {pattern} as ") for line in rule_results)
    assert not [line for line in rule_results if line.startswith(f"not ok {pattern} as ")]


CHECKS = {"range_test": RANGE_CHECKS, "passes_test": PASS_CHECKS,
          "identities_test": read_table_patterns("ir/identities.c")}


@pytest.mark.parametrize("program, index", [
    pytest.param(program, index, id=f"{program}-{name}", marks=pytest.mark.xdist_group(program))
    for program, names in CHECKS.items() for index, name in enumerate(names)])
def test_host_check(program: str, index: int) -> None:
    results = run_program(program)
    assert len(results) == len(CHECKS[program])
    assert results[index] == f"ok {CHECKS[program][index]}"
