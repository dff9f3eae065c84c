/* The exported calls of expressions: checking the operands, and ordering their streams. */
#include "expr/names.h"
#include "expr/plan_cache.h"
#include "expr/run.h"
#include "expr/short_run.h"
#include "ops/operation.h"

#include <string.h>

/* For the names of a list, together. */
#define MOST_NAME_BYTES 4096

static ebb_text name_of(const ebb_request *request, int operand) {
    ebb_word spellings[EBB_MOST_OPERANDS];
    ebb_text name = {""};
    ebb_find_spellings(request, spellings);
    if (operand == EBB_OUT)
        ebb_text_append(&name, request->form == EBB_EVAL ? "the result" : "out");
    else if (spellings[operand].length > 0)
        ebb_text_append(&name, "%.*s", spellings[operand].length, spellings[operand].start);
    else
        ebb_text_append(&name, "$%d", operand + 1);
    return name;
}

/* The operands in their order, and then `out`. */
static int next_operand(const ebb_request *request, int number) {
    return number < EBB_OUT && number + 1 == request->call->count ? EBB_OUT : number + 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first two arguments are names. */
#define EACH_ARRAY(array, number, request)                          \
    for (int number = next_operand(request, -1); number <= EBB_OUT; \
         number = next_operand(request, number))                    \
        for (const ebb_array *array = ebb_array_of_operand(request, number); array; array = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_number_type(ebb_dtype dtype) {
    return dtype == EBB_F64 || dtype == EBB_I64 || dtype == EBB_U64 || dtype == EBB_BOOL ||
           dtype == EBB_C128;
}

static ebb_status check_operands(const ebb_request *request) {
    for (int i = 0; i < request->call->count; i++)
        if (!request->call->operands[i].array && !is_number_type(request->call->operands[i].dtype))
            return ebb_fail(
                EBB_ERROR_ARGUMENT,
                "%s is neither an array nor a number of type bool, i64, u64, f64 or c128",
                name_of(request, i).chars);
    EACH_ARRAY (array, number, request) {
        const ebb_status status = ebb_array_check(array);
        if (status != EBB_OK)
            return ebb_explain(status, "%s", name_of(request, number).chars);
    }
    return EBB_OK;
}

static ebb_status check_targets(const ebb_run *run) {
    for (int i = 0; i < run->plan->expression.view_count; i++) {
        const ebb_view *view = ebb_view_of(run, i);
        if (view->last_written && run->views[i].dtype &&
            ebb_array_check_writable(ebb_array_of_operand(run->request, view->operand)) != EBB_OK)
            return ebb_point_at(run->request->call->text, view->span);
    }
    return EBB_OK;
}

static ebb_status check_doubles(const ebb_run *run, const ebb_device *device) {
    if (!run->plan->first_double || ebb_is_supported(device, EBB_F64))
        return EBB_OK;
    return ebb_fail_at(
        run->request->call->text, run->plan->first_double->span, EBB_ERROR_UNSUPPORTED,
        "by NumPy's rules this is an f64, and %s has none. Put an operand in f32(...)",
        device->name);
}

static bool is_target(const ebb_run *run, int operand) {
    for (int i = 0; i < run->plan->expression.view_count; i++)
        if (ebb_view_of(run, i)->operand == operand && ebb_view_of(run, i)->last_written)
            return true;
    return false;
}

__attribute__((cold)) static ebb_status explain_devices(const ebb_request *request,
                                                        ebb_status status) {
    ebb_text places = {""};
    EACH_ARRAY (array, number, request)
        ebb_text_append(&places, "%s%s is on %s", places.chars[0] ? ", " : "",
                        name_of(request, number).chars, ebb_array_stream_of(array)->device->name);
    return ebb_explain(status, "%s", places.chars);
}

__attribute__((noinline)) static ebb_status execute_across_streams(ebb_run *run) {
    const int most = run->request->call->count + 1;
    ebb_named_array arrays[most];
    ebb_operation operation = {"order its streams", .long_list = arrays};
    for (int takes_targets = 1; takes_targets >= 0; takes_targets--) {
        EACH_ARRAY (array, number, run->request) {
            if (is_target(run, number) == takes_targets)
                arrays[operation.long_count++] =
                    (ebb_named_array){takes_targets ? "a target" : "an operand", array};
        }
        operation.outputs += takes_targets * operation.long_count;
    }
    const ebb_status checked = ebb_operation_check(&operation);
    if (checked != EBB_OK)
        return explain_devices(run->request, checked);
    EBB_TRY(ebb_operation_start(&operation));
    run->stream = operation.stream;
    const ebb_status status = ebb_execute(run), ordered = ebb_operation_end(&operation, EBB_OK);
    return status != EBB_OK ? status : ordered;
}

static ebb_status make_result(ebb_result_source *from, ebb_dtype dtype, const ebb_shape *shape) {
    ebb_call_maker(from, dtype, shape->rank, shape->dims);
    const ebb_array *made = from->made;
    if (!made->dtype)
        return ebb_fail(EBB_ERROR_MEMORY, "the maker gave no array for its result");
    EBB_TRY(ebb_array_check_writable(made));
    if (made->dtype == dtype && made->rank == shape->rank &&
        memcmp(made->dims, shape->dims, (size_t)shape->rank * sizeof *shape->dims) == 0)
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT, "the maker gave %s, and was asked for %s",
                    ebb_array_text(made).chars,
                    ebb_shape_text(dtype, shape->rank, shape->dims).chars);
}

static ebb_status acquire_result(ebb_run *run, ebb_result_source *from) {
    const ebb_dtype dtype = run->plan->expression.result_dtype;
    if (from->make)
        EBB_TRY(make_result(from, dtype, &run->result));
    else
        *from->made = ebb_internal_acquire(from->scope, dtype, run->result.rank, run->result.dims,
                                           EBB_INTERNAL_TRY, from->site);
    if (!from->made->dtype)
        return ebb_last_status();
    run->request->out = from->made;
    for (int i = 0; i < run->plan->expression.view_count; i++)
        if (ebb_view_of(run, i)->operand == EBB_OUT)
            run->views[i] = *from->made;
    return EBB_OK;
}

static ebb_status run_plan(ebb_plan *plan, ebb_request *request, ebb_result_source *from) {
    EBB_DECLARE_RUN(run, plan, request);
    EBB_TRY(ebb_compute_numbers(&run));
    EBB_TRY(ebb_select_views(&run));
    EBB_TRY(check_targets(&run));
    EBB_TRY(ebb_find_shapes(&run));
    EACH_ARRAY (array, number, request)
        EBB_TRY(check_doubles(&run, ebb_array_stream_of(array)->device));
    if (from)
        EBB_TRY(acquire_result(&run, from));
    EACH_ARRAY (array, number, request) {
        if (run.stream && run.stream != ebb_array_stream_of(array))
            return execute_across_streams(&run);
        run.stream = ebb_array_stream_of(array);
    }
    EBB_TRY(ebb_device_check_reachable(run.stream->device));
    return ebb_execute(&run);
}

EBB_INTERNAL_INLINE bool run_if_short(ebb_plan *plan, ebb_request *request,
                                      ebb_result_source *from) {
    return plan->short_view_count > 0 && ebb_run_short(plan, request, from);
}

static ebb_status evaluate(ebb_request *request, ebb_plan *plan, ebb_result_source *from) {
    if (!request->call->text)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the text is NULL");
    EBB_TRY(check_operands(request));
    if (!plan) {
        EBB_TRY(ebb_find_plan(request, &plan));
        if (run_if_short(plan, request, from))
            return EBB_OK;
    }
    return run_plan(plan, request, from);
}

/* Nothing says which arrays a text that is wrong would have written, so all get the failure. A call
 * that gives an array reports its failure by that. */
__attribute__((cold)) static ebb_status conclude(const ebb_request *request, ebb_status status) {
    ebb_prefix_error(NULL, "cannot evaluate the expression");
    if (request->form == EBB_EVAL)
        return status;
    ebb_stream *stuck = NULL;
    EACH_ARRAY (array, number, request) {
        if (number == EBB_OUT || !request->out || !ebb_array_lives(request->out))
            ebb_array_share_failure(array, &stuck);
    }
    ebb_failure_shared(stuck);
    return status;
}

__attribute__((noinline)) static ebb_status
evaluate_and_conclude(ebb_request *request, ebb_plan *plan, ebb_result_source *from) {
    const ebb_status status = evaluate(request, plan, from);
    return status == EBB_OK ? EBB_OK : conclude(request, status);
}

EBB_INTERNAL_INLINE ebb_status answer(ebb_request request, ebb_result_source *from) {
    ebb_plan *plan = ebb_recall_plan(&request);
    if (plan && run_if_short(plan, &request, from))
        return EBB_OK;
    return evaluate_and_conclude(&request, plan, from);
}

ebb_array ebb_internal_eval(ebb_scope scope, const char *site, const ebb_internal_call *call) {
    ebb_array result;
    const ebb_status status = answer((ebb_request){EBB_EVAL, .call = call},
                                     &(ebb_result_source){scope, site, .made = &result});
    return status == EBB_OK ? result : ebb_result_or_raise(status, &result, site);
}

ebb_status ebb_internal_eval_into(const ebb_array *out, const ebb_internal_call *call) {
    return answer((ebb_request){EBB_EVAL_INTO, call, .out = out}, NULL);
}

ebb_status ebb_internal_assign(const ebb_internal_call *call) {
    return answer((ebb_request){EBB_ASSIGN, .call = call}, NULL);
}

static ebb_status join_names(ebb_internal_call *call, const char *const *names, char *joined) {
    for (int i = 0; names && i < call->count; i++) {
        const char *name = names[i] ? names[i] : "";
        const size_t size = strnlen(name, MOST_NAME_BYTES) + 1;
        if (call->spellings_length + size > MOST_NAME_BYTES)
            return ebb_fail(EBB_ERROR_ARGUMENT,
                            "its names take over %d bytes. Shorten them, or use $1, $2 and so on",
                            MOST_NAME_BYTES);
        memcpy(joined + call->spellings_length, name, size);
        call->spellings_length += size;
    }
    return EBB_OK;
}

static ebb_status evaluate_list(ebb_request request, ebb_internal_call call,
                                const char *const *names, ebb_result_source *from) {
    char joined[MOST_NAME_BYTES];
    call.spellings = joined;
    request.call = &call;
    request.has_list_of_names = true;
    const int count = call.count;
    if (count >= 0 && count <= EBB_MOST_OPERANDS && (count == 0 || call.operands))
        return join_names(&call, names, joined) == EBB_OK ? answer(request, from)
                                                          : conclude(&request, EBB_ERROR_ARGUMENT);
    call.count = 0;
    return conclude(
        &request,
        call.operands
            ? ebb_fail(EBB_ERROR_ARGUMENT,
                       "it has %d operands, and the limit is %d. Split it into several calls",
                       count, EBB_MOST_OPERANDS)
            : ebb_fail(EBB_ERROR_ARGUMENT, "the list of operands is NULL"));
}

ebb_array ebb_try_eval_list(ebb_scope scope, const char *text, int count, const char *const *names,
                            const ebb_operand *operands) {
    ebb_array result;
    const ebb_status status = evaluate_list((ebb_request){.form = EBB_EVAL},
                                            (ebb_internal_call){.text = text, count, operands},
                                            names, &(ebb_result_source){scope, .made = &result});
    return status == EBB_OK ? result : (ebb_array){0};
}

ebb_status ebb_eval_list_with(ebb_array_maker *make, void *context, const char *text, int count,
                              const char *const *names, const ebb_operand *operands) {
    if (!make)
        return ebb_fail(EBB_ERROR_ARGUMENT, "cannot evaluate the expression: the maker is NULL");
    ebb_array result;
    return evaluate_list((ebb_request){.form = EBB_EVAL},
                         (ebb_internal_call){.text = text, count, operands}, names,
                         &(ebb_result_source){.made = &result, make, context});
}

ebb_status ebb_eval_list_into(ebb_array out, const char *text, int count, const char *const *names,
                              const ebb_operand *operands) {
    return evaluate_list((ebb_request){EBB_EVAL_INTO, .out = &out},
                         (ebb_internal_call){.text = text, count, operands}, names, NULL);
}

ebb_status ebb_assign_list(const char *text, int count, const char *const *names,
                           const ebb_operand *operands) {
    return evaluate_list((ebb_request){.form = EBB_ASSIGN},
                         (ebb_internal_call){.text = text, count, operands}, names, NULL);
}
