/* Settings as people type them. An environment variable that is unset or blank leaves the caller's
 * default in place. */
#ifndef EBB_BASE_SETTINGS_H
#define EBB_BASE_SETTINGS_H

#include <ebbpool/base.h>

/* Gives the index of one of the choices, which end in NULL. If one is "auto", the setting is a
 * switch, and also takes words such as "0" and "no". */
ebb_status ebb_setting_choice(const char *variable, const char *const *choices, int *index);

/* Gives a whole number, from 0. */
ebb_status ebb_setting_index(const char *variable, int *index);

/* Copies a path into a buffer of that size. */
ebb_status ebb_setting_path(const char *variable, char *path, size_t size);

/* Gives a number of bytes, or SIZE_MAX for "unlimited". Units are powers of 1024: "64M", "64 MB"
 * and "64MiB" are the same. The name is for the message. */
ebb_status ebb_parse_bytes(const char *name, const char *text, size_t *bytes);
ebb_status ebb_setting_bytes(const char *variable, size_t *bytes);

/* Gives the seconds of "60", "500ms" or "5 min", or infinity for "never". */
ebb_status ebb_parse_seconds(const char *name, const char *text, double *seconds);
ebb_status ebb_setting_seconds(const char *variable, double *seconds);

#endif
