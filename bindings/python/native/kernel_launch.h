/* What ebb_launch and ebb_reduce do inline, done by a kernel's tables for Python's objects. */
#ifndef EBBPY_KERNEL_LAUNCH_H
#define EBBPY_KERNEL_LAUNCH_H

#include "kernel.h"

/* Its references are borrowed. */
typedef struct {
    const ebbpy_kernel *kernel;
    ebb_internal_box range;
    PyObject *arguments[EBBPY_MOST_PARAMETERS]; /* By parameter. Shared memory has none. */
    PyObject *out;                              /* For a reduction, or NULL. */
} ebbpy_call;

/* Gives a reduction's result, or None. */
PyObject *ebbpy_launch(const ebbpy_call *call);

#endif
