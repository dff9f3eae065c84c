/* Python's objects as the arrays and the values that a kernel declares. */
#ifndef EBBPY_KERNEL_ARGUMENTS_H
#define EBBPY_KERNEL_ARGUMENTS_H

#include "arrays.h"

/* As ebbpy_borrow, for an array that must have this type, which may be a struct's. */
bool ebbpy_borrow_as(PyObject *object, ebb_dtype dtype, bool is_written, ebbpy_loan *loan);

/* Stores a number, or a struct's bytes. It may round a float, and loses nothing else. */
bool ebbpy_store_value(PyObject *object, ebb_dtype dtype, void *place);

/* A NumPy scalar. That of a struct is a numpy.void. */
PyObject *ebbpy_load_value(ebb_dtype dtype, void *place);

#endif
