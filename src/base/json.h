#ifndef EBB_BASE_JSON_H
#define EBB_BASE_JSON_H

#include "base/text.h"

/* JSON must be UTF-8, and a file's name need not be. Any other byte is taken for Latin-1. */
void ebb_write_json_string(ebb_writer *writer, const void *text);

#endif
