#ifndef EBB_BASE_SANITIZER_H
#define EBB_BASE_SANITIZER_H

#include <ebbpool/base.h>

/* Whether ASan or Valgrind's Memcheck is checking malloc, and EBB_SANITIZE does not say "off".
 * Memory from malloc then has guards, is held back, and comes with the stacks that took and
 * released it. */
ebb_status ebb_find_sanitizer(bool *is_active);

#endif
