/* Showing where in its text an expression is wrong. */
#include "expr/request.h"

#include <string.h>

/* Of a long text, so many bytes are shown on each side of the caret. */
#define CONTEXT 60

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

ebb_status ebb_point_at(const char *text, ebb_span span) {
    const size_t length = strnlen(text, (size_t)span.start + CONTEXT + 1);
    size_t first = span.start > CONTEXT ? (size_t)span.start - CONTEXT : 0;
    size_t end = ebb_smaller(length, (size_t)span.start + CONTEXT);
    while (first < span.start && continues_character(text[first]))
        first++;
    while (end > span.start && continues_character(text[end]))
        end--;
    ebb_text line = {""}, marks = {""};
    ebb_text_append(&line, "%s", first > 0 ? "..." : "");
    ebb_text_append(&marks, "%s", first > 0 ? "   " : "");
    for (size_t i = first; i < end; i++) {
        ebb_text_append(&line, "%c", (unsigned char)text[i] < ' ' ? ' ' : text[i]);
        if (i < span.end && (i == span.start || !continues_character(text[i])))
            ebb_text_append(&marks, "%c", i < span.start ? ' ' : i == span.start ? '^' : '~');
    }
    const bool has_caret = span.start < span.end && span.start < end;
    const ebb_mistake mistake = ebb_last_mistake();
    ebb_set_error(ebb_last_status(), "%.600s\n    %s%s\n    %s%s", ebb_last_error(), line.chars,
                  end < length ? "..." : "", marks.chars, has_caret ? "" : "^");
    ebb_classify_error(mistake);
    return ebb_last_status();
}
