#include "text/respell.h"

#include <string.h>

#define SPECIFIERS "const volatile static signed unsigned int long double"

typedef const ebb_token *direction(const ebb_token *token);

/* Whether a word stands further along among the same type's specifiers, in any order. */
static bool has_specifier(const ebb_token *token, direction *next, const char *word) {
    for (token = next(token); ebb_token_is_among(token, SPECIFIERS); token = next(token))
        if (ebb_token_is(token, word))
            return true;
    return false;
}

/* An l is no digit in any base, so a doubled one is a suffix. Separators of digits go too. */
static void write_number(ebb_writer *writer, ebb_word number) {
    for (const char *c = number.start; c < number.start + number.length; c++)
        if (*c != '\'' && !((*c == 'l' || *c == 'L') && c[1] == *c))
            ebb_write(writer, "%c", *c);
}

/* Whether the macro that holds a token is called, further on in its file, with a number first. */
static bool macro_gets_number(const ebb_token *token) {
    while (!token->starts_line)
        token--;
    const ebb_token *macro = token + 2;
    for (token = ebb_next_line(macro); token->kind != EBB_TOKEN_NONE; token++)
        if (ebb_words_are_equal(token->text, macro->text) && ebb_token_is(&token[1], "(") &&
            token[2].kind == EBB_TOKEN_NUMBER)
            return true;
    return false;
}

/* As in `value##ULL`. A bare LL may also end a name, as in `corner##LL`. */
static bool is_pasted_suffix(const ebb_token *token) {
    if (token->region != EBB_IN_MACRO_BODY || !ebb_token_is(&token[-1], "##"))
        return false;
    return ebb_token_is_among(token, "ULL ull uLL Ull LLU llu LLu llU") ||
           (ebb_token_is_among(token, "LL ll") && macro_gets_number(token));
}

static void write_name(ebb_writer *writer, const ebb_token *token, const ebb_dialect *dialect) {
    bool is_long = ebb_token_is(token, "long");
    bool is_pasted = ebb_token_is(&token[-1], "##") || ebb_token_is(&token[1], "##");
    if (is_long && has_specifier(token, ebb_token_before, "long"))
        return;
    if (is_long && (has_specifier(token, ebb_token_before, "double") ||
                    has_specifier(token, ebb_token_after, "double")))
        ebb_write(writer, "ebb_devices_have_no_long_double");
    else if (ebb_token_is_among(token, "__INCLUDE_LEVEL__ __BASE_FILE__ __DATE__ __TIME__"))
        ebb_write(writer, EBB_REFUSAL(only_the_host_knows_this_macro));
    else if (ebb_token_is_among(token, "atan2 copysign fmax fmin fmod hypot pow") &&
             ebb_token_is(ebb_token_after(token), "("))
        ebb_write(writer, "ebb_%.*s", token->text.length, token->text.start);
    else if (!is_pasted && ebb_token_is_among(token, dialect->own_words))
        ebb_write(writer, "user_%.*s", token->text.length, token->text.start);
    else
        ebb_write(writer, "%.*s", token->text.length, token->text.start);
}

/* Whether printf may get this string as its format: as its first argument, or through a macro. */
static bool may_be_format(const ebb_token *string) {
    bool is_first_argument = true;
    const ebb_token *token = ebb_token_before(string);
    while (token->kind != EBB_TOKEN_NONE && !ebb_token_is(token, "(")) {
        if (ebb_token_is_among(token, "; { } [ = sizeof"))
            return false;
        is_first_argument &= !ebb_token_is(token, ",");
        if (ebb_token_is_among(token, ") ]"))
            token = ebb_matching_bracket(token);
        token = ebb_token_before(token);
    }
    if (ebb_token_is(ebb_token_after(string), "["))
        return false;
    if (token->kind == EBB_TOKEN_NONE)
        return string->region == EBB_IN_MACRO_BODY;
    const ebb_token *callee = ebb_token_before(token);
    if (ebb_token_is(callee, "printf"))
        return is_first_argument;
    return ebb_token_is_plain_name(callee) ||
           (!ebb_token_is(callee, "sizeof") && may_be_format(token));
}

/* The length of the modifier, if the text starts with a conversion of a 64-bit integer that is not
 * spelled with one l. Else 0. */
static size_t wide_modifier_length(const char *text) {
    size_t length = strncmp(text, "ll", 2) == 0 ? 2 : *text && strchr("jzt", *text);
    return length > 0 && text[length] && strchr("diouxX", text[length]) ? length : 0;
}

static void write_format(ebb_writer *writer, ebb_word string) {
    /* A string of one conversion without its %, such as "lld", completes the string before it. */
    size_t bare_modifier = wide_modifier_length(string.start + 1);
    bool is_in_conversion = bare_modifier > 0 && (size_t)string.length == bare_modifier + 3;
    ebb_write(writer, "\"");
    for (const char *c = string.start + 1; c < string.start + string.length; c++) {
        size_t modifier = is_in_conversion ? wide_modifier_length(c) : 0;
        ebb_write(writer, "%c", modifier ? 'l' : *c);
        c += modifier > 1;
        is_in_conversion = is_in_conversion ? strchr("-+ #.*0123456789", *c) != NULL : *c == '%';
    }
}

/* Whether this is the ( of "(type){". The same shape starts a function's body or a block, but there
 * a name stands before it, or a macro that makes a name, as in "NAME(f)(void) {". */
static bool starts_compound_literal(const ebb_token *token) {
    if (!ebb_token_is(token, "(") || token->region == EBB_IN_DIRECTIVE ||
        !ebb_token_is(ebb_token_after(ebb_matching_bracket(token)), "{"))
        return false;
    const ebb_token *before = ebb_token_before(token);
    if (ebb_token_is(before, ")"))
        before = ebb_token_before(ebb_matching_bracket(before));
    if (before->kind != EBB_TOKEN_NONE || token->region == EBB_IN_CODE)
        return !ebb_token_is_plain_name(before);
    /* At the start of a macro's body only the braces can tell: statements have semicolons. */
    const ebb_token *open = ebb_token_after(ebb_matching_bracket(token));
    const ebb_token *close = ebb_matching_bracket(open);
    for (const ebb_token *inside = open; close->kind != EBB_TOKEN_NONE && inside < close; inside++)
        if (ebb_token_is(inside, ";"))
            return false;
    return close->kind != EBB_TOKEN_NONE;
}

/* As in `sizeof 'a'` and `sizeof('a')`. */
static bool is_measured_character(const ebb_token *token) {
    if (token->kind != EBB_TOKEN_CHARACTER)
        return false;
    const ebb_token *before = ebb_token_before(token);
    if (ebb_token_is(before, "(") && ebb_token_is(ebb_token_after(token), ")"))
        before = ebb_token_before(before);
    return ebb_token_is(before, "sizeof");
}

/* A format is let through, since it changes no value. */
static bool has_trigraph(const ebb_token *token) {
    const char *text = token->text.start;
    for (int i = 0; i + 2 < token->text.length; i++)
        if (text[i] == '?' && text[i + 1] == '?' && strchr("=/'()!<>-", text[i + 2]))
            return token->kind != EBB_TOKEN_STRING || !may_be_format(token);
    return false;
}

void ebb_write_respelled(ebb_writer *writer, const ebb_token *token, const ebb_dialect *dialect) {
    if (token->follows_space && !token->starts_line)
        ebb_write(writer, " ");
    if (is_measured_character(token))
        ebb_write(writer, EBB_REFUSAL(a_character_has_another_size_in_cpp));
    else if (has_trigraph(token))
        ebb_write(writer, EBB_REFUSAL(only_some_compilers_read_trigraphs));
    else if (token->kind == EBB_TOKEN_NUMBER || is_pasted_suffix(token))
        write_number(writer, token->text);
    else if (token->kind == EBB_TOKEN_NAME)
        write_name(writer, token, dialect);
    else if (token->kind == EBB_TOKEN_STRING && may_be_format(token))
        write_format(writer, token->text);
    else if (starts_compound_literal(token))
        ebb_write(writer, " EBB_INTERNAL_LITERAL(");
    else
        ebb_write(writer, "%.*s", token->text.length, token->text.start);
}
