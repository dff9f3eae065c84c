/* A line of array arithmetic, in one pass over memory, on any device.
 *
 *     ebb_array c = ebb_eval(s, "a + k * sin(b)", a, k, b);
 *     ebb_assign("x += alpha * p; r -= alpha * q; rho = sum(r * r)", x, r, rho, alpha, p, q);
 *
 * The text has NumPy's operators, types, broadcasting and slices. It names each operand, an array
 * or a C number, as the call spells it, or else as $1, $2 and so on. Operands are evaluated once.
 *
 * The work is queued as an operation's is. After its first call with the same text and types, an
 * expression neither parses, allocates nor waits. A call that is refused writes nothing. If it
 * returns a status, that also sticks to the stream. */
#ifndef EBBPOOL_EXPRESSIONS_H
#define EBBPOOL_EXPRESSIONS_H

#include <ebbpool/scope.h>

/** ebb_eval(scope, text, operands...): the value, as a new row-major array from the scope. It has
 *  rank 0 after a reduction of all elements. Takes up to 32 operands, or 64 in C++. */
#define ebb_eval(scope, ...) \
    ebb_internal_eval(scope, EBB_INTERNAL_SITE, EBB_INTERNAL_EXPRESSION(#__VA_ARGS__, __VA_ARGS__))

/** ebb_eval_into(out, text, operands...): writes the value to an array, which may overlap the
 *  operands in any way. Gives an ebb_status. */
#define ebb_eval_into(out, ...)                          \
    ebb_internal_eval_into(EBB_INTERNAL_ADDRESS_OF(out), \
                           EBB_INTERNAL_EXPRESSION(#__VA_ARGS__, __VA_ARGS__))

/** ebb_assign(text, operands...): runs statements such as "y = a * x; t += sum(y)", in order at
 *  each point. A name that is no operand is a local. Gives an ebb_status. */
#define ebb_assign(...) ebb_internal_assign(EBB_INTERNAL_EXPRESSION(#__VA_ARGS__, __VA_ARGS__))

/** An operand for the calls that take lists: an array, or else a number. */
typedef struct ebb_operand {
    const ebb_array *array;
    ebb_dtype dtype; /**< Of a number: EBB_BOOL, EBB_I64, EBB_U64, EBB_F64 or EBB_C128. */
    union {
        ebb_c128 parts;
        bool truth;
        int64_t integer;
        uint64_t natural; /**< For a number that is too large for EBB_I64. */
        double real;
    } number;
} ebb_operand;

/** The same three, for up to 64 operands that are known only at run time. With NULL for the names,
 *  or for one name, the text says $1, $2 and so on. ebb_try_eval_list never aborts. */
EBB_INTERNAL_API ebb_array ebb_try_eval_list(ebb_scope scope, const char *text, int count,
                                             const char *const *names, const ebb_operand *operands);
EBB_INTERNAL_API ebb_status ebb_eval_list_into(ebb_array out, const char *text, int count,
                                               const char *const *names,
                                               const ebb_operand *operands);
EBB_INTERNAL_API ebb_status ebb_assign_list(const char *text, int count, const char *const *names,
                                            const ebb_operand *operands);

/** Gives an array of that type and those dims, with any strides, that overlaps no operand. The null
 *  array makes the call fail. It may not evaluate expressions itself. */
typedef ebb_array ebb_array_maker(void *context, ebb_dtype dtype, int rank, const int64_t *dims);

/** As ebb_try_eval_list, for a caller that has its own memory. The maker is called at most once,
 *  when the text has been checked and before any work starts. Its array gets the value. */
EBB_INTERNAL_API ebb_status ebb_eval_list_with(ebb_array_maker *make, void *context,
                                               const char *text, int count,
                                               const char *const *names,
                                               const ebb_operand *operands);

#include <ebbpool/internal/operands.h>

#endif
