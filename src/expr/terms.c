/* Parsing a value: operators, calls, views and names. */
#include "expr/effects.h"
#include "expr/functions.h"
#include "expr/operators.h"
#include "expr/parser.h"
#include "expr/promotion.h"
#include "expr/reductions.h"

#include <math.h>
#include <string.h>

static uint16_t parse_bound(ebb_parser *parser) {
    ebb_builder *builder = &parser->builder;
    const char *rest = ebb_rest_of(parser);
    if (strchr(":,]", *rest) || ebb_accept_name(parser, "None") ||
        ebb_accept_name(parser, "newaxis"))
        return EBB_NO_NODE;
    const uint16_t start = (uint16_t)parser->at;
    const ebb_value bound = ebb_parse_value(parser);
    builder->span =
        (ebb_span){start, (uint16_t)(start + ebb_trim(rest, (size_t)(parser->at - start)).length)};
    if (!bound.is_weak || ebb_number_kind_of(bound.dtype) != EBB_INTEGERS)
        ebb_refuse_as(builder, EBB_MISTAKE_INDEX,
                      "an index must be a literal or a C integer, or arithmetic on those%s",
                      bound.is_weak             ? ". Divide with //"
                      : bound.dtype == EBB_BOOL ? ". For a mask, use where(mask, a, b)"
                      : ebb_number_kind_of(bound.dtype) == EBB_INTEGERS
                          ? ". For an array of indices, use ebb_take"
                          : "");
    return (uint16_t)ebb_promote(builder, bound, EBB_I64).node;
}

static ebb_subscript parse_subscript(ebb_parser *parser) {
    ebb_subscript made = {EBB_SELECT,  0,           EBB_NO_NODE,
                          EBB_NO_NODE, EBB_NO_NODE, {.start = (uint16_t)parser->at}};
    if (strchr(",]", *ebb_rest_of(parser)))
        ebb_refuse_next(parser, "an index");
    made.start = parse_bound(parser);
    if (ebb_accept(parser, ":")) {
        made.kind = EBB_SLICE;
        made.stop = parse_bound(parser);
        made.step = ebb_accept(parser, ":") ? parse_bound(parser) : EBB_NO_NODE;
    } else if (made.start == EBB_NO_NODE) {
        made.kind = EBB_NEW_AXIS;
    }
    made.span.end = parser->builder.span.end;
    return made;
}

static void add_subscript(ebb_builder *builder, ebb_view *view, ebb_subscript subscript) {
    ebb_expression *all = builder->expression;
    const bool takes_all = subscript.kind == EBB_SLICE && subscript.start == EBB_NO_NODE &&
                           subscript.stop == EBB_NO_NODE && subscript.step == EBB_NO_NODE;
    view->rank =
        (uint8_t)(view->rank + (subscript.kind == EBB_NEW_AXIS) - (subscript.kind == EBB_SELECT));
    if (view->rank > EBB_MAX_RANK)
        ebb_refuse(builder, "a view has at most %d axes", EBB_MAX_RANK);
    if (!takes_all && ebb_make_room(builder, &all->subscripts, sizeof subscript,
                                    all->subscript_count, EBB_MOST_CHARACTERS, "indices")) {
        all->subscripts[all->subscript_count++] = subscript;
        view->subscripts++;
    }
}

/* One pair of brackets, whose first has been passed. An ellipsis stands for the axes that are left
 * over. Axes are dropped before any is added, so that no view on the way has too many. */
static void parse_brackets(ebb_parser *parser, ebb_view *view) {
    ebb_builder *builder = &parser->builder;
    ebb_subscript list[2 * EBB_MAX_RANK];
    int count = 0, ellipsis = -1, spare_axes = view->rank;
    do {
        if (ellipsis < 0 && ebb_accept(parser, "...")) {
            ellipsis = count;
            continue;
        }
        const ebb_subscript next = parse_subscript(parser);
        spare_axes -= next.kind != EBB_NEW_AXIS;
        builder->span = next.span;
        if (spare_axes < 0 || count == EBB_COUNT_OF(list))
            ebb_refuse_as(builder, EBB_MISTAKE_INDEX,
                          "there are too many indices for an array of rank %d", view->rank);
        else
            list[count++] = next;
    } while (ebb_accept(parser, ","));
    ebb_expect(parser, "]");
    for (int adds = 0; adds < 2 && builder->status == EBB_OK; adds++) {
        for (int i = 0, axis = 0; i < count; i++) {
            axis += i == ellipsis ? spare_axes : 0;
            list[i].axis = (uint8_t)axis;
            if ((list[i].kind == EBB_NEW_AXIS) == adds)
                add_subscript(builder, view, list[i]);
            axis += list[i].kind == EBB_SLICE || (adds && list[i].kind == EBB_NEW_AXIS);
        }
    }
}

ebb_view ebb_parse_view(ebb_parser *parser, int operand) {
    ebb_builder *builder = &parser->builder;
    const ebb_array *array = ebb_array_of_operand(builder->request, operand);
    const uint16_t start = builder->span.start;
    ebb_view view = {array->dtype, (uint8_t)operand, .rank = (uint8_t)array->rank,
                     .first_subscript = (uint16_t)builder->expression->subscript_count};
    if (ebb_number_kind_of(array->dtype) == EBB_NO_NUMBERS)
        ebb_refuse_as(builder, EBB_MISTAKE_TYPE, "expressions take numbers and bools, and not %s",
                      ebb_dtype_text(array->dtype).chars);
    while (operand != EBB_OUT && ebb_accept(parser, "["))
        parse_brackets(parser, &view);
    builder->span.start = start;
    return view;
}

static const char about_axes[] =
    "the axis must be a small literal integer. For several axes, join them with ebb_reshape";

/* An argument that must be known as the text is parsed. */
static int parse_small_literal(ebb_parser *parser, const char *refusal) {
    if (ebb_accept(parser, "("))
        ebb_refuse(&parser->builder, "%s", refusal);
    const ebb_value value = ebb_parse_value(parser);
    double number;
    if (ebb_is_literal(&parser->builder, value, &number) && fabs(number) <= INT8_MAX &&
        ebb_number_kind_of(value.dtype) <= EBB_INTEGERS)
        return (int)number;
    ebb_refuse(&parser->builder, "%s", refusal);
    return 0;
}

static bool accept_keyword(ebb_parser *parser, const char *name) {
    if (!ebb_accept_name(parser, name))
        return false;
    ebb_expect(parser, "=");
    return true;
}

static ebb_folding parse_folding(ebb_parser *parser, const char *name) {
    ebb_folding folding = {false};
    const bool is_extreme = strcmp(name, "min") == 0 || strcmp(name, "max") == 0;
    /* An axis may come without its name, but C's max(x, 0) must not pass for a reduction. */
    for (bool may_be_bare = !is_extreme; ebb_accept(parser, ","); may_be_bare = false) {
        const char next = *ebb_rest_of(parser);
        const bool is_positional = may_be_bare && (ebb_is_digit(next) || next == '-');
        if (is_positional || accept_keyword(parser, "axis")) {
            folding.has_axis = !ebb_accept_name(parser, "None");
            folding.axis = folding.has_axis ? parse_small_literal(parser, about_axes) : 0;
        } else if (accept_keyword(parser, "keepdims")) {
            folding.keeps_dims = parse_small_literal(parser, "keepdims must be True or False");
        } else {
            ebb_pass(parser, ebb_name_at(ebb_rest_of(parser)).length);
            ebb_refuse_as(&parser->builder, EBB_MISTAKE_TYPE,
                          "%s takes one value, axis= and keepdims=%s%s%s", name,
                          is_extreme ? ". For two values, use " : "", is_extreme ? name : "",
                          is_extreme ? "imum" : "");
        }
    }
    return folding;
}

static ebb_value parse_reduction(ebb_parser *parser, int kind, ebb_span name) {
    ebb_builder *builder = &parser->builder;
    builder->span = name;
    if (parser->statement_reduces)
        return ebb_refuse(builder,
                          "a statement has at most one reduction. Give this one a call of its own");
    parser->statement_reduces = true;
    const ebb_stage of_statement = builder->stage;
    builder->stage = ebb_stage_of_terms(builder->request);
    const ebb_value argument = ebb_parse_value(parser);
    const ebb_folding folding = parse_folding(parser, ebb_reduction_names[kind]);
    ebb_expect(parser, ")");
    builder->stage = of_statement;
    builder->span = name;
    return ebb_reduce_value(builder, kind, argument, folding);
}

static ebb_value parse_index(ebb_parser *parser, ebb_span name) {
    accept_keyword(parser, "axis");
    const int axis = parse_small_literal(parser, about_axes);
    ebb_expect(parser, ")");
    parser->builder.span.start = name.start;
    return ebb_read_index(&parser->builder, parser->builder.stage, true, axis);
}

static ebb_value parse_arguments(ebb_parser *parser, const ebb_text_function *function,
                                 ebb_span name) {
    ebb_value arguments[3];
    int count = 0;
    do
        arguments[count++] = ebb_parse_value(parser);
    while (count < function->arguments && ebb_accept(parser, ","));
    const bool has_more = *ebb_rest_of(parser) == ',';
    if (!has_more)
        ebb_expect(parser, ")");
    parser->builder.span = name;
    if (has_more || count < function->arguments || parser->builder.status != EBB_OK)
        return ebb_refuse_as(&parser->builder, EBB_MISTAKE_TYPE, "%s takes %d argument%s",
                             function->name, function->arguments,
                             function->arguments > 1 ? "s" : "");
    return function->apply(&parser->builder, function, arguments);
}

/* For a name from C or Python that the language lacks. Else NULL. */
static const char *what_to_write_for(ebb_word name) {
    static const char *const habits[][2] = {{"float", "f32(...)"},
                                            {"double", "f64(...)"},
                                            {"int", "i32(...) or i64(...)"},
                                            {"square", "x**2"},
                                            {"dot", "sum(a * b)"},
                                            {"cumsum", "a call of ebb_scan before or after it"},
                                            {"sort", "a call of ebb_sort before or after it"},
                                            {"np", "the function's name alone"},
                                            {"not", "(a < b) & (b < c), | or ~"}};
    for (size_t i = 0; i < EBB_COUNT_OF(habits); i++)
        if (ebb_words_are_equal(name, ebb_word_of(habits[i][0])))
            return habits[i][1];
    return NULL;
}

static ebb_value refuse_habit(ebb_builder *builder, ebb_word name) {
    return ebb_refuse_as(builder, EBB_MISTAKE_NAME, "expressions have no %.*s. Write %s",
                         name.length, name.start, what_to_write_for(name));
}

static ebb_value parse_call(ebb_parser *parser, ebb_word name) {
    const ebb_span span = ebb_pass(parser, name.length);
    ebb_expect(parser, "(");
    ebb_guess guess = {.unknown = name};
    for (const ebb_text_function *function = ebb_text_functions; function->name; function++) {
        if (ebb_words_are_equal(name, ebb_word_of(function->name)))
            return parse_arguments(parser, function, span);
    }
    for (int kind = 0; ebb_reduction_names[kind]; kind++) {
        if (ebb_words_are_equal(name, ebb_word_of(ebb_reduction_names[kind])))
            return parse_reduction(parser, kind, span);
    }
    if (ebb_words_are_equal(name, ebb_word_of("index")))
        return parse_index(parser, span);
    for (const ebb_text_function *function = ebb_text_functions; function->name; function++)
        ebb_consider_name(&guess, ebb_word_of(function->name));
    for (const char *const *reduction = ebb_reduction_names; *reduction; reduction++)
        ebb_consider_name(&guess, ebb_word_of(*reduction));
    ebb_consider_name(&guess, ebb_word_of("index"));
    parser->builder.span = span;
    if (what_to_write_for(name))
        return refuse_habit(&parser->builder, name);
    return ebb_refuse_as(&parser->builder, EBB_MISTAKE_NAME, "the function %.*s is unknown%s",
                         (int)ebb_smaller((size_t)name.length, 80), name.start,
                         ebb_guess_text(&guess).chars);
}

ebb_value ebb_read_local(ebb_parser *parser, ebb_local *local) {
    ebb_builder *builder = &parser->builder;
    local->was_read = true;
    for (size_t i = 0; i < EBB_COUNT_OF(local->named.words); i++)
        builder->named.words[i] |= local->named.words[i];
    if (local->is_result && builder->status == EBB_OK) {
        ebb_refuse_reading_result();
        ebb_take_failure(builder);
    }
    if (builder->stage == EBB_AT_FINISH &&
        ebb_node_of(builder, local->value)->variation == EBB_OF_POINTS)
        return ebb_refuse(builder, "this local has a value at each point, so it can only be inside "
                                   "the reduction. Split it into two calls");
    return local->value;
}

ebb_value ebb_refuse_name(ebb_parser *parser, ebb_word name) {
    ebb_guess guess = {.unknown = name};
    const int count = parser->builder.request->call->count;
    int meant = 0;
    for (int i = 0; i < count; i++) {
        ebb_consider_name(&guess, parser->spellings[i]);
        meant = guess.nearest.start == parser->spellings[i].start ? i : meant;
    }
    for (int i = 0; i < parser->local_count; i++)
        ebb_consider_name(&guess, ebb_word_at(parser->text, parser->locals[i].name));
    /* A wrapper macro that has changed a spelling leaves that operand unused so far. */
    for (int i = 0; i < count && parser->is_used[meant]; i++)
        meant = parser->is_used[i] ? meant : i;
    const ebb_word spelling = count > 0 ? parser->spellings[meant] : ebb_word_of("");
    return ebb_refuse_as(
        &parser->builder, EBB_MISTAKE_NAME,
        "the name %.*s is unknown%s Pass it as an operand, or name an operand by its "
        "place, as $%d%s%.*s",
        (int)ebb_smaller((size_t)name.length, 80), name.start, ebb_guess_text(&guess).chars,
        meant + 1, spelling.length ? " for " : "", (int)ebb_smaller((size_t)spelling.length, 80),
        spelling.start);
}

static ebb_value parse_name(ebb_parser *parser, ebb_word name) {
    static const struct {
        const char *name;
        ebb_operand value;
    } constants[] = {{"True", {.dtype = EBB_BOOL, {.truth = true}}},
                     {"true", {.dtype = EBB_BOOL, {.truth = true}}},
                     {"False", {.dtype = EBB_BOOL}},
                     {"false", {.dtype = EBB_BOOL}},
                     {"pi", {.dtype = EBB_F64, {.real = M_PI}}},
                     {"inf", {.dtype = EBB_F64, {.real = INFINITY}}},
                     {"nan", {.dtype = EBB_F64, {.real = NAN}}}};
    ebb_pass(parser, name.length);
    ebb_local *local = ebb_find_local(parser, name);
    if (local)
        return ebb_read_local(parser, local);
    for (size_t i = 0; i < EBB_COUNT_OF(constants); i++)
        if (ebb_words_are_equal(name, ebb_word_of(constants[i].name)))
            return ebb_literal(&parser->builder, constants[i].value.dtype,
                               &constants[i].value.number);
    /* Any other name may well be meant for an operand. */
    const bool is_prefix = *ebb_rest_of(parser) == '.' || ebb_name_at(ebb_rest_of(parser)).length;
    return is_prefix && what_to_write_for(name) ? refuse_habit(&parser->builder, name)
                                                : ebb_refuse_name(parser, name);
}

static ebb_value parse_primary(ebb_parser *parser) {
    ebb_builder *builder = &parser->builder;
    const int operand = ebb_accept_operand(parser);
    if (operand >= 0) {
        const ebb_operand *given = &builder->request->call->operands[operand];
        return given->array
                   ? ebb_read_view(builder, ebb_parse_view(parser, operand))
                   : ebb_leaf(builder, EBB_NODE_NUMBER, operand, given->dtype, EBB_OF_NUMBERS);
    }
    const char *rest = ebb_rest_of(parser);
    const ebb_word name = ebb_name_at(rest);
    if (name.length > 0)
        return ebb_is_call(rest, name) ? parse_call(parser, name) : parse_name(parser, name);
    if (ebb_is_digit(rest[rest[0] == '.']))
        return ebb_parse_number(parser);
    if (!ebb_accept(parser, "(")) {
        ebb_refuse_next(parser, "a value");
        return ebb_integer_literal(builder, 0);
    }
    const ebb_value inside = ebb_parse_value(parser);
    ebb_expect(parser, ")");
    return inside;
}

static ebb_value parse_operators(ebb_parser *parser, ebb_precedence loosest);

/* For what can nest without end: brackets of any kind, signs and powers. */
static ebb_value parse_nested(ebb_parser *parser, ebb_precedence loosest) {
    if (parser->nesting > EBB_MOST_NESTING)
        return ebb_refuse(&parser->builder, "it is nested over %d deep. Give a part to a local",
                          EBB_MOST_NESTING);
    parser->nesting++;
    const ebb_value value = parse_operators(parser, loosest);
    parser->nesting--;
    return value;
}

static ebb_value parse_signed(ebb_parser *parser) {
    const char sign = *ebb_rest_of(parser);
    if (sign != '-' && sign != '+' && sign != '~')
        return parse_primary(parser);
    const ebb_span span = ebb_pass(parser, 1);
    const ebb_value value = parse_nested(parser, EBB_SIGNS);
    parser->builder.span = span;
    return sign == '-'   ? ebb_minus(&parser->builder, value)
           : sign == '~' ? ebb_inverted(&parser->builder, value)
                         : value;
}

/* Takes operators that bind at least that tightly. A power groups from the right, and its exponent
 * may have a sign. */
static ebb_value parse_operators(ebb_parser *parser, ebb_precedence loosest) {
    ebb_builder *builder = &parser->builder;
    ebb_value left = parse_signed(parser);
    bool has_compared = false;
    for (const ebb_operator *next;
         (next = ebb_find_operator(ebb_rest_of(parser))) && next->precedence >= loosest;) {
        const ebb_span span = ebb_pass(parser, (int)strlen(next->symbol));
        if (has_compared && next->precedence == EBB_COMPARISONS)
            ebb_refuse(builder, "comparisons cannot be chained. Write (a < b) & (b < c)");
        has_compared = next->precedence == EBB_COMPARISONS;
        const ebb_value right = next->precedence == EBB_POWERS
                                    ? parse_nested(parser, EBB_SIGNS)
                                    : parse_operators(parser, next->precedence + 1);
        builder->span = span;
        left = next->apply(builder, left, right);
    }
    return left;
}

ebb_value ebb_parse_value(ebb_parser *parser) {
    return parse_nested(parser, EBB_COMPARISONS);
}
