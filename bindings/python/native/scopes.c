#include "scopes.h"

#include "arrays.h"
#include "dtypes.h"
#include "errors.h"
#include "evaluate.h"

#define KEEPER "ebbpool.memory"

/* Guards each scope's list and has_ended, and each array's keeper. Elsewhere the GIL does. A keeper
 * is never dropped under it, since that can run any code. */
#ifdef Py_GIL_DISABLED
static PyMutex lists;
#define LOCK_LISTS() PyMutex_Lock(&lists)
#define UNLOCK_LISTS() PyMutex_Unlock(&lists)
#else
#define LOCK_LISTS() (void)0
#define UNLOCK_LISTS() (void)0
#endif

static PyObject *refuse_ended_scope(void) {
    return PyErr_Format(ebbpy_lifetime_error,
                        "this scope has ended. Open another with ebbpool.scope");
}

PyObject *ebbpy_hold(ebbpy_array *array) {
    LOCK_LISTS();
    PyObject *keeper = Py_XNewRef(array->keeper);
    UNLOCK_LISTS();
    if (!keeper)
        PyErr_Format(
            ebbpy_lifetime_error,
            "%R cannot be used. Call its numpy() inside the scope, or make it in an outer one",
            array);
    return keeper;
}

PyObject *ebbpy_adopt(ebbpy_scope *scope, ebb_array view, PyObject *keeper) {
    PyTypeObject *type = (PyTypeObject *)ebbpy_package.array_type;
    ebbpy_array *made = (ebbpy_array *)type->tp_alloc(type, 0);
    if (!made)
        return NULL;
    made->view = view;
    made->device = ebb_stream_device(ebb_array_stream(view));
    made->scope = (ebbpy_scope *)Py_NewRef(scope);
    LOCK_LISTS();
    const bool is_open = !scope->has_ended;
    if (is_open) {
        made->keeper = Py_NewRef(keeper);
        made->slot = &scope->arrays;
        made->next = scope->arrays;
        if (made->next)
            made->next->slot = &made->next;
        scope->arrays = made;
    }
    UNLOCK_LISTS();
    if (is_open)
        return (PyObject *)made;
    Py_DECREF(made);
    return refuse_ended_scope();
}

/* Needs the lock. */
static PyObject *take_keeper(ebbpy_array *array) {
    PyObject *keeper = array->keeper;
    if (!keeper)
        return NULL;
    array->keeper = NULL;
    *array->slot = array->next;
    if (array->next)
        array->next->slot = array->slot;
    return keeper;
}

void ebbpy_disown(ebbpy_array *array) {
    LOCK_LISTS();
    PyObject *keeper = take_keeper(array);
    UNLOCK_LISTS();
    Py_XDECREF(keeper);
}

/* Only mode check can find a fault here, and nobody is left to catch it. */
static void destroy(ebb_array *owned) {
    if (ebb_array_destroy(*owned) != EBB_OK)
        PySys_FormatStderr("ebbpool: %s\n", ebb_last_error());
    PyMem_Free(owned);
}

static void end_keeper(PyObject *keeper) {
    destroy(PyCapsule_GetPointer(keeper, KEEPER));
}

/* Of an array whose axes are in the layout's order. */
static ebb_array with_axes_in_place(ebb_array array, ebbpy_layout layout) {
    for (int place = 0; place < layout.rank; place++) {
        for (int axis; (axis = layout.order[place]) != place;) {
            array = ebb_swap_axes(array, place, axis);
            layout.order[place] = layout.order[axis];
            layout.order[axis] = axis;
        }
    }
    return array;
}

PyObject *ebbpy_new_array(ebbpy_scope *scope, ebb_dtype dtype, const ebbpy_layout *layout) {
    int64_t stored_dims[EBB_MAX_RANK];
    for (int place = 0; place < layout->rank; place++)
        stored_dims[place] = layout->dims[layout->order[place]];
    ebb_array *owned = PyMem_Malloc(sizeof *owned);
    if (!owned)
        return PyErr_NoMemory();
    *owned = ebb_cache_create_array(scope->cache, dtype, layout->rank, stored_dims);
    PyObject *keeper =
        owned->dtype ? PyCapsule_New(owned, KEEPER, end_keeper) : ebbpy_raise_last_error();
    if (!keeper) {
        destroy(owned);
        return NULL;
    }
    PyObject *made = ebbpy_adopt(scope, with_axes_in_place(*owned, *layout), keeper);
    Py_DECREF(keeper);
    return made;
}

static PyObject *new_scope(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    static char *names[] = {"device", NULL};
    const char *device;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "s:scope", names, &device))
        return NULL;
    PyThreadState *released = PyEval_SaveThread(); /* A driver can take seconds to load. */
    ebb_cache *cache = ebb_global_cache(device);
    PyEval_RestoreThread(released);
    if (!cache)
        return ebbpy_raise_last_error();
    ebbpy_scope *made = (ebbpy_scope *)type->tp_alloc(type, 0);
    if (made) {
        made->cache = cache;
        made->is_on_cpu = ebbpy_is_cpu(ebb_cache_stream(cache));
    }
    return (PyObject *)made;
}

static PyObject *close_scope(ebbpy_scope *scope, PyObject *unused) {
    (void)unused;
    for (;;) {
        LOCK_LISTS();
        scope->has_ended = true;
        PyObject *keeper = scope->arrays ? take_keeper(scope->arrays) : NULL;
        UNLOCK_LISTS();
        if (!keeper)
            Py_RETURN_NONE;
        Py_DECREF(keeper);
    }
}

bool ebbpy_read_shape(PyObject *given, int *rank, int64_t dims[EBB_MAX_RANK]) {
    PyArray_Dims shape = {NULL, 0};
    if (!PyArray_IntpConverter(given, &shape))
        return false;
    *rank = shape.len;
    for (int axis = 0; axis < shape.len && axis < EBB_MAX_RANK; axis++)
        dims[axis] = shape.ptr[axis];
    PyDimMem_FREE(shape.ptr);
    if (*rank > EBB_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "this shape has %d axes, and the limit is %d", *rank,
                     EBB_MAX_RANK);
    return *rank <= EBB_MAX_RANK;
}

static ebb_dtype dtype_of(PyObject *model) {
    if (ebbpy_is_array(model))
        return ((ebbpy_array *)model)->view.dtype;
    if (PyArray_Check(model))
        return ebbpy_dtype_from_numpy(PyArray_DESCR((PyArrayObject *)model));
    if (PyArray_DescrCheck(model))
        return ebbpy_dtype_from_numpy((PyArray_Descr *)model);
    PyErr_BadArgument();
    return 0;
}

/* The type is a dtype, or an array that has it. */
static PyObject *empty(ebbpy_scope *scope, PyObject *arguments) {
    PyObject *shape, *type;
    int rank;
    int64_t dims[EBB_MAX_RANK];
    if (!PyArg_ParseTuple(arguments, "OO", &shape, &type) || !ebbpy_read_shape(shape, &rank, dims))
        return NULL;
    const ebb_dtype dtype = dtype_of(type);
    const ebbpy_layout layout = ebbpy_row_major(rank, dims);
    return dtype ? ebbpy_new_array(scope, dtype, &layout) : NULL;
}

static PyObject *wrap(ebbpy_scope *scope, PyObject *array) {
    ebbpy_loan loan;
    if (!ebbpy_borrow(array, false, &loan))
        return NULL;
    PyObject *made =
        loan.copied
            ? PyErr_Format(
                  PyExc_ValueError,
                  "this array cannot be shared. It needs aligned elements of the machine's byte "
                  "order, and strides that are neither negative nor overlapping. Leave out "
                  "copy=False")
            : ebbpy_adopt(scope, loan.array, loan.keeper);
    ebbpy_give_back(&loan, 1, true);
    return made;
}

static PyObject *stats(ebbpy_scope *scope, PyObject *unused) {
    (void)unused;
    return ebbpy_stats_of(scope->cache);
}

static PyObject *get_device(ebbpy_scope *scope, void *unused) {
    (void)unused;
    return PyUnicode_FromString(ebb_stream_device(ebb_cache_stream(scope->cache)));
}

static PyObject *get_closed(ebbpy_scope *scope, void *unused) {
    (void)unused;
    LOCK_LISTS();
    const bool has_ended = scope->has_ended;
    UNLOCK_LISTS();
    return PyBool_FromLong(has_ended);
}

static PyMethodDef methods[] = {
    {"close", EBBPY_METHOD(close_scope), METH_NOARGS,
     "close($self)\n--\n\nEnds the scope and its arrays. Any thread may call it, any number of "
     "times."},
    {"evaluate", EBBPY_METHOD(ebbpy_evaluate), METH_FASTCALL | METH_KEYWORDS,
     "As ebbpool.evaluate, with a new array of this scope as the result."},
    {"_empty", EBBPY_METHOD(empty), METH_VARARGS, NULL},
    {"_wrap", EBBPY_METHOD(wrap), METH_O, NULL},
    {"_stats", EBBPY_METHOD(stats), METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyGetSetDef properties[] = {
    {"device", (getter)get_device, .doc = "The device's full name, such as 'cuda:0'."},
    {"closed", (getter)get_closed, .doc = "Whether the scope has ended."},
    {.name = NULL},
};

PyTypeObject ebbpy_scope_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "ebbpool._native.Scope",
    .tp_basicsize = sizeof(ebbpy_scope),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = new_scope,
    .tp_methods = methods,
    .tp_getset = properties,
};

bool ebbpy_add_scopes(PyObject *module) {
    return PyModule_AddType(module, &ebbpy_scope_type) == 0 &&
           PyModule_AddType(module, &ebbpy_array_type) == 0;
}
