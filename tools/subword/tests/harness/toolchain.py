# SPDX-License-Identifier: MIT
"""The paths and command lines of subword, the cross compilers and the emulator."""
import os
import re
import subprocess
from pathlib import Path

TESTS_DIRECTORY = Path(__file__).resolve().parents[1]
BUILD_DIRECTORY = Path(os.environ.get("O", TESTS_DIRECTORY.parents[2] / "build"))
SUBWORD = BUILD_DIRECTORY / "subword"
GCC = ["aarch64-linux-gnu-gcc", "-mcpu=cortex-a53"]
CLANG = ["clang-22", "--target=aarch64-linux-gnu", "-mcpu=cortex-a53"]
QEMU = ["qemu-aarch64", "-cpu", "cortex-a53"]
TIMEOUT_SECONDS = 600


class CommandError(Exception):
    """A command failed, or printed a forbidden diagnostic."""


def run_command(*command: str | Path, stdin: str = "", forbidden_stderr: str = "") -> str:
    """Return the standard output of command, which must exit with status 0.

    If forbidden_stderr is not empty, that regular expression must not match the standard error.
    """
    process = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS,
                             encoding="utf-8", errors="replace", check=False)
    if process.returncode:
        raise CommandError(
            f"{command[0]} exited with status {process.returncode}:\n{process.stderr[:4000]}")
    if forbidden_stderr and (match := re.search(forbidden_stderr, process.stderr)):
        raise CommandError(process.stderr[max(match.start() - 300, 0):match.start() + 300])
    return process.stdout
