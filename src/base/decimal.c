#include "base/decimal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789abcdefABCDEFxX"

typedef struct {
    char bytes[16];
    size_t length;
} decimal_point;

/* printf is asked, since threads may not call localeconv together. */
static decimal_point point_of_locale(void) {
    decimal_point point;
    snprintf(point.bytes, sizeof point.bytes, "%#.0f", 0.0);
    point.length = strlen(point.bytes) - 1;
    memmove(point.bytes, point.bytes + 1, point.length + 1);
    return point;
}

bool ebb_read_decimal(const char *text, char **end, double *value) {
    const decimal_point point = point_of_locale();
    if (strcmp(point.bytes, ".") == 0) {
        *value = strtod(text, end);
        return true;
    }
    /* The copy has the locale's point for ours, and ends before any that the text has itself. */
    const size_t length = strspn(text, DIGITS "pP+-.");
    const size_t whole = strspn(text, DIGITS);
    const size_t added = text[whole] == '.' ? point.length - 1 : 0;
    char *copy = calloc(length + added + 1, 1);
    if (!copy)
        return false;
    memcpy(copy, text, whole);
    memcpy(copy + whole + added, text + whole, length - whole);
    if (text[whole] == '.')
        memcpy(copy + whole, point.bytes, point.length);
    char *copys_end;
    *value = strtod(copy, &copys_end);
    const size_t taken = (size_t)(copys_end - copy);
    *end = (char *)text + (taken > whole ? taken - added : taken);
    free(copy);
    return true;
}

void ebb_restore_point(char *number) {
    const decimal_point point = point_of_locale();
    char *found = strstr(number, point.bytes);
    if (!found)
        return;
    *found = '.';
    memmove(found + 1, found + point.length, strlen(found + point.length) + 1);
}
