/* Paths as the host's compiler spelled them. Its working directory is unknown. */
#ifndef EBB_TEXT_PATHS_H
#define EBB_TEXT_PATHS_H

#include "os/path.h"
#include "text/region.h"

/* Resolves ".", ".." and doubled slashes, and makes each separator a slash. Only a relative path
 * can keep "..", at its start. */
const char *ebb_tidy_path(ebb_region *region, const char *path);

/* The tidy path that a name has in the folder of a file. */
const char *ebb_path_beside(ebb_region *region, const char *file, const char *name);

/* Whether the last parts of a path are those of another. */
bool ebb_path_ends_in(const char *path, const char *end);

/* Whether two tidy paths are equal, or can be the absolute and the relative path of one file. */
bool ebb_may_be_one_path(const char *path, const char *other);

#endif
