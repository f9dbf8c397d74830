# SPDX-License-Identifier: MIT
"""Helpers that the tests and the benchmark share."""
