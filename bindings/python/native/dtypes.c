#include "dtypes.h"

/* By NumPy's numbers for them. */
static const ebb_dtype dtypes[] = {
    [NPY_BOOL] = EBB_BOOL,    [NPY_BYTE] = EBB_I8,       [NPY_UBYTE] = EBB_U8,
    [NPY_SHORT] = EBB_I16,    [NPY_USHORT] = EBB_U16,    [NPY_INT] = EBB_I32,
    [NPY_UINT] = EBB_U32,     [NPY_LONG] = EBB_I64,      [NPY_ULONG] = EBB_U64,
    [NPY_LONGLONG] = EBB_I64, [NPY_ULONGLONG] = EBB_U64, [NPY_FLOAT] = EBB_F32,
    [NPY_DOUBLE] = EBB_F64,   [NPY_CFLOAT] = EBB_C64,    [NPY_CDOUBLE] = EBB_C128,
    [NPY_HALF] = EBB_F16,
};

ebb_dtype ebbpy_dtype_from_numpy(PyArray_Descr *type) {
    if (type->type_num >= 0 && type->type_num <= NPY_HALF && dtypes[type->type_num])
        return dtypes[type->type_num];
    if (strcmp(type->typeobj->tp_name, "ml_dtypes.bfloat16") == 0)
        return EBB_BF16;
    PyErr_Format(PyExc_TypeError,
                 "ebbpool has no element type %S. Convert the array to bools, integers, "
                 "or floats or complex numbers of up to 64 bits a part",
                 type);
    return 0;
}

PyArray_Descr *ebbpy_dtype_to_numpy(ebb_dtype dtype) {
    for (int number = 0; number <= NPY_HALF; number++)
        if (dtypes[number] == dtype)
            return PyArray_DescrFromType(number);
    PyArray_Descr *found = NULL;
    PyObject *name = PyUnicode_FromString("bfloat16");
    if (name && !PyArray_DescrConverter(name, &found))
        PyErr_SetString(PyExc_TypeError,
                        "NumPy has no bfloat16. Import ml_dtypes, or convert it with f32(...)");
    Py_XDECREF(name);
    return found;
}
