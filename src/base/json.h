#ifndef EBB_BASE_JSON_H
#define EBB_BASE_JSON_H

#include <stdio.h>

/* JSON must be UTF-8, and a file's name need not be. Any other byte is taken for Latin-1. */
void ebb_print_json_string(const char *text, FILE *file);

#endif
