/* The type of kernels, and the matching of a call's arguments with a kernel's parameters. */
#include "kernel.h"

#include "kernel_launch.h"

#include "base/text.h"
#include "program/fields.h"

static const ebb_internal_field *parameter_at(const ebbpy_kernel *kernel, int index) {
    return &kernel->tables->parameters->fields[index];
}

static int parameter_count(const ebbpy_kernel *kernel) {
    return kernel->tables->parameters->field_count;
}

/* "smooth(range, out, u, weight)" */
static ebb_text signature_of(const ebbpy_kernel *kernel) {
    ebb_text text = {""};
    ebb_text_append(&text, "%s(range", kernel->tables->name);
    for (int i = 0; i < parameter_count(kernel); i++)
        if (!parameter_at(kernel, i)->is_shared)
            ebb_text_append(&text, ", %s", parameter_at(kernel, i)->name);
    ebb_text_append(&text, ")");
    return text;
}

static bool refuse(const ebbpy_kernel *kernel, const char *fault, const char *name) {
    PyErr_Format(PyExc_TypeError, "%s %s%s", signature_of(kernel).chars, fault, name);
    return false;
}

static bool read_range(const ebbpy_kernel *kernel, PyObject *range, ebb_internal_box *box) {
    const int rank = kernel->tables->rank;
    const bool is_tuple = PyTuple_Check(range);
    const Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(range) : 1;
    *box = ebb_internal_box_3(1, 1, 1);
    for (Py_ssize_t axis = 0; axis < count && axis < rank; axis++) {
        PyObject *dim = is_tuple ? PyTuple_GET_ITEM(range, axis) : range;
        if (!PyIndex_Check(dim) || PyArray_Check(dim))
            return refuse(kernel, "needs a range first: an integer, or a tuple of them", "");
        box->end[3 - rank + axis] = PyNumber_AsSsize_t(dim, PyExc_OverflowError);
        if (box->end[3 - rank + axis] == -1 && PyErr_Occurred())
            return false;
    }
    if (count != rank)
        PyErr_Format(PyExc_ValueError, "the range of %s must have %d dims, and is %R",
                     kernel->tables->name, rank, range);
    return count == rank;
}

static bool take_positional(ebbpy_call *call, PyObject *const *given, Py_ssize_t count) {
    Py_ssize_t taken = 0;
    for (int i = 0; i < parameter_count(call->kernel); i++)
        call->arguments[i] =
            taken < count && !parameter_at(call->kernel, i)->is_shared ? given[taken++] : NULL;
    return taken == count || refuse(call->kernel, "got too many arguments", "");
}

/* A parameter that is named "out", and has no argument yet, comes before a reduction's result. */
static bool take_keyword(ebbpy_call *call, PyObject *keyword, PyObject *value) {
    const char *name = PyUnicode_AsUTF8(keyword);
    if (!name)
        return false;
    const char *fault = "has no parameter ";
    for (int i = 0; i < parameter_count(call->kernel); i++) {
        const ebb_internal_field *parameter = parameter_at(call->kernel, i);
        if (parameter->is_shared || strcmp(parameter->name, name) != 0)
            continue;
        if (!call->arguments[i]) {
            call->arguments[i] = value;
            return true;
        }
        fault = "got two arguments for ";
    }
    if (!ebb_reducer_of(call->kernel->tables) || strcmp(name, "out") != 0)
        return refuse(call->kernel, fault, name);
    call->out = value == Py_None ? NULL : value;
    return true;
}

static bool check_complete(const ebbpy_call *call) {
    for (int i = 0; i < parameter_count(call->kernel); i++)
        if (!call->arguments[i] && !parameter_at(call->kernel, i)->is_shared)
            return refuse(call->kernel, "got no argument for ",
                          parameter_at(call->kernel, i)->name);
    return true;
}

static PyObject *call_kernel(PyObject *self, PyObject *const *given, size_t flagged_count,
                             PyObject *keywords) {
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    ebbpy_call call;
    call.kernel = (const ebbpy_kernel *)self;
    call.out = NULL;
    if (!read_range(call.kernel, count > 0 ? given[0] : Py_None, &call.range) ||
        !take_positional(&call, given + 1, count - 1))
        return NULL;
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++)
        if (!take_keyword(&call, PyTuple_GET_ITEM(keywords, i), given[count + i]))
            return NULL;
    return check_complete(&call) ? ebbpy_launch(&call) : NULL;
}

PyObject *ebbpy_new_kernel(ebb_internal_kernel *tables, PyObject *field_of) {
    ebbpy_kernel *made = PyObject_New(ebbpy_kernel, &ebbpy_kernel_type);
    if (made) {
        made->call = call_kernel;
        made->tables = tables;
        made->array_count = (int)ebb_array_count(tables->parameters);
        made->field_of = Py_NewRef(field_of);
    }
    return (PyObject *)made;
}

static void end_kernel(PyObject *self) {
    Py_DECREF(((ebbpy_kernel *)self)->field_of);
    PyObject_Free(self);
}

static PyObject *represent(PyObject *self) {
    const ebbpy_kernel *kernel = (const ebbpy_kernel *)self;
    return PyUnicode_FromFormat("<%s %s>", ebb_reducer_of(kernel->tables) ? "reduction" : "kernel",
                                signature_of(kernel).chars);
}

static PyObject *get_name(PyObject *self, void *unused) {
    (void)unused;
    return PyUnicode_FromString(((ebbpy_kernel *)self)->tables->name);
}

static PyGetSetDef attributes[] = {{.name = "__name__", .get = get_name}, {.name = NULL}};

PyTypeObject ebbpy_kernel_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "ebbpool.Kernel",
    .tp_doc =
        "kernel(range, *arguments) runs a kernel. A reduction gives its result, or takes out=.",
    .tp_basicsize = sizeof(ebbpy_kernel),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(ebbpy_kernel, call),
    .tp_call = PyVectorcall_Call,
    .tp_dealloc = end_kernel,
    .tp_repr = represent,
    .tp_getset = attributes,
};
