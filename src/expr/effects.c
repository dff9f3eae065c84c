#include "expr/effects.h"

#include "expr/promotion.h"

void ebb_add_effect(ebb_builder *builder, ebb_effect effect) {
    ebb_expression *all = builder->expression;
    if (effect.stage != EBB_NOWHERE &&
        ebb_make_room(builder, &all->effects, sizeof effect, all->effect_count, EBB_MOST_NODES,
                      "statements"))
        all->effects[all->effect_count++] = effect;
}

static bool select_alike(const ebb_expression *all, const ebb_view *a, const ebb_view *b) {
    if (a->operand != b->operand || a->axis != b->axis || a->subscripts != b->subscripts)
        return false;
    for (int i = 0; i < a->subscripts; i++) {
        const ebb_subscript *of_a = &all->subscripts[a->first_subscript + i];
        const ebb_subscript *of_b = &all->subscripts[b->first_subscript + i];
        if (of_a->kind != of_b->kind || of_a->axis != of_b->axis || of_a->start != of_b->start ||
            of_a->stop != of_b->stop || of_a->step != of_b->step)
            return false;
    }
    return true;
}

/* NULL after a mistake. Aliases change no view's number, since that is how they name views. */
static ebb_view *find_view(ebb_builder *builder, ebb_view wanted, ebb_stage stage) {
    ebb_expression *all = builder->expression;
    int number = 0;
    while (number < all->view_count &&
           !(all->views[number].stage == stage && select_alike(all, &all->views[number], &wanted)))
        number++;
    if (number == all->view_count && ebb_make_room(builder, &all->views, sizeof wanted, number,
                                                   EBB_MOST_VIEWS, "different views")) {
        wanted.stage = (uint8_t)stage;
        wanted.span = builder->span;
        all->views[all->view_count++] = wanted;
    }
    if (builder->status != EBB_OK)
        return NULL;
    const ebb_case *special = builder->request->special;
    while (special && special->aliases[number] && special->aliases[number] <= all->view_count)
        number = special->aliases[number] - 1;
    return &all->views[number];
}

ebb_status ebb_refuse_reading_result(void) {
    return ebb_fail(EBB_ERROR_ARGUMENT, "the result of a reduction cannot be read in the same "
                                        "call. Split it into two calls");
}

static ebb_view *find_written(ebb_expression *all, const ebb_view *wanted) {
    for (ebb_view *view = all->views; view < all->views + all->view_count; view++)
        if (view->last_written && view->stage != EBB_NOWHERE && select_alike(all, view, wanted))
            return view;
    return NULL;
}

static ebb_value read_at(ebb_builder *builder, ebb_view wanted, ebb_stage stage) {
    ebb_expression *all = builder->expression;
    const bool is_scalar = wanted.rank == 0 && !ebb_is_index(&wanted) && stage != EBB_NOWHERE;
    ebb_view *view = find_view(builder, wanted, is_scalar ? EBB_AT_START : stage);
    if (!view)
        return ebb_integer_literal(builder, 0);
    ebb_view *written = stage == EBB_NOWHERE ? NULL : find_written(all, view);
    if (written && written->stage == EBB_AT_FINISH) {
        ebb_refuse_reading_result();
        ebb_take_failure(builder);
    } else if (written && (stage == EBB_AT_POINTS ||
                           all->nodes[written->written_node].variation < EBB_OF_POINTS)) {
        written->last_read = (uint16_t)all->statement_count;
        ebb_add_view(&builder->named, (int)(written - all->views));
        return ebb_from_element(builder, written->written_node);
    }
    view->last_read = (uint16_t)all->statement_count;
    if (view->stage == EBB_AT_POINTS)
        ebb_add_view(&builder->named, (int)(view - all->views));
    return ebb_leaf(builder, EBB_NODE_LOAD, (int)(view - all->views), view->dtype,
                    view->stage == EBB_AT_START ? EBB_OF_SCALARS : EBB_OF_POINTS);
}

ebb_value ebb_read_view(ebb_builder *builder, ebb_view view) {
    return read_at(builder, view, builder->stage);
}

ebb_value ebb_read_index(ebb_builder *builder, ebb_stage stage, bool has_axis, int axis) {
    const ebb_view view = {EBB_I64, has_axis ? EBB_INDEX_ALONG_AXIS : EBB_ROW_MAJOR_INDEX,
                           .axis = (int8_t)axis};
    ebb_value index = read_at(builder, view, stage);
    index.origins = EBB_TOO_NARROW_FOR_COUNTS;
    return index;
}

/* Literals, indices and sums are wide only by default, so their own types do not count. */
static void check_lossless(ebb_builder *builder, ebb_value value, ebb_dtype target) {
    const ebb_number_kind kind = ebb_number_kind_of(value.dtype);
    const ebb_dtype lost =
        kind > ebb_number_kind_of(target) || ebb_is_too_narrow(value.origins, target)
            ? value.dtype
            : ebb_find_wider_dtype(value.origins, target);
    const bool loses_parts = kind == EBB_COMPLEXES && ebb_number_kind_of(target) != kind;
    if (lost)
        ebb_refuse_as(
            builder, EBB_MISTAKE_LOSS,
            "the assignment would be lossy, from %s to %s. If that is meant, write %s(...)",
            ebb_dtype_name(lost), ebb_dtype_name(target),
            loses_parts ? "real" : ebb_dtype_name(target));
}

static void write_at(ebb_builder *builder, ebb_view wanted, ebb_stage stage, int node) {
    ebb_expression *all = builder->expression;
    ebb_view *view = find_view(builder, wanted, stage);
    if (!view)
        return;
    const uint16_t number = (uint16_t)(view - all->views);
    for (ebb_effect *earlier = all->effects; earlier < all->effects + all->effect_count; earlier++)
        if (earlier->kind == EBB_STORE && earlier->target == number)
            earlier->kind = EBB_KEEP;
    ebb_add_effect(builder, (ebb_effect){EBB_STORE, (uint8_t)stage, (uint16_t)node, number});
    view->last_written = (uint16_t)all->statement_count;
    view->first_written = view->first_written ? view->first_written : view->last_written;
    view->written_node = (uint16_t)node;
}

void ebb_write_view(ebb_builder *builder, ebb_view view, ebb_value value) {
    check_lossless(builder, value, view.dtype);
    if (value.is_weak && ebb_number_kind_of(view.dtype) == EBB_INTEGERS)
        value = ebb_promote(builder, value, view.dtype);
    write_at(builder, view, builder->stage, ebb_as_element(builder, value, view.dtype));
}

void ebb_store_totals(ebb_builder *builder, ebb_value total) {
    const bool has_points = !builder->request->special->has_no_points;
    const ebb_view view = {total.dtype, .operand = EBB_TOTALS};
    write_at(builder, view, has_points ? EBB_AT_FINISH : EBB_AT_POINTS, total.node);
}
