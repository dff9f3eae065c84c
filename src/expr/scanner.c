/* The parser's smallest steps: symbols, names, numbers and operands. */
#include "base/decimal.h"
#include "expr/parser.h"
#include "os/sizes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

ebb_span ebb_pass(ebb_parser *parser, int length) {
    parser->builder.span = (ebb_span){(uint16_t)parser->at, (uint16_t)(parser->at + length)};
    for (parser->at += length; ebb_is_blank(parser->text[parser->at]);)
        parser->at++;
    return parser->builder.span;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool ebb_accept(ebb_parser *parser, const char *symbol) {
    if (!starts_with(ebb_rest_of(parser), symbol))
        return false;
    ebb_pass(parser, (int)strlen(symbol));
    return true;
}

ebb_word ebb_name_at(const char *text) {
    ebb_word name = {text, 0};
    while (!ebb_is_digit(*text) && ebb_is_in_word(text[name.length]))
        name.length++;
    return name;
}

bool ebb_is_call(const char *text, ebb_word name) {
    for (text += name.length; ebb_is_blank(*text);)
        text++;
    return name.length > 0 && *text == '(';
}

bool ebb_accept_name(ebb_parser *parser, const char *name) {
    return ebb_words_are_equal(ebb_name_at(ebb_rest_of(parser)), ebb_word_of(name)) &&
           ebb_accept(parser, name);
}

void ebb_refuse_next(ebb_parser *parser, const char *expected) {
    static const char logic[] = ". Write (a < b) & (b < c), | or ~";
    static const char choice[] = ". Write where(condition, a, b)";
    static const char statement[] =
        ". Compare with ==. Only ebb_assign takes statements, with one = each";
    static const char *const cures[][2] = {
        {"&", logic},
        {"|", logic},
        {"!", logic},
        {"and", logic},
        {"or", logic},
        {"?", choice},
        {"if", choice},
        {"=", statement},
        {";", statement},
        {"@", ". Use ebb_gemm"},
        {"[", ". Only an operand that is an array can be indexed"},
        {".", ". There are no methods: write sum(x), or pass ebb_transpose(x) as $1"}};
    const char *rest = ebb_rest_of(parser), *cure = "";
    const ebb_word name = ebb_name_at(rest);
    const ebb_word found = {rest, name.length ? name.length : *rest != '\0'};
    for (size_t i = 0; i < EBB_COUNT_OF(cures); i++)
        if (ebb_words_are_equal(found, ebb_word_of(cures[i][0])))
            cure = cures[i][1];
    ebb_pass(parser, found.length);
    ebb_refuse(&parser->builder, "%s is expected %s%s", expected,
               found.length ? "here" : "at the end", cure);
}

void ebb_expect(ebb_parser *parser, const char *symbol) {
    if (!ebb_accept(parser, symbol))
        ebb_refuse_next(parser, symbol);
}

/* An integer that no 64 bits hold is a float. */
static ebb_value read_number(ebb_builder *builder, const char *start, char **end) {
    const bool is_hex = start[0] == '0' && (start[1] | ' ') == 'x';
    char *integer_end;
    errno = 0;
    const uint64_t integer = strtoull(start, &integer_end, is_hex ? 16 : 10);
    const bool fits = errno == 0;
    double real;
    if (!ebb_read_decimal(start, end, &real)) {
        *end = integer_end;
        builder->status = ebb_fail_host_memory();
        return ebb_integer_literal(builder, 0);
    }
    if (**end == 'j') {
        ++*end;
        return ebb_literal(builder, EBB_C128, &(ebb_c128){0, real});
    }
    return *end == integer_end && fits
               ? ebb_literal(builder, integer >> 63 ? EBB_U64 : EBB_I64, &integer)
               : ebb_real_literal(builder, real);
}

ebb_value ebb_parse_number(ebb_parser *parser) {
    ebb_builder *builder = &parser->builder;
    const char *start = ebb_rest_of(parser);
    char *end;
    const int callers_errno = errno;
    const ebb_value value = read_number(builder, start, &end);
    errno = callers_errno;
    const int suffix = ebb_name_at(end).length;
    const bool looks_octal = start[0] == '0' && ebb_is_digit(start[1]) && value.dtype == EBB_I64;
    ebb_pass(parser, (int)(end - start) + suffix);
    if (suffix > 0)
        return ebb_refuse(builder,
                          "a number has no suffix and no _, and takes the type of the arrays. "
                          "For a product, write *");
    return looks_octal ? ebb_refuse(builder, "an integer has no leading 0") : value;
}

static int accept_numbered_operand(ebb_parser *parser) {
    const char *rest = ebb_rest_of(parser);
    const ebb_word digits = {rest + 1, (int)strspn(rest + 1, "0123456789")};
    const int count = parser->builder.request->call->count;
    int number;
    ebb_pass(parser, 1 + digits.length);
    if (ebb_word_count(digits, &number) && number >= 1 && number <= count)
        return number - 1;
    ebb_refuse(&parser->builder, "there is no such operand. The first is $1, and the call has %d",
               count);
    return -1;
}

static int accept_spelled_operand(ebb_parser *parser) {
    const char *rest = ebb_rest_of(parser);
    int found = -1, longest = 0;
    for (int i = 0; i < parser->builder.request->call->count; i++) {
        const int length = ebb_match_spelling(rest, parser->spellings[i]);
        if (length > longest) {
            found = i;
            longest = length;
        }
    }
    if (found >= 0)
        ebb_pass(parser, longest);
    return found;
}

int ebb_accept_operand(ebb_parser *parser) {
    const char *rest = ebb_rest_of(parser);
    const int operand = *rest == '$'                           ? accept_numbered_operand(parser)
                        : ebb_is_call(rest, ebb_name_at(rest)) ? -1
                                                               : accept_spelled_operand(parser);
    if (operand >= 0)
        parser->is_used[operand] = true;
    return operand;
}

ebb_local *ebb_find_local(ebb_parser *parser, ebb_word name) {
    for (int i = 0; i < parser->local_count; i++)
        if (ebb_words_are_equal(ebb_word_at(parser->text, parser->locals[i].name), name))
            return &parser->locals[i];
    return NULL;
}
