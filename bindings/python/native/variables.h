/* Looking names up in dicts, or among the variables of the Python code that has called us. */
#ifndef EBBPY_VARIABLES_H
#define EBBPY_VARIABLES_H

#include "module.h"

typedef struct {
    PyObject *locals, *globals; /* NULL for the caller's. */
    PyObject *callers_locals;   /* NULL until a name needs them. */
} ebbpy_variables;

/* A new reference. NULL, with no exception, if there is no such variable. A name that the text
 * defines is refused if it is only a global of the calling function, as Python would not assign
 * that. */
PyObject *ebbpy_find_variable(ebbpy_variables *variables, PyObject *name, bool is_defined);

void ebbpy_drop_variables(ebbpy_variables *variables);

#endif
