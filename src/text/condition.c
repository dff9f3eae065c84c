#include "text/condition.h"

#include "os/sizes.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NESTED_OPERATORS 256

typedef struct {
    uint64_t bits;
    bool is_unsigned;
    const ebb_token *unknown;
} value;

typedef struct {
    ebb_macros *macros;
    ebb_span rest;
    int depth;
    const ebb_token *unreadable;
} parser;

static value truth(bool holds) {
    return (value){.bits = holds};
}

static value unknown(const ebb_token *token) {
    return (value){.unknown = token};
}

static bool accept(parser *in, const char *words) {
    const bool matches = in->rest.first < in->rest.end && ebb_token_is_among(in->rest.first, words);
    in->rest.first += matches;
    return matches;
}

static value give_up(parser *in) {
    if (!in->unreadable)
        in->unreadable = in->rest.first < in->rest.end ? in->rest.first : in->rest.end - 1;
    in->rest.first = in->rest.end;
    return unknown(in->unreadable);
}

static value number(const parser *in, const ebb_token *token) {
    char *digits = ebb_region_take(in->macros->region, (size_t)token->text.length + 1);
    for (int i = 0, length = 0; i < token->text.length; i++)
        if (token->text.start[i] != '\'')
            digits[length++] = token->text.start[i];
    const bool is_binary = digits[0] == '0' && (digits[1] == 'b' || digits[1] == 'B');
    char *suffix;
    const uint64_t bits = strtoull(digits + (is_binary ? 2 : 0), &suffix, is_binary ? 2 : 0);
    if (suffix[strspn(suffix, "uUlL")] || token->is_counted)
        return unknown(token);
    return (value){bits, bits > INT64_MAX || strpbrk(suffix, "uU"), NULL};
}

/* Where char is unsigned, gcc and clang take a character for unsigned here, unlike in code. */
static value character(const parser *in, const ebb_token *token) {
    const bool is_unsigned = ebb_is_macro_defined(in->macros, "__CHAR_UNSIGNED__");
    return token->text.length == 3 ? (value){(uint64_t)token->text.start[1], is_unsigned, NULL}
                                   : unknown(token);
}

static value is_defined(parser *in) {
    const bool has_parentheses = accept(in, "(");
    if (in->rest.first == in->rest.end)
        return give_up(in);
    const ebb_token *name = in->rest.first++;
    if (has_parentheses && !accept(in, ")"))
        return give_up(in);
    const ebb_macro_state state = ebb_macro_named(in->macros, name->text)->state;
    const bool is_known = state == EBB_MACRO_DEFINED || state == EBB_MACRO_UNDEFINED;
    return is_known ? truth(state == EBB_MACRO_DEFINED) : unknown(name);
}

/* A name that expansion left. It may be an unknown macro, with arguments. */
static value name(parser *in, const ebb_token *token) {
    for (int depth = accept(in, "("); depth > 0 && in->rest.first < in->rest.end; in->rest.first++)
        depth += ebb_token_is(in->rest.first, "(") - ebb_token_is(in->rest.first, ")");
    if (ebb_macro_named(in->macros, token->text)->state != EBB_MACRO_UNDEFINED)
        return unknown(token);
    return truth(ebb_token_is(token, "true"));
}

static value conditional(parser *in);

static value operand(parser *in) {
    if (in->rest.first == in->rest.end || in->depth == MOST_NESTED_OPERATORS)
        return give_up(in);
    const ebb_token *token = in->rest.first++;
    if (token->kind == EBB_TOKEN_NUMBER)
        return number(in, token);
    if (token->kind == EBB_TOKEN_CHARACTER)
        return character(in, token);
    if (ebb_token_is(token, "defined"))
        return is_defined(in);
    if (!ebb_token_is_among(token, "( + - ~ ! not"))
        return token->kind == EBB_TOKEN_NAME ? name(in, token) : unknown(token);

    in->depth++;
    value inner = ebb_token_is(token, "(") ? conditional(in) : operand(in);
    in->depth--;
    if (ebb_token_is(token, "("))
        return accept(in, ")") ? inner : give_up(in);
    if (ebb_token_is_among(token, "! not"))
        return (value){!inner.bits, false, inner.unknown};
    if (!ebb_token_is(token, "+"))
        inner.bits = ~inner.bits + ebb_token_is(token, "-");
    return inner;
}

/* `decisive` is the value of one side that settles the answer: false for &&, and true for ||. */
static value logical(bool decisive, value left, value right) {
    if ((!left.unknown && !!left.bits == decisive) || (!right.unknown && !!right.bits == decisive))
        return truth(decisive);
    return (value){!decisive, false, left.unknown ? left.unknown : right.unknown};
}

static value quotient(const ebb_token *sign, uint64_t a, uint64_t b, bool is_unsigned) {
    if (b == 0 || (!is_unsigned && a == (uint64_t)INT64_MIN && b == UINT64_MAX))
        return unknown(sign);
    const uint64_t whole = is_unsigned ? a / b : (uint64_t)((int64_t)a / (int64_t)b);
    return (value){ebb_token_is(sign, "/") ? whole : a - whole * b, is_unsigned, NULL};
}

static value shifted(const ebb_token *sign, value left, uint64_t places) {
    if (places > 63)
        return unknown(sign);
    if (ebb_token_is(sign, "<<"))
        left.bits <<= places;
    else
        left.bits =
            left.is_unsigned ? left.bits >> places : (uint64_t)((int64_t)left.bits >> places);
    return left;
}

static value apply(const ebb_token *sign, value left, value right) {
    if (ebb_token_is_among(sign, "|| or && and"))
        return logical(ebb_token_is_among(sign, "|| or"), left, right);
    if (left.unknown || right.unknown)
        return left.unknown ? left : right;
    const uint64_t a = left.bits, b = right.bits;
    const bool is_unsigned = left.is_unsigned || right.is_unsigned;
    const bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    if (ebb_token_is_among(sign, "< > <= >= == !="))
        return truth(ebb_token_is_among(sign, a == b    ? "== <= >="
                                              : is_less ? "!= < <="
                                                        : "!= > >="));
    if (ebb_token_is_among(sign, "<< >>"))
        return shifted(sign, left, b);
    if (ebb_token_is_among(sign, "/ %"))
        return quotient(sign, a, b, is_unsigned);
    static const char signs[] = "|^&+-*";
    const uint64_t results[] = {a | b, a ^ b, a & b, a + b, a - b, a * b};
    return (value){results[strchr(signs, *sign->text.start) - signs], is_unsigned, NULL};
}

static value binary(parser *in, size_t level) {
    static const char *const loosest_first[] = {"|| or", "&& and",    "|",     "^",   "&",
                                                "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (level == EBB_COUNT_OF(loosest_first))
        return operand(in);
    value left = binary(in, level + 1);
    while (accept(in, loosest_first[level])) {
        const ebb_token *sign = in->rest.first - 1;
        left = apply(sign, left, binary(in, level + 1));
    }
    return left;
}

static value conditional(parser *in) {
    const value condition = binary(in, 0);
    if (!accept(in, "?"))
        return condition;
    in->depth++;
    const value first = conditional(in);
    const value second = accept(in, ":") ? conditional(in) : give_up(in);
    in->depth--;
    value chosen = condition.unknown ? condition : condition.bits ? first : second;
    chosen.is_unsigned = first.is_unsigned || second.is_unsigned;
    return chosen;
}

ebb_verdict ebb_evaluate_condition(ebb_macros *macros, ebb_span tokens) {
    parser in = {macros, tokens, 0, NULL};
    const value result = conditional(&in);
    if (in.rest.first < in.rest.end)
        give_up(&in);
    return (ebb_verdict){result.bits != 0, in.unreadable ? in.unreadable : result.unknown};
}
