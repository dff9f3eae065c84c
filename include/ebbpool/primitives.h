/* Gathering, scattering, scans and sorts. They follow the rules in <ebbpool/ops.h>.
 *
 * Indices are a vector of I32 or I64, from 0. An index that is out of range is skipped, and the
 * rest of the work is done. On the CPU the call then fails. On a device the next wait for the
 * output's stream does. The message names the index and its position. */
#ifndef EBBPOOL_PRIMITIVES_H
#define EBBPOOL_PRIMITIVES_H

#include <ebbpool/ops.h>

/** out[i] = x[indices[i]], along the first axis. For any type but bits. */
EBB_INTERNAL_API ebb_status ebb_take(ebb_array out, ebb_array x, ebb_array indices);

#endif
