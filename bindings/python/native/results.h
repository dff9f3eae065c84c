/* Where the value of an expression goes. */
#ifndef EBBPY_RESULTS_H
#define EBBPY_RESULTS_H

#include "arrays.h"
#include "scopes.h"

/* A new array of the scope, or without one of NumPy, laid out to suit the operands. */
PyObject *ebbpy_new_result(ebbpy_scope *scope, const ebbpy_loan operands[], int count,
                           ebb_dtype dtype, int rank, const int64_t *dims);

#endif
