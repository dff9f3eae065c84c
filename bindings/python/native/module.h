/* What all the files of the extension share. A function that gives NULL or false has set Python's
 * exception. */
#ifndef EBBPY_MODULE_H
#define EBBPY_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL ebbpy_numpy_api
#ifndef EBBPY_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
/* NumPy's table of functions is an array of data pointers. */
#pragma GCC diagnostic ignored "-Wpedantic"
#include <numpy/arrayobject.h>

#include <ebbpool.h>

/* For the entries of a PyMethodDef whose flags give them another signature. */
#define EBBPY_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* What the package's Python code does for the extension. The package sets these as it is imported,
 * and _native.pyi has their types. */
typedef struct {
    PyObject *array_type;
    PyObject *read_formula;
    PyObject *find_enclosed;
    PyObject *evaluate_in_steps;
    PyObject *check_copies;
    PyObject *handler_for_results;
} ebbpy_callbacks;
extern ebbpy_callbacks ebbpy_package;

/* The fields of an ebbpool.Stats, as a tuple. */
PyObject *ebbpy_stats_of(const ebb_cache *cache);

/* Each adds one file's functions or types to the module. */
bool ebbpy_add_allocator(PyObject *module);
bool ebbpy_add_dlpack(PyObject *module);
bool ebbpy_add_errors(PyObject *module);
bool ebbpy_add_evaluate(PyObject *module);
bool ebbpy_add_kernels(PyObject *module);
bool ebbpy_add_operations(PyObject *module);
bool ebbpy_add_scopes(PyObject *module);
bool ebbpy_add_threads(PyObject *module);

#endif
