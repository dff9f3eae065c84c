/* The module ebbpool._native. */
#define EBBPY_IMPORTS_NUMPY
#include "module.h"

ebbpy_callbacks ebbpy_package;

static PyObject *set_callbacks(PyObject *module, PyObject *arguments, PyObject *keywords) {
    (void)module;
    static char *names[] = {"array_type",
                            "read_formula",
                            "find_enclosed",
                            "evaluate_in_steps",
                            "check_copies",
                            "handler_for_results",
                            NULL};
    ebbpy_callbacks given;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "$O!OOOOO", names, &PyType_Type,
                                     &given.array_type, &given.read_formula, &given.find_enclosed,
                                     &given.evaluate_in_steps, &given.check_copies,
                                     &given.handler_for_results))
        return NULL;
    Py_INCREF(keywords); /* It keeps them all, for ever. */
    ebbpy_package = given;
    Py_RETURN_NONE;
}

static bool add_version(PyObject *module) {
    char version[40];
    snprintf(version, sizeof version, "%d.%d.%d", EBB_VERSION_MAJOR, EBB_VERSION_MINOR,
             EBB_VERSION_PATCH);
    return PyModule_AddStringConstant(module, "__version__", version) == 0;
}

static bool allow_free_threading(PyObject *module) {
#ifdef Py_GIL_DISABLED
    return PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED) == 0;
#else
    (void)module;
    return true;
#endif
}

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {
        {"set_callbacks", EBBPY_METHOD(set_callbacks), METH_VARARGS | METH_KEYWORDS, NULL},
        {NULL, NULL, 0, NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ebbpool._native",
                                     .m_size = -1, .m_methods = functions};
    static bool (*const steps[])(PyObject *) = {
        allow_free_threading,
        add_version,
        ebbpy_add_errors,
        ebbpy_add_allocator,
        ebbpy_add_scopes,
        ebbpy_add_evaluate,
        ebbpy_add_operations,
        ebbpy_add_dlpack,
        ebbpy_add_threads,
        ebbpy_add_kernels,
        NULL,
    };
    import_array();
    PyObject *module = PyModule_Create(&definition);
    for (int i = 0; module && steps[i]; i++)
        if (!steps[i](module))
            Py_CLEAR(module);
    return module;
}
