/* Blocks whose owners have given them up, and that the driver cannot have yet: a graph holds them,
 * or queued work may use them and their stream cannot be waited for. They count on no stream. */
#ifndef EBB_DEVICE_POSTPONED_H
#define EBB_DEVICE_POSTPONED_H

#include "device/stream.h"

/* Takes a copy of the block. Unless it is idle, it stays until its stream's next wait. */
ebb_status ebb_postpone(const ebb_block *block, bool is_idle);

/* Whether any block stays until the stream's next wait. */
bool ebb_postponed_awaits(const ebb_stream *stream);

/* Says that the stream's wait of that number has ended. UINT64_MAX is for a stream that is ending.
 */
void ebb_postponed_note_wait(const ebb_stream *stream, uint64_t wait);

/* Gives the driver those that it can have now. */
void ebb_postponed_release(void);

#endif
