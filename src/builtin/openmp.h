/* Borrowing the threads of a program that uses OpenMP. The library itself links no OpenMP. */
#ifndef EBB_BUILTIN_OPENMP_H
#define EBB_BUILTIN_OPENMP_H

struct ebb_internal_team_work;

/* The `spread` of the library's kernels. The calling thread works alone if the program has no
 * OpenMP, and inside a parallel region. */
void ebb_spread_over_openmp(struct ebb_internal_team_work *work);

#endif
