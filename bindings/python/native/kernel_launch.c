#include "kernel_launch.h"

#include "errors.h"
#include "kernel_arguments.h"
#include "scopes.h"

#include "array/dtype.h"
#include "program/fields.h"

/* No instruction needs more of a value in memory. */
#define WIDEST_ALIGNMENT __attribute__((aligned(64)))

typedef struct {
    const ebbpy_call *call;
    ebb_internal_job job;
    ebbpy_loan *loans; /* One for each array, and then one for a reduction's result. */
    ebb_internal_reach *reaches;
    int count;
    ebbpy_scope *scope; /* A reference to that of the first scope's array, or NULL. */
} launch;

/* Says which argument an exception is about, unless it is of a kind with its own constructor. */
static bool blame(const launch *work, const char *argument) {
    const PyObject *type = PyErr_Occurred();
    if (type == PyExc_TypeError || type == PyExc_ValueError || type == PyExc_OverflowError)
        ebbpy_prefix_exception("cannot launch %s with this %s", work->job.kernel->name, argument);
    return false;
}

/* A new reference to an argument, or to a field of one. */
static PyObject *object_for(const ebbpy_call *call, const ebb_leaf *leaf) {
    const ebb_internal_field *outer = leaf->parent->field;
    if (!outer)
        return Py_NewRef(call->arguments[leaf->field - call->kernel->tables->parameters->fields]);
    PyObject *owner = object_for(call, leaf->parent);
    if (!owner)
        return NULL;
    const int index = (int)(leaf->field - outer->type->fields), count = outer->type->field_count;
    PyObject *field =
        PyTuple_CheckExact(owner) && PyTuple_GET_SIZE(owner) == count
            ? Py_NewRef(PyTuple_GET_ITEM(owner, index))
            : PyObject_CallFunction(call->kernel->field_of, "Osi", owner, leaf->field->name, count);
    Py_DECREF(owner);
    return field;
}

/* Gives the array, which is the launch's to give back, or NULL. */
static const ebb_array *borrow(launch *work, PyObject *object, ebb_dtype dtype, bool is_written) {
    ebbpy_loan *loan = &work->loans[work->count];
    if (!ebbpy_borrow_as(object, dtype, is_written, loan))
        return NULL;
    work->reaches[work->count++] =
        ebb_internal_reach_of(&loan->array, loan->array.rank, ebb_internal_size(dtype), is_written);
    if (!work->scope && ebbpy_is_array(object))
        work->scope = (ebbpy_scope *)Py_NewRef(((ebbpy_array *)object)->scope);
    return &loan->array;
}

static bool bind_array(launch *work, const ebb_leaf *leaf, PyObject *object) {
    const ebb_internal_type *declared = leaf->field->type;
    const ebb_array *array = borrow(work, object, declared->dtype, !leaf->read_only);
    if (!array)
        return false;
    ebb_internal_binding *binding = &work->job.binding;
    binding->consts = leaf->read_only;
    ebb_internal_bind_array(binding, declared->rank, work->job.form + leaf->form_offset,
                            (ebb_array *)ebb_leaf_array(leaf, work->job.arguments), array);
    ebb_internal_vet_array(binding, declared->dtype, declared->rank, array);
    return true;
}

static ebb_status bind_leaf(const ebb_leaf *leaf, void *context) {
    launch *work = context;
    if (leaf->field->is_shared)
        return EBB_OK;
    PyObject *object = object_for(work->call, leaf);
    const bool is_bound =
        object && (leaf->field->type ? bind_array(work, leaf, object)
                                     : ebbpy_store_value(object, leaf->field->value_dtype,
                                                         work->job.form + leaf->form_offset));
    Py_XDECREF(object);
    return is_bound || blame(work, ebb_leaf_path(leaf).chars) ? EBB_OK : EBB_ERROR_ARGUMENT;
}

static bool check_apart(PyObject *copied, const ebbpy_loan *other) {
    PyObject *original = other->copied ? other->copied : other->keeper;
    if (!other->is_written || !PyArray_Check(original))
        return true;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *overlap =
        numpy ? PyObject_CallMethod(numpy, "shares_memory", "OO", copied, original) : NULL;
    Py_XDECREF(numpy);
    const int answer = overlap ? PyObject_IsTrue(overlap) : -1;
    Py_XDECREF(overlap);
    if (answer == 1)
        PyErr_SetString(PyExc_ValueError, "two of them overlap, both may be written, and one has a "
                                          "layout that must be copied. Declare one const");
    return answer == 0;
}

/* Writing a copy back would undo what the kernel wrote there through another argument. */
static bool check_copies(const launch *work) {
    const ebbpy_loan *end = work->loans + work->count;
    for (const ebbpy_loan *loan = work->loans; loan < end; loan++)
        for (const ebbpy_loan *other = work->loans; loan->copied && loan->is_written && other < end;
             other++)
            if (other != loan && !check_apart(loan->copied, other))
                return blame(work, "pair of arrays");
    return true;
}

static bool may_take_long(const launch *work) {
    const ebb_internal_kernel *kernel = work->job.kernel;
    const ebb_internal_group *group = ebb_group_of(kernel);
    const int64_t *dims = work->job.box.end;
    const double items = (double)dims[0] * (double)dims[1] * (double)dims[2] *
                         (double)(group ? ebb_group_items(group) : 1);
    if (items < (double)ebb_internal_least(kernel->parallel_items, EBBPY_LONG_WORK))
        return ebbpy_may_take_long(work->loans, work->count);
    /* From that size on the library times a kernel, and what is too quick for threads is short. */
    return (work->scope && !work->scope->is_on_cpu) ||
           items >= (double)__atomic_load_n(&kernel->items_worth_threads, __ATOMIC_RELAXED);
}

/* `result` is a reduction's. If there is a `copy`, the result is downloaded to it. */
static bool submit(const launch *work, const ebb_array *result, void *copy) {
    if (!check_copies(work))
        return false;
    const ebb_internal_job *job = &work->job;
    ebb_internal_kernel *kernel = job->kernel;
    const bool are_apart = ebb_internal_are_apart(work->reaches, work->count);
    PyThreadState *released = ebbpy_release_gil_if(may_take_long(work));
    ebb_status status =
        result ? ebb_internal_submit_reduction(ebb_reducer_of(kernel), are_apart, job, result,
                                               EBB_INTERNAL_TRY, NULL)
               : ebb_internal_submit(kernel, kernel->loops[EBB_INTERNAL_BY_ROWS],
                                     ebb_group_of(kernel) ? 0 : kernel->parallel_items, are_apart,
                                     job->box, job->arguments, job->form, job->binding, NULL);
    if (status == EBB_OK && copy)
        status = ebb_download(copy, *result);
    ebbpy_restore_gil(released);
    if (status != EBB_OK)
        ebbpy_raise_last_error();
    return status == EBB_OK;
}

static PyObject *reduce_into(launch *work, PyObject *out, ebb_dtype dtype) {
    const ebb_array *result = borrow(work, out, dtype, true);
    if (!result)
        blame(work, "out");
    return result && submit(work, result, NULL) ? Py_NewRef(out) : NULL;
}

static PyObject *reduce_to_numpy(launch *work, ebb_dtype dtype) {
    char total[EBB_INTERNAL_MAX_TERM_BYTES] __attribute__((aligned(EBB_INTERNAL_MAX_TERM_BYTES)));
    const ebb_array on_host = ebb_wrap_nd((void *)total, dtype, 0, NULL);
    if (!work->scope || work->scope->is_on_cpu)
        return submit(work, &on_host, NULL) ? ebbpy_load_value(dtype, total) : NULL;
    const ebb_array on_device = ebb_cache_create_array(work->scope->cache, dtype, 0, NULL);
    if (!on_device.dtype)
        return ebbpy_raise_last_error();
    const bool has_total = submit(work, &on_device, total);
    ebb_array_destroy(on_device);
    return has_total ? ebbpy_load_value(dtype, total) : NULL;
}

/* A scope has no arrays of structs. */
static PyObject *reduce(launch *work, ebb_dtype dtype) {
    if (work->call->out)
        return reduce_into(work, work->call->out, dtype);
    if (!work->scope || ebb_dtype_kind(dtype) == EBB_INTERNAL_OPAQUE)
        return reduce_to_numpy(work, dtype);
    const ebbpy_layout scalar = ebbpy_row_major(0, NULL);
    PyObject *out = ebbpy_new_array(work->scope, dtype, &scalar);
    PyObject *result = out ? reduce_into(work, out, dtype) : NULL;
    Py_XDECREF(out);
    return result;
}

static PyObject *run(launch *work) {
    const ebb_internal_reducer *reducer = ebb_reducer_of(work->job.kernel);
    if (reducer)
        return reduce(work, reducer->dtype);
    if (work->count == 0)
        work->job.binding.stream = ebb_local_stream(NULL);
    return submit(work, NULL, NULL) ? Py_NewRef(Py_None) : NULL;
}

PyObject *ebbpy_launch(const ebbpy_call *call) {
    ebb_internal_kernel *kernel = call->kernel->tables;
    char form[kernel->form_size] WIDEST_ALIGNMENT;
    char kept[kernel->parameters->host_size + 1] WIDEST_ALIGNMENT;
    ebbpy_loan loans[call->kernel->array_count + 1];
    ebb_internal_reach reaches[call->kernel->array_count + 1];
    memset(form, 0, sizeof form);
    launch work = {
        .call = call,
        .job = {kernel, call->range, kept, form, ebb_internal_start_binding(false, NULL)},
        .loans = loans,
        .reaches = reaches};
    /* The inline paths know of bounds checks only from the macros of the file that they are in. */
    work.job.binding.needs_care = kernel->checks_bounds;
    PyObject *result =
        ebb_each_leaf(kernel->parameters, bind_leaf, &work) == EBB_OK ? run(&work) : NULL;
    if (!ebbpy_give_back(loans, work.count, result))
        Py_CLEAR(result);
    Py_XDECREF(work.scope);
    return result;
}
