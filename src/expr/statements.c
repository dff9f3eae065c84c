/* Parsing a whole text: one value, or statements. */
#include "expr/effects.h"
#include "expr/operators.h"
#include "expr/parser.h"
#include "expr/reductions.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool has_reduction_ahead(const char *text) {
    while (*text && *text != ';') {
        const ebb_word name = ebb_name_at(text);
        for (const char *const *known = ebb_reduction_names; ebb_is_call(text, name) && *known;
             known++)
            if (ebb_words_are_equal(name, ebb_word_of(*known)))
                return true;
        text += name.length ? name.length : 1;
    }
    return false;
}

/* With no points, only the finishes are left, and each total is a point of theirs. */
static void start_statement(ebb_parser *parser) {
    const ebb_case *special = parser->builder.request->special;
    const bool reduces = has_reduction_ahead(ebb_rest_of(parser));
    ebb_stage stage = reduces ? EBB_AT_FINISH : EBB_AT_POINTS;
    if (special && special->pass)
        stage = special->pass == 1 ? EBB_NOWHERE : EBB_AT_POINTS;
    else if (special && special->has_no_points)
        stage = reduces ? EBB_AT_POINTS : EBB_NOWHERE;
    parser->builder.stage = stage;
    parser->builder.expression->statement_count++;
    parser->builder.named = (ebb_view_set){{0}};
    parser->statement_reduces = false;
}

static void parse_result(ebb_parser *parser) {
    ebb_builder *builder = &parser->builder;
    start_statement(parser);
    const ebb_value value = ebb_parse_value(parser);
    if (*ebb_rest_of(parser))
        ebb_refuse_next(parser, "an operator");
    builder->span = (ebb_span){0, (uint16_t)parser->at};
    builder->expression->result_dtype = value.dtype;
    ebb_write_view(builder,
                   builder->request->form == EBB_EVAL ? (ebb_view){value.dtype, .operand = EBB_OUT}
                                                      : ebb_parse_view(parser, EBB_OUT),
                   value);
}

/* NULL for a plain `=`. */
static const ebb_operator *parse_assignment(ebb_parser *parser) {
    const char *rest = ebb_rest_of(parser);
    const ebb_operator *update = ebb_find_operator(rest);
    const int length = update ? (int)strlen(update->symbol) : 0;
    if (rest[length] == '=' && (!update || update->precedence != EBB_COMPARISONS)) {
        ebb_pass(parser, length + 1);
        return update;
    }
    ebb_pass(parser, length);
    ebb_refuse(&parser->builder,
               "a statement needs =, +=, -=, *= or /= here. For a value alone, use ebb_eval");
    return NULL;
}

/* For `target op= value`, whose operator has just been passed. */
static ebb_value parse_update(ebb_parser *parser, const ebb_operator *update, ebb_span span,
                              ebb_value old) {
    const ebb_value change = ebb_parse_value(parser);
    parser->builder.span = span;
    return update->apply(&parser->builder, old, change);
}

static void parse_store(ebb_parser *parser, int operand) {
    ebb_builder *builder = &parser->builder;
    if (!ebb_array_of_operand(builder->request, operand)) {
        ebb_refuse_as(builder, EBB_MISTAKE_TYPE,
                      "a C number cannot be assigned to. Pass an ebb_scalar");
        return;
    }
    const ebb_view view = ebb_parse_view(parser, operand);
    const ebb_span target = builder->span;
    const ebb_operator *update = parse_assignment(parser);
    const ebb_span symbol = builder->span;
    builder->span = target;
    const ebb_value value = update
                                ? parse_update(parser, update, symbol, ebb_read_view(builder, view))
                                : ebb_parse_value(parser);
    if (*ebb_rest_of(parser) && *ebb_rest_of(parser) != ';')
        ebb_refuse_next(parser, "an operator or ;");
    builder->span = target;
    ebb_write_view(builder, view, value);
}

static void check_was_read(ebb_parser *parser, const ebb_local *local) {
    if (local->was_read || parser->builder.status != EBB_OK)
        return;
    const ebb_word name = ebb_word_at(parser->text, local->name);
    ebb_guess guess = {.unknown = name};
    for (int i = 0; i < parser->builder.request->call->count; i++)
        if (!parser->is_used[i])
            ebb_consider_name(&guess, parser->spellings[i]);
    parser->builder.span = local->name;
    ebb_refuse_as(
        &parser->builder, EBB_MISTAKE_NAME,
        "the local %.*s is unused: it is no operand, and is never read%s To store it, pass "
        "an array of that name",
        (int)ebb_smaller((size_t)name.length, 80), name.start, ebb_guess_text(&guess).chars);
}

static void parse_local(ebb_parser *parser, ebb_word name) {
    ebb_builder *builder = &parser->builder;
    const ebb_span span = ebb_pass(parser, name.length);
    ebb_local *local = ebb_find_local(parser, name);
    const bool is_indexed = *ebb_rest_of(parser) == '[';
    const ebb_operator *update = is_indexed ? NULL : parse_assignment(parser);
    const ebb_span symbol = builder->span;
    builder->span = span;
    if (is_indexed && local)
        ebb_refuse(builder, "a local is a value, and cannot be indexed. Index the operand");
    if (is_indexed || (update && !local))
        ebb_refuse_name(parser, name);
    const ebb_value value =
        update && local ? parse_update(parser, update, symbol, ebb_read_local(parser, local))
                        : ebb_parse_value(parser);
    if (local)
        check_was_read(parser, local);
    else if (parser->local_count < EBB_MOST_LOCALS)
        local = &parser->locals[parser->local_count++];
    else
        ebb_refuse(builder, "it has over %d locals. Split it into several calls", EBB_MOST_LOCALS);
    if (local)
        *local = (ebb_local){span, value, builder->named, .is_result = parser->statement_reduces};
    ebb_add_effect(builder,
                   (ebb_effect){EBB_KEEP, (uint8_t)builder->stage, .node = (uint16_t)value.node});
}

static void parse_statements(ebb_parser *parser) {
    do {
        start_statement(parser);
        const int operand = ebb_accept_operand(parser);
        const ebb_word name = ebb_name_at(ebb_rest_of(parser));
        if (operand >= 0)
            parse_store(parser, operand);
        else if (name.length > 0)
            parse_local(parser, name);
        else
            ebb_refuse_next(parser, "the target of a statement");
    } while (ebb_accept(parser, ";") && *ebb_rest_of(parser));
    if (*ebb_rest_of(parser))
        ebb_refuse_next(parser, "an operator or ;");
    for (int i = 0; i < parser->local_count; i++)
        check_was_read(parser, &parser->locals[i]);
}

static void check_operands_were_used(ebb_parser *parser) {
    parser->builder.span = (ebb_span){(uint16_t)parser->at, (uint16_t)parser->at};
    for (int i = 0; i < parser->builder.request->call->count; i++) {
        const ebb_word spelling = parser->spellings[i];
        if (!parser->is_used[i])
            ebb_refuse(&parser->builder,
                       "the operand %.*s%s$%d%s is unused. Leave it out, or name it in the text",
                       (int)ebb_smaller((size_t)spelling.length, 80), spelling.start,
                       spelling.length ? " (" : "", i + 1, spelling.length ? ")" : "");
    }
}

ebb_status ebb_parse_expression(ebb_expression *expression, const ebb_request *request) {
    *expression = (ebb_expression){0};
    ebb_parser *parser = calloc(1, sizeof *parser);
    if (!parser)
        return ebb_fail_host_memory();
    parser->builder = (ebb_builder){expression, .request = request};
    parser->text = request->call->text;
    ebb_find_spellings(request, parser->spellings);
    ebb_literal(&parser->builder, EBB_BOOL, &(bool){false});
    ebb_accept(parser, BYTE_ORDER_MARK);
    ebb_pass(parser, 0);
    if (parser->builder.status == EBB_OK)
        (request->form == EBB_ASSIGN ? parse_statements : parse_result)(parser);
    check_operands_were_used(parser);
    const ebb_status status = parser->builder.status;
    free(parser);
    return status;
}

void ebb_free_expression(ebb_expression *expression) {
    free(expression->nodes);
    free(expression->views);
    free(expression->subscripts);
    free(expression->effects);
}
