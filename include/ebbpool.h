/* ebbpool: temporary arrays that cost nothing after the first pass.
 *
 *     void step(size_t n, double *x) {
 *         EBB_SCOPE(s);
 *         double *k1 = ebb_new(s, double, n);
 *         double *k2 = ebb_new(s, double, n);
 *         ...
 *     }                                       // rewound on every way out
 *
 * Names that start with ebb_internal_ or EBB_INTERNAL_, and fields that start with internal_,
 * serve the inline path. Programs must not use them. */
#ifndef EBBPOOL_H
#define EBBPOOL_H

#include <ebbpool/array.h>
#include <ebbpool/base.h>
#include <ebbpool/blas.h>
#include <ebbpool/cache.h>
#include <ebbpool/device.h>
#include <ebbpool/dlpack.h>
#include <ebbpool/dtype.h>
#include <ebbpool/expressions.h>
#include <ebbpool/ops.h>
#include <ebbpool/pool.h>
#include <ebbpool/primitives.h>
#include <ebbpool/random.h>
#include <ebbpool/scope.h>
#include <ebbpool/sparse.h>
#include <ebbpool/team.h>
#include <ebbpool/wrap.h>

#ifdef EBB_LINT
#include <ebbpool/internal/lint.h>
#endif

#endif
