/* The values that are the same at each point, which the host works out once for a call. */
#include "expr/run.h"
#include "expr/uniform.h"

#include <string.h>

static ebb_status compute_formula(const ebb_run *run, const ebb_node *node,
                                  ebb_step_place *result) {
    void *inputs[3];
    for (int i = 0; i < ebb_input_count(node); i++)
        inputs[i] = ebb_slot_of(run, node->inputs[i]);
    return ebb_compute_node(run->plan->expression.nodes, node, result, inputs);
}

static inline double double_in(const ebb_step_place *place) {
    double number;
    memcpy(&number, place, sizeof number);
    return number;
}

/* A chain loads eight bytes of a place, and would wait for a narrower store. */
static inline void set_float(ebb_step_place *place, double number) {
    typedef float pair __attribute__((vector_size(8)));
    memcpy(place, &(pair){(float)number}, sizeof(pair));
}

static inline double combined(const ebb_recipe *recipe, const ebb_step_place places[]) {
    const double left = double_in(&places[recipe->sources[0]]),
                 right = double_in(&places[recipe->sources[1]]);
    switch (recipe->method) {
    case EBB_BY_ADDING:
        return left + right;
    case EBB_BY_SUBTRACTING:
        return left - right;
    case EBB_BY_MULTIPLYING:
        return left * right;
    default:
        return left / right;
    }
}

/* Sets slots from `slot` on. Gives the first slot that needs its formula, or else the end. */
static inline size_t follow_recipes(const ebb_run *run, size_t slot) {
    const ebb_operand *operands = run->request->call->operands;
    const ebb_recipe *recipes = run->plan->recipes;
    ebb_step_place *places = run->places;
    for (const size_t end = (size_t)run->plan->slots_end[EBB_OF_NUMBERS]; slot < end; slot++) {
        const ebb_recipe *recipe = &recipes[slot];
        if (recipe->method == EBB_FROM_OPERAND)
            memcpy(&places[slot], &operands[recipe->sources[0]].number, sizeof *places);
        else if (recipe->method == EBB_BY_NARROWING)
            set_float(&places[slot], double_in(&places[recipe->sources[0]]));
        else if (recipe->method == EBB_BY_FORMULA)
            break;
        else if (recipe->method != EBB_BY_COUNTING)
            memcpy(&places[slot], &(double){combined(recipe, places)}, sizeof(double));
    }
    return slot;
}

/* Not inlined, so that a call with no formula saves no registers. */
__attribute__((noinline)) static ebb_status go_on_with_formulas(const ebb_run *run, size_t slot) {
    const ebb_plan *plan = run->plan;
    for (; slot < (size_t)plan->slots_end[EBB_OF_NUMBERS]; slot = follow_recipes(run, slot + 1)) {
        const ebb_node *node = &plan->expression.nodes[plan->occupants[slot]];
        if (compute_formula(run, node, &run->places[slot]) != EBB_OK)
            return ebb_point_at(run->request->call->text, node->span);
    }
    return EBB_OK;
}

ebb_status ebb_compute_numbers(ebb_run *run) {
    const ebb_plan *plan = run->plan;
    const ebb_step_place *literals = plan->literals;
    ebb_step_place *places = run->places;
    const size_t first = (size_t)plan->slots_end[EBB_OF_LITERALS];
    _Pragma("GCC unroll 1") for (size_t slot = 0; slot < first; slot++) places[slot] =
        literals[slot];
    const size_t slot = follow_recipes(run, first);
    return slot < (size_t)plan->slots_end[EBB_OF_NUMBERS] ? go_on_with_formulas(run, slot) : EBB_OK;
}

void ebb_set_count_of_terms(ebb_run *run) {
    const ebb_plan *plan = run->plan;
    for (int slot = plan->slots_end[EBB_OF_LITERALS]; slot < plan->slots_end[EBB_OF_NUMBERS];
         slot++) {
        const ebb_node *node = &plan->expression.nodes[plan->occupants[slot]];
        if (node->kind == EBB_NODE_COUNT)
            ebb_element_from_double(node->dtype, (double)run->terms, &run->places[slot].value);
    }
}

void ebb_compute_scalars(ebb_run *run) {
    const ebb_plan *plan = run->plan;
    for (int slot = plan->slots_end[EBB_OF_NUMBERS]; slot < plan->slots_end[EBB_OF_SCALARS];
         slot++) {
        const ebb_node *node = &plan->expression.nodes[plan->occupants[slot]];
        if (node->kind == EBB_NODE_LOAD)
            memcpy(&run->places[slot], run->views[node->source].data,
                   ebb_internal_size(node->dtype));
        else
            compute_formula(run, node, &run->places[slot]);
    }
}
