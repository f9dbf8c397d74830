# SPDX-License-Identifier: MIT
"""Compares randomly generated loops with their source, one for each seed in --seeds."""
import tempfile
from functools import cache
from pathlib import Path

import pytest

from harness.compare import COMPILERS, Comparison, compare_file
from harness.generate import LoopGenerator, generate_source
from harness.generate_cxx import CxxLoopGenerator
from harness.generate_float import FloatLoopGenerator
from harness.parse import is_packed
from harness.toolchain import CommandError

BATCH_SIZE = 50
MIN_PACKED_FRACTION = 0.4
# Nine consecutive batches combine each generator with each compiler.
BATCH_GENERATORS = [LoopGenerator, FloatLoopGenerator, CxxLoopGenerator]
BATCH_COMPILERS = [COMPILERS["sanitized"], [*COMPILERS["gcc"], "-Wconversion"],
                   [*COMPILERS["clang"], "-Wconversion"]]


def get_batches(config: pytest.Config) -> list[range]:
    first, end = config.getoption("seeds")
    return [range(start, min(start + BATCH_SIZE, end)) for start in range(first, end, BATCH_SIZE)]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "seed" not in metafunc.fixturenames:
        metafunc.parametrize("batch", [
            pytest.param(batch, id=f"batch_{batch.start}",
                         marks=pytest.mark.xdist_group(f"batch_{batch.start}"))
            for batch in get_batches(metafunc.config)])
    else:
        metafunc.parametrize("batch, seed", [
            pytest.param(batch, seed, id=f"seed_{seed}",
                         marks=pytest.mark.xdist_group(f"batch_{batch.start}"))
            for batch in get_batches(metafunc.config) for seed in batch])


@cache
def run_batch(batch: range) -> dict[str, Comparison] | CommandError:
    """An error is returned, so that it is cached for the other seeds of the batch."""
    cycle, position = divmod(batch.start // BATCH_SIZE, len(BATCH_GENERATORS))
    generator = BATCH_GENERATORS[position]
    compiler = BATCH_COMPILERS[(cycle + position) % len(BATCH_COMPILERS)]
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / f"generated{generator.suffix}"
        source.write_text(generate_source(generator, batch))
        try:
            return compare_file(source, compiler)
        except CommandError as error:
            return error


def compare_batch(batch: range) -> dict[str, Comparison]:
    result = run_batch(batch)
    if isinstance(result, CommandError):
        raise CommandError(str(result))
    return result


def test_generated_loop(batch: range, seed: int) -> None:
    comparison = compare_batch(batch)[f"seed_{seed}"]
    assert not comparison.error, comparison.function.body


def test_many_generated_loops_pack(batch: range) -> None:
    """An unpacked loop trivially matches its source, so the comparisons need this check."""
    packed_count = sum(is_packed(c.report) for c in compare_batch(batch).values())
    assert packed_count >= MIN_PACKED_FRACTION * len(batch)
