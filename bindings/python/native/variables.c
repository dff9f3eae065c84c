#include "variables.h"

/* NULL, with no exception, if there is no such key or no mapping. */
static PyObject *look_up(PyObject *mapping, PyObject *key) {
    if (!mapping || (PyDict_CheckExact(mapping) && !PyDict_Contains(mapping, key)))
        return NULL;
    PyObject *found = PyObject_GetItem(mapping, key);
    if (!found && PyErr_ExceptionMatches(PyExc_KeyError))
        PyErr_Clear();
    return found;
}

static bool caller_has_flag(int flag) {
    PyCodeObject *code = PyEval_GetFrame() ? PyFrame_GetCode(PyEval_GetFrame()) : NULL;
    const bool has_it = code && code->co_flags & flag;
    Py_XDECREF(code);
    return has_it;
}

#if PY_VERSION_HEX >= 0x030d0000
static PyObject *take_callers_locals(void) {
    return PyEval_GetFrame() ? PyFrame_GetLocals(PyEval_GetFrame()) : NULL;
}

void ebbpy_drop_variables(ebbpy_variables *variables) {
    Py_CLEAR(variables->callers_locals);
}
#else
static PyObject *take_callers_locals(void) {
    return PyEval_GetFrame() ? Py_XNewRef(PyEval_GetLocals()) : NULL;
}

static void forget_values(PyObject *snapshot) {
    static const char *const spellings[] = {"co_varnames", "co_cellvars"};
    static PyObject *attributes[2]; /* To make these takes as long as a small evaluation. */
    PyObject *code = (PyObject *)PyFrame_GetCode(PyEval_GetFrame());
    for (int list = 0; list < 2; list++) {
        if (!attributes[list])
            attributes[list] = PyUnicode_InternFromString(spellings[list]);
        PyObject *names = attributes[list] ? PyObject_GetAttr(code, attributes[list]) : NULL;
        for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
            PyDict_SetItem(snapshot, PyTuple_GET_ITEM(names, i), Py_None);
        Py_XDECREF(names);
    }
    Py_DECREF(code);
}

/* A function's variables come as a snapshot that its frame keeps, and that would keep their arrays
 * alive after `del`. Its values are dropped, unless the program has the snapshot too. */
void ebbpy_drop_variables(ebbpy_variables *variables) {
    PyObject *snapshot = variables->callers_locals;
    if (snapshot && Py_REFCNT(snapshot) == 2 && caller_has_flag(CO_OPTIMIZED) && !PyErr_Occurred())
        forget_values(snapshot);
    Py_CLEAR(variables->callers_locals);
}
#endif

static PyObject *find_local(ebbpy_variables *variables, PyObject *name) {
    if (variables->locals)
        return look_up(variables->locals, name);
    if (!variables->callers_locals)
        variables->callers_locals = take_callers_locals();
    return look_up(variables->callers_locals, name);
}

static PyObject *find_in_enclosing_functions(PyObject *name) {
    PyObject *found = PyObject_CallOneArg(ebbpy_package.find_enclosed, name);
    if (found == Py_None)
        Py_CLEAR(found);
    return found;
}

PyObject *ebbpy_find_variable(ebbpy_variables *variables, PyObject *name, bool is_defined) {
    PyObject *found = find_local(variables, name);
    if (!found && !PyErr_Occurred() && !variables->locals && !is_defined &&
        caller_has_flag(CO_NESTED))
        found = find_in_enclosing_functions(name);
    if (found || PyErr_Occurred())
        return found;
    found = look_up(variables->globals ? variables->globals : PyEval_GetGlobals(), name);
    if (!found || !is_defined || variables->globals)
        return found;
    Py_DECREF(found);
    return PyErr_Format(
        PyExc_NameError,
        "the text assigns to %U, which is a global. To write to that array, say %U[...] =. "
        "For a local of the text, choose another name",
        name, name);
}
