/* The arguments of evaluate, and the variables that its text names. */
#include "evaluate.h"

#include "errors.h"
#include "formula.h"
#include "variables.h"

/* Those that may come by position are first, in numexpr's order. The last few are numexpr's too,
 * and change no value. */
enum {
    TEXT,
    LOCAL_DICT,
    GLOBAL_DICT,
    OUT,
    ORDER,
    CASTING,
    POSITIONAL_COUNT
};
static const char *const option_spellings[] = {
    "ex",      "local_dict", "global_dict",   "out",          "order",
    "casting", "sanitize",   "disable_cache", "optimization", "truediv"};
enum {
    OPTION_COUNT = sizeof option_spellings / sizeof *option_spellings
};
static PyObject *option_names[OPTION_COUNT];

typedef struct {
    PyObject *options[OPTION_COUNT]; /* NULL if absent or None. */
    PyObject *keyword_names;
    PyObject *const *keyword_values;
    int keyword_count;
    bool is_keyword_used[EBBPY_MOST_NAMES];
    bool is_option[EBBPY_MOST_NAMES]; /* Likewise by keyword. */
    ebbpy_variables variables;
} call;

static int find_keyword(const call *given, PyObject *interned) {
    for (int i = 0; i < given->keyword_count; i++) {
        PyObject *name = PyTuple_GET_ITEM(given->keyword_names, i);
        if (name == interned ||
            (!PyUnicode_CHECK_INTERNED(name) && PyUnicode_Compare(name, interned) == 0))
            return i;
    }
    return -1;
}

static bool refuse_arguments(void) {
    PyErr_SetString(
        PyExc_TypeError,
        "evaluate takes a str, and then its operands by name: evaluate('a + b', a=x, b=y)");
    return false;
}

static bool read_options(call *given, PyObject *const *arguments, Py_ssize_t count) {
    if (count > POSITIONAL_COUNT || given->keyword_count > EBBPY_MOST_NAMES)
        return refuse_arguments();
    memset(given->is_keyword_used, 0, (size_t)given->keyword_count);
    memset(given->is_option, 0, (size_t)given->keyword_count);
    for (int option = 0; option < OPTION_COUNT; option++) {
        const int keyword = option < count ? -1 : find_keyword(given, option_names[option]);
        PyObject *value = option < count ? arguments[option]
                          : keyword >= 0 ? given->keyword_values[keyword]
                                         : Py_None;
        given->options[option] = value == Py_None ? NULL : value;
        if (keyword >= 0)
            given->is_option[keyword] = true;
    }
    if (!given->options[TEXT] || !PyUnicode_Check(given->options[TEXT]))
        return refuse_arguments();
    given->variables =
        (ebbpy_variables){given->options[LOCAL_DICT], .globals = given->options[GLOBAL_DICT]};
    for (int option = LOCAL_DICT; option <= GLOBAL_DICT; option++) {
        PyObject *names = given->options[option];
        if (names && !PyDict_Check(names) &&
            (PyArray_Check(names) || ebbpy_is_array(names) || !PyMapping_Check(names))) {
            PyErr_Format(PyExc_TypeError,
                         "%U must be a dict, and its type is %s. Pass operands by name: "
                         "evaluate('a + b', a=x, b=y)",
                         option_names[option], Py_TYPE(names)->tp_name);
            return false;
        }
    }
    return true;
}

/* An option is no operand, but for `out` among statements, which have no use for that option. */
static PyObject *find_variable(call *given, PyObject *formula, int name) {
    PyObject *variable = ebbpy_name_field(formula, name, EBBPY_VARIABLE);
    if (variable == option_names[OUT] && given->options[OUT] &&
        ebbpy_statement_count(formula) > 0) {
        PyObject *operand = given->options[OUT];
        given->options[OUT] = NULL;
        return Py_NewRef(operand);
    }
    const int keyword = find_keyword(given, variable);
    if (keyword < 0 || given->is_option[keyword])
        return ebbpy_find_variable(&given->variables, variable,
                                   ebbpy_name_field(formula, name, EBBPY_IS_DEFINED) == Py_True);
    given->is_keyword_used[keyword] = true;
    return Py_NewRef(given->keyword_values[keyword]);
}

static PyObject *find_value(call *given, PyObject *formula, int name) {
    PyObject *variable = ebbpy_name_field(formula, name, EBBPY_VARIABLE);
    PyObject *attributes = ebbpy_name_field(formula, name, EBBPY_ATTRIBUTES);
    PyObject *value = find_variable(given, formula, name);
    for (Py_ssize_t i = 0; value && i < PyTuple_GET_SIZE(attributes); i++)
        Py_SETREF(value, PyObject_GetAttr(value, PyTuple_GET_ITEM(attributes, i)));
    if ((value && value != Py_None) || PyErr_Occurred())
        return value;
    const bool is_none = value;
    Py_XDECREF(value);
    if (ebbpy_name_field(formula, name, EBBPY_IS_DEFINED) == Py_True ||
        ebbpy_name_field(formula, name, EBBPY_IS_CONSTANT) == Py_True)
        Py_RETURN_NONE;
    if (is_none)
        return PyErr_Format(PyExc_TypeError, "the operand %s is None",
                            PyBytes_AS_STRING(ebbpy_name_field(formula, name, EBBPY_SPELLING)));
    return PyErr_Format(PyExc_NameError,
                        "name %R is not defined. Pass it as %U=..., or in local_dict", variable,
                        variable);
}

static PyObject *find_values(call *given, PyObject *formula) {
    PyObject *values = PyTuple_New(ebbpy_name_count(formula));
    for (int name = 0; values && name < ebbpy_name_count(formula); name++) {
        PyObject *value = find_value(given, formula, name);
        if (value)
            PyTuple_SET_ITEM(values, name, value);
        else
            Py_CLEAR(values);
    }
    ebbpy_drop_variables(&given->variables);
    for (int i = 0; values && i < given->keyword_count; i++) {
        if (given->is_keyword_used[i] || given->is_option[i])
            continue;
        PyErr_Format(PyExc_TypeError,
                     "the keyword %R is unused. Leave it out, or name it in the text",
                     PyTuple_GET_ITEM(given->keyword_names, i));
        Py_CLEAR(values);
    }
    return values;
}

static bool has_too_many_axes(PyObject *value) {
    return value && PyArray_Check(value) && PyArray_NDIM((PyArrayObject *)value) > EBB_MAX_RANK;
}

static PyObject *or_none(PyObject *object) {
    return object ? object : Py_None;
}

/* One call of the library is enough, unless the result needs another type, order or rank. */
static PyObject *run(ebbpy_scope *scope, PyObject *formula, PyObject *values,
                     PyObject *const options[]) {
    bool needs_steps = options[ORDER] || options[CASTING] || has_too_many_axes(options[OUT]);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(values); i++)
        needs_steps |= has_too_many_axes(PyTuple_GET_ITEM(values, i));
    if (!needs_steps) {
        PyObject *result = ebbpy_run_formula(scope, formula, values, options[OUT]);
        if (result || !options[OUT] || !PyErr_ExceptionMatches(ebbpy_loss_error))
            return result;
        PyErr_Clear();
    }
    return PyObject_CallFunctionObjArgs(ebbpy_package.evaluate_in_steps, or_none((PyObject *)scope),
                                        formula, values, or_none(options[OUT]),
                                        or_none(options[ORDER]), or_none(options[CASTING]), NULL);
}

static ebbpy_scope *as_scope(PyObject *object) {
    return PyObject_TypeCheck(object, &ebbpy_scope_type) ? (ebbpy_scope *)object : NULL;
}

PyObject *ebbpy_evaluate(PyObject *self, PyObject *const *arguments, Py_ssize_t count,
                         PyObject *keyword_names) {
    call given;
    given.keyword_names = keyword_names;
    given.keyword_values = arguments + count;
    given.keyword_count = keyword_names ? (int)PyTuple_GET_SIZE(keyword_names) : 0;
    if (!read_options(&given, arguments, count))
        return NULL;
    PyObject *formula = PyObject_CallOneArg(ebbpy_package.read_formula, given.options[TEXT]);
    PyObject *values = formula ? find_values(&given, formula) : NULL;
    PyObject *result = values ? run(as_scope(self), formula, values, given.options) : NULL;
    Py_XDECREF(values);
    Py_XDECREF(formula);
    return result;
}

static PyObject *run_formula(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *scope, *formula, *values, *out;
    if (!PyArg_ParseTuple(arguments, "OO!O!O", &scope, &PyTuple_Type, &formula, &PyTuple_Type,
                          &values, &out))
        return NULL;
    return ebbpy_run_formula(as_scope(scope), formula, values, out == Py_None ? NULL : out);
}

PyDoc_STRVAR(
    about_evaluate,
    "evaluate(text, /, local_dict=None, global_dict=None, out=None, order='K', "
    "casting='same_kind', **operands)\n"
    "--\n\n"
    "Computes NumPy's arithmetic in one pass over memory, on all cores.\n\n"
    "    evaluate('a + k * sin(b)')                  # a new array\n"
    "    evaluate('sum(a * a, axis=0)', a=x, out=y)  # writes to y, and gives it\n"
    "    evaluate('x += alpha * p; r -= alpha * q')  # writes to x and r, and gives None\n\n"
    "A name is a keyword, or else a key of local_dict or global_dict. Those default to the\n"
    "caller's variables. If an operand is a scope's array, so is the result.");

bool ebbpy_add_evaluate(PyObject *module) {
    static PyMethodDef functions[] = {
        {"evaluate", EBBPY_METHOD(ebbpy_evaluate), METH_FASTCALL | METH_KEYWORDS, about_evaluate},
        {"run_formula", run_formula, METH_VARARGS, NULL},
        {NULL, NULL, 0, NULL},
    };
    for (int option = 0; option < OPTION_COUNT; option++) {
        option_names[option] = PyUnicode_InternFromString(option_spellings[option]);
        if (!option_names[option])
            return false;
    }
    return PyModule_AddFunctions(module, functions) == 0 &&
           PyModule_AddIntConstant(module, "MOST_NAMES", EBBPY_MOST_NAMES) == 0 &&
           PyModule_AddIntConstant(module, "MAX_RANK", EBB_MAX_RANK) == 0;
}
