/* The library's operations on arrays that exist. The package makes the results, and gives the
 * arguments the shapes and types that these take. */
#include "arrays.h"
#include "dtypes.h"
#include "errors.h"

#define MOST_ARRAYS 5

typedef struct {
    PyMethodDef method;
    int array_count;
    int written_count; /* Those come first. */
    ebb_status (*run)(const ebb_array a[]);
} operation;

static ebb_status copy(const ebb_array a[]) {
    return ebb_copy(a[0], a[1]);
}

static ebb_status clear(const ebb_array a[]) {
    return ebb_fill(a[0], 0);
}

static ebb_status matmul(const ebb_array a[]) {
    return ebb_matmul(a[0], a[1], a[2]);
}

static ebb_status matvec(const ebb_array a[]) {
    return ebb_gemv(a[0], 1, a[1], a[2], 0);
}

static ebb_status sparse_matmul(const ebb_array a[]) {
    const ebb_array product = a[0], row_starts = a[1], columns = a[2], values = a[3], dense = a[4];
    const ebb_sparse matrix = {row_starts, columns, values, dense.dims[0]};
    return dense.rank == 1 ? ebb_spmv(product, 1, matrix, dense, 0)
                           : ebb_spmm(product, 1, matrix, dense, 0);
}

static ebb_status sort(const ebb_array a[]) {
    return ebb_sort(a[0]);
}

static ebb_status sort_by_key(const ebb_array a[]) {
    return ebb_sort_by_key(a[0], a[1]);
}

static ebb_status scan(const ebb_array a[]) {
    return ebb_scan(a[0], a[1]);
}

static ebb_status scan_exclusive(const ebb_array a[]) {
    return ebb_scan_exclusive(a[0], a[1]);
}

/* `self` is a capsule of the operation. */
static PyObject *call(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    const operation *asked = PyCapsule_GetPointer(self, NULL);
    if (count != asked->array_count)
        return PyErr_Format(PyExc_TypeError, "%s takes %d arrays", asked->method.ml_name,
                            asked->array_count);
    ebbpy_loan loans[MOST_ARRAYS];
    ebb_array arrays[MOST_ARRAYS];
    int borrowed = 0;
    for (; borrowed < count &&
           ebbpy_borrow(arguments[borrowed], borrowed < asked->written_count, &loans[borrowed]);
         borrowed++)
        arrays[borrowed] = loans[borrowed].array;
    bool is_well = borrowed == count;
    if (is_well) {
        PyThreadState *released = ebbpy_release_gil_if(ebbpy_may_take_long(loans, borrowed));
        is_well = asked->run(arrays) == EBB_OK;
        ebbpy_restore_gil(released);
        if (!is_well)
            ebbpy_raise_last_error();
    }
    return ebbpy_give_back(loans, borrowed, is_well) ? Py_NewRef(Py_None) : NULL;
}

#define OPERATION(name, arrays, written) \
    { {#name, EBBPY_METHOD(call), METH_FASTCALL, NULL}, arrays, written, name }

static operation operations[] = {
    OPERATION(copy, 2, 1),        OPERATION(clear, 1, 1),         OPERATION(matmul, 3, 1),
    OPERATION(matvec, 3, 1),      OPERATION(sparse_matmul, 5, 1), OPERATION(sort, 1, 1),
    OPERATION(sort_by_key, 2, 2), OPERATION(scan, 2, 1),          OPERATION(scan_exclusive, 2, 1),
};

/* A NumPy array over the memory of a scope's array on the CPU, which keeps that memory. */
static PyObject *numpy_view(PyObject *module, PyObject *array) {
    (void)module;
    ebbpy_loan loan;
    if (!ebbpy_borrow(array, false, &loan))
        return NULL;
    npy_intp dims[EBB_MAX_RANK], strides[EBB_MAX_RANK];
    for (int axis = 0; axis < loan.array.rank; axis++) {
        dims[axis] = loan.array.dims[axis];
        strides[axis] = loan.array.strides[axis] * (npy_intp)ebb_dtype_size(loan.array.dtype);
    }
    PyArray_Descr *type = ebbpy_dtype_to_numpy(loan.array.dtype);
    const int flags = ebb_is_writable(loan.array) ? NPY_ARRAY_WRITEABLE : 0;
    PyObject *view = type ? PyArray_NewFromDescr(&PyArray_Type, type, loan.array.rank, dims,
                                                 strides, loan.array.data, flags, NULL)
                          : NULL;
    if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef(loan.keeper)) != 0)
        Py_CLEAR(view);
    ebbpy_give_back(&loan, 1, true);
    return view;
}

static PyObject *share_memory(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *first, *second;
    if (!PyArg_ParseTuple(arguments, "OO", &first, &second))
        return NULL;
    ebbpy_loan loans[2];
    const int count = !ebbpy_borrow(first, false, &loans[0])    ? 0
                      : !ebbpy_borrow(second, false, &loans[1]) ? 1
                                                                : 2;
    PyObject *answer =
        count == 2 ? PyBool_FromLong(ebb_overlap(loans[0].array, loans[1].array)) : NULL;
    ebbpy_give_back(loans, count, true);
    return answer;
}

static PyObject *wait_for(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *device;
    if (!PyArg_ParseTuple(arguments, "s", &device))
        return NULL;
    PyThreadState *released = PyEval_SaveThread();
    const ebb_status status = ebb_stream_wait(ebb_local_stream(device));
    PyEval_RestoreThread(released);
    return ebbpy_none_if(status);
}

static PyObject *device_name(PyObject *module, PyObject *arguments) {
    (void)module;
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index))
        return NULL;
    PyThreadState *released = PyEval_SaveThread();
    const char *name = ebb_device_name(index);
    PyEval_RestoreThread(released);
    return Py_BuildValue("z", name);
}

bool ebbpy_add_operations(PyObject *module) {
    static PyMethodDef functions[] = {
        {"numpy_view", numpy_view, METH_O, NULL},
        {"share_memory", share_memory, METH_VARARGS, NULL},
        {"wait", wait_for, METH_VARARGS, NULL},
        {"device_name", device_name, METH_VARARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        PyObject *self = PyCapsule_New(&operations[i], NULL, NULL);
        PyObject *function = self ? PyCFunction_New(&operations[i].method, self) : NULL;
        const int status = PyModule_AddObjectRef(module, operations[i].method.ml_name, function);
        Py_XDECREF(function);
        Py_XDECREF(self);
        if (status != 0)
            return false;
    }
    return PyModule_AddFunctions(module, functions) == 0;
}
