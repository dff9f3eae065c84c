#include "kernel_arguments.h"

#include "dtypes.h"
#include "errors.h"

#include "array/dtype.h"

static bool is_struct(ebb_dtype dtype) {
    return ebb_dtype_kind(dtype) == EBB_INTERNAL_OPAQUE;
}

/* The tables know no more of a struct than its size and its alignment. */
static bool holds_structs(PyObject *object, size_t size) {
    PyArrayObject *array = (PyArrayObject *)object;
    if (!PyArray_CheckExact(object) || PyArray_TYPE(array) != NPY_VOID ||
        (size_t)PyArray_ITEMSIZE(array) != size || PyDataType_REFCHK(PyArray_DESCR(array)))
        return false;
    PyObject *is_native = PyObject_GetAttrString((PyObject *)PyArray_DESCR(array), "isnative");
    Py_XDECREF(is_native);
    return is_native == Py_True;
}

static bool borrow_structs(PyObject *object, ebb_dtype dtype, bool is_written, ebbpy_loan *loan) {
    if (!holds_structs(object, ebb_dtype_size(dtype))) {
        PyErr_Format(
            PyExc_TypeError,
            "it must be a NumPy array of a structured dtype of %zu bytes, in the machine's "
            "byte order. Pass align=True to numpy.dtype for C's padding",
            ebb_dtype_size(dtype));
        return false;
    }
    const ebb_array array = ebbpy_wrap((PyArrayObject *)object, dtype);
    if (!array.dtype) {
        PyErr_SetString(PyExc_ValueError, "an array of structs needs aligned elements, and strides "
                                          "that are not negative. Pass a copy");
        return false;
    }
    *loan = (ebbpy_loan){.array = array, .keeper = Py_NewRef(object), .is_written = is_written};
    return true;
}

bool ebbpy_borrow_as(PyObject *object, ebb_dtype dtype, bool is_written, ebbpy_loan *loan) {
    if (is_struct(dtype))
        return borrow_structs(object, dtype, is_written, loan);
    if (!ebbpy_borrow(object, is_written, loan))
        return false;
    if (loan->array.dtype == dtype)
        return true;
    PyErr_Format(PyExc_TypeError, "its elements are %s, and are declared as %s",
                 ebb_dtype_name(loan->array.dtype), ebb_dtype_name(dtype));
    return ebbpy_give_back(loan, 1, false);
}

static bool store_integer(PyObject *object, ebb_dtype dtype, void *place) {
    PyObject *integer =
        PyArray_IsScalar(object, Bool) ? PyNumber_Long(object) : PyNumber_Index(object);
    if (!integer)
        return false;
    const size_t size = ebb_internal_size(dtype);
    const int unused_bits = dtype == EBB_BOOL ? 63 : 64 - 8 * (int)size;
    uint64_t bits;
    bool fits;
    if (ebb_dtype_kind(dtype) == EBB_INTERNAL_SIGNED) {
        const int64_t value = PyLong_AsLongLong(integer), most = INT64_MAX >> unused_bits;
        bits = (uint64_t)value;
        fits = value >= -most - 1 && value <= most;
    } else {
        bits = PyLong_AsUnsignedLongLong(integer);
        fits = bits <= UINT64_MAX >> unused_bits;
    }
    fits = fits && !(bits == UINT64_MAX && PyErr_Occurred());
    if (fits)
        memcpy(place, (char *)&bits + (PY_LITTLE_ENDIAN ? 0 : sizeof bits - size), size);
    else
        PyErr_Format(PyExc_OverflowError, "%S does not fit %s", integer, ebb_dtype_name(dtype));
    Py_DECREF(integer);
    return fits;
}

static bool store_half(double value, ebb_dtype dtype, void *place) {
    ebb_element element;
    if (ebb_element_from_double(dtype, value, &element) != EBB_OK)
        return ebbpy_raise_last_error();
    memcpy(place, element.bytes, ebb_internal_size(dtype));
    return true;
}

static bool store_real(PyObject *object, ebb_dtype dtype, void *place) {
    if (!PyFloat_CheckExact(object) && PyArray_IsScalar(object, ComplexFloating)) {
        PyErr_SetString(PyExc_TypeError, "must be real number, not complex");
        return false;
    }
    const double value = PyFloat_AsDouble(object);
    if (value == -1 && PyErr_Occurred())
        return false;
    if (dtype == EBB_F64)
        memcpy(place, &value, sizeof value);
    else if (dtype == EBB_F32)
        memcpy(place, &(float){(float)value}, sizeof(float));
    else
        return store_half(value, dtype, place);
    return true;
}

static bool store_complex(PyObject *object, ebb_dtype dtype, void *place) {
    const Py_complex value = PyComplex_AsCComplex(object);
    if (value.real == -1 && PyErr_Occurred())
        return false;
    if (dtype == EBB_C128)
        memcpy(place, &(ebb_c128){value.real, value.imag}, sizeof(ebb_c128));
    else
        memcpy(place, &(ebb_c64){(float)value.real, (float)value.imag}, sizeof(ebb_c64));
    return true;
}

static bool store_bytes(PyObject *object, size_t size, void *place) {
    const bool may_be_struct = PyObject_CheckBuffer(object) && !PyArray_IsScalar(object, Number);
    Py_buffer view = {0};
    if (may_be_struct && PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) != 0)
        return false;
    const bool fits = may_be_struct && (size_t)view.len == size;
    if (fits)
        memcpy(place, view.buf, size);
    else
        PyErr_Format(PyExc_TypeError,
                     "it must be the %zu bytes of a struct, as from ctypes or "
                     "an element of a structured array",
                     size);
    PyBuffer_Release(&view);
    return fits;
}

bool ebbpy_store_value(PyObject *object, ebb_dtype dtype, void *place) {
    switch (ebb_dtype_kind(dtype)) {
    case EBB_INTERNAL_FLOAT:
    case EBB_INTERNAL_BFLOAT:
        return store_real(object, dtype, place);
    case EBB_INTERNAL_COMPLEX:
        return store_complex(object, dtype, place);
    case EBB_INTERNAL_OPAQUE:
        return store_bytes(object, ebb_dtype_size(dtype), place);
    default:
        return store_integer(object, dtype, place);
    }
}

PyObject *ebbpy_load_value(ebb_dtype dtype, void *place) {
    if (is_struct(dtype))
        return PyObject_CallFunction((PyObject *)&PyVoidArrType_Type, "y#", place,
                                     (Py_ssize_t)ebb_dtype_size(dtype));
    PyArray_Descr *type = ebbpy_dtype_to_numpy(dtype);
    PyObject *scalar = type ? PyArray_Scalar(place, type, NULL) : NULL;
    Py_XDECREF(type);
    return scalar;
}
