# SPDX-License-Identifier: MIT
"""Compares each function in loops/ and passes/ with its source, and checks its report."""
from functools import cache
from pathlib import Path

import pytest

from harness.compare import COMPILERS, Comparison, compare_file
from harness.parse import is_packed, parse_functions
from harness.toolchain import TESTS_DIRECTORY


def is_quick(path: Path, compiler: str) -> bool:
    """Only the sanitized build detects an invented store within a writable page."""
    return compiler == "gcc" or (compiler, path.stem) == ("sanitized", "store")


def parametrize_functions(directory: str) -> pytest.MarkDecorator:
    """Return a decorator that runs a test for each function in directory with each compiler."""
    return pytest.mark.parametrize("path, compiler, name", [
        pytest.param(path, compiler, function.name, id=f"{path.stem}-{compiler}-{function.name}",
                     marks=[pytest.mark.xdist_group(f"{path.stem}-{compiler}"),
                            *([] if is_quick(path, compiler) else [pytest.mark.full])])
        for path in sorted((TESTS_DIRECTORY / directory).glob("*.c*"))
        for compiler in COMPILERS
        for function in parse_functions(path.read_text())])


@cache
def compare_file_once(path: Path, compiler: str, round_count: int) -> dict[str, Comparison]:
    return compare_file(path, [*COMPILERS[compiler], "-Werror"], round_count)


@pytest.fixture
def comparison(path: Path, compiler: str, name: str, pytestconfig: pytest.Config) -> Comparison:
    return compare_file_once(path, compiler, 3 if pytestconfig.getoption("full") else 1)[name]


@parametrize_functions("loops")
def test_benchmark_loop(comparison: Comparison) -> None:
    assert is_packed(comparison.report), comparison.report
    assert not comparison.error


@parametrize_functions("passes")
def test_pass_case(comparison: Comparison) -> None:
    """The comment above the function lists substrings of its report, separated by " ... ".

    They must occur in that order. One that starts with "!" must not occur anywhere.
    """
    assert not comparison.error
    assert comparison.function.comment, "the function has no comment with expected output"
    remaining = comparison.report
    for expected in comparison.function.comment.strip("/* \n").split(" ... "):
        if expected.startswith("!"):
            assert expected[1:] not in comparison.report
        elif expected == "packed":
            assert is_packed(remaining), comparison.report
            remaining = remaining.partition("packed\n")[2]
        else:
            assert expected in remaining, comparison.report
            remaining = remaining.partition(expected)[2]
