/* Borrowing the threads of a program that uses OpenMP. The library itself links no OpenMP. */
#ifndef EBB_BUILTIN_OPENMP_H
#define EBB_BUILTIN_OPENMP_H

struct ebb_internal_team_work;

/* Runs the work on a team. The calling thread runs it alone if the program has no OpenMP, inside a
 * parallel region, and in a forked child, where the team's threads no longer exist. */
void ebb_spread_over_openmp(const struct ebb_internal_team_work *work);

#endif
