/* NumPy's element types, and the library's. */
#ifndef EBBPY_DTYPES_H
#define EBBPY_DTYPES_H

#include "module.h"

/* Of either byte order. 0, with a TypeError, if the library has no such type. */
ebb_dtype ebbpy_dtype_from_numpy(PyArray_Descr *type);

/* A new reference. NumPy knows bfloat16 only once a package such as ml_dtypes has added it. */
PyArray_Descr *ebbpy_dtype_to_numpy(ebb_dtype dtype);

#endif
