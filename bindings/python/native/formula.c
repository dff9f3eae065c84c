/* Running a formula on Python's values. */
#include "formula.h"

#include "arrays.h"
#include "errors.h"
#include "evaluate.h"
#include "results.h"

#define MOST_OPERANDS 64

typedef struct {
    ebbpy_scope *scope; /* NULL if the result is NumPy's. */
    int count;
    const char *names[MOST_OPERANDS];
    ebb_operand operands[MOST_OPERANDS];
    int loan_count;
    ebbpy_loan loans[MOST_OPERANDS + 1]; /* The result's comes last. */
    PyObject *result;
    PyThreadState *released;
} evaluation;

static bool read_integer(PyObject *integer, ebb_operand *operand) {
    int overflow;
    *operand = (ebb_operand){.dtype = EBB_I64,
                             {.integer = PyLong_AsLongLongAndOverflow(integer, &overflow)}};
    if (overflow)
        *operand = (ebb_operand){.dtype = EBB_U64, {.natural = PyLong_AsUnsignedLongLong(integer)}};
    if (!overflow || !PyErr_Occurred())
        return true;
    PyErr_SetString(PyExc_OverflowError, "a Python integer has over 64 bits. Pass it as a float");
    return false;
}

/* NumPy's scalars have a type of their own, even those that subclass Python's. */
static bool is_weak(PyObject *value) {
    if (PyArray_CheckExact(value))
        return false;
    return PyFloat_CheckExact(value) || PyLong_Check(value) ||
           ((PyFloat_Check(value) || PyComplex_Check(value)) && !PyArray_IsScalar(value, Generic));
}

static bool read_number(PyObject *value, ebb_operand *operand) {
    if (PyFloat_Check(value))
        *operand = (ebb_operand){.dtype = EBB_F64, {.real = PyFloat_AS_DOUBLE(value)}};
    else if (PyBool_Check(value))
        *operand = (ebb_operand){.dtype = EBB_BOOL, {.truth = value == Py_True}};
    else if (PyComplex_Check(value))
        *operand = (ebb_operand){.dtype = EBB_C128,
                                 {{PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value)}}};
    else {
        PyObject *integer = PyNumber_Index(value);
        const bool fits = integer && read_integer(integer, operand);
        Py_XDECREF(integer);
        return fits;
    }
    return true;
}

static const ebb_array *borrow(evaluation *work, PyObject *value, bool is_written) {
    ebbpy_loan *loan = &work->loans[work->loan_count];
    if (!ebbpy_borrow(value, is_written, loan))
        return NULL;
    work->loan_count++;
    return &loan->array;
}

/* Puts the operand's name before the message of a TypeError. */
static const ebb_array *borrow_named(evaluation *work, const char *name, PyObject *value,
                                     bool is_written) {
    const ebb_array *array = borrow(work, value, is_written);
    if (!array && PyErr_Occurred() == PyExc_TypeError)
        ebbpy_prefix_exception("%s (%s)", name, Py_TYPE(value)->tp_name);
    return array;
}

/* NumPy's scalars go to a device by themselves. Its arrays are too costly to copy unasked. */
static const ebb_array *borrow_operand(evaluation *work, const char *name, PyObject *value,
                                       bool is_written) {
    if (!work->scope || work->scope->is_on_cpu || ebbpy_is_array(value))
        return borrow_named(work, name, value, is_written);
    if (is_written || !PyArray_CheckScalar(value)) {
        PyErr_Format(PyExc_TypeError,
                     "%s (%s) is no array of a scope, as it must be on a device. Copy it with the "
                     "scope's asarray",
                     name, Py_TYPE(value)->tp_name);
        return NULL;
    }
    PyObject *uploaded = PyObject_CallMethod((PyObject *)work->scope, "asarray", "O", value);
    const ebb_array *array = uploaded ? borrow(work, uploaded, false) : NULL;
    Py_XDECREF(uploaded);
    return array;
}

static bool add_operand(evaluation *work, PyObject *formula, int name, PyObject *value) {
    if (work->count == MOST_OPERANDS) {
        PyErr_Format(PyExc_ValueError, "the text has over %d operands. Split it into several calls",
                     MOST_OPERANDS);
        return false;
    }
    const char *spelling = PyBytes_AS_STRING(ebbpy_name_field(formula, name, EBBPY_SPELLING));
    const bool is_written = ebbpy_name_field(formula, name, EBBPY_IS_WRITTEN) == Py_True;
    const bool is_index = ebbpy_name_field(formula, name, EBBPY_IS_INDEX) == Py_True &&
                          PyArray_IsScalar(value, Integer);
    ebb_operand *operand = &work->operands[work->count];
    work->names[work->count++] = spelling;
    if (!is_written && (is_index || is_weak(value)))
        return read_number(value, operand);
    *operand = (ebb_operand){.array = borrow_operand(work, spelling, value, is_written)};
    return operand->array;
}

static ebb_array make_result(void *context, ebb_dtype dtype, int rank, const int64_t *dims) {
    evaluation *work = context;
    work->result = ebbpy_new_result(work->scope, work->loans, work->loan_count, dtype, rank, dims);
    const ebb_array *made = work->result ? borrow(work, work->result, true) : NULL;
    if (!made)
        return (ebb_array){0};
    work->released = ebbpy_release_gil_if(ebbpy_may_take_long(work->loans, work->loan_count));
    return *made;
}

/* The library cannot see that a copy overlaps another operand. */
static bool check_copies(const evaluation *work, PyObject *formula, PyObject *values) {
    bool has_copies = false;
    for (int i = 0; i < work->loan_count; i++)
        has_copies |= work->loans[i].copied != NULL;
    if (!has_copies || ebbpy_statement_count(formula) < 2)
        return true;
    PyObject *answer =
        PyObject_CallFunctionObjArgs(ebbpy_package.check_copies, formula, values, NULL);
    Py_XDECREF(answer);
    return answer;
}

static bool call_library(evaluation *work, PyObject *formula, PyObject *out) {
    const char *text = PyBytes_AS_STRING(PyTuple_GET_ITEM(formula, EBBPY_TEXT));
    const bool has_statements = ebbpy_statement_count(formula) > 0;
    ebb_status status;
    if (has_statements || out) {
        const ebb_array *target = out ? borrow_operand(work, "out", out, true) : NULL;
        if (out && !target)
            return false;
        work->result = Py_NewRef(out ? out : Py_None);
        work->released = ebbpy_release_gil_if(ebbpy_may_take_long(work->loans, work->loan_count));
        status = target
                     ? ebb_eval_list_into(*target, text, work->count, work->names, work->operands)
                     : ebb_assign_list(text, work->count, work->names, work->operands);
    } else {
        status =
            ebb_eval_list_with(make_result, work, text, work->count, work->names, work->operands);
    }
    ebbpy_restore_gil(work->released);
    if (status != EBB_OK && !PyErr_Occurred())
        ebbpy_raise_last_error();
    return status == EBB_OK;
}

static ebbpy_scope *find_scope(PyObject *values, PyObject *out) {
    if (out && ebbpy_is_array(out))
        return ((ebbpy_array *)out)->scope;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(values); i++)
        if (ebbpy_is_array(PyTuple_GET_ITEM(values, i)))
            return ((ebbpy_array *)PyTuple_GET_ITEM(values, i))->scope;
    return NULL;
}

PyObject *ebbpy_run_formula(ebbpy_scope *scope, PyObject *formula, PyObject *values,
                            PyObject *out) {
    if (out && ebbpy_statement_count(formula) > 0)
        return PyErr_Format(PyExc_TypeError,
                            "statements write to their own targets. Leave out out=");
    evaluation work;
    work.scope = scope ? scope : find_scope(values, out);
    work.count = work.loan_count = 0;
    work.result = NULL;
    work.released = NULL;
    bool is_well = true;
    for (int name = 0; is_well && name < PyTuple_GET_SIZE(values); name++)
        if (PyTuple_GET_ITEM(values, name) != Py_None)
            is_well = add_operand(&work, formula, name, PyTuple_GET_ITEM(values, name));
    is_well = is_well && check_copies(&work, formula, values) && call_library(&work, formula, out);
    if (!ebbpy_give_back(work.loans, work.loan_count, is_well))
        Py_CLEAR(work.result);
    const bool is_new = work.result && !out && PyArray_Check(work.result);
    return is_new ? PyArray_Return((PyArrayObject *)work.result) : work.result;
}
