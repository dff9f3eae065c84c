#include "errors.h"

PyObject *ebbpy_lifetime_error, *ebbpy_loss_error;
static PyObject *axis_error;
static PyObject *compile_error;

static PyObject *type_for_mistake(ebb_mistake mistake) {
    switch (mistake) {
    case EBB_MISTAKE_TYPE:
        return PyExc_TypeError;
    case EBB_MISTAKE_LOSS:
        return ebbpy_loss_error;
    case EBB_MISTAKE_NAME:
        return PyExc_NameError;
    case EBB_MISTAKE_INDEX:
        return PyExc_IndexError;
    case EBB_MISTAKE_AXIS:
        return axis_error;
    case EBB_MISTAKE_OVERFLOW:
        return PyExc_OverflowError;
    default:
        return PyExc_ValueError;
    }
}

static PyObject *type_for_status(ebb_status status) {
    switch (status) {
    case EBB_ERROR_ARGUMENT:
    case EBB_ERROR_LIMIT:
        return type_for_mistake(ebb_last_mistake());
    case EBB_ERROR_MEMORY:
        return PyExc_MemoryError;
    case EBB_ERROR_LIFETIME:
        return ebbpy_lifetime_error;
    case EBB_ERROR_UNSUPPORTED:
        return PyExc_TypeError;
    case EBB_ERROR_COMPILE:
        return compile_error;
    case EBB_ERROR_BOUNDS:
        return PyExc_IndexError;
    default:
        return PyExc_RuntimeError;
    }
}

/* The library's cures for C, and Python's in their place. */
static const char *const cures[][2] = {
    {" (ebb_stream_clear_error forgets one that was handled)", ""},
    {"a C integer", "a Python integer"},
    {"Write f32(...)", "Write f64(...) or f32(...)"},
    {"Copy it to ebb_similar first", "Reshape its copy()"},
    {"use ebb_take", "index the array outside the text"},
    {"ebb_convert", "astype"},
    {"ebb_gemm", "matmul outside the text"},
    {"ebb_reshape", "reshape"},
    {"ebb_scan", "cumsum or a scope's scan"},
    {"ebb_sort", "sort"},
};

PyObject *ebbpy_raise_last_error(void) {
    PyObject *type = type_for_status(ebb_last_status());
    PyObject *message = PyUnicode_FromFormat("%s", ebb_last_error());
    for (size_t i = 0; message && i < sizeof cures / sizeof *cures; i++)
        Py_SETREF(message, PyObject_CallMethod(message, "replace", "ss", cures[i][0], cures[i][1]));
    if (message)
        PyErr_SetObject(type, message);
    Py_XDECREF(message);
    return NULL;
}

void ebbpy_prefix_exception(const char *format, ...) {
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    va_list arguments;
    va_start(arguments, format);
    PyObject *prefix = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    if (prefix)
        PyErr_Format(type, "%U: %S", prefix, error);
    Py_XDECREF(prefix);
    Py_DECREF(type);
    Py_DECREF(error);
    Py_XDECREF(traceback);
}

PyObject *ebbpy_none_if(ebb_status status) {
    return status == EBB_OK ? Py_NewRef(Py_None) : ebbpy_raise_last_error();
}

_Thread_local bool ebbpy_cannot_raise;

static void handle_error(ebb_status status, const char *message, void *context) {
    (void)status, (void)context;
    if (!ebbpy_cannot_raise)
        return;
    fprintf(stderr, "ebbpool: %s\n", message);
    abort();
}

/* NumPy moved it in version 1.25. */
static PyObject *find_axis_error(void) {
    PyObject *home = PyImport_ImportModule("numpy.exceptions");
    if (!home) {
        PyErr_Clear();
        home = PyImport_ImportModule("numpy");
    }
    PyObject *found = home ? PyObject_GetAttrString(home, "AxisError") : NULL;
    Py_XDECREF(home);
    return found;
}

static bool add_compile_error(PyObject *module) {
    PyObject *place = Py_BuildValue("{sOsO}", "filename", Py_None, "lineno", Py_None);
    if (!place)
        return false;
    compile_error = PyErr_NewExceptionWithDoc("ebbpool.CompileError", "A kernel does not compile.",
                                              PyExc_RuntimeError, place);
    Py_DECREF(place);
    return PyModule_AddObjectRef(module, "CompileError", compile_error) == 0;
}

bool ebbpy_add_errors(PyObject *module) {
    ebb_set_error_handler(handle_error, NULL);
    ebb_set_failures_stick(false);
    axis_error = find_axis_error();
    if (!axis_error || !add_compile_error(module))
        return false;
    ebbpy_loss_error = PyErr_NewException("ebbpool._native.LossError", PyExc_TypeError, NULL);
    if (PyModule_AddObjectRef(module, "LossError", ebbpy_loss_error) != 0)
        return false;
    ebbpy_lifetime_error = PyErr_NewExceptionWithDoc(
        "ebbpool.LifetimeError",
        "A scope, or one of its arrays, was used after the scope had ended.", PyExc_RuntimeError,
        NULL);
    return PyModule_AddObjectRef(module, "LifetimeError", ebbpy_lifetime_error) == 0 &&
           PyModule_AddObjectRef(module, "AxisError", axis_error) == 0;
}
