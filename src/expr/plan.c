#include "expr/plan.h"

#include "expr/short_run.h"
#include "loops/formulas/elementwise.h"
#include "loops/formulas/reductions.h"

#include <stdlib.h>
#include <string.h>

/* From this cost on, in a routine's units, a second thread pays (`make bench ONLY=expressions`). */
#define PARALLEL_COST (1 << 18)

static void mark_inputs(ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    for (int i = all->node_count - 1; i >= 0; i--) {
        const ebb_node *node = &all->nodes[i];
        for (int input = 0; plan->is_needed[i] && input < ebb_input_count(node); input++)
            plan->is_needed[node->inputs[input]] = true;
        if (plan->is_needed[i] && node->kind == EBB_NODE_LOAD)
            ebb_add_view(&plan->loaded, node->source);
    }
}

static void find_needed_nodes(ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    for (int i = 0; i < all->reduction_count; i++)
        if (ebb_finds_place(&all->reductions[i]))
            plan->is_needed[all->reductions[i].place] = true;
    for (int i = 0; i < all->effect_count; i++)
        plan->is_needed[all->effects[i].node] |= all->effects[i].kind != EBB_KEEP;
    for (int i = 0; i < all->subscript_count; i++) {
        const ebb_subscript *subscript = &all->subscripts[i];
        const uint16_t bounds[] = {subscript->start, subscript->stop, subscript->step};
        for (size_t bound = 0; bound < EBB_COUNT_OF(bounds); bound++)
            if (bounds[bound] != EBB_NO_NODE)
                plan->is_needed[bounds[bound]] = true;
    }
    mark_inputs(plan);
}

static void give_slots(ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    int count = 0;
    memset(plan->slots, UINT8_MAX, (size_t)all->node_count * sizeof *plan->slots);
    for (int variation = 0; variation < EBB_OF_POINTS; plan->slots_end[variation++] = count) {
        for (int i = 0; i < all->node_count; i++) {
            if (!plan->is_needed[i] || all->nodes[i].variation != variation)
                continue;
            if (variation == EBB_OF_LITERALS)
                plan->literals[count].value = all->nodes[i].literal;
            plan->occupants[count] = (uint16_t)i;
            plan->slots[i] = (uint16_t)count++;
        }
    }
}

static ebb_recipe recipe_of(const ebb_plan *plan, const ebb_node *node) {
    static const ebb_variant *const operations[] = {[EBB_BY_ADDING] = ebb_add_variants,
                                                    [EBB_BY_SUBTRACTING] = ebb_subtract_variants,
                                                    [EBB_BY_MULTIPLYING] = ebb_multiply_variants,
                                                    [EBB_BY_DIVIDING] = ebb_divide_variants};
    if (node->kind != EBB_NODE_FORMULA)
        return (ebb_recipe){node->kind == EBB_NODE_NUMBER ? EBB_FROM_OPERAND : EBB_BY_COUNTING,
                            {node->source}};
    const uint16_t left = plan->slots[node->inputs[0]];
    if (plan->expression.nodes[node->inputs[0]].dtype != EBB_F64)
        return (ebb_recipe){.method = EBB_BY_FORMULA};
    if (!node->operation && node->dtype == EBB_F32)
        return (ebb_recipe){EBB_BY_NARROWING, {left}};
    for (unsigned method = EBB_BY_ADDING; method <= EBB_BY_DIVIDING; method++)
        if (node->operation == operations[method])
            return (ebb_recipe){method, {left, plan->slots[node->inputs[1]]}};
    return (ebb_recipe){.method = EBB_BY_FORMULA};
}

static bool is_double(const ebb_node *node) {
    return node->dtype == EBB_F64 || node->dtype == EBB_C128;
}

/* A double from the host only matters if an operator of the device takes it. */
static const ebb_node *find_first_double(const ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    for (const ebb_node *node = all->nodes; node < all->nodes + all->node_count; node++) {
        if (!plan->is_needed[node - all->nodes] || node->variation < EBB_OF_SCALARS)
            continue;
        for (int i = 0; i < ebb_input_count(node); i++)
            if (is_double(&all->nodes[node->inputs[i]]))
                return node;
        if (is_double(node))
            return node;
    }
    for (int i = 0; i < all->effect_count; i++)
        if (all->effects[i].kind != EBB_KEEP && is_double(&all->nodes[all->effects[i].node]))
            return &all->nodes[all->effects[i].node];
    return NULL;
}

/* Indices come last, since a device needs the first view to have memory. */
static void list_views(ebb_plan *plan, ebb_stage stage) {
    const ebb_expression *all = &plan->expression;
    ebb_view_list *list = &plan->views[stage];
    for (int lists_indices = 0; lists_indices < 2; lists_indices++) {
        for (int i = 0; i < all->view_count; i++) {
            const ebb_view *view = &all->views[i];
            if (view->stage == stage && ebb_is_index(view) == lists_indices &&
                (view->last_written || ebb_has_view(&plan->loaded, i)))
                list->views[list->count++] = (uint8_t)i;
        }
    }
}

static bool can_tally(const ebb_plan *plan) {
    const ebb_expression *all = &plan->expression;
    const ebb_routine *routine = &plan->routines[EBB_AT_POINTS];
    if (all->reduction_count != 1 || routine->ending_port != routine->port_count - 1)
        return false;
    const ebb_dtype dtype = all->nodes[all->reductions->term].dtype;
    return all->reductions->formula == ebb_find_variant(ebb_sum_variants, dtype)->formula &&
           routine->turn * ebb_internal_size(dtype) == EBB_WIDE_TURN_BYTES &&
           ebb_turn_bytes == EBB_WIDE_TURN_BYTES && routine->tile >= routine->turn;
}

ebb_status ebb_make_plan(ebb_plan *plan, const ebb_request *request) {
    *plan = (ebb_plan){.slots = NULL};
    EBB_TRY(ebb_parse_expression(&plan->expression, request));
    const size_t count = (size_t)plan->expression.node_count;
    plan->slots = calloc(count, sizeof *plan->slots);
    plan->occupants = calloc(count, sizeof *plan->occupants);
    plan->literals = calloc(count, sizeof *plan->literals);
    plan->recipes = calloc(count, sizeof *plan->recipes);
    plan->is_needed = calloc(count, sizeof *plan->is_needed);
    if (!plan->slots || !plan->occupants || !plan->literals || !plan->recipes || !plan->is_needed)
        return ebb_fail_host_memory();
    find_needed_nodes(plan);
    give_slots(plan);
    for (int slot = plan->slots_end[EBB_OF_LITERALS]; slot < plan->slots_end[EBB_OF_NUMBERS];
         slot++)
        plan->recipes[slot] = recipe_of(plan, &plan->expression.nodes[plan->occupants[slot]]);
    plan->first_double = find_first_double(plan);
    for (ebb_stage stage = EBB_AT_POINTS; stage <= EBB_AT_FINISH; stage++) {
        list_views(plan, stage);
        ebb_routine *routine = &plan->routines[stage];
        EBB_TRY(ebb_make_routine(routine, &plan->expression, stage, &plan->views[stage],
                                 plan->slots, plan->slots_end[EBB_OF_SCALARS]));
        if (routine->place_count > plan->place_count)
            plan->place_count = routine->place_count;
    }
    plan->can_tally = can_tally(plan);
    plan->most_points_for_one_thread =
        (PARALLEL_COST - 1) / (size_t)plan->routines[EBB_AT_POINTS].cost;
    return ebb_plan_short_runs(plan, request->form);
}

void ebb_free_plan(ebb_plan *plan) {
    ebb_free_expression(&plan->expression);
    ebb_free_routine(&plan->routines[EBB_AT_POINTS]);
    ebb_free_routine(&plan->routines[EBB_AT_FINISH]);
    free(plan->slots);
    free(plan->occupants);
    free(plan->literals);
    free(plan->recipes);
    free(plan->is_needed);
    free(plan->short_views);
}
