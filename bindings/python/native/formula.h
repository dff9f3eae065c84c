/* The fields of the named tuples in _formula.py, which has their meanings. */
#ifndef EBBPY_FORMULA_H
#define EBBPY_FORMULA_H

#include "module.h"

/* In a Formula. */
enum {
    EBBPY_TEXT,
    EBBPY_STATEMENT_COUNT,
    EBBPY_NAMES
};

/* In a Name. */
enum {
    EBBPY_SPELLING,
    EBBPY_VARIABLE,
    EBBPY_ATTRIBUTES,
    EBBPY_IS_WRITTEN,
    EBBPY_IS_INDEX,
    EBBPY_IS_DEFINED,
    EBBPY_IS_CONSTANT
};

/* No formula has more names. */
#define EBBPY_MOST_NAMES 320

static inline int ebbpy_name_count(PyObject *formula) {
    return (int)PyTuple_GET_SIZE(PyTuple_GET_ITEM(formula, EBBPY_NAMES));
}

static inline PyObject *ebbpy_name_field(PyObject *formula, int name, int field) {
    return PyTuple_GET_ITEM(PyTuple_GET_ITEM(PyTuple_GET_ITEM(formula, EBBPY_NAMES), name), field);
}

static inline long ebbpy_statement_count(PyObject *formula) {
    return PyLong_AsLong(PyTuple_GET_ITEM(formula, EBBPY_STATEMENT_COUNT));
}

#endif
