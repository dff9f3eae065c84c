/* Device compilers read this file. */
#ifndef EBB_OPS_SPARSE_RUN_H
#define EBB_OPS_SPARSE_RUN_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/ops/sparse/run.h");

/* A *run* is the entries of a row that are added up in one go. A longer row adds up the sums of its
 * runs, so that its error grows more slowly. */
#define EBB_SPARSE_RUN 4096

#endif
