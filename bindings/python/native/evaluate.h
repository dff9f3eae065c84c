/* ebbpool.evaluate has two halves: finding the values of a text's names, and running it on those.
 */
#ifndef EBBPY_EVALUATE_H
#define EBBPY_EVALUATE_H

#include "scopes.h"

/* The whole call. `self` is a scope, or the module. */
PyObject *ebbpy_evaluate(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                         PyObject *keyword_names);

/* `values` is a tuple with an item for each name: None if the text defines that name itself. The
 * scope and `out` may be NULL. Gives the value, `out`, or None after statements. */
PyObject *ebbpy_run_formula(ebbpy_scope *scope, PyObject *formula, PyObject *values, PyObject *out);

#endif
