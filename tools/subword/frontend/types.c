// SPDX-License-Identifier: MIT
/* Maps libclang's types to those of the IR. */
#include "frontend/lower.h"

/* libclang reports an array parameter with its declared array type, before it decays. */
bool is_pointer(CXType t)
{
	return t.kind == CXType_Pointer || is_array(t);
}

bool is_float(CXType t)
{
	return t.kind == CXType_Float || t.kind == CXType_Double;
}

bool is_same_unqualified_type(CXType a, CXType b)
{
	return clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

CXType get_pointee_type(CXType t)
{
	return is_array(t) ? clang_getArrayElementType(t) : clang_getPointeeType(t);
}

long get_type_size(CXType t)
{
	return t.kind == CXType_Void ? 1 : clang_Type_getSizeOf(t);
}

long get_pointee_size(CXType t)
{
	if (get_type_size(get_pointee_type(t)) <= 0)
		reject_loop("the loop does arithmetic on a pointer to a type of unknown size");
	return get_type_size(get_pointee_type(t));
}

/* Returns the <stdint.h> type equal to @t. If there is none, bits is 0. */
struct type get_stdint_type(CXType t)
{
	bool is_signed = t.kind == CXType_SChar || t.kind == CXType_Short || t.kind == CXType_Int ||
			 t.kind == CXType_Long;

	if (is_signed || t.kind == CXType_UChar || t.kind == CXType_UShort ||
	    t.kind == CXType_UInt || t.kind == CXType_ULong)
		return (struct type){ 8 * (int)get_type_size(t), is_signed };
	return (struct type){};
}

struct type get_scalar_type(struct lowering *l, CXType t)
{
	if (clang_isVolatileQualifiedType(t))
		reject_loop("the loop accesses a volatile object");
	if (is_pointer(t))
		return POINTER_TYPE;
	if (is_float(t)) {
		l->loop->has_float = true;
		return FLOAT_TYPE(8 * (int)get_type_size(t));
	}
	if (t.kind == CXType_Enum)
		t = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(t));
	t = clang_getCanonicalType(t);
	if (t.kind == CXType_Char_S || t.kind == CXType_Char_U)
		l->loop->plain_char = t.kind == CXType_Char_U ? 1 : -1;
	if (t.kind < CXType_Bool || t.kind > CXType_LongLong || t.kind == CXType_UInt128 ||
	    t.kind == CXType_WChar)
		reject_loop("the loop uses the type %s", take_cx_string(clang_getTypeSpelling(t)));
	return (struct type){ 8 * (int)get_type_size(t), t.kind >= CXType_Char_S };
}

bool is_aggregate(CXCursor decl)
{
	CXType t = get_type(decl);

	return t.kind == CXType_Record || t.kind == CXType_Vector ||
	       (is_array(t) && decl.kind != CXCursor_ParmDecl);
}

void set_pointee(struct var *v, CXType pointee)
{
	v->pointer = true;
	v->pointee_size = get_type_size(pointee);
	v->pointee = is_float(pointee) ? FLOAT_TYPE(8 * (int)v->pointee_size) :
					 get_stdint_type(pointee);
	v->pointee_const = clang_isConstQualifiedType(pointee);
}
