/* Environment variables. One that is unset or blank leaves the caller's default in place. */
#ifndef EBB_BASE_SETTINGS_H
#define EBB_BASE_SETTINGS_H

#include <ebbpool/base.h>

/* Gives the index of one of the choices, which end in NULL. */
ebb_status ebb_setting_choice(const char *variable, const char *const *choices, int *index);

/* Gives a whole number, from 0. */
ebb_status ebb_setting_index(const char *variable, int *index);

/* Gives a number of bytes, such as "4096", "64M" or "1.5 GiB", or SIZE_MAX for "unlimited". */
ebb_status ebb_setting_bytes(const char *variable, size_t *bytes);

/* Gives a number of seconds, or infinity for "never". */
ebb_status ebb_setting_seconds(const char *variable, double *seconds);

#endif
