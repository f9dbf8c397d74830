# SPDX-License-Identifier: MIT
"""The command-line options of the test suite, and its last line of output."""
import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true",
                     help="add the slow tests, more compilers and more input data")
    parser.addoption("--seeds", nargs=2, type=int, default=[0, 150], metavar=("FIRST", "END"),
                     help="the half-open range of seeds for the generated loops")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("full"):
        items[:] = [item for item in items if not item.get_closest_marker("full")]


def count_results(config: pytest.Config, *categories: str) -> int:
    stats = config.pluginmanager.getplugin("terminalreporter").stats
    return sum(len(stats.get(category, [])) for category in categories)


def pytest_sessionfinish(session: pytest.Session) -> None:
    """Treat a skipped test as a failure of the run."""
    if not hasattr(session.config, "workerinput") and count_results(session.config, "skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_unconfigure(config: pytest.Config) -> None:
    """Print the totals in the format that all of the project's suites use."""
    if not hasattr(config, "workerinput") and config.pluginmanager.hasplugin("terminalreporter"):
        print(f"{count_results(config, 'passed')} passed, "
              f"{count_results(config, 'failed', 'error')} failed, "
              f"{count_results(config, 'skipped')} skipped")
