/* DLPack's capsules, both ways. Version 1 has the library's own calls. The form before it, which
 * most consumers still ask for, differs only in what surrounds the tensor. */
#include "array/dlpack_layout.h"
#include "arrays.h"
#include "errors.h"
#include "scopes.h"

/* The DLTensor is the end of an ebb_tensor. */
#define TENSOR_START offsetof(ebb_tensor, buffer)
#define TENSOR_BYTES (sizeof(ebb_tensor) - TENSOR_START)

/* A DLManagedTensor. */
typedef struct unversioned {
    char tensor[TENSOR_BYTES];
    void *owner;
    void (*deleter)(struct unversioned *self);
} unversioned;

#define VERSIONED "dltensor_versioned"
#define UNVERSIONED "dltensor"
#define IMPORTED "ebbpool.imported"

/* Out. */

typedef struct {
    ebb_tensor versioned;
    unversioned unversioned;
    struct DLManagedTensorVersioned *described; /* It has the dims and the strides. */
    PyObject *keeper;
} exported;

/* A consumer may call this on any thread, and after Python has ended. */
static void end_export(exported *ended) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(ended->keeper);
        PyGILState_Release(state);
    }
    ebb_dlpack_release(ended->described);
    free(ended);
}

static void delete_versioned(struct DLManagedTensorVersioned *tensor) {
    end_export(((ebb_tensor *)tensor)->owner);
}

static void delete_unversioned(unversioned *tensor) {
    end_export(tensor->owner);
}

/* A consumer renames the capsule, and then owns the tensor. */
static void end_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, VERSIONED))
        delete_versioned(PyCapsule_GetPointer(capsule, VERSIONED));
    else if (PyCapsule_IsValid(capsule, UNVERSIONED))
        delete_unversioned(PyCapsule_GetPointer(capsule, UNVERSIONED));
}

static exported *export_loan(const ebbpy_loan *loan) {
    struct DLManagedTensorVersioned *described = ebb_to_dlpack(loan->array);
    if (!described)
        return (exported *)ebbpy_raise_last_error();
    exported *made = malloc(sizeof *made);
    if (!made) {
        ebb_dlpack_release(described);
        return (exported *)PyErr_NoMemory();
    }
    *made = (exported){*(ebb_tensor *)described,
                       {.owner = made, delete_unversioned},
                       described,
                       Py_NewRef(loan->keeper)};
    made->versioned.owner = made;
    made->versioned.deleter = delete_versioned;
    memcpy(made->unversioned.tensor, (char *)described + TENSOR_START, TENSOR_BYTES);
    return made;
}

/* With CUDA, the consumer names a stream, which is made to wait for the array's. -1 is none. Other
 * devices have no such rule, so the host waits. */
static bool order_before_consumer(const ebbpy_array *array, long long consumer) {
    ebb_stream *own = ebb_array_stream(array->view);
    if (ebbpy_is_cpu(own) || consumer == -1)
        return true;
    PyThreadState *released = PyEval_SaveThread();
    const bool can_join = strncmp(array->device, "cuda", 4) == 0 && !array->view.data;
    const ebb_status status =
        can_join ? ebb_stream_join(own, (void *)(intptr_t)consumer) : ebb_stream_wait(own);
    PyEval_RestoreThread(released);
    if (status != EBB_OK)
        ebbpy_raise_last_error();
    return status == EBB_OK;
}

static PyObject *wrap_in_capsule(exported *made, bool is_versioned, bool is_copy) {
    PyObject *capsule = NULL;
    made->versioned.flags |= is_copy ? EBB_DLPACK_FLAG_BITMASK_IS_COPIED : 0;
    if (is_versioned)
        capsule = PyCapsule_New(&made->versioned, VERSIONED, end_capsule);
    else if (made->versioned.flags & EBB_DLPACK_FLAG_BITMASK_READ_ONLY)
        PyErr_SetString(
            PyExc_BufferError,
            "the array is read-only, which DLPack can say only from version 1 on. Export a copy");
    else
        capsule = PyCapsule_New(&made->unversioned, UNVERSIONED, end_capsule);
    if (!capsule)
        end_export(made);
    return capsule;
}

static PyObject *to_dlpack(PyObject *module, PyObject *arguments) {
    (void)module;
    ebbpy_array *array;
    long long consumer;
    int is_versioned, is_copy;
    ebbpy_loan loan;
    if (!PyArg_ParseTuple(arguments, "O!Lpp", ebbpy_package.array_type, &array, &consumer,
                          &is_versioned, &is_copy) ||
        !ebbpy_borrow((PyObject *)array, false, &loan))
        return NULL;
    exported *made = order_before_consumer(array, consumer) ? export_loan(&loan) : NULL;
    ebbpy_give_back(&loan, 1, made);
    return made ? wrap_in_capsule(made, is_versioned, is_copy) : NULL;
}

static PyObject *dlpack_device(PyObject *module, PyObject *array) {
    (void)module;
    ebbpy_loan loan;
    if (!ebbpy_borrow(array, false, &loan))
        return NULL;
    exported *made = export_loan(&loan);
    ebbpy_give_back(&loan, 1, made);
    if (!made)
        return NULL;
    PyObject *device =
        Py_BuildValue("ii", made->versioned.device_kind, made->versioned.device_number);
    end_export(made);
    return device;
}

/* In. */

typedef struct {
    void *tensor;
    bool is_versioned;
    /* It keeps the stream that the tensor was wrapped on, whose thread may end first. */
    ebb_array anchor;
} imported;

/* The producer may reuse the memory at once, so the work on it must have finished. */
static void end_import(PyObject *keeper) {
    imported *ended = PyCapsule_GetPointer(keeper, IMPORTED);
    if (ebb_stream_wait(ebb_array_stream(ended->anchor)) != EBB_OK)
        PySys_FormatStderr("ebbpool: %s\n", ebb_last_error());
    ebb_array_destroy(ended->anchor);
    unversioned *old = ended->tensor;
    if (ended->is_versioned)
        ebb_dlpack_release(ended->tensor);
    else if (old->deleter)
        old->deleter(old);
    PyMem_Free(ended);
}

static ebb_array wrap_tensor(void *tensor, bool is_versioned) {
    ebb_tensor upgraded = {.major_version = EBB_DLPACK_MAJOR_VERSION};
    if (!is_versioned) {
        memcpy((char *)&upgraded + TENSOR_START, tensor, TENSOR_BYTES);
        tensor = &upgraded;
    }
    if (((ebb_tensor *)tensor)->flags & EBB_DLPACK_FLAG_BITMASK_READ_ONLY)
        return ebb_from_dlpack_to_read(tensor, NULL);
    return ebb_from_dlpack(tensor, NULL);
}

static PyObject *make_keeper(imported taken) {
    imported *kept = PyMem_Malloc(sizeof *kept);
    if (kept)
        *kept = taken;
    PyObject *keeper = kept ? PyCapsule_New(kept, IMPORTED, end_import) : PyErr_NoMemory();
    if (!keeper) {
        ebb_array_destroy(taken.anchor);
        PyMem_Free(kept);
    }
    return keeper;
}

/* The array is on the tensor's device, which need not be the scope's. */
static PyObject *from_dlpack(PyObject *module, PyObject *arguments) {
    (void)module;
    ebbpy_scope *scope;
    PyObject *capsule;
    if (!PyArg_ParseTuple(arguments, "O!O", &ebbpy_scope_type, &scope, &capsule))
        return NULL;
    const bool is_versioned = PyCapsule_IsValid(capsule, VERSIONED);
    void *tensor = PyCapsule_GetPointer(capsule, is_versioned ? VERSIONED : UNVERSIONED);
    if (!tensor)
        return NULL;
    const ebb_array view = wrap_tensor(tensor, is_versioned);
    if (!view.dtype)
        return PyErr_Format(PyExc_BufferError, "%s", ebb_last_error());
    const ebb_array anchor =
        ebb_array_create_on(ebb_array_stream(view), EBB_MEMORY_DEVICE, EBB_U8, 0);
    PyObject *keeper = anchor.dtype ? make_keeper((imported){tensor, is_versioned, anchor})
                                    : ebbpy_raise_last_error();
    if (!keeper)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? "used_" VERSIONED : "used_" UNVERSIONED);
    PyObject *array = ebbpy_adopt(scope, view, keeper);
    Py_DECREF(keeper);
    return array;
}

static PyObject *native_stream(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *device;
    if (!PyArg_ParseTuple(arguments, "s", &device))
        return NULL;
    const ebb_stream *stream = ebb_local_stream(device);
    return stream ? PyLong_FromVoidPtr(ebb_stream_native(stream)) : ebbpy_raise_last_error();
}

bool ebbpy_add_dlpack(PyObject *module) {
    static PyMethodDef functions[] = {
        {"to_dlpack", to_dlpack, METH_VARARGS, NULL},
        {"dlpack_device", dlpack_device, METH_O, NULL},
        {"from_dlpack", from_dlpack, METH_VARARGS, NULL},
        {"native_stream", native_stream, METH_VARARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    return PyModule_AddFunctions(module, functions) == 0;
}
