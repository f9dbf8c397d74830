# SPDX-License-Identifier: MIT
"""Tests the command-line interface: file handling, errors, limits and reports."""
import re
import subprocess
from pathlib import Path

import pytest

from harness.toolchain import CLANG, GCC, QEMU, SUBWORD, TESTS_DIRECTORY, run_command

LOOP_SOURCE = b"""\
#include <stdint.h>
/* \xd6\xd0\xce\xc4 */
void f(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++) // \xcf\xf1\xcb\xd8
		d[i] += 3;
}
"""
C89_SOURCE = b"""\
unsigned long f(unsigned char *d, const signed char *s, short *e, unsigned int t, unsigned long n)
{
	unsigned long i, sum = 0, index = 0;
	int best = -200, level = 0;
	char any = 0;

	for (i = 0; i < n; i++) { sum += d[i]; if (d[i] > t) e[i] = (short)(s[i] / 3); }
	for (i = 0; i < n; i++) if (s[i] > best) { best = s[i]; index = i; }
	for (i = 0; i < n; i++) { level = (level + s[i] * d[i]) >> 1; e[i] = (short)(level / 2); }
	for (i = n; i > 0; i--) { any = (char)(any | s[i]); e[i] = (short)(e[i] >> t); }
	for (i = 0; i < n; i++) e[i + 1] = (short)(e[i] + ((const char *)d)[i]);
	return sum + index + (unsigned char)any;
}
"""
C23_SOURCE = b"""\
#include <stdint.h>
#include <stdio.h>
#define CLIP(v) do { if (v > 200) v = 200; } while (false)
constexpr int bias = 0b1'0110;
enum level : uint8_t { HIGH = 200 };
enum offset : int8_t { LOW = -100 };

static void f(int16_t *d, bool *on, const uint8_t *s, const enum offset *o, int n)
{
	for (int i = 0; i < n; i++) { constexpr int k = 1'000; d[i] = s[i] + bias + k; }
	for (int i = 0; i < n; i++) { auto v = s[i]; v += 100; typeof(v) w = v * 3; d[i] += w; }
	for (int i = 0; i < n; i++) { on[i] = false; if (s[i] & 4) on[i] = true; }
	for (int i = 0; i < n; i++) { int v = s[i] + true; CLIP(v); d[i] += v; }
	for (int i = 0; i < n; i++) { enum level l = s[i] * 3; d[i] += l + o[i] + LOW; }
	for (int i = 0; i < n; i++) { unsigned _BitInt(5) v = s[i]; d[i] += v; }
}

int main()
{
	uint8_t s[300];
	int16_t d[300];
	bool on[300];

	for (int i = 0; i < 300; i++)
		s[i] = (uint8_t)snprintf(nullptr, 0, "%*d", i, 0);
	f(d, on, s, (const enum offset *)s, 300);
	for (int i = 0; i < 300; i++)
		printf("%d %d\\n", d[i], on[i]);
}
"""
GLOBAL_COUNTER_SOURCE = b"""\
extern unsigned long remaining;
unsigned char data[100];

int main(void)
{
	for (; remaining > 0; remaining--)
		data[remaining] += 3;
}
"""
NEON_GUARD_PATTERN = rb"#if defined\(__ARM_NEON\)[^\n]*\n"


def run_subword(tmp_path: Path, text: bytes, *options: str) -> subprocess.CompletedProcess[str]:
    (tmp_path / "in.c").write_bytes(text)
    return subprocess.run([SUBWORD, *(options or ("in.c", "-o", "out.c"))], cwd=tmp_path,
                          timeout=20, capture_output=True, text=True, errors="replace", check=False)


def pack_source(tmp_path: Path, text: bytes, *flags: str) -> bytes:
    process = run_subword(tmp_path, text, "in.c", "-o", "out.c", "--", *flags)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", ""), process
    return (tmp_path / "out.c").read_bytes()


def explain_body(tmp_path: Path, body: str) -> str:
    text = f"void f(unsigned char *d, int n)\n{{\nfor (int i = 0; i < n; i++) {{ {body} }}\n}}\n"
    process = run_subword(tmp_path, text.encode(), "in.c", "-o", "out.c", "--explain")
    assert process.returncode == 0 and (tmp_path / "out.c").read_text() == text, process
    return process.stdout


def test_preserves_text_outside_loops(tmp_path: Path) -> None:
    for text in (LOOP_SOURCE, LOOP_SOURCE.rstrip(), b"\xef\xbb\xbf" + LOOP_SOURCE,
                 LOOP_SOURCE.replace(b"\n", b"\r\n"),
                 b"\xef\xbb\xbf" + LOOP_SOURCE.replace(b"uint8_t", b"short").partition(b"\n")[2]):
        output = pack_source(tmp_path, text)
        assert b"vaddq" in output
        without_include = re.sub(NEON_GUARD_PATTERN + rb"#include <arm_neon.h>\r?\n#endif\r?\n",
                                 b"", output)
        assert re.sub(NEON_GUARD_PATTERN + rb".*?#else\r?\n(.*?)\r?\n#endif", rb"\1",
                      without_include, flags=re.S) == text
        assert output.count(b"\r\n") == (output.count(b"\n") if b"\r" in text else 0)
        run_command(*GCC, "-fsyntax-only", tmp_path / "out.c")


def test_copies_file_without_loops(tmp_path: Path) -> None:
    for text in (b"", b"int x;\r\n/* \xff */"):
        assert pack_source(tmp_path, text) == text


def test_other_targets_compile_original_loops(tmp_path: Path) -> None:
    pack_source(tmp_path, (TESTS_DIRECTORY / "loops/common.c").read_bytes())
    for compiler in (["gcc", "-U__ARM_NEON"], [*GCC, "-march=armv8-a+nosimd", "-w"]):
        assert (run_command(*compiler, "-E", "-P",
                            tmp_path / "in.c").split() == run_command(*compiler, "-E", "-P",
                                                                      tmp_path / "out.c").split())


def test_c89_output_has_no_warnings(tmp_path: Path) -> None:
    text = C89_SOURCE
    assert pack_source(tmp_path, text, "-std=c89").count(b"#else") == text.count(b"for (")
    for name in ("in.c", "out.c"):
        run_command(*GCC, "-std=c89", "-pedantic", "-O2", "-Wall", "-Wextra", "-Wconversion",
                    "-Wshadow", "-Wcast-qual", "-Wcast-align", "-Werror", "-c", tmp_path / name,
                    "-o", tmp_path / "out.o")


def test_packs_c23_input(tmp_path: Path) -> None:
    report = run_subword(tmp_path, C23_SOURCE, "in.c", "-o", "out.c", "--explain", "--",
                         "-std=c23").stdout
    statuses = re.findall(r"^\S+: (.*)", report, re.M)
    assert statuses[:6] == [
        *["packed"] * 5, "left alone: the loop uses the type unsigned _BitInt(5)"
    ]
    outputs = []
    for name in ("in.c", "out.c"):
        run_command(*CLANG, "-std=c23", "-O2", "-c", tmp_path / name, "-o", tmp_path / "program.o")
        run_command(*GCC, "-static", tmp_path / "program.o", "-o", tmp_path / "program")
        outputs.append(run_command(*QEMU, tmp_path / "program"))
    assert outputs[0] == outputs[1] and outputs[0].count("\n") == 300


def test_empty_loop_does_not_store_global_counter(tmp_path: Path) -> None:
    """The counter is in a read-only section, so any store to it causes a segmentation fault."""
    pack_source(tmp_path, GLOBAL_COUNTER_SOURCE)
    assert b"vaddq" in (tmp_path / "out.c").read_bytes()
    run_command(*GCC, "-O2", "-static", tmp_path / "out.c", "-xc", "-", "-o", tmp_path / "program",
                stdin="const unsigned long remaining = 0;")
    run_command(*QEMU, tmp_path / "program")


def test_applies_compiler_flags(tmp_path: Path) -> None:
    text = LOOP_SOURCE.replace(b"3", b"STEP")
    assert b"vdupq_n_u8(77)" in pack_source(tmp_path, text, "-DSTEP=77")
    assert run_subword(tmp_path, text).returncode == 1


@pytest.mark.parametrize("flag", ["-fconserve-stack", "-fno-tree-loop-distribute-patterns",
                                  "-mlow-precision-div", "-mabi=lp64", "-gstatement-frontiers"])
def test_ignores_gcc_only_flag(tmp_path: Path, flag: str) -> None:
    """The flags around it, which libclang accepts, must still apply."""
    text = LOOP_SOURCE.replace(b"uint8_t *", b"char *").replace(b"3", b"STEP")
    process = run_subword(tmp_path, text, "in.c", "-o", "out.c", "--", "-D", "STEP=77", flag,
                          "-fsigned-char")
    assert process.returncode == 0, process
    assert process.stderr == f"subword: warning: ignoring {flag}, which libclang rejects\n"
    output = (tmp_path / "out.c").read_bytes()
    assert b"(77)" in output and b"!defined(__CHAR_UNSIGNED__)" in output


@pytest.mark.parametrize("flag", ["-fsso-struct=big-endian", "-fexec-charset=IBM1047",
                                  "-mabi=ilp32", "-std=c1234"])
def test_rejects_unsupported_flag_that_changes_semantics(tmp_path: Path, flag: str) -> None:
    process = run_subword(tmp_path, LOOP_SOURCE, "in.c", "-o", "out.c", "--", flag)
    assert process.returncode == 1 and not (tmp_path / "out.c").exists(), process


def test_syntax_error_writes_no_output(tmp_path: Path) -> None:
    invalid_source = LOOP_SOURCE.replace(b"3;", b"3")
    process = run_subword(tmp_path, invalid_source)
    assert process.returncode == 1 and re.search(r"in\.c:6:\d+: error: expected ';'",
                                                 process.stderr)
    assert [p.name for p in tmp_path.iterdir()] == ["in.c"]
    (tmp_path / "out.c").write_text("previous")
    assert run_subword(tmp_path, invalid_source).returncode == 1
    assert (tmp_path / "out.c").read_text() == "previous"


def test_reports_usage_and_file_errors(tmp_path: Path) -> None:
    (tmp_path / "link.c").symlink_to("in.c")
    cases = [
        (["missing.c", "-o", "out.c"], 1, "cannot open missing.c"),
        ([".", "-o", "out.c"], 1, "cannot read ."),
        (["in.c", "-o", "link.c"], 1, "is the input file"),
        (["in.c", "-o", "missing/out.c"], 1, "cannot write missing/out.c"),
        (["in.c", "-o", "/dev/full"], 1, "cannot write /dev/full"),
        (["in.c", "-o", "out.c", "--", "--bad"], 1, "--bad"),
        (["in.c", "in.c"], 2, "one input file"),
        (["in.c"], 2, "is required"),
        (["--explain"], 2, "no input file"),
        (["in.c", "--explain", "--dot"], 2, "mutually exclusive"),
    ]
    for options, status, message in cases:
        process = run_subword(tmp_path, LOOP_SOURCE, *options)
        assert process.returncode == status and message in process.stderr, process
        assert (tmp_path / "in.c").read_bytes() == LOOP_SOURCE and not (tmp_path / "out.c").exists()


def test_enforces_size_limits(tmp_path: Path) -> None:
    process = run_subword(tmp_path, LOOP_SOURCE + b" " * 2**20)
    assert process.returncode == 1 and "larger than the limit" in process.stderr
    assert "nesting depth exceeds 200" in explain_body(tmp_path, "d[i] = d[i]" + " + 1" * 300 + ";")
    assert "more than 4000 expressions" in explain_body(tmp_path, "d[i]++;" * 5000)
    assert "more than 2000 identifiers" in explain_body(tmp_path,
                                                        "".join(f"int v{k};" for k in range(2001)))
    assert "more than 1000 loops" in explain_body(tmp_path, "while (n);" * 1000)
    assert "more than 64 addresses" in explain_body(tmp_path,
                                                    "".join(f"d[i + {k}]++;" for k in range(99)))
    assert "more than 4000 expressions" in explain_body(
        tmp_path, "".join(f"if (d[i] & {k}) {{ if (d[i] > {k}) continue; }}" for k in range(40)))


def assert_parser_limit(tmp_path: Path, expression: bytes) -> None:
    process = run_subword(tmp_path, LOOP_SOURCE.replace(b"3", expression))
    assert process.returncode == 1 and "exceeded its time or stack limit" in process.stderr, process
    assert not (tmp_path / "out.c").exists()


def test_reports_parser_stack_overflow(tmp_path: Path) -> None:
    assert_parser_limit(tmp_path, b"- " * 400000 + b"3")


@pytest.mark.full
def test_reports_parser_timeout(tmp_path: Path) -> None:
    assert_parser_limit(tmp_path, b"n+" * 500000 + b"3")


def test_explain_lists_each_loop(tmp_path: Path) -> None:
    process = run_subword(tmp_path, LOOP_SOURCE + b"void g(void) { for (;;); }", "in.c",
                          "--explain")
    assert re.findall(r"^in.c.*", process.stdout,
                      re.M) == ["in.c:5: packed", "in.c:8: left alone: the loop has no condition"]


def test_explain_lists_loops_in_included_files(tmp_path: Path) -> None:
    (tmp_path / "function.h").write_text("void g(char *d, int n)\n{\n\twhile (n--) d[n]++;\n}\n")
    (tmp_path / "body.inc").write_text("while (n--) d[n]++;\n")
    includes = b'#include "function.h"\nvoid h(char *d, int n)\n{\n#include "body.inc"\n}\n'
    process = run_subword(tmp_path, LOOP_SOURCE + includes, "in.c", "-o", "out.c", "--explain")
    assert re.findall(r"^(?:\./)?(\S.*)", process.stdout, re.M) == [
        "in.c:5: packed",
        "function.h:3: left alone: the loop is in an included file",
        "body.inc:1: left alone: the loop is in an included file",
    ]
    assert (tmp_path / "out.c").read_bytes().endswith(includes)


def test_packs_max_element_in_template(tmp_path: Path) -> None:
    text = (b"#include <algorithm>\ntemplate <class I> long argmax(I first, I last)\n{\n"
            b"\treturn std::max_element(first, last) - first;\n}\n"
            b"long f(float *s, int n) { for (;;); return argmax(s, s + n); }\n")
    process = run_subword(tmp_path, text, "in.c", "-o", "out.c", "--explain", "--", "-xc++")
    assert re.findall(r"^in.c.*", process.stdout, re.M) == [
        *["in.c:4: packed"] * 5, "in.c:6: left alone: the loop has no condition"]
    (tmp_path / "out.c").write_text((tmp_path / "out.c").read_text().replace("for (;;);", ""))
    for flag, is_packed in (("-std=c++11", True), ("-U__ARM_NEON", False)):
        assembly = run_command(*GCC, flag, "-O2", "-xc++", "-S", tmp_path / "out.c", "-o", "-")
        assert ("fmaxv" in assembly) == is_packed


def test_does_not_inline_included_function_with_error(tmp_path: Path) -> None:
    (tmp_path / "invalid.h").write_text("static int g(const int x) { x = 1; return x; }\n")
    text = b'#include "invalid.h"\n' + LOOP_SOURCE + LOOP_SOURCE.replace(b"3", b"g(n)").replace(
        b"f(", b"h(")
    process = run_subword(tmp_path, text, "in.c", "--explain")
    assert process.returncode == 0 and process.stderr.startswith("subword: warning: ignoring ")
    assert re.findall(r"^\S+: (.*)", process.stdout, re.M) == [
        "packed", "left alone: the loop calls g(), which cannot be inlined"]


def test_packs_guest_test_loops(tmp_path: Path) -> None:
    report = run_command(SUBWORD, TESTS_DIRECTORY / "../../../selftests/tools/loops.c", "--explain")
    assert re.findall(r"^\S+: (.*)", report, re.M) == ["packed"] * 3


def test_dot_output_is_valid(tmp_path: Path) -> None:
    name = 'a "b" \\.c'
    (tmp_path / name).write_bytes((TESTS_DIRECTORY / "loops/tuning.c").read_bytes())
    layout = run_command("dot", "-Tplain", stdin=run_subword(tmp_path, b"", name, "--dot").stdout)
    assert re.search(r'^edge .*"flow 1"', layout, re.M) and '"S1: best"' in layout
