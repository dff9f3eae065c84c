/* If a kernel's indices do nothing but choose elements, any range that reaches the same addresses
 * gives the same result. These turn a launch into one that the CPU's loops run faster. */
#ifndef EBB_LAUNCH_RESHAPE_H
#define EBB_LAUNCH_RESHAPE_H

#include "launch/host_loops.h"
#include "launch/vetting.h"

bool ebb_can_reshape(const ebb_job *job, const ebb_vetting *vetting);

/* The first index takes the steps of the last, and the last those of the first. This changes the
 * job's form, and `box`. */
void ebb_exchange_indices(const ebb_job *job, const ebb_vetting *vetting, ebb_internal_box *box);

/* Lets an index count on through the rows that follow its own in every array. Starting a row costs
 * a loop as much as some dozens of points. */
void ebb_join_rows(const ebb_job *job, const ebb_vetting *vetting, ebb_walk *walk);

/* Whether a reduction can take all the terms of each total as one row, with no change to any bit.
 */
bool ebb_can_join_terms(const ebb_job *job, const ebb_vetting *vetting, bool is_reversed);

#endif
