#include "kernel/respell.h"

#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS

/* A name, a number, or one other character. No token runs past the end of a line. */
static ebb_word token_at(const char *start) {
    int length = (int)strspn(start, NAME_CHARACTERS);
    return (ebb_word){start, length > 0 ? length : *start != '\0' && *start != '\n'};
}

static ebb_word token_after(ebb_word token) {
    const char *end = token.start + token.length;
    return token_at(end + strspn(end, BLANKS));
}

static bool is(ebb_word token, const char *text) {
    return strlen(text) == (size_t)token.length && strncmp(token.start, text, strlen(text)) == 0;
}

static bool is_name(ebb_word token) {
    return strspn(token.start, NAME_CHARACTERS) > 0;
}

/* Metal's dialect needs these words for itself, so a macro cannot rename them. */
static bool is_address_space(ebb_word token) {
    return is(token, "device") || is(token, "constant") || is(token, "thread");
}

/* "(name) {", unless a keyword or a function's name stands before it. */
static bool starts_literal(ebb_word before, ebb_word token) {
    ebb_word type = token_after(token);
    return is(token, "(") && (!is_name(before) || is(before, "return")) && is_name(type) &&
           is(token_after(type), ")") && is(token_after(token_after(type)), "{");
}

/* Where a number's suffix, or a format after its %, has one `l` too many. Else -1. */
static int doubled_l(ebb_word token, bool is_in_format) {
    if (!is_in_format && !strspn(token.start, DIGITS))
        return -1;
    int last = is_in_format ? (int)strspn(token.start, DIGITS) : token.length - 2;
    for (int i = 0; i <= last; i++)
        if (strncmp(token.start + i, "ll", 2) == 0 || strncmp(token.start + i, "LL", 2) == 0)
            return i;
    return -1;
}

void ebb_write_respelled(ebb_writer *writer, ebb_word line) {
    ebb_word before = {"", 0};
    bool is_in_string = false;
    for (ebb_word token = token_at(line.start); token.length > 0;
         token = token_at(token.start + token.length)) {
        int extra = doubled_l(token, is_in_string && (is(before, "%") || is(before, "-")));
        if (extra >= 0)
            ebb_write(writer, "%.*s%.*s", extra, token.start, token.length - extra - 1,
                      token.start + extra + 1);
        else if (!is_in_string && is_address_space(token))
            ebb_write(writer, "user_%.*s", token.length, token.start);
        else if (!is_in_string && starts_literal(before, token))
            ebb_write(writer, " EBB_INTERNAL_LITERAL(");
        else if (is_in_string || !is(token, "long") || !is(before, "long"))
            ebb_write(writer, "%.*s", token.length, token.start);
        is_in_string ^= is(token, "\"") && !is(before, "\\") && !is(before, "'");
        before = strchr(BLANKS, *token.start) ? before : token;
    }
    ebb_write(writer, "\n");
}
