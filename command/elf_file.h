/* The few facts that the command needs of a program's or a library's file. */
#ifndef EBB_COMMAND_ELF_FILE_H
#define EBB_COMMAND_ELF_FILE_H

#include <stdbool.h>
#include <stdint.h>

/* Why no preloaded library can serve that program, such as "is linked statically". NULL if one
 * can, or if the file is a script or cannot be read. */
const char *obstacle_to_preloading(const char *path);

/* Whether some function of the file's symbol tables covers that address. */
bool has_function_at(const char *path, uint64_t address);

#endif
