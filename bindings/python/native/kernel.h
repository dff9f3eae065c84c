/* A kernel that was compiled at run time, as a Python function. */
#ifndef EBBPY_KERNEL_H
#define EBBPY_KERNEL_H

#include "module.h"

#include "program/program.h"

/* As kernel.h of the library promises. */
#define EBBPY_MOST_PARAMETERS 32

typedef struct {
    PyObject ob_base;
    vectorcallfunc call;
    ebb_internal_kernel *tables; /* In a library that is never unloaded. */
    int array_count;
    PyObject *field_of; /* The function of that name in _kernel_structs.py. */
} ebbpy_kernel;

extern PyTypeObject ebbpy_kernel_type;

PyObject *ebbpy_new_kernel(ebb_internal_kernel *tables, PyObject *field_of);

#endif
