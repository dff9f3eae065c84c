#include "arrays.h"

#include "dtypes.h"
#include "errors.h"
#include "scopes.h"

ebb_array ebbpy_wrap(PyArrayObject *given, ebb_dtype dtype) {
    const int rank = PyArray_NDIM(given);
    if (rank > EBB_MAX_RANK || !PyArray_ISALIGNED(given) || !PyArray_ISNOTSWAPPED(given))
        return (ebb_array){0};
    int64_t dims[EBB_MAX_RANK], strides[EBB_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = PyArray_DIM(given, axis);
    void *data = PyArray_DATA(given);
    if (PyArray_ISCARRAY(given))
        return ebb_wrap_nd(data, dtype, rank, dims);
    const int64_t size = (int64_t)ebb_dtype_size(dtype);
    for (int axis = 0; axis < rank; axis++) {
        strides[axis] = PyArray_STRIDE(given, axis) / size;
        if (dims[axis] > 1 && PyArray_STRIDE(given, axis) % size != 0)
            return (ebb_array){0};
    }
    ebb_stream *cpu = ebb_local_stream(NULL);
    if (PyArray_ISWRITEABLE(given))
        return ebb_wrap_on(cpu, EBB_MEMORY_DEVICE, data, 0, dtype, rank, dims, strides);
    return ebb_wrap_on(cpu, EBB_MEMORY_DEVICE, (const void *)data, 0, dtype, rank, dims, strides);
}

static bool borrow_copy(PyArrayObject *given, ebb_dtype dtype, ebbpy_loan *loan) {
    if (PyArray_NDIM(given) > EBB_MAX_RANK) {
        PyErr_Format(PyExc_ValueError,
                     "this array has %d axes, and the limit is %d. Join some with reshape",
                     PyArray_NDIM(given), EBB_MAX_RANK);
        return false;
    }
    PyArray_Descr *native = ebbpy_dtype_to_numpy(dtype);
    PyObject *copy =
        native ? PyArray_FromArray(given, native, NPY_ARRAY_ENSURECOPY | NPY_ARRAY_ENSUREARRAY)
               : NULL;
    if (!copy)
        return false;
    loan->array = ebbpy_wrap((PyArrayObject *)copy, dtype);
    if (!loan->array.dtype) {
        ebbpy_raise_last_error();
        Py_DECREF(copy);
        return false;
    }
    loan->keeper = copy;
    loan->copied = Py_NewRef(given);
    return true;
}

static bool borrow_from_numpy(PyArrayObject *given, ebbpy_loan *loan) {
    const ebb_dtype dtype = ebbpy_dtype_from_numpy(PyArray_DESCR(given));
    if (!dtype || (loan->is_written && PyArray_FailUnlessWriteable(given, "the target") < 0))
        return false;
    loan->array = ebbpy_wrap(given, dtype);
    if (!loan->array.dtype)
        return borrow_copy(given, dtype, loan);
    loan->keeper = Py_NewRef(given);
    return true;
}

static bool is_masked(PyObject *array) {
    return !PyArray_CheckExact(array) && PyObject_HasAttrString(array, "_mask");
}

bool ebbpy_borrow(PyObject *object, bool is_written, ebbpy_loan *loan) {
    loan->copied = NULL;
    loan->is_written = is_written;
    if (PyArray_Check(object)) {
        if (!is_masked(object))
            return borrow_from_numpy((PyArrayObject *)object, loan);
        PyErr_SetString(
            PyExc_TypeError,
            "ebbpool would ignore a masked array's mask. Pass its filled() or its data");
        return false;
    }
    if (ebbpy_is_array(object)) {
        loan->array = ((ebbpy_array *)object)->view;
        loan->keeper = ebbpy_hold((ebbpy_array *)object);
        return loan->keeper;
    }
    if (is_written) {
        PyErr_SetString(PyExc_TypeError, "the target must be an array of NumPy or of a scope. For "
                                         "one number, pass numpy.zeros(())");
        return false;
    }
    PyObject *converted = PyArray_FROM_O(object);
    const bool is_borrowed = converted && borrow_from_numpy((PyArrayObject *)converted, loan);
    Py_XDECREF(converted);
    return is_borrowed;
}

bool ebbpy_give_back(ebbpy_loan loans[], int count, bool has_succeeded) {
    for (ebbpy_loan *loan = loans; loan < loans + count; loan++) {
        if (has_succeeded && loan->copied && loan->is_written)
            has_succeeded =
                PyArray_CopyInto((PyArrayObject *)loan->copied, (PyArrayObject *)loan->keeper) == 0;
        Py_XDECREF(loan->copied);
        Py_DECREF(loan->keeper);
    }
    return has_succeeded;
}

bool ebbpy_is_cpu(const ebb_stream *stream) {
    return strncmp(ebb_stream_device(stream), "cpu", 3) == 0;
}

bool ebbpy_may_take_long(const ebbpy_loan loans[], int count) {
    for (const ebbpy_loan *loan = loans; loan < loans + count; loan++)
        if (ebb_length(loan->array) >= EBBPY_LONG_WORK ||
            (!PyArray_CheckExact(loan->keeper) && !ebbpy_is_cpu(ebb_array_stream(loan->array))))
            return true;
    return false;
}
