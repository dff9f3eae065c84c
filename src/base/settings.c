#include "base/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "os/path.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static ebb_word read_variable(const char *variable) {
    const char *value = getenv(variable);
    return value ? ebb_trim(value, strlen(value)) : (ebb_word){"", 0};
}

static ebb_status refuse(const char *name, ebb_word value, const char *choices) {
    return ebb_fail(EBB_ERROR_ARGUMENT, "%s is \"%.*s\". Set it to %s", name, value.length,
                    value.start, choices);
}

static int index_of(const char *choice, const char *const *choices) {
    return ebb_word_index(ebb_trim(choice, strlen(choice)), choices);
}

/* A switch is a setting that has the choice "auto". "On" could mean either that or "always", so a
 * switch that has both does not take it. */
static int switch_index(ebb_word value, const char *const *choices) {
    static const char *const off[] = {"0", "no", "off", "false", "never", NULL};
    static const char *const on[] = {"1", "yes", "on", "true", NULL};
    const int automatic = index_of("auto", choices);
    const int never = index_of("never", choices);
    if (automatic >= 0 && ebb_word_index(value, off) >= 0)
        return never >= 0 ? never : index_of("off", choices);
    return ebb_word_index(value, on) >= 0 && index_of("always", choices) < 0 ? automatic : -1;
}

ebb_status ebb_setting_choice(const char *variable, const char *const *choices, int *index) {
    ebb_word value = read_variable(variable);
    if (value.length == 0)
        return EBB_OK;
    int found = ebb_word_index(value, choices);
    if (found < 0)
        found = switch_index(value, choices);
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

ebb_status ebb_setting_path(const char *variable, char *path, size_t size) {
    char in_utf8[EBB_PATH_SIZE];
    const ebb_word value = ebb_path_from_environment(variable, in_utf8)
                               ? ebb_trim(in_utf8, strlen(in_utf8))
                               : read_variable(variable);
    if ((size_t)value.length >= size)
        return ebb_fail(EBB_ERROR_ARGUMENT, "%s is too long. Set it to a path of under %zu bytes",
                        variable, size);
    if (value.length > 0)
        snprintf(path, size, "%.*s", value.length, value.start);
    return EBB_OK;
}

/* A table of units ends in one whose factor is 0. Its first is that of a bare number. */
typedef struct {
    double factor;
    const char *spellings[8];
} unit;

/* Reads a number and its unit, or a word for infinity. */
static bool read_amount(ebb_word value, const unit *units, double *amount) {
    static const char *const endless[] = {"unlimited", "inf", "infinity", NULL};
    if (ebb_word_index(value, endless) >= 0) {
        *amount = INFINITY;
        return true;
    }
    const size_t digits = strspn(value.start, "0123456789.");
    const ebb_word spelling = ebb_trim(value.start + digits, (size_t)value.length - digits);
    while (spelling.length > 0 && units->factor > 0 &&
           ebb_word_index(spelling, units->spellings) < 0)
        units++;
    double number;
    if (units->factor == 0 || !ebb_word_number(ebb_trim(value.start, digits), &number))
        return false;
    *amount = number * units->factor;
    return true;
}

ebb_status ebb_parse_bytes(const char *name, const char *text, size_t *bytes) {
    static const unit units[] = {
        {1, {"b", "byte", "bytes"}},
        {0x1p10, {"k", "kb", "ki", "kib", "kilobyte", "kilobytes"}},
        {0x1p20, {"m", "mb", "mi", "mib", "megabyte", "megabytes"}},
        {0x1p30, {"g", "gb", "gi", "gib", "gigabyte", "gigabytes"}},
        {0x1p40, {"t", "tb", "ti", "tib", "terabyte", "terabytes"}},
        {0, {NULL}},
    };
    const ebb_word value = ebb_trim(text, strlen(text));
    double amount;
    if (!read_amount(value, units, &amount))
        return refuse(name, value, "a size, such as 0, 512 KB, 64M or 1.5GiB, or unlimited");
    *bytes = amount < 0x1p63 ? (size_t)amount : SIZE_MAX;
    return EBB_OK;
}

ebb_status ebb_parse_seconds(const char *name, const char *text, double *seconds) {
    static const unit units[] = {
        {1, {"s", "sec", "secs", "second", "seconds"}},
        {1e-6, {"us", "usec", "microsecond", "microseconds"}},
        {1e-3, {"ms", "msec", "millisecond", "milliseconds"}},
        {60, {"m", "min", "mins", "minute", "minutes"}},
        {3600, {"h", "hr", "hrs", "hour", "hours"}},
        {86400, {"d", "day", "days"}},
        {0, {NULL}},
    };
    const ebb_word value = ebb_trim(text, strlen(text));
    if (ebb_word_is(value, "never"))
        *seconds = INFINITY;
    else if (!read_amount(value, units, seconds))
        return refuse(name, value,
                      "a time such as 500ms or 5 min, seconds such as 60 or 0.5, or never");
    return EBB_OK;
}

ebb_status ebb_setting_bytes(const char *variable, size_t *bytes) {
    const ebb_word value = read_variable(variable);
    return value.length == 0 ? EBB_OK : ebb_parse_bytes(variable, value.start, bytes);
}

ebb_status ebb_setting_seconds(const char *variable, double *seconds) {
    const ebb_word value = read_variable(variable);
    return value.length == 0 ? EBB_OK : ebb_parse_seconds(variable, value.start, seconds);
}
