/* Python's scopes, and their arrays. The package subclasses both types.
 *
 * An array's memory belongs to a *keeper*: a Python object that frees it when its last reference
 * goes. Views, exports and running calls each hold one. The end of a scope takes its arrays'
 * references away, so scopes may end in any order, on any thread, and nothing is left pointing at
 * memory that has been reused. */
#ifndef EBBPY_SCOPES_H
#define EBBPY_SCOPES_H

#include "module.h"

typedef struct ebbpy_scope {
    PyObject ob_base;
    ebb_cache *cache;
    bool is_on_cpu;
    bool has_ended;
    struct ebbpy_array *arrays; /* Those that have a keeper. They are not referenced from here. */
} ebbpy_scope;

typedef struct ebbpy_array {
    PyObject ob_base;
    ebb_array view; /* Without a hold on the keeper, only its type and shape may be used. */
    const char *device;
    ebbpy_scope *scope;
    PyObject *keeper; /* NULL once the scope has ended. */
    struct ebbpy_array *next;
    struct ebbpy_array **slot; /* The pointer that points at this one. */
} ebbpy_array;

extern PyTypeObject ebbpy_scope_type, ebbpy_array_type;

static inline bool ebbpy_is_array(PyObject *object) {
    return Py_IS_TYPE(object, (PyTypeObject *)ebbpy_package.array_type);
}

/* A new reference to the array's keeper. Raises LifetimeError if its scope has ended. */
PyObject *ebbpy_hold(ebbpy_array *array);

/* A new array of the scope, over memory that the keeper owns. */
PyObject *ebbpy_adopt(ebbpy_scope *scope, ebb_array view, PyObject *keeper);

/* The shape of an array with no gaps. */
typedef struct {
    int rank;
    const int64_t *dims;
    int order[EBB_MAX_RANK]; /* The axes, from that of the longest stride to that of the shortest.
                              */
} ebbpy_layout;

static inline ebbpy_layout ebbpy_row_major(int rank, const int64_t *dims) {
    return (ebbpy_layout){rank, dims, {0, 1, 2, 3, 4, 5}};
}

/* A new uninitialised array from the scope's cache. */
PyObject *ebbpy_new_array(ebbpy_scope *scope, ebb_dtype dtype, const ebbpy_layout *layout);

/* From an integer, or a sequence of them. */
bool ebbpy_read_shape(PyObject *given, int *rank, int64_t dims[EBB_MAX_RANK]);

/* Takes the array off its scope's list, and drops its keeper. */
void ebbpy_disown(ebbpy_array *array);

#endif
