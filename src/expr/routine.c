#include "expr/routine.h"

#include "expr/scheduler.h"
#include "loops/divisors.h"
#include "loops/formulas/conversions.h"
#include "loops/formulas/elementwise.h"
#include "loops/formulas/steps.h"
#include "loops/words.h"

#include <stdlib.h>
#include <string.h>

/* `make bench ONLY=expressions` has set these. A tile is at most TILE_BYTES of the widest type, and
 * all temporaries together take at most TEMPORARY_BYTES. */
#define TILE_BYTES (4 * EBB_KIB)
#define TEMPORARY_BYTES (16 * EBB_KIB)
#define COST_OF_DIVISION 4
#define COST_OF_MATHS 16

/* A word of a complex number may be less aligned than a copy's. */
static const ebb_formula *copy_of(ebb_dtype dtype) {
    return ebb_dtype_kind(dtype) == EBB_INTERNAL_COMPLEX
               ? ebb_find_variant(ebb_conversions_from(dtype), dtype)->formula
               : ebb_copies[__builtin_ctzll(ebb_internal_size(dtype))];
}

static ebb_loop *loop_of(const scheduler *s, const ebb_formula *formula, const ebb_node *node) {
    const bool gives_remainders = node->operation == ebb_remainder_variants;
    const bool has_one_divisor =
        formula == node->formula &&
        (gives_remainders || node->operation == ebb_floor_divide_variants) &&
        is_uniform(s, node->inputs[1]);
    ebb_loop *quicker =
        has_one_divisor ? ebb_loop_for_one_divisor(node->dtype, gives_remainders) : NULL;
    return quicker ? quicker : formula->dense[ebb_level];
}

static void add_loop(scheduler *s, const ebb_formula *formula, int node, uint16_t place,
                     const uint16_t *inputs) {
    ebb_close_chain(s);
    s->routine->ending_port = -1;
    ebb_step step = {loop_of(s, formula, &s->nodes[node]),
                     .count = (uint16_t)formula->arrays,
                     .places = {place},
                     {(uint8_t)size_of(s, node)}};
    for (int i = 1; i < formula->arrays; i++) {
        step.places[i] = s->states[inputs[i - 1]].place;
        step.sizes[i] = is_uniform(s, inputs[i - 1]) ? 0 : (uint8_t)size_of(s, inputs[i - 1]);
    }
    s->schedule->steps[s->schedule->step_count++] = step;
}

static void compute(scheduler *s, int number, uint16_t place);

/* For a node that goes in a chain: computes all that the chain would have to stop for. */
static void prepare_inputs(scheduler *s, int number) {
    const ebb_node *node = &s->nodes[number];
    for (int i = 0; !s->states[number].is_prepared && i < ebb_input_count(node); i++) {
        const int input = node->inputs[i];
        if (ebb_goes_in_chain(s, input) || (i == 0 && node->operation == ebb_where_variants))
            prepare_inputs(s, input);
        else if (!has_place(s, input))
            compute(s, input, NOWHERE);
    }
    s->states[number].is_prepared = true;
}

/* For a node that has no place yet. With NOWHERE it gets a temporary. */
static void compute(scheduler *s, int number, uint16_t place) {
    const ebb_node *node = &s->nodes[number];
    if (ebb_goes_in_chain(s, number)) {
        prepare_inputs(s, number);
        ebb_compute_in_chain(s, number, place);
        return;
    }
    for (int i = 0; i < ebb_input_count(node); i++)
        if (!has_place(s, node->inputs[i]))
            compute(s, node->inputs[i], NOWHERE);
    ebb_close_chain(s);
    s->states[number].place = place == NOWHERE ? take_temporary(s, number) : place;
    add_loop(s, node->formula, number, s->states[number].place, node->inputs);
    for (int i = 0; i < ebb_input_count(node); i++)
        use(s, node->inputs[i]);
}

/* Later steps find the node there, since a later statement may write to where it was loaded from.
 */
static void copy(scheduler *s, int node, uint16_t place) {
    ebb_close_chain(s);
    place = place == NOWHERE ? take_temporary(s, node) : place;
    add_loop(s, copy_of(s->nodes[node].dtype), node, place, &(uint16_t){(uint16_t)node});
    if (is_uniform(s, node))
        return;
    free_place(s, node);
    s->states[node].place = place;
}

static uint16_t place_of_view(const scheduler *s, const ebb_view_list *views, int view) {
    const uint8_t *found = memchr(views->views, view, (size_t)views->count);
    return (uint16_t)(s->routine->first_port + (found - views->views));
}

static void add_effect(scheduler *s, const ebb_effect *effect, const ebb_view_list *views) {
    const int node = effect->node;
    if (effect->kind == EBB_KEEP) {
        if (is_uniform(s, node) || s->states[node].uses == 0)
            return;
        if (!has_place(s, node))
            compute(s, node, NOWHERE);
        else if (s->nodes[node].kind == EBB_NODE_LOAD && s->states[node].place < first_temporary(s))
            copy(s, node, NOWHERE);
        return;
    }
    const uint16_t place = effect->kind == EBB_STORE
                               ? place_of_view(s, views, effect->target)
                               : (uint16_t)(s->routine->first_port + views->count + effect->target);
    s->routine->ports[place - s->routine->first_port].role |= EBB_WRITTEN;
    (has_place(s, node) ? copy : compute)(s, node, place);
    use(s, node);
}

static bool is_maths(const ebb_variant *operation) {
#define OR_IS(name) || operation == ebb_##name##_variants
    return operation == ebb_power_variants EBB_INTERNAL_EACH_VECTOR_FUNCTION(OR_IS, OR_IS);
}

static int64_t cost_of(const ebb_node *node) {
    const bool divides =
        node->operation == ebb_divide_variants || node->operation == ebb_sqrt_variants;
    const int64_t words = (int64_t)(ebb_internal_size(node->dtype) + 3) / 4;
    return words * (divides ? COST_OF_DIVISION : is_maths(node->operation) ? COST_OF_MATHS : 1);
}

/* Counts each node's uses, and gives the leaves their places. */
static void survey(scheduler *s, const ebb_expression *all, ebb_stage stage,
                   const ebb_view_list *views, const uint16_t slots[]) {
    for (int i = 0; i < all->node_count; i++)
        s->states[i] = (node_state){.place = is_uniform(s, i) ? slots[i] : NOWHERE};
    for (int i = 0; i < all->effect_count; i++)
        if (all->effects[i].stage == stage && all->effects[i].kind != EBB_KEEP)
            s->states[all->effects[i].node].uses++;
    s->routine->cost = 1;
    for (int i = all->node_count - 1; i >= 0; i--) {
        const ebb_node *node = &all->nodes[i];
        if (s->states[i].uses == 0 || is_uniform(s, i))
            continue;
        s->routine->cost += cost_of(node);
        for (int input = 0; input < ebb_input_count(node); input++)
            s->states[node->inputs[input]].uses++;
        if (node->kind == EBB_NODE_FORMULA)
            continue;
        s->states[i].place = node->kind == EBB_NODE_LOAD
                                 ? place_of_view(s, views, node->source)
                                 : (uint16_t)(s->routine->first_port + views->count + node->source);
        s->routine->ports[s->states[i].place - s->routine->first_port].role |= EBB_READ;
    }
}

static void *shrunk(void *items, size_t bytes) {
    void *smaller = realloc(items, bytes + 1);
    return smaller ? smaller : items;
}

/* A node takes at most a load, its own action and a store, and an effect at most one step more. */
static bool make_schedule(ebb_routine *routine, ebb_schedule *schedule, bool makes_chains,
                          const ebb_expression *all, ebb_stage stage, const ebb_view_list *views,
                          const uint16_t slots[]) {
    const size_t most = (size_t)all->node_count + (size_t)all->effect_count;
    schedule->steps = malloc(most * sizeof *schedule->steps);
    schedule->instructions = malloc(3 * most * sizeof *schedule->instructions);
    scheduler s = {all->nodes,
                   routine,
                   schedule,
                   makes_chains,
                   calloc(most, sizeof *s.states),
                   calloc(most, sizeof *s.temporaries),
                   .actions = calloc(3 * most, sizeof *s.actions)};
    const bool has_memory =
        schedule->steps && schedule->instructions && s.states && s.temporaries && s.actions;
    if (has_memory) {
        survey(&s, all, stage, views, slots);
        for (int i = 0; i < all->effect_count; i++)
            if (all->effects[i].stage == stage)
                add_effect(&s, &all->effects[i], views);
        ebb_close_chain(&s);
        schedule->steps = shrunk(schedule->steps, (size_t)schedule->step_count * sizeof(ebb_step));
        schedule->instructions =
            shrunk(schedule->instructions, (size_t)s.instruction_count * sizeof(ebb_instruction));
    }
    free(s.states);
    free(s.temporaries);
    free(s.actions);
    return has_memory;
}

static ebb_port port_of(ebb_dtype dtype, bool is_index) {
    return (ebb_port){copy_of(dtype), (uint8_t)ebb_internal_size(dtype), 0, is_index};
}

static size_t choose_tile(const ebb_routine *routine) {
    const size_t temporaries =
        (size_t)(routine->place_count - routine->first_port - routine->port_count);
    const size_t most =
        ebb_smaller(TILE_BYTES, TEMPORARY_BYTES / ebb_larger(temporaries, 1)) / routine->widest;
    return most >= 64 ? ebb_round_down(most, 64) : ebb_larger(most, 1);
}

static int find_copied_port(const ebb_routine *routine) {
    const ebb_step *step = routine->plain.steps;
    if (routine->plain.step_count != 1 || step->sizes[1] == 0)
        return -1;
    const int input = step->places[1] - routine->first_port;
    return step->loop == routine->ports[input].copy->dense[ebb_level] ? input : -1;
}

ebb_status ebb_make_routine(ebb_routine *routine, const ebb_expression *all, ebb_stage stage,
                            const ebb_view_list *views, const uint16_t slots[], int slot_count) {
    const int count = views->count + all->reduction_count;
    *routine = (ebb_routine){calloc((size_t)count + 1, sizeof(ebb_port)),
                             count,
                             slot_count,
                             .ending_port = -1,
                             .turn = SIZE_MAX,
                             .widest = 1};
    if (!routine->ports)
        return ebb_fail_host_memory();
    for (int i = 0; i < views->count; i++) {
        const ebb_view *view = &all->views[views->views[i]];
        routine->ports[i] = port_of(view->dtype, ebb_is_index(view));
    }
    for (int i = 0; i < all->reduction_count; i++) {
        const ebb_reduction *reduction = &all->reductions[i];
        routine->ports[views->count + i] =
            port_of(stage == EBB_AT_POINTS       ? all->nodes[reduction->term].dtype
                    : ebb_finds_place(reduction) ? EBB_I64
                                                 : reduction->formula->fold->reducer.dtype,
                    false);
    }
    const bool can_chain = ebb_turn_bytes < EBB_WIDE_TURN_BYTES || ebb_level > 0;
    if (!make_schedule(routine, &routine->plain, false, all, stage, views, slots) ||
        !make_schedule(routine, &routine->chained, can_chain, all, stage, views, slots))
        return ebb_fail_host_memory();
    const int chained = routine->chained.temporaries, plain = routine->plain.temporaries;
    routine->place_count = slot_count + count + (chained > plain ? chained : plain);
    routine->is_one_chain =
        routine->chained.step_count == 1 && !routine->chained.steps->loop && chained == 0;
    routine->copied_port = find_copied_port(routine);
    routine->tile = choose_tile(routine);
    return EBB_OK;
}

void ebb_free_routine(ebb_routine *routine) {
    free(routine->ports);
    free(routine->plain.steps);
    free(routine->plain.instructions);
    free(routine->chained.steps);
    free(routine->chained.instructions);
}
