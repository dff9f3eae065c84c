/* Releasing a cache's idle memory. A block with no taken piece can be released whole. On the CPU,
 * the pages under any idle piece can also be decommitted.
 *
 * Under `ebbpool run`, a signal handler that forks or sleeps comes here, and may have interrupted
 * glibc's malloc. So shrinking that cache must not call the malloc family. */
#ifndef EBB_CACHE_IDLE_H
#define EBB_CACHE_IDLE_H

#include "cache/arena.h"

/* Releases idle memory until at most `target` bytes are held, or no more can be released. Parked
 * pieces are not idle, and stay. */
ebb_status ebb_cache_shrink_to(ebb_cache *cache, size_t target);

/* The same, but one piece, which may be NULL, is left as it is. */
ebb_status ebb_cache_shrink_around(ebb_cache *cache, size_t target, const ebb_piece *spared);

/* The same, but pieces that are smaller than `least` are left as they are. */
ebb_status ebb_cache_shrink_coarsely(ebb_cache *cache, size_t target, size_t least);

/* The allowance of tuning.h, once `more` bytes have joined those that are used. */
size_t ebb_cache_allowance(ebb_cache *cache, size_t more);

/* Shrinks to about the allowance, but keeps the slack after the piece that a growth was for.
 * Otherwise a cache whose idle pieces are too small to release would grow at every allocation. */
void ebb_cache_shrink_after_growth(ebb_cache *cache, size_t allowance, const ebb_piece *taken);

/* Drains the thread caches. Then releases every block, or on the CPU every page, that no taken
 * piece touches. */
ebb_status ebb_cache_release_idle(ebb_cache *cache);

/* On the CPU: gives back that many resident pages of idle pieces, and goes on holding the pieces.
 * Gives how many bytes it found. It allocates and frees nothing. */
size_t ebb_cache_drop_idle_pages(ebb_cache *cache, size_t bytes);

/* Gives back the memory that described pieces and segments which no longer exist. */
void ebb_cache_trim_books(ebb_cache *cache);

/* For when memory has been freed: releases the idle bytes that exceed the policy's cap. */
void ebb_cache_apply_idle_cap(ebb_cache *cache);

/* For after that: lets other allocators and the timer take the rest. See visits.h. */
void ebb_cache_offer_idle(ebb_cache *cache);

/* Releases what a cache does not need whose used bytes have lately peaked at `demand`. */
void ebb_cache_release_unneeded(ebb_cache *cache, size_t demand);

/* The most bytes used since the last call with this one of peak_before_poll and peak_before_tick.
 */
size_t ebb_cache_read_peak(ebb_cache *cache, size_t *earlier);

/* After memory was released as idle: how much of it had been in use. */
size_t ebb_cache_used_part_of_loss(ebb_cache *cache, size_t held_before);

/* For when a poll finds that an idle period is over: releases what that period did not need. */
void ebb_cache_end_period(ebb_cache *cache);

#endif
