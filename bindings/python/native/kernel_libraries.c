/* For _kernel_libraries.py: the disk cache, and opening a library of <ebbpool/internal/loadable.h>.
 */
#include "errors.h"
#include "kernel.h"

#include "base/disk_cache.h"
#include "launch/threads.h"
#include "os/loader.h"

static PyObject *find_on_disk(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *key;
    ebb_disk_cache cache;
    if (!PyArg_ParseTuple(arguments, "s", &key))
        return NULL;
    if (ebb_disk_cache_open(&cache) != EBB_OK)
        return ebbpy_raise_last_error();
    const ebb_blob found = ebb_disk_cache_find(&cache, key);
    ebb_disk_cache_close(&cache);
    if (cache.state == EBB_FOLDER_NOT_PRIVATE &&
        PyErr_WarnFormat(
            PyExc_RuntimeWarning, 1,
            "compiled kernels are not kept in %s, since another user could write to it. "
            "Set EBB_KERNEL_CACHE_FOLDER to a private folder",
            cache.path) != 0)
        return NULL;
    PyObject *value = Py_BuildValue("y#", found.bytes, (Py_ssize_t)found.size);
    free(found.bytes);
    return value;
}

static PyObject *keep_on_disk(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *key;
    char *bytes;
    Py_ssize_t size;
    ebb_disk_cache cache;
    if (!PyArg_ParseTuple(arguments, "sy#", &key, &bytes, &size))
        return NULL;
    if (ebb_disk_cache_open(&cache) != EBB_OK)
        return ebbpy_raise_last_error();
    ebb_disk_cache_keep(&cache, key, (ebb_blob){bytes, (size_t)size});
    ebb_disk_cache_close(&cache);
    Py_RETURN_NONE;
}

/* Each text lasts as long as the library, which is for ever. A file that has none, as after a #line
 * that renames it, is one that devices refuse. */
static bool give_texts(const ebb_internal_record *records, PyObject *text_of) {
    for (const ebb_internal_record *record = records; record; record = record->next) {
        if (!record->name)
            continue;
        PyObject *text = PyObject_CallFunction(text_of, "y", record->origin.path);
        if (!text)
            return false;
        ((ebb_internal_record *)record)->text = PyBytes_Check(text) ? PyBytes_AS_STRING(text) : "";
    }
    return true;
}

static PyObject *kernels_of(const ebb_internal_listing *listed, PyObject *field_of) {
    PyObject *kernels = PyList_New(0);
    for (; kernels && listed; listed = listed->next) {
        listed->kernel->spread = ebb_spread_over_threads;
        listed->kernel->parallel_items = listed->parallel_items;
        PyObject *kernel = ebbpy_new_kernel(listed->kernel, field_of);
        if (!kernel || PyList_Append(kernels, kernel) != 0)
            Py_CLEAR(kernels);
        Py_XDECREF(kernel);
    }
    return kernels;
}

static PyObject *load_kernels(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    PyObject *text_of, *field_of;
    if (!PyArg_ParseTuple(arguments, "yOO", &path, &text_of, &field_of))
        return NULL;
    void *library = ebb_loader_open(path, false);
    if (!library)
        return PyErr_Format(PyExc_OSError,
                            "cannot load the compiled kernels: %s. TMPDIR must allow "
                            "running code, and CC must compile for this Python's machine",
                            ebb_loader_take_error());
    const ebb_internal_listing *const *first;
    if (ebb_loader_find(library,
                        (const ebb_symbol[]){{"ebb_internal_listed", &first}, {NULL, NULL}}) ||
        !*first)
        return PyList_New(0);
    return give_texts(*(*first)->kernel->records, text_of) ? kernels_of(*first, field_of) : NULL;
}

bool ebbpy_add_kernels(PyObject *module) {
    static PyMethodDef functions[] = {
        {"find_on_disk", find_on_disk, METH_VARARGS, NULL},
        {"keep_on_disk", keep_on_disk, METH_VARARGS, NULL},
        {"load_kernels", load_kernels, METH_VARARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddType(module, &ebbpy_kernel_type) == 0;
}
