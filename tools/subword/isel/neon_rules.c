// SPDX-License-Identifier: MIT
/*
 * The NEON rules. Each computes the low W bits of its pattern in W-bit lanes, in an unsigned
 * or a signed form. The letter of an operand specifies how the instruction reads it, and thus
 * what range analysis must prove:
 *
 *	x y z	the low W bits, of any range	X Y	the low 2W bits
 *	a b c	fits in W bits			P	the low 2W bits, as two arguments
 *	h i	fits in W/2 bits		A	fits in 2W bits
 *	t	clamped to W bits		T	clamped to 2W bits
 *	m	a mask				d	signed, in W bits
 *	k l	constants			n	used only to derive another operand
 *	p q r s	floating point, W bits		o O	floating point, W/2 and 2W bits
 *
 * The variables W, L and H are the lane's width, minimum and maximum. In a code template, $t, $n
 * and $w are the integer type suffixes for W, W/2 and 2W bits, and $f is the floating-point one.
 * For an upper half, $_ is "_high" and $^ is the result for the lower half.
 */
#include "isel/isel.h"

#define W_ALL	(W8 | W16 | W32 | W64)
#define W8_32	(W8 | W16 | W32)
#define W16_64	(W16 | W32 | W64)
#define FLOAT_OPERANDS	(W32 | W64 | UNSIGNED)
#define FLOAT	(FLOAT_OPERANDS | FLOAT_RESULT)

#define IS_SHIFT_IMMEDIATE	"le(1,k) le(k,W)"
#define IS_ROUNDING		IS_SHIFT_IMMEDIATE " eq(mul(l,2),shl(1,k))"
#define IS_POWER_OF_2		"le(2,k) eq(and(k,sub(k,1)),0)"
#define IS_ALL_ONES		"eq(sext(k,W),-1)"
#define IS_SHIFT_COUNT		"le(0,n) le(n,64)"
#define IS_HALF_WIDTH		"eq(mul(k,2),W)"
#define AS_HALF_LANES		"vreinterpretq_$n_$t(%a)"
/* A sum that overflows the lane may fit after a halving add. */
#define HALVED_OPERAND	"le(2,k) le(k,W)", "a=shr(n,1)"
/* sqdmulh returns the high half of twice the product. Scaling an operand yields other shifts. */
#define SCALED_OPERAND	"b=shl(n,sub(sub(W,1),k))"

const struct rule neon_rules[] = {
	/* Width conversions. A pattern that is one variable matches any node. */
	{ "h", W16_64 | UNSIGNED | SIGNED, 1, "vmovl$__$n(%h)" },
	{ "P", W8_32 | UNSIGNED | SIGNED, 1, "vuzp1q_$t(%P)" },
	{ "zext(x,k)", W_ALL | UNSIGNED | SIGNED, 0, "%x", "le(W,k)" },
	{ "sext(x,k)", W_ALL | UNSIGNED | SIGNED, 0, "%x", "le(W,k)" },
	{ "zext(x,k)", W16_64 | UNSIGNED, 1, "vandq_$t(%x, %y)", "lt(k,W)", "y=sub(shl(1,k),1)" },
	{ "sext(x,k)", W16_64 | SIGNED, 2, "vshrq_n_$t(vshlq_n_$t(%x, %l), %l)", "lt(k,W)",
	  "l=sub(W,k)" },

	/* Arithmetic. */
	{ "add(x,y)", W_ALL | UNSIGNED | SIGNED | NO_SIGNED_WRAP, 1, "vaddq_$t(%x, %y)" },
	{ "sub(x,y)", W_ALL | UNSIGNED | SIGNED | NO_SIGNED_WRAP, 1, "vsubq_$t(%x, %y)" },
	{ "mul(x,k)", W_ALL | UNSIGNED, 1, "vshlq_n_$t(%x, %l)", IS_POWER_OF_2 " lt(k,shl(1,W))",
	  "l=log2(k)" },
	{ "mul(x,y)", W8_32 | UNSIGNED | SIGNED | NO_SIGNED_WRAP, 1, "vmulq_$t(%x, %y)" },
	{ "add(x,mul(y,k))", W_ALL | UNSIGNED | DESTRUCTIVE, 1, "vsliq_n_$t(%x, %y, %l)",
	  IS_POWER_OF_2 " lt(k,shl(1,W)) le(0,x) lt(x,k)", "l=log2(k)" },
	{ "add(x,mul(y,z))", W8_32 | UNSIGNED | SIGNED | DESTRUCTIVE, 1, "vmlaq_$t(%x, %y, %z)" },
	{ "sub(x,mul(y,z))", W8_32 | UNSIGNED | SIGNED | DESTRUCTIVE, 1, "vmlsq_$t(%x, %y, %z)" },
	{ "add(h,i)", W16_64 | UNSIGNED | SIGNED, 1, "vaddl$__$n(%h, %i)" },
	{ "sub(h,i)", W16_64 | UNSIGNED | SIGNED, 1, "vsubl$__$n(%h, %i)" },
	{ "add(h,k)", W16_64 | UNSIGNED, 1, "vsubl$__$n(%h, %i)", NULL, "i=sub(0,k)" },
	{ "add(x,h)", W16_64 | UNSIGNED | SIGNED, 1, "vaddw$__$n(%x, %h)" },
	{ "sub(x,h)", W16_64 | UNSIGNED | SIGNED, 1, "vsubw$__$n(%x, %h)" },
	{ "mul(h,k)", W16_64 | UNSIGNED | SIGNED, 1, "vshll$__n_$n(%h, %l)",
	  IS_POWER_OF_2 " le(k,shl(1,shr(W,1)))", "l=log2(k)" },
	{ "mul(h,i)", W16_64 | UNSIGNED | SIGNED, 1, "vmull$__$n(%h, %i)" },
	{ "add(x,mul(h,i))", W16_64 | UNSIGNED | SIGNED | DESTRUCTIVE, 1,
	  "vmlal$__$n(%x, %h, %i)" },
	{ "sub(x,mul(h,i))", W16_64 | UNSIGNED | SIGNED | DESTRUCTIVE, 1,
	  "vmlsl$__$n(%x, %h, %i)" },
	{ "add(zext(a,k),shr(a,k))", W16_64 | UNSIGNED, 1, "vpaddlq_$n(" AS_HALF_LANES ")",
	  IS_HALF_WIDTH },
	{ "add(sext(a,k),shr(a,k))", W16_64 | SIGNED, 1, "vpaddlq_$n(" AS_HALF_LANES ")",
	  IS_HALF_WIDTH },
	{ "add(x,add(zext(a,k),shr(a,k)))", W16_64 | UNSIGNED | DESTRUCTIVE, 1,
	  "vpadalq_$n(%x, " AS_HALF_LANES ")", IS_HALF_WIDTH },
	{ "add(x,add(sext(a,k),shr(a,k)))", W16_64 | SIGNED | DESTRUCTIVE, 1,
	  "vpadalq_$n(%x, " AS_HALF_LANES ")", IS_HALF_WIDTH },

	/* Absolute values, minimum and maximum. */
	{ "abs(a)", W_ALL | SIGNED, 1, "vabsq_$t(%a)" },
	{ "abs(sub(a,b))", W8_32 | UNSIGNED | SIGNED, 1, "vabdq_$t(%a, %b)" },
	{ "abs(add(a,k))", W8_32 | UNSIGNED | SIGNED, 1, "vabdq_$t(%a, %b)", NULL, "b=sub(0,k)" },
	{ "abs(sub(h,i))", W16_64 | UNSIGNED | SIGNED, 1, "vabdl$__$n(%h, %i)" },
	{ "add(x,abs(sub(h,i)))", W16_64 | UNSIGNED | SIGNED | DESTRUCTIVE, 1,
	  "vabal$__$n(%x, %h, %i)" },
	{ "min(t,b)", W8_32 | UNSIGNED | SIGNED, 1, "vminq_$t(%t, %b)", "le(L,t)" },
	{ "max(t,b)", W8_32 | UNSIGNED | SIGNED, 1, "vmaxq_$t(%t, %b)", "le(t,H)" },
	{ "min(max(t,b),c)", W8_32 | UNSIGNED | SIGNED, 2, "vminq_$t(vmaxq_$t(%t, %b), %c)" },
	{ "min(a,b)", W64 | UNSIGNED | SIGNED, 2, "vbslq_$t(vcltq_$t(%a, %b), %a, %b)" },
	{ "max(a,b)", W64 | UNSIGNED | SIGNED, 2, "vbslq_$t(vcltq_$t(%a, %b), %b, %a)" },

	/* Bitwise operations, comparisons and selects. */
	{ "and(x,k)", W_ALL | UNSIGNED | SIGNED, 0, "%x", IS_ALL_ONES },
	{ "and(x,y)", W_ALL | UNSIGNED | SIGNED, 1, "vandq_$t(%x, %y)" },
	{ "and(x,xor(y,-1))", W_ALL | UNSIGNED | SIGNED, 1, "vbicq_$t(%x, %y)" },
	{ "or(x,y)", W_ALL | UNSIGNED | SIGNED, 1, "vorrq_$t(%x, %y)" },
	{ "xor(x,y)", W_ALL | UNSIGNED | SIGNED, 1, "veorq_$t(%x, %y)" },
	{ "lt(a,b)", W_ALL | UNSIGNED | SIGNED | UNSIGNED_RESULT, 1, "vcltq_$t(%a, %b)" },
	{ "xor(lt(a,b),-1)", W_ALL | UNSIGNED | SIGNED | UNSIGNED_RESULT, 1, "vcgeq_$t(%a, %b)" },
	{ "eq(a,b)", W_ALL | UNSIGNED | SIGNED | UNSIGNED_RESULT, 1, "vceqq_$t(%a, %b)" },
	{ "xor(eq(a,0),-1)", W_ALL | UNSIGNED | SIGNED | UNSIGNED_RESULT, 1, "vtstq_$t(%a, %a)" },
	{ "select(m,k,0)", W_ALL | UNSIGNED, 0, "%m", IS_ALL_ONES },
	{ "select(n,0,k)", W_ALL | UNSIGNED, 0, "%m", IS_ALL_ONES, "m=xor(n,-1)" },
	{ "select(m,x,0)", W_ALL | UNSIGNED, 1, "vandq_$t(%m, %x)" },
	{ "select(m,0,x)", W_ALL | UNSIGNED, 1, "vbicq_$t(%x, %m)" },
	{ "select(m,k,x)", W_ALL | UNSIGNED, 1, "vorrq_$t(%m, %x)", IS_ALL_ONES },
	{ "select(m,x,y)", W_ALL | UNSIGNED | SIGNED, 1, "vbslq_$t(%m, %x, %y)" },

	/* Shifts. Their internal additions cannot overflow, so they need no wider lane. */
	{ "shr(a,k)", W_ALL | UNSIGNED | SIGNED, 1, "vshrq_n_$t(%a, %k)", IS_SHIFT_IMMEDIATE },
	{ "shr(add(a,l),k)", W_ALL | UNSIGNED | SIGNED, 1, "vrshrq_n_$t(%a, %k)", IS_ROUNDING },
	{ "add(x,shr(a,k))", W_ALL | UNSIGNED | SIGNED | DESTRUCTIVE, 1, "vsraq_n_$t(%x, %a, %k)",
	  IS_SHIFT_IMMEDIATE },
	{ "add(x,shr(add(a,l),k))", W_ALL | UNSIGNED | SIGNED | DESTRUCTIVE, 1,
	  "vrsraq_n_$t(%x, %a, %k)", IS_ROUNDING },
	{ "add(x,and(m,k))", W_ALL | UNSIGNED | DESTRUCTIVE, 1, "vsraq_n_$t(%x, %m, %l)",
	  "le(1,k) le(k,shr(H,1)) eq(and(k,add(k,1)),0)", "l=sub(W,log2(add(k,1)))" },
	{ "shl(x,d)", W_ALL | UNSIGNED, 1, "vshlq_$t(%x, %d)", "le(0,d) le(d,64)" },
	{ "shr(a,n)", W_ALL | UNSIGNED | SIGNED, 1, "vshlq_$t(%a, %d)", IS_SHIFT_COUNT,
	  "d=sub(0,n)" },
	{ "shr(add(a,shl(1,add(n,-1))),n)", W_ALL | UNSIGNED | SIGNED, 1, "vrshlq_$t(%a, %d)",
	  IS_SHIFT_COUNT " le(1,n)", "d=sub(0,n)" },
	{ "shr(add(a,shr(shl(1,n),1)),n)", W_ALL | UNSIGNED | SIGNED, 1, "vrshlq_$t(%a, %d)",
	  IS_SHIFT_COUNT, "d=sub(0,n)" },
	{ "shr(add(a,b),1)", W8_32 | UNSIGNED | SIGNED, 1, "vhaddq_$t(%a, %b)" },
	{ "shr(sub(a,b),1)", W8_32 | UNSIGNED | SIGNED, 1, "vhsubq_$t(%a, %b)" },
	{ "shr(add(add(a,b),1),1)", W8_32 | UNSIGNED | SIGNED, 1, "vrhaddq_$t(%a, %b)" },
	{ "shr(n,k)", W8_32 | UNSIGNED | SIGNED, 1, "vshrq_n_$t(%a, %k - 1)", HALVED_OPERAND },
	{ "shr(add(n,l),k)", W8_32 | UNSIGNED | SIGNED, 1, "vrshrq_n_$t(%a, %k - 1)",
	  IS_ROUNDING " " HALVED_OPERAND },
	{ "add(x,shr(n,k))", W8_32 | UNSIGNED | SIGNED | DESTRUCTIVE, 1,
	  "vsraq_n_$t(%x, %a, %k - 1)", HALVED_OPERAND },
	{ "add(shr(a,8),mul(a,256))", W16 | UNSIGNED, 1,
	  "vreinterpretq_u16_u8(vrev16q_u8(" AS_HALF_LANES "))" },

	/* Narrowing shifts. */
	{ "shr(P,W)", W8_32 | UNSIGNED | SIGNED, 1, "vuzp2q_$t(%P)" },
	{ "shr(mul(n,l),k)", W8_32 | UNSIGNED | SIGNED, 1, "vuzp2q_$t(%P)", "lt(k,W)",
	  "P=mul(n,shl(l,sub(W,k)))" },
	{ "shr(X,k)", W8_32 | UNSIGNED | SIGNED, 2, "vshrn$__n_$w($^%X, %k)", IS_SHIFT_IMMEDIATE },
	{ "shr(add(X,l),k)", W8_32 | UNSIGNED | SIGNED, 2, "vrshrn$__n_$w($^%X, %k)", IS_ROUNDING },
	{ "shr(add(X,Y),W)", W8_32 | UNSIGNED | SIGNED, 2, "vaddhn$__$w($^%X, %Y)" },
	{ "shr(add(add(X,Y),l),W)", W8_32 | UNSIGNED | SIGNED, 2, "vraddhn$__$w($^%X, %Y)",
	  "eq(mul(l,2),shl(1,W))" },

	/* Saturation. */
	{ "add(a,b)", W_ALL | UNSIGNED | SIGNED | SATURATING, 1, "vqaddq_$t(%a, %b)" },
	{ "sub(a,b)", W_ALL | UNSIGNED | SIGNED | SATURATING, 1, "vqsubq_$t(%a, %b)" },
	{ "add(a,k)", W_ALL | UNSIGNED | SATURATING, 1, "vqsubq_$t(%a, %b)", NULL, "b=sub(0,k)" },
	{ "add(a,d)", W_ALL | UNSIGNED | SATURATING | DESTRUCTIVE, 1, "vsqaddq_$t(%a, %d)",
	  "le(xor(shr(H,1),-1),d) le(d,shr(H,1))" },
	{ "abs(a)", W_ALL | SIGNED | SATURATING, 1, "vqabsq_$t(%a)" },
	{ "mul(a,k)", W_ALL | UNSIGNED | SIGNED | SATURATING, 1, "vqshlq_n_$t(%a, %l)",
	  IS_POWER_OF_2 " lt(k,shl(1,W))", "l=log2(k)" },
	{ "T", W8_32 | UNSIGNED | SIGNED | SATURATING, 2, "vqmovn$__$w($^%T)" },
	{ "T", W8_32 | SIGNED | UNSIGNED_RESULT | SATURATING, 2, "vqmovun$__$w($^%T)" },
	{ "shr(A,k)", W8_32 | UNSIGNED | SIGNED | SATURATING, 2, "vqshrn$__n_$w($^%A, %k)",
	  IS_SHIFT_IMMEDIATE },
	{ "shr(A,k)", W8_32 | SIGNED | UNSIGNED_RESULT | SATURATING, 2, "vqshrun$__n_$w($^%A, %k)",
	  IS_SHIFT_IMMEDIATE },
	{ "shr(add(A,l),k)", W8_32 | UNSIGNED | SIGNED | SATURATING, 2, "vqrshrn$__n_$w($^%A, %k)",
	  IS_ROUNDING },
	{ "shr(add(A,l),k)", W8_32 | SIGNED | UNSIGNED_RESULT | SATURATING, 2,
	  "vqrshrun$__n_$w($^%A, %k)", IS_ROUNDING },
	{ "shr(mul(a,n),k)", W16 | W32 | SIGNED | SATURATING, 1, "vqdmulhq_$t(%a, %b)", "lt(k,W)",
	  SCALED_OPERAND },
	{ "shr(add(mul(a,n),l),k)", W16 | W32 | SIGNED | SATURATING, 1, "vqrdmulhq_$t(%a, %b)",
	  IS_ROUNDING " lt(k,W)", SCALED_OPERAND },
	{ "shr(mul(a,b),k)", W16 | W32 | SIGNED, 2, "vshrq_n_$t(vqdmulhq_$t(%a, %b), %l)",
	  "le(W,k) lt(k,mul(W,2)) lt(L,b)", "l=sub(add(k,1),W)" },

	/* Floating point. */
	{ "feq(p,q,W)", FLOAT_OPERANDS, 1, "vceqq_$f(%p, %q)" },
	{ "flt(p,q,W)", FLOAT_OPERANDS, 1, "vcltq_$f(%p, %q)" },
	{ "fle(p,q,W)", FLOAT_OPERANDS, 1, "vcleq_$f(%p, %q)" },
	{ "ftos(p,W)", W32 | W64 | SIGNED, 1, "vcvtq_$t_$f(%p)" },
	{ "ftou(p,W)", FLOAT_OPERANDS, 1, "vcvtq_$t_$f(%p)" },
	{ "ftos(round(p,W),W)", W32 | W64 | SIGNED, 1, "vcvtaq_$t_$f(%p)" },
	{ "ftos(floor(p,W),W)", W32 | W64 | SIGNED, 1, "vcvtmq_$t_$f(%p)" },
	{ "ftos(ceil(p,W),W)", W32 | W64 | SIGNED, 1, "vcvtpq_$t_$f(%p)" },
	{ "itof(a,W)", FLOAT | SIGNED, 1, "vcvtq_$f_$t(%a)" },
	{ "fcvt(o,W)", W64 | UNSIGNED | FLOAT_RESULT, 1, "vcvt$__f64_f32(%o)" },
	{ "fcvt(O,W)", W32 | UNSIGNED | FLOAT_RESULT, 2, "vcvt$__f32_f64($^%O)" },
	{ "fadd(p,q,W)", FLOAT, 1, "vaddq_$f(%p, %q)" },
	{ "fsub(p,q,W)", FLOAT, 1, "vsubq_$f(%p, %q)" },
	{ "fmul(p,q,W)", FLOAT, 1, "vmulq_$f(%p, %q)" },
	{ "fdiv(p,q,W)", FLOAT, 4, "vdivq_$f(%p, %q)" },
	{ "fmin(p,q,W)", FLOAT, 1, "vminnmq_$f(%p, %q)" },
	{ "fmax(p,q,W)", FLOAT, 1, "vmaxnmq_$f(%p, %q)" },
	{ "fneg(p,W)", FLOAT, 1, "vnegq_$f(%p)" },
	{ "fabs(p,W)", FLOAT, 1, "vabsq_$f(%p)" },
	{ "floor(p,W)", FLOAT, 1, "vrndmq_$f(%p)" },
	{ "ceil(p,W)", FLOAT, 1, "vrndpq_$f(%p)" },
	{ "trunc(p,W)", FLOAT, 1, "vrndq_$f(%p)" },
	{ "round(p,W)", FLOAT, 1, "vrndaq_$f(%p)" },
	{ "rint(p,W)", FLOAT, 1, "vrndiq_$f(%p)" },

	/* With C operators in one expression, the compiler contracts as it does in the source. */
	{ "fmuladd(fmul(p,q,W),r,W)", FLOAT | DESTRUCTIVE, 2, "(%r + %p * %q)" },
	{ "fmuladd(fneg(fmul(p,q,W),W),r,W)", FLOAT | DESTRUCTIVE, 2, "(%r - %p * %q)" },
	{ "fmuladd(fmul(p,q,W),fmul(r,s,W),W)", FLOAT, 2, "(%p * %q + %r * %s)" },
};

const int nr_neon_rules = ARRAY_SIZE(neon_rules);
