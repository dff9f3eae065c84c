#include "base/text.h"

#include "os/sizes.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ebb_text_append(ebb_text *text, const char *format, ...) {
    size_t length = strlen(text->chars);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text->chars + length, sizeof text->chars - length, format, arguments);
    va_end(arguments);
}

ebb_text ebb_bytes_text(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    double amount = (double)bytes;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    uint64_t thousandths = (uint64_t)(amount * 1000 + 0.5);
    ebb_text text = {""};
    ebb_text_append(&text, "%" PRIu64 "%s", thousandths / 1000, thousandths % 1000 ? "." : "");
    for (uint64_t rest = thousandths % 1000; rest; rest = rest % 100 * 10)
        ebb_text_append(&text, "%" PRIu64, rest / 100);
    ebb_text_append(&text, " %s", units[unit]);
    return text;
}

ebb_text ebb_choices_text(const char *const *choices) {
    ebb_text text = {""};
    ebb_text_append(&text, "%s", choices[0]);
    for (size_t i = 1; choices[i]; i++)
        ebb_text_append(&text, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    return text;
}

ebb_site ebb_site_from(const char *site) {
    ebb_site copy;
    site = site ? site : "an unknown place";
    size_t size = strlen(site) + 1;
    size_t kept = ebb_smaller(size, sizeof copy.chars);
    memcpy(copy.chars, site + size - kept, kept);
    return copy;
}

static bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

ebb_word ebb_trim(const char *start, size_t length) {
    for (; length && is_space(*start); length--)
        start++;
    while (length && is_space(start[length - 1]))
        length--;
    return (ebb_word){start, (int)ebb_smaller(length, INT_MAX)};
}

ebb_word ebb_next_word(const char **words) {
    const char *start = *words + strspn(*words, " ");
    size_t length = strcspn(start, " ");
    *words = start + length;
    return (ebb_word){start, (int)length};
}

bool ebb_word_is(ebb_word word, const char *other) {
    for (int i = 0; i < word.length; i++) {
        char c = word.start[i];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != other[i])
            return false;
    }
    return other[word.length] == '\0';
}

int ebb_word_index(ebb_word word, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (ebb_word_is(word, choices[i]))
            return i;
    return -1;
}

bool ebb_word_number(ebb_word word, double *number) {
    double digits = 0;
    double scale = 1;
    bool after_point = false;
    for (int i = 0; i < word.length; i++) {
        char c = word.start[i];
        if (c == '.' && !after_point) {
            after_point = true;
        } else if (c >= '0' && c <= '9') {
            digits = digits * 10 + (c - '0');
            scale *= after_point ? 10 : 1;
        } else {
            return false;
        }
    }
    *number = digits / scale;
    return word.length > after_point;
}

char *ebb_write_text(void (*write)(ebb_writer *writer, const void *subject), const void *subject) {
    ebb_writer measure = {0};
    write(&measure, subject);
    ebb_writer writer = {.text = malloc(measure.length + 1), .size = measure.length + 1};
    if (writer.text)
        write(&writer, subject);
    return writer.text;
}

void ebb_write(ebb_writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *end = writer->text ? writer->text + writer->length : NULL;
    size_t room = writer->text ? writer->size - writer->length : 0;
    writer->length += (size_t)vsnprintf(end, room, format, arguments);
    va_end(arguments);
}

bool ebb_word_count(ebb_word word, int *count) {
    double value;
    if (!ebb_word_number(word, &value) || value > INT_MAX || value != (int)value)
        return false;
    *count = (int)value;
    return true;
}
