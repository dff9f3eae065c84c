/* Where a call that gives a new array gets it: from a scope, or from the caller's maker. */
#ifndef EBB_EXPR_SOURCE_H
#define EBB_EXPR_SOURCE_H

#include "expr/request.h"

typedef struct {
    ebb_scope scope;
    const char *site;
    ebb_array *made;
    ebb_array_maker *make; /* NULL for a scope. */
    void *context;
    bool has_called_maker;
} ebb_result_source;

/* Sets `made`. Only the first call asks the maker, so that a short run can still give up. */
static inline void ebb_call_maker(ebb_result_source *from, ebb_dtype dtype, int rank,
                                  const int64_t *dims) {
    if (!from->has_called_maker)
        *from->made = from->make(from->context, dtype, rank, dims);
    from->has_called_maker = true;
}

#endif
