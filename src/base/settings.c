#include "base/settings.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ebb_word read_variable(const char *variable) {
    const char *value = getenv(variable);
    return value ? ebb_trim(value, strlen(value)) : (ebb_word){"", 0};
}

static ebb_status refuse(const char *variable, ebb_word value, const char *choices) {
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s is \"%.*s\". Set it to %s", variable, value.length,
                    value.start, choices);
}

ebb_status ebb_setting_choice(const char *variable, const char *const *choices, int *index) {
    ebb_word value = read_variable(variable);
    if (value.length == 0)
        return EBB_OK;
    int found = ebb_word_index(value, choices);
    if (found < 0)
        return refuse(variable, value, ebb_choices_text(choices).chars);
    *index = found;
    return EBB_OK;
}

ebb_status ebb_setting_index(const char *variable, int *index) {
    ebb_word value = read_variable(variable);
    return value.length == 0 || ebb_word_count(value, index)
               ? EBB_OK
               : refuse(variable, value, "a whole number, from 0");
}

static bool read_bytes(ebb_word value, size_t *bytes) {
    /* Two spellings for each power of 1024. */
    static const char *const units[] = {"",  "b",   "k", "kib", "m", "mib",
                                        "g", "gib", "t", "tib", NULL};
    size_t digits = strspn(value.start, "0123456789.");
    int unit = ebb_word_index(ebb_trim(value.start + digits, (size_t)value.length - digits), units);
    double number;
    if (unit < 0 || !ebb_word_number(ebb_trim(value.start, digits), &number))
        return false;
    number = ldexp(number, 10 * (unit / 2));
    *bytes = number < 0x1p63 ? (size_t)number : SIZE_MAX;
    return true;
}

ebb_status ebb_setting_bytes(const char *variable, size_t *bytes) {
    ebb_word value = read_variable(variable);
    if (ebb_word_is(value, "unlimited"))
        *bytes = SIZE_MAX;
    else if (value.length > 0 && !read_bytes(value, bytes))
        return refuse(variable, value, "a size, such as 0, 64M or 1.5GiB, or unlimited");
    return EBB_OK;
}

ebb_status ebb_setting_seconds(const char *variable, double *seconds) {
    ebb_word value = read_variable(variable);
    if (value.length == 0)
        return EBB_OK;
    double number = INFINITY;
    if (!ebb_word_is(value, "never") && !ebb_word_number(value, &number))
        return refuse(variable, value, "a number of seconds, such as 60 or 0.5, or never");
    *seconds = number;
    return EBB_OK;
}
