#include "results.h"

#include "dtypes.h"

/* From this size on, malloc is apt to give memory back at each free, and to fault it in again. */
#define LEAST_CACHED_BYTES (128 * 1024)

/* False if the operand has no say, since it does not have the result's dims, or repeats along some.
 */
static bool follow(ebbpy_layout *layout, const ebb_array *operand) {
    if (operand->rank != layout->rank)
        return false;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->dims[axis] > 1 && (operand->dims[axis] == 1 || operand->strides[axis] == 0))
            return false;
    for (int axis = 0; axis < layout->rank; axis++) {
        int place = axis;
        for (; place > 0 && operand->strides[layout->order[place - 1]] < operand->strides[axis];
             place--)
            layout->order[place] = layout->order[place - 1];
        layout->order[place] = axis;
    }
    return true;
}

/* If the operands agree on the order of their axes, the result has it too, as in NumPy. One pass
 * then runs through all of them in the order of their addresses. */
static ebbpy_layout choose_layout(const ebbpy_loan operands[], int count, int rank,
                                  const int64_t *dims) {
    ebbpy_layout chosen = ebbpy_row_major(rank, dims), next = chosen;
    bool has_chosen = false;
    for (int i = 0; rank > 1 && i < count; i++) {
        if (!follow(&next, &operands[i].array))
            continue;
        if (has_chosen && memcmp(next.order, chosen.order, sizeof next.order) != 0)
            return ebbpy_row_major(rank, dims);
        chosen = next;
        has_chosen = true;
    }
    return chosen;
}

static PyObject *new_numpy_array(ebb_dtype dtype, const ebbpy_layout *layout) {
    npy_intp shape[EBB_MAX_RANK], strides[EBB_MAX_RANK];
    size_t stride = ebb_dtype_size(dtype); /* If it wraps around, NumPy refuses the shape. */
    for (int place = layout->rank - 1; place >= 0; place--) {
        const int axis = layout->order[place];
        shape[axis] = layout->dims[axis];
        strides[axis] = (npy_intp)stride;
        stride *= (size_t)layout->dims[axis];
    }
    PyArray_Descr *type = ebbpy_dtype_to_numpy(dtype);
    return type ? PyArray_NewFromDescr(&PyArray_Type, type, layout->rank, shape, strides, NULL, 0,
                                       NULL)
                : NULL;
}

/* None where the program has chosen NumPy's allocator itself. */
static PyObject *find_handler(void) {
    PyObject *current = PyDataMem_GetHandler();
    if (!current)
        return NULL;
    const bool is_default = current == PyDataMem_DefaultHandler;
    Py_DECREF(current);
    return is_default ? PyObject_CallNoArgs(ebbpy_package.handler_for_results) : Py_NewRef(Py_None);
}

static PyObject *new_cached_array(ebb_dtype dtype, const ebbpy_layout *layout) {
    PyObject *handler = find_handler();
    if (handler == Py_None) {
        Py_DECREF(handler);
        return new_numpy_array(dtype, layout);
    }
    PyObject *replaced = handler ? PyDataMem_SetHandler(handler) : NULL;
    Py_XDECREF(handler);
    if (!replaced)
        return NULL;
    PyObject *made = new_numpy_array(dtype, layout);
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    Py_XDECREF(PyDataMem_SetHandler(replaced));
    PyErr_Restore(type, error, traceback);
    Py_DECREF(replaced);
    return made;
}

PyObject *ebbpy_new_result(ebbpy_scope *scope, const ebbpy_loan operands[], int count,
                           ebb_dtype dtype, int rank, const int64_t *dims) {
    const ebbpy_layout layout = choose_layout(operands, count, rank, dims);
    if (scope)
        return ebbpy_new_array(scope, dtype, &layout);
    double bytes = (double)ebb_dtype_size(dtype);
    for (int axis = 0; axis < rank; axis++)
        bytes *= (double)dims[axis];
    return bytes < LEAST_CACHED_BYTES ? new_numpy_array(dtype, &layout)
                                      : new_cached_array(dtype, &layout);
}
