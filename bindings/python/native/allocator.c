/* A cache as a NumPy data allocator (NEP 49). Python sees it as the capsule that NumPy expects.
 * Every array keeps its capsule, so the cache lasts as long as any of them. */
#include "base/settings.h"
#include "errors.h"

#define CAPSULE "mem_handler"

typedef struct {
    PyDataMem_Handler handler;
    void *anchor; /* An allocation that keeps the cache from ending once it has been destroyed. */
} allocator;

/* NumPy's idea of the size is sometimes wrong, and the cache does not need it. */
static void deallocate(void *cache, void *memory, size_t size) {
    (void)size;
    ebbpy_cannot_raise = true;
    ebb_cache_free(cache, memory);
    ebbpy_cannot_raise = false;
}

static void *reallocate(void *cache, void *memory, size_t size) {
    ebbpy_cannot_raise = true;
    void *moved = ebb_cache_realloc(cache, memory, size);
    ebbpy_cannot_raise = false;
    return moved;
}

static void end(allocator *ended) {
    if (ended->anchor)
        ebb_cache_free(ended->handler.allocator.ctx, ended->anchor);
    else
        ebb_cache_destroy(ended->handler.allocator.ctx);
    free(ended);
}

static void end_capsule(PyObject *capsule) {
    end(PyCapsule_GetPointer(capsule, CAPSULE));
}

static PyObject *create(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    ebb_cache *cache = ebb_cache_create("cpu");
    if (!cache)
        return ebbpy_raise_last_error();
    allocator *made = malloc(sizeof *made);
    if (!made) {
        ebb_cache_destroy(cache);
        return PyErr_NoMemory();
    }
    ebb_allocator calls = ebb_cache_allocator(cache);
    *made = (allocator){
        .handler = {
            "ebbpool", 1, {cache, calls.allocate, calls.allocate_zeroed, reallocate, deallocate}}};
    PyObject *capsule = PyCapsule_New(made, CAPSULE, end_capsule);
    if (!capsule)
        end(made);
    return capsule;
}

/* A converter for PyArg_ParseTuple. */
static int to_allocator(PyObject *capsule, void *result) {
    if (PyCapsule_IsValid(capsule, CAPSULE) && PyCapsule_GetDestructor(capsule) == end_capsule) {
        *(allocator **)result = PyCapsule_GetPointer(capsule, CAPSULE);
        return 1;
    }
    PyErr_SetString(PyExc_TypeError, "this is not a handler that ebbpool made");
    return 0;
}

static int to_cache(PyObject *capsule, void *result) {
    allocator *found;
    if (!to_allocator(capsule, &found))
        return 0;
    *(ebb_cache **)result = found->handler.allocator.ctx;
    return 1;
}

/* Arrays, and tasks that began inside a cached block, may use it still. */
static PyObject *abandon(PyObject *module, PyObject *capsule) {
    (void)module;
    allocator *left;
    if (!to_allocator(capsule, &left))
        return NULL;
    ebb_cache *cache = left->handler.allocator.ctx;
    if (left->anchor)
        Py_RETURN_NONE;
    left->anchor = ebb_cache_malloc(cache, 1);
    if (!left->anchor && ebb_cache_set_limit(cache, EBB_NO_LIMIT) == EBB_OK)
        left->anchor = ebb_cache_malloc(cache, 1);
    if (left->anchor)
        ebb_cache_destroy(cache);
    Py_RETURN_NONE;
}

static PyObject *install(PyObject *module, PyObject *capsule) {
    (void)module;
    if (capsule != Py_None && !PyCapsule_GetPointer(capsule, CAPSULE))
        return NULL;
    return PyDataMem_SetHandler(capsule == Py_None ? NULL : capsule);
}

PyObject *ebbpy_stats_of(const ebb_cache *cache) {
    unsigned long long values[EBB_STAT_ALLOCATIONS + 1];
    for (int stat = 0; stat <= EBB_STAT_ALLOCATIONS; stat++)
        values[stat] = ebb_cache_stat(cache, (ebb_stat)stat);
    return Py_BuildValue("KKKK", values[0], values[1], values[2], values[3]);
}

static PyObject *stats(PyObject *module, PyObject *capsule) {
    (void)module;
    ebb_cache *cache;
    return to_cache(capsule, &cache) ? ebbpy_stats_of(cache) : NULL;
}

static PyObject *trim(PyObject *module, PyObject *capsule) {
    (void)module;
    ebb_cache *cache;
    return to_cache(capsule, &cache) ? ebbpy_none_if(ebb_cache_trim(cache)) : NULL;
}

static PyObject *set_limit(PyObject *module, PyObject *arguments) {
    (void)module;
    ebb_cache *cache;
    Py_ssize_t bytes; /* -1 is none. */
    if (!PyArg_ParseTuple(arguments, "O&n", to_cache, &cache, &bytes))
        return NULL;
    return ebbpy_none_if(ebb_cache_set_limit(cache, (size_t)bytes));
}

static PyObject *set_idle_seconds(PyObject *module, PyObject *arguments) {
    (void)module;
    ebb_cache *cache;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "O&d", to_cache, &cache, &seconds))
        return NULL;
    return ebbpy_none_if(ebb_cache_set_idle_seconds(cache, seconds));
}

static PyObject *set_idle_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    ebb_cache *cache;
    Py_ssize_t bytes; /* -1 is no cap. */
    if (!PyArg_ParseTuple(arguments, "O&n", to_cache, &cache, &bytes))
        return NULL;
    return ebbpy_none_if(ebb_cache_set_idle_bytes(cache, (size_t)bytes));
}

/* Gives -1 for no limit. */
static PyObject *parse_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    const char *text;
    size_t bytes;
    if (!PyArg_ParseTuple(arguments, "ss", &name, &text))
        return NULL;
    return ebb_parse_bytes(name, text, &bytes) == EBB_OK ? PyLong_FromSsize_t((Py_ssize_t)bytes)
                                                         : ebbpy_raise_last_error();
}

static PyObject *parse_seconds(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    const char *text;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "ss", &name, &text))
        return NULL;
    return ebb_parse_seconds(name, text, &seconds) == EBB_OK ? PyFloat_FromDouble(seconds)
                                                             : ebbpy_raise_last_error();
}

static PyObject *forbid_huge_pages(PyObject *module, PyObject *capsule) {
    (void)module;
    ebb_cache *cache;
    if (!to_cache(capsule, &cache))
        return NULL;
    return ebbpy_none_if(ebb_cache_set_huge_pages(cache, EBB_HUGE_PAGES_NEVER));
}

static PyObject *report(PyObject *module, PyObject *capsule) {
    (void)module;
    ebb_cache *cache;
    if (!to_cache(capsule, &cache))
        return NULL;
    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    if (!file)
        return PyErr_NoMemory();
    ebb_status status = ebb_cache_report(cache, EBB_FORMAT_TEXT, file);
    fclose(file);
    PyObject *result = status == EBB_OK ? PyUnicode_FromString(text) : ebbpy_raise_last_error();
    free(text);
    return result;
}

static PyMethodDef functions[] = {
    {"create", create, METH_NOARGS, NULL},
    {"abandon", abandon, METH_O, NULL},
    {"install", install, METH_O, NULL},
    {"stats", stats, METH_O, NULL},
    {"trim", trim, METH_O, NULL},
    {"set_limit", set_limit, METH_VARARGS, NULL},
    {"set_idle_seconds", set_idle_seconds, METH_VARARGS, NULL},
    {"set_idle_bytes", set_idle_bytes, METH_VARARGS, NULL},
    {"parse_bytes", parse_bytes, METH_VARARGS, NULL},
    {"parse_seconds", parse_seconds, METH_VARARGS, NULL},
    {"forbid_huge_pages", forbid_huge_pages, METH_O, NULL},
    {"report", report, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

bool ebbpy_add_allocator(PyObject *module) {
    return PyModule_AddFunctions(module, functions) == 0;
}
