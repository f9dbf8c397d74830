// SPDX-License-Identifier: MIT
/*
 * Algebraic identities that canonicalise expressions. builder.c applies to each new node the
 * first identity that matches and whose conditions are proved.
 */
#include "ir/ir.h"

#define FITS_UNSIGNED_K(x)	"le(0," x ") lt(" x ",shl(1,k))"
#define FITS_SIGNED_K(x)	"le(shl(-1,sub(k,1))," x ") lt(" x ",shl(1,sub(k,1)))"
#define IS_MASK(x)		"le(-1," x ") le(" x ",0)"
/* The comparison may include or exclude the bound: x < 256 or x <= 255. */
#define EQUIVALENT_BOUND	"le(l,k) le(k,add(l,1))"
#define K_IS_0_OR_1		"le(0,k) le(k,1)"
#define CLAMP_TO_BYTE		"min(max(x,0),255)"

const struct identity identities[] = {
	{ "add(x,0)", "x", NULL },
	{ "add(add(x,k),l)", "add(x,add(k,l))", NULL },
	{ "add(x,sub(0,y))", "sub(x,y)", NULL },
	{ "sub(x,k)", "add(x,sub(0,k))", NULL },
	{ "sub(x,x)", "0", NULL },
	{ "sub(add(x,y),y)", "x", NULL },
	{ "sub(0,sub(0,x))", "x", NULL },
	{ "mul(x,1)", "x", NULL },
	{ "mul(mul(x,k),l)", "mul(x,mul(k,l))", "lt(abs(mul(k,l)),shl(1,64))" },
	{ "div(x,1)", "x", NULL },
	{ "shl(x,k)", "mul(x,shl(1,k))", NULL },
	{ "shr(x,0)", "x", NULL },
	{ "shr(shr(x,k),l)", "shr(x,add(k,l))", "lt(add(k,l),64)" },
	{ "shr(x,k)", "lt(x,0)", "le(shl(-1,k),x) lt(x,shl(1,k))" },
	{ "and(x,-1)", "x", NULL },
	{ "and(x,0)", "0", NULL },
	{ "and(x,x)", "x", NULL },
	{ "and(x,k)", "x", "eq(and(k,add(k,1)),0) le(0,x) le(x,k)" },
	{ "or(x,0)", "x", NULL },
	{ "or(x,-1)", "-1", NULL },
	{ "or(x,x)", "x", NULL },
	{ "or(and(x,y),x)", "x", NULL },
	{ "xor(x,0)", "x", NULL },
	{ "xor(x,x)", "0", NULL },
	{ "xor(xor(x,k),l)", "xor(x,xor(k,l))", NULL },

	/* Wraparound that the range excludes, or that an outer wrap makes redundant. */
	{ "zext(x,k)", "x", FITS_UNSIGNED_K("x") },
	{ "sext(x,k)", "x", FITS_SIGNED_K("x") },
	{ "nsw(x,k)", "x", FITS_SIGNED_K("x") },
	{ "zext(zext(x,l),k)", "zext(x,k)", "le(k,l)" },
	{ "zext(sext(x,l),k)", "zext(x,k)", "le(k,l)" },
	{ "sext(zext(x,l),k)", "sext(x,k)", "le(k,l)" },
	{ "sext(sext(x,l),k)", "sext(x,k)", "le(k,l)" },
	{ "zext(add(zext(x,k),y),k)", "zext(add(x,y),k)", "eq(k,64)" },

	/* Masks and Booleans. */
	{ "lt(x,x)", "0", NULL },
	{ "eq(x,x)", "-1", NULL },
	{ "lt(k,x)", "xor(lt(x,add(k,1)),-1)", NULL },
	{ "lt(sub(0,x),0)", "lt(0,x)", NULL },
	{ "lt(xor(x,-1),0)", "lt(-1,x)", NULL },
	{ "eq(sub(0,m),0)", "xor(m,-1)", NULL },
	{ "eq(sub(0,m),sub(0,x))", "xor(xor(m,x),-1)", IS_MASK("x") },
	{ "xor(sub(0,m),sub(0,x))", "sub(0,xor(m,x))", IS_MASK("x") },
	{ "and(sub(0,m),sub(0,x))", "sub(0,and(m,x))", IS_MASK("x") },
	{ "or(sub(0,m),sub(0,x))", "sub(0,or(m,x))", IS_MASK("x") },
	{ "mul(sub(0,m),x)", "select(m,x,0)", NULL },
	{ "masked_load(-1,x)", "x", NULL },
	{ "masked_load(0,x)", "0", NULL },
	{ "select(-1,x,y)", "x", NULL },
	{ "select(0,x,y)", "y", NULL },
	{ "select(m,x,x)", "x", NULL },
	{ "select(xor(m,-1),x,y)", "select(m,y,x)", NULL },
	{ "select(m,select(m,x,z),y)", "select(m,x,y)", NULL },
	{ "select(m,x,select(m,z,y))", "select(m,x,y)", NULL },
	{ "select(m,1,0)", "sub(0,m)", NULL },
	{ "select(m,0,1)", "sub(0,xor(m,-1))", NULL },
	{ "select(m,x,0)", "and(m,x)", IS_MASK("x") },
	{ "select(m,0,x)", "and(xor(m,-1),x)", IS_MASK("x") },
	{ "select(m,-1,x)", "or(m,x)", IS_MASK("x") },

	/* Minimum, maximum and clamps. */
	{ "select(lt(x,y),x,y)", "min(x,y)", NULL },
	{ "select(lt(x,y),y,x)", "max(x,y)", NULL },
	{ "select(lt(x,k),x,l)", "min(x,l)", EQUIVALENT_BOUND },
	{ "select(lt(x,k),l,x)", "max(x,l)", EQUIVALENT_BOUND },
	{ "select(lt(x,k),l,min(x,y))", "max(min(x,y),l)", EQUIVALENT_BOUND " le(k,y)" },
	{ "select(lt(x,k),max(x,y),l)", "min(max(x,y),l)", EQUIVALENT_BOUND " le(y,l)" },
	{ "select(lt(y,x),sub(x,y),0)", "max(sub(x,y),0)", NULL },
	{ "select(lt(x,y),0,sub(x,y))", "max(sub(x,y),0)", NULL },
	{ "min(x,y)", "x", "le(x,y)" },
	{ "max(x,y)", "y", "le(x,y)" },
	{ "max(div(x,k),0)", "max(shr(x,log2(k)),0)", "le(1,k) eq(and(k,sub(k,1)),0)" },
	{ "max(div(x,k),0)", "div(max(x,0),k)", "le(1,k)" },
	{ "div(max(mul(x,l),0),k)", "div(mul(max(x,0),l),k)", "le(1,l)" },
	{ "max(min(x,k),l)", "min(max(x,l),k)", "le(l,k)" },

	/* The clamp idioms of FFmpeg and OpenCV, which test both bounds with one comparison. */
	{ "zext(select(eq(and(x,-256),0),x,xor(lt(x,k),-1)),8)", CLAMP_TO_BYTE, K_IS_0_OR_1 },
	{ "select(eq(and(x,-256),0),x,select(lt(x,k),0,255))", CLAMP_TO_BYTE, K_IS_0_OR_1 },
	{ "select(lt(zext(x,32),256),x,select(lt(x,k),0,255))", CLAMP_TO_BYTE,
	  K_IS_0_OR_1 " le(abs(x),shl(1,31))" },

	/* Branchless clamps, which combine the value with the mask of a comparison. */
	{ "and(xor(lt(x,k),-1),x)", "max(x,0)", K_IS_0_OR_1 },
	{ "and(or(xor(lt(x,k),-1),x),l)", "min(x,l)",
	  EQUIVALENT_BOUND " le(0,x) le(0,l) eq(and(l,add(l,1)),0)" },

	/* Absolute values. */
	{ "xor(add(x,lt(x,0)),lt(x,0))", "abs(x)", NULL },
	{ "sub(xor(x,lt(x,0)),lt(x,0))", "abs(x)", NULL },
	{ "select(lt(x,k),sub(0,x),x)", "abs(x)", K_IS_0_OR_1 },
	{ "select(lt(x,y),sub(y,x),sub(x,y))", "abs(sub(x,y))", NULL },
	{ "select(lt(sub(x,y),k),sub(y,x),sub(x,y))", "abs(sub(x,y))", K_IS_0_OR_1 },
	{ "sub(max(x,y),min(x,y))", "abs(sub(x,y))", NULL },
	{ "max(x,sub(0,x))", "abs(x)", NULL },
	{ "abs(x)", "x", "le(0,x)" },
	{ "mul(sub(x,y),sub(x,y))", "mul(abs(sub(x,y)),abs(sub(x,y)))", "lt(abs(sub(x,y)),65536)" },

	/* Hoist a cast out of one arm, so that the identities above can match the select. */
	{ "select(m,zext(x,k),y)", "zext(select(m,x,y),k)", FITS_UNSIGNED_K("y") },
	{ "select(m,y,zext(x,k))", "zext(select(m,y,x),k)", FITS_UNSIGNED_K("y") },
	{ "select(m,sext(x,k),y)", "sext(select(m,x,y),k)", FITS_SIGNED_K("y") },
	{ "select(m,y,sext(x,k))", "sext(select(m,y,x),k)", FITS_SIGNED_K("y") },
};

const int nr_identities = ARRAY_SIZE(identities);
