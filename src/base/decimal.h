/* Real numbers as text, with a decimal point whatever the locale. The locale is left alone, since
 * not every C library can change it for one thread. */
#ifndef EBB_BASE_DECIMAL_H
#define EBB_BASE_DECIMAL_H

#include <stdbool.h>

/* As strtod in the C locale, for text that starts with a digit or a point. False if the host is out
 * of memory. */
bool ebb_read_decimal(const char *text, char **end, double *value);

/* Puts a point in place of the locale's, in a number that printf wrote. */
void ebb_restore_point(char *number);

#endif
