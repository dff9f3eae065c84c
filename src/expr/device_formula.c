#include "expr/device_formula.h"

#include "expr/device_text.h"
#include "expr/promotion.h"
#include "loops/device.h"
#include "loops/generate.h"

#include <stdlib.h>
#include <string.h>

/* So many literal floats are arguments, so that texts which differ only in those share a kernel.
 * Any more would crowd out the arrays. A compiler gains from knowing an integer, as in x % 8. */
#define MOST_LITERAL_ARGUMENTS 16

typedef struct {
    char name[8];
    uint16_t node; /* Of a number. */
} parameter_details;

/* One allocation, which ends in its parameters and then the details of each. */
typedef struct ebb_device_formula {
    struct ebb_device_formula *next; /* Of the same plan, for other repeating views. */
    ebb_view_set repeating;
    ebb_formula formula;
    ebb_fold fold;
    parameter_details *details;
    ebb_parameter parameters[];
} device_formula;

static bool start_alike(const ebb_expression *all, const ebb_view *a, const ebb_view *b) {
    if (a->operand != b->operand || a->rank != b->rank || ebb_is_index(a) ||
        !a->last_written != !b->last_written)
        return false;
    /* A slice in steps of one keeps the strides, so only the other subscripts must agree. */
    const ebb_subscript *next[] = {all->subscripts + a->first_subscript,
                                   all->subscripts + b->first_subscript};
    const ebb_subscript *end[] = {next[0] + a->subscripts, next[1] + b->subscripts};
    for (;; next[0]++, next[1]++) {
        for (int i = 0; i < 2; i++)
            while (next[i] < end[i] && next[i]->kind == EBB_SLICE && next[i]->step == EBB_NO_NODE)
                next[i]++;
        if (next[0] == end[0] || next[1] == end[1])
            return next[0] == end[0] && next[1] == end[1];
        if (next[0]->kind != next[1]->kind || next[0]->axis != next[1]->axis ||
            next[0]->step != next[1]->step)
            return false;
    }
}

/* The place, among the views of the points, of the first one that is spelled alike. */
static int leader_of(const ebb_run *run, int place) {
    const ebb_view_list *list = &run->plan->views[EBB_AT_POINTS];
    const bool may_follow = !run->request->special || !run->request->special->has_unlike_views;
    for (int earlier = 0; may_follow && earlier < place; earlier++)
        if (start_alike(&run->plan->expression, ebb_view_of(run, list->views[earlier]),
                        ebb_view_of(run, list->views[place])))
            return earlier;
    return place;
}

bool ebb_has_unlike_views(const ebb_run *run, bool has_detours) {
    const ebb_view_list *list = &run->plan->views[EBB_AT_POINTS];
    for (int place = 1; place < list->count; place++) {
        const int leader = list->views[leader_of(run, place)], own = list->views[place];
        if (leader != own && ((has_detours && ebb_view_of(run, own)->last_written) ||
                              !ebb_have_same_dims(&run->views[leader], &run->views[own])))
            return true;
    }
    return false;
}

static ebb_parameter *add_parameter(device_formula *made, ebb_role role, ebb_dtype dtype,
                                    char letter, int number) {
    const int place = made->formula.arrays + made->formula.numbers;
    *(letter == 'v' ? &made->formula.arrays : &made->formula.numbers) += 1;
    made->details[place].node = (uint16_t)number;
    snprintf(made->details[place].name, sizeof made->details->name, "%c%hu", letter,
             (uint16_t)number);
    made->parameters[place] =
        (ebb_parameter){role, .dtype = dtype == EBB_BOOL ? EBB_U8 : dtype, ebb_spelled_dtype(dtype),
                        .name = made->details[place].name};
    return &made->parameters[place];
}

static void add_views(device_formula *made, const ebb_run *run, ebb_stage stage) {
    const ebb_view_list *list = &run->plan->views[stage];
    for (int place = 0; place < list->count; place++) {
        const int number = list->views[place];
        const ebb_view *view = ebb_view_of(run, number);
        const ebb_role role = ebb_is_index(view)
                                  ? EBB_INDEX
                                  : (ebb_has_view(&run->plan->loaded, number) ? EBB_READ : 0) |
                                        (view->last_written ? EBB_WRITTEN : 0);
        ebb_parameter *added = add_parameter(made, role, view->dtype, 'v', number);
        added->repeats_along_rows = ebb_has_view(&made->repeating, number);
        if (stage == EBB_AT_POINTS && leader_of(run, place) != place)
            added->leader = &made->parameters[leader_of(run, place)];
    }
}

/* The device is given its scalars, and the host's values that its own operators take. */
static void choose_numbers(const ebb_plan *plan, bool is_parameter[]) {
    const ebb_expression *all = &plan->expression;
    memset(is_parameter, false, (size_t)all->node_count);
    for (int i = 0; i < all->effect_count; i++)
        is_parameter[all->effects[i].node] |= all->effects[i].kind != EBB_KEEP;
    for (int i = 0; i < all->node_count; i++) {
        const ebb_node *node = &all->nodes[i];
        for (int input = 0; plan->is_needed[i] && node->variation >= EBB_OF_SCALARS &&
                            input < ebb_input_count(node);
             input++)
            is_parameter[node->inputs[input]] = true;
    }
    for (int i = 0, literals = 0; i < all->node_count; i++) {
        const ebb_node *node = &all->nodes[i];
        if (node->kind == EBB_NODE_LITERAL)
            is_parameter[i] = is_parameter[i] && ebb_number_kind_of(node->dtype) >= EBB_FLOATS &&
                              (ebb_computed_dtype(node->dtype) != node->dtype ||
                               literals++ < MOST_LITERAL_ARGUMENTS);
        else
            is_parameter[i] &= node->variation == EBB_OF_NUMBERS ||
                               (node->variation == EBB_OF_SCALARS && node->kind == EBB_NODE_LOAD);
    }
}

/* NULL if the host is out of memory. */
static device_formula *make_formula(const ebb_run *run, ebb_view_set repeating) {
    const ebb_plan *plan = run->plan;
    const ebb_expression *all = &plan->expression;
    const size_t most = (size_t)ebb_count_cursors(plan) + (size_t)plan->slots_end[EBB_OF_SCALARS];
    device_formula *made =
        calloc(1, sizeof *made + most * (sizeof(ebb_parameter) + sizeof(parameter_details)));
    if (!made)
        return NULL;
    made->repeating = repeating;
    made->details = (parameter_details *)&made->parameters[most];
    made->formula = (ebb_formula){.name = EBB_NAME_OF_EXPRESSIONS,
                                  .parameters = made->parameters,
                                  .results = plan->views[EBB_AT_FINISH].count};
    add_views(made, run, EBB_AT_POINTS);
    add_views(made, run, EBB_AT_FINISH);
    bool is_parameter[all->node_count];
    choose_numbers(plan, is_parameter);
    for (int i = 0; i < all->node_count; i++)
        if (is_parameter[i])
            add_parameter(made, all->nodes[i].kind == EBB_NODE_LOAD ? EBB_SCALAR : EBB_NUMBER,
                          all->nodes[i].dtype, 'n', i);
    if (all->reduction_count > 0) {
        const ebb_dtype dtype = ebb_dtype_of_totals(all);
        made->fold.reducer = (ebb_internal_reducer){
            .dtype = dtype,
            .leaf = EBB_INTERNAL_DEPTH * EBB_INTERNAL_LANES_OF_SIZE(ebb_internal_size(dtype))};
        made->formula.fold = &made->fold;
    }
    made->formula.definitions = ebb_write_definitions(plan, is_parameter);
    if (made->formula.definitions)
        return made;
    free(made);
    return NULL;
}

void ebb_free_device_formula(device_formula *formula) {
    if (!formula)
        return;
    ebb_free_device_formula(formula->next);
    ebb_free_generated_kernels(&formula->formula);
    free((char *)formula->formula.definitions);
    free(formula);
}

/* A device that is a CPU would gather a view that repeats along rows. A GPU gains nothing from
 * knowing, and must not compile during a capture. */
static ebb_view_set find_repeating(const ebb_run *run, const ebb_iterator *iterator) {
    const ebb_view_list *list = &run->plan->views[EBB_AT_POINTS];
    ebb_view_set repeating = {{0}};
    for (int i = 0; !run->stream->device->facts.is_gpu && iterator->dims[0] > 1 && i < list->count;
         i++)
        if (iterator->cursors[EBB_LEADING_CURSORS + i].pitches[0] == 0)
            ebb_add_view(&repeating, list->views[i]);
    return repeating;
}

/* NULL if the host is out of memory. */
static device_formula *find_formula(const ebb_run *run, ebb_view_set repeating) {
    device_formula *first = __atomic_load_n(&run->plan->device_formula, __ATOMIC_ACQUIRE);
    for (device_formula *known = first; known; known = known->next)
        if (memcmp(&known->repeating, &repeating, sizeof repeating) == 0)
            return known;
    device_formula *made = make_formula(run, repeating);
    if (!made)
        return NULL;
    for (made->next = first;
         !__atomic_compare_exchange_n(&run->plan->device_formula, &made->next, made, false,
                                      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);) {
    }
    return made;
}

ebb_status ebb_run_on_device(ebb_run *run, ebb_iterator *iterator) {
    const ebb_expression *all = &run->plan->expression;
    device_formula *made = find_formula(run, find_repeating(run, iterator));
    if (!made)
        return ebb_fail_host_memory();
    ebb_number numbers[made->formula.numbers + 1];
    for (int i = 0; i < made->formula.numbers; i++) {
        const int node = made->details[made->formula.arrays + i].node;
        if (all->nodes[node].kind != EBB_NODE_LOAD) {
            numbers[i] = (ebb_number){.value = ebb_slot_of(run, node)};
            continue;
        }
        ebb_array *scalar = &run->views[all->nodes[node].source];
        scalar->dims[0] = scalar->strides[0] = scalar->rank = 1;
        numbers[i] = (ebb_number){.scalar = scalar};
    }
    const ebb_work work = {&made->formula, run->stream, .numbers = numbers};
    if (all->reduction_count == 0)
        return ebb_map_on_device(&work, iterator);
    return all->folding.has_axis ? ebb_fold_rows_on_device(&work, iterator)
                                 : ebb_fold_all_on_device(&work, iterator, NULL);
}
