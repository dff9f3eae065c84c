/* Borrowing Python's arrays for one call of the library.
 *
 *     ebbpy_loan loans[2];
 *     int count = 0;
 *     while (count < 2 && ebbpy_borrow(objects[count], count == 0, &loans[count]))
 *         count++;
 *     bool succeeded = count == 2 && ...;      // raises on a failure
 *     succeeded = ebbpy_give_back(loans, count, succeeded);
 */
#ifndef EBBPY_ARRAYS_H
#define EBBPY_ARRAYS_H

#include "module.h"

typedef struct {
    ebb_array array;
    PyObject *keeper; /* Owns the memory, whatever other threads do to the array or its scope. */
    PyObject *copied; /* The NumPy array of which the keeper is a copy, or NULL. */
    bool is_written;
} ebbpy_loan;

/* The null array, with no exception, for what the library cannot describe. */
ebb_array ebbpy_wrap(PyArrayObject *given, ebb_dtype dtype);

/* Takes a scope's array, a NumPy array, or unless it is written, whatever NumPy can make one of.
 * What the library cannot describe, such as negative strides, is copied. */
bool ebbpy_borrow(PyObject *object, bool is_written, ebbpy_loan *loan);

/* After a success, writes the copies back. Gives whether all has gone well. */
bool ebbpy_give_back(ebbpy_loan loans[], int count, bool has_succeeded);

bool ebbpy_is_cpu(const ebb_stream *stream);

/* With fewer elements, taking the GIL back can take longer than the work. */
#define EBBPY_LONG_WORK 8192

/* Whether any of the arrays is that long, or is on a device, whose driver may keep a call waiting.
 */
bool ebbpy_may_take_long(const ebbpy_loan loans[], int count);

static inline PyThreadState *ebbpy_release_gil_if(bool takes_long) {
    return takes_long ? PyEval_SaveThread() : NULL;
}

static inline void ebbpy_restore_gil(PyThreadState *released) {
    if (released)
        PyEval_RestoreThread(released);
}

#endif
