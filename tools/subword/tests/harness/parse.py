# SPDX-License-Identifier: MIT
"""Parses the function definitions of a test input, and the output of --explain."""
import re
from dataclasses import dataclass


@dataclass
class Parameter:
    name: str
    size: int       # in bytes; for a pointer, of the pointee
    is_pointer: bool
    is_restrict: bool
    is_float: bool  # for a pointer, of the pointee


@dataclass
class Function:
    name: str
    result_size: int
    parameters: list[Parameter]
    comment: str    # directly above the definition
    body: str
    lines: range


def get_type_size(ctype: str) -> int:
    """Return the size of ctype in bytes. A structure is treated as an array of 32-bit words."""
    if bits := re.search(r"int(\d+)_t", ctype):
        return int(bits[1]) // 8
    sizes = {"void": 0, "char": 1, "bool": 1, "short": 2, "long": 8, "size_t": 8, "ptrdiff_t": 8,
             "double": 8}
    return next((size for word, size in sizes.items() if word in ctype), 4)


def parse_parameter(text: str) -> Parameter:
    *ctype, name = re.findall(r"\w+", text)
    is_pointer = any(symbol in text for symbol in "*[&")
    return Parameter(name, get_type_size(" ".join(ctype)) or 1, is_pointer, "restrict" in text,
                     "float" in ctype or "double" in ctype)


def parse_functions(source: str) -> list[Function]:
    """Return the non-static functions of source, which must be in kernel coding style."""
    pattern = (r"^(?P<comment>/\*(?:(?!\*/).)*\*/\n)?(?!static)(?P<result>\w[\w ]*) (?P<name>\w+)"
               r"\((?P<parameters>[^)]*)\)\n(?P<body>\{\n.*?^\})")
    return [Function(match["name"], get_type_size(match["result"]),
                     [parse_parameter(text) for text in match["parameters"].split(",")],
                     match["comment"] or "", match["body"],
                     range(source.count("\n", 0, match.start()) + 1,
                           source.count("\n", 0, match.end()) + 2))
            for match in re.finditer(pattern, source, re.M | re.S)]


def extract_report(explain_output: str, function: Function) -> str:
    """Return the entries of explain_output for the loops of function, without their locations."""
    entries = re.finditer(r"^\S+:(\d+): (.*\n(?: .*\n)*)", explain_output, re.M)
    return "".join(entry[2] for entry in entries if int(entry[1]) in function.lines)


def is_packed(report: str) -> bool:
    return bool(re.search("^packed", report, re.M))
