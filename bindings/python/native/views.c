/* The type of a scope's arrays: what they say of themselves, and their views. */
#include "dtypes.h"
#include "errors.h"
#include "scopes.h"

/* The views below may use the array only while its keeper is held. Each gives the null array on a
 * failure, and has raised it unless it is the library's. */
typedef ebb_array view_maker(ebb_array array, PyObject *argument);

static PyObject *make_view(ebbpy_array *array, view_maker *make, PyObject *argument) {
    PyObject *keeper = ebbpy_hold(array);
    if (!keeper)
        return NULL;
    const ebb_array view = make(array->view, argument);
    PyObject *made = view.dtype         ? ebbpy_adopt(array->scope, view, keeper)
                     : PyErr_Occurred() ? NULL
                                        : ebbpy_raise_last_error();
    Py_DECREF(keeper);
    return made;
}

static ebb_array refuse(PyObject *type, const char *message) {
    PyErr_SetString(type, message);
    return (ebb_array){0};
}

static ebb_array slice_axis(ebb_array array, int axis, PyObject *slice) {
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(slice, &start, &stop, &step) < 0)
        return (ebb_array){0};
    if (step < 0)
        return refuse(PyExc_ValueError, "the step of a slice must be positive");
    PySlice_AdjustIndices(array.dims[axis], &start, &stop, step);
    const ebb_array part = ebb_slice(array, axis, start, stop < start ? start : stop);
    return step == 1 ? part : ebb_every(part, axis, step);
}

static ebb_array select_along_axis(ebb_array array, int axis, PyObject *item) {
    if (PyBool_Check(item) || !PyIndex_Check(item) ||
        (PyArray_Check(item) && !PyArray_IsZeroDim(item)))
        return refuse(PyExc_IndexError,
                      "only integers, slices, None and ... are indices of a scope's array");
    const Py_ssize_t index = PyNumber_AsSsize_t(item, PyExc_IndexError), dim = array.dims[axis];
    if (index == -1 && PyErr_Occurred())
        return (ebb_array){0};
    if (index >= -dim && index < dim)
        return ebb_select(array, axis, index < 0 ? index + dim : index);
    PyErr_Format(PyExc_IndexError, "index %zd is out of bounds for an axis of size %zd", index,
                 dim);
    return (ebb_array){0};
}

static ebb_array add_axis(ebb_array array, int axis) {
    int64_t dims[EBB_MAX_RANK + 1] = {1};
    memcpy(dims + 1, array.dims, sizeof array.dims);
    array = ebb_broadcast_nd(array, array.rank + 1, dims);
    for (int place = 0; array.dtype && place < axis; place++)
        array = ebb_swap_axes(array, place, place + 1);
    return array;
}

static ebb_array indexed(ebb_array array, PyObject *key) {
    PyObject *const *items = PyTuple_Check(key) ? PySequence_Fast_ITEMS(key) : &key;
    const Py_ssize_t count = PyTuple_Check(key) ? PyTuple_GET_SIZE(key) : 1;
    Py_ssize_t spare_axes = array.rank, ellipses = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        ellipses += items[i] == Py_Ellipsis;
        spare_axes -= items[i] != Py_Ellipsis && items[i] != Py_None;
    }
    if (ellipses > 1)
        return refuse(PyExc_IndexError, "an index can only have a single ellipsis");
    if (spare_axes < 0)
        return refuse(PyExc_IndexError, "there are more indices than the array has axes");
    for (int i = 0, axis = 0; array.dtype && i < count; i++) {
        if (items[i] == Py_Ellipsis)
            axis += (int)spare_axes;
        else if (items[i] == Py_None)
            array = add_axis(array, axis++);
        else if (PySlice_Check(items[i]))
            array = slice_axis(array, axis++, items[i]);
        else
            array = select_along_axis(array, axis, items[i]);
    }
    return array;
}

static ebb_array reshaped(ebb_array array, PyObject *arguments) {
    PyObject *given = PyTuple_GET_SIZE(arguments) == 1 ? PyTuple_GET_ITEM(arguments, 0) : arguments;
    int rank;
    int64_t dims[EBB_MAX_RANK];
    return ebbpy_read_shape(given, &rank, dims) ? ebb_reshape_nd(array, rank, dims)
                                                : (ebb_array){0};
}

static ebb_array with_axes_swapped(ebb_array array, PyObject *arguments) {
    int first, second;
    return PyArg_ParseTuple(arguments, "ii:swapaxes", &first, &second)
               ? ebb_swap_axes(array, first, second)
               : (ebb_array){0};
}

static ebb_array transposed(ebb_array array, PyObject *unused) {
    (void)unused;
    return ebb_transpose(array);
}

static PyObject *get_item(ebbpy_array *array, PyObject *key) {
    return make_view(array, indexed, key);
}

static PyObject *reshape(ebbpy_array *array, PyObject *arguments) {
    return make_view(array, reshaped, arguments);
}

static PyObject *swap_axes(ebbpy_array *array, PyObject *arguments) {
    return make_view(array, with_axes_swapped, arguments);
}

static PyObject *get_transpose(ebbpy_array *array, void *unused) {
    return make_view(array, transposed, unused);
}

static PyObject *get_shape(ebbpy_array *array, void *unused) {
    (void)unused;
    npy_intp dims[EBB_MAX_RANK];
    for (int axis = 0; axis < array->view.rank; axis++)
        dims[axis] = array->view.dims[axis];
    return PyArray_IntTupleFromIntp(array->view.rank, dims);
}

static PyObject *get_dtype(ebbpy_array *array, void *unused) {
    (void)unused;
    return (PyObject *)ebbpy_dtype_to_numpy(array->view.dtype);
}

static PyObject *get_type_name(ebbpy_array *array, void *unused) {
    (void)unused;
    return PyUnicode_FromString(ebb_dtype_name(array->view.dtype));
}

static PyObject *get_device(ebbpy_array *array, void *unused) {
    (void)unused;
    return PyUnicode_FromString(array->device);
}

static PyObject *get_scope(ebbpy_array *array, void *unused) {
    (void)unused;
    return Py_NewRef(array->scope);
}

static void end_array(ebbpy_array *array) {
    ebbpy_disown(array);
    Py_XDECREF(array->scope);
    Py_TYPE(array)->tp_free(array);
}

static PyMethodDef methods[] = {
    {"reshape", EBBPY_METHOD(reshape), METH_VARARGS,
     "A view of a contiguous array in another shape."},
    {"swapaxes", EBBPY_METHOD(swap_axes), METH_VARARGS, "A view with two axes exchanged."},
    {NULL, NULL, 0, NULL},
};

static PyGetSetDef properties[] = {
    {"shape", (getter)get_shape, .doc = NULL},
    {"dtype", (getter)get_dtype, .doc = NULL},
    {"device", (getter)get_device, .doc = "The device's full name, such as 'cuda:0'."},
    {"scope", (getter)get_scope, .doc = "The scope with which the array ends."},
    {"T", (getter)get_transpose, .doc = "A view with the axes reversed."},
    {"_type_name", (getter)get_type_name, .doc = "As expressions spell it: 'f32' or 'bool'."},
    {.name = NULL},
};

PyTypeObject ebbpy_array_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "ebbpool._native.Array",
    .tp_basicsize = sizeof(ebbpy_array),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_dealloc = (destructor)end_array,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = (binaryfunc)get_item},
    .tp_methods = methods,
    .tp_getset = properties,
};
