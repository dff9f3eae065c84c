/* A Python extension that runs a kernel on the caller's array, and gives arrays back, by DLPack. It
 * needs no header of NumPy's, and copies nothing.
 *
 *     activations.leaky_relu(x, 0.1)
 *     capsule = activations.normal_capsule(3, 4)  # what a __dlpack__ method returns
 */
#include <Python.h>

#include "numpy_extension/kernels.h"

#define CAPSULE "dltensor_versioned"

static PyObject *raise_last_error(void) {
    PyErr_SetString(PyExc_ValueError, ebb_last_error());
    return NULL;
}

/* The capsule keeps the tensor alive, and releases it in the end. */
static PyObject *capsule_of(PyObject *array) {
    PyObject *method = PyObject_GetAttrString(array, "__dlpack__");
    PyObject *options =
        method ? Py_BuildValue("{s(ii)sO}", "max_version", 1, 0, "copy", Py_False) : NULL;
    PyObject *capsule = options ? PyObject_VectorcallDict(method, NULL, 0, options) : NULL;
    Py_XDECREF(options);
    Py_XDECREF(method);
    return capsule;
}

static PyObject *leak_in_tensor(const struct DLManagedTensorVersioned *tensor, float slope) {
    ebb_array x = ebb_from_dlpack(tensor, NULL);
    if (!ebb_is_alive(x))
        return raise_last_error();
    /* A launch that fails sticks to the stream, so the wait reports that too, and clears it. */
    ebb_launch(leak, (x.dims[0], x.dims[1]), x, slope);
    if (ebb_stream_wait(ebb_array_stream(x)) != EBB_OK)
        return raise_last_error();
    Py_RETURN_NONE;
}

static PyObject *leaky_relu(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *array;
    float slope;
    PyObject *capsule =
        PyArg_ParseTuple(arguments, "Of", &array, &slope) ? capsule_of(array) : NULL;
    void *tensor = capsule ? PyCapsule_GetPointer(capsule, CAPSULE) : NULL;
    PyObject *result = tensor ? leak_in_tensor(tensor, slope) : NULL;
    Py_XDECREF(capsule);
    return result;
}

/* A consumer that takes the tensor renames the capsule, and releases the tensor itself. */
static void release_if_unused(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, CAPSULE))
        ebb_dlpack_release(PyCapsule_GetPointer(capsule, CAPSULE));
}

static PyObject *normal(PyObject *module, PyObject *arguments) {
    (void)module;
    long long rows, columns;
    if (!PyArg_ParseTuple(arguments, "LL", &rows, &columns))
        return NULL;
    ebb_array x = ebb_array_create("cpu", EBB_F32, rows, columns);
    if (!ebb_is_alive(x))
        return raise_last_error();
    void *tensor = ebb_fill_randn(x) == EBB_OK ? ebb_move_to_dlpack(x) : NULL;
    if (!tensor) {
        ebb_array_destroy(x);
        return raise_last_error();
    }
    PyObject *capsule = PyCapsule_New(tensor, CAPSULE, release_if_unused);
    if (!capsule)
        ebb_dlpack_release(tensor);
    return capsule;
}

PyMODINIT_FUNC PyInit_activations(void) {
    static PyMethodDef functions[] = {
        {"leaky_relu", leaky_relu, METH_VARARGS,
         "leaky_relu(x, slope): scales the negative elements of a float32 matrix, in place."},
        {"normal_capsule", normal, METH_VARARGS,
         "normal_capsule(rows, columns): a DLPack capsule of normal numbers."},
        {0},
    };
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "activations", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
