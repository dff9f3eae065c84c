/* The share of the host's memory that pinned and managed blocks take.
 *
 * A driver may grant more of either kind than exists, and the machine or the card can then hang.
 * So the library keeps this true for the whole process:
 *   pinned bytes + each device's managed bytes beyond its own memory <= the host's memory */
#ifndef EBB_DEVICE_HOST_SHARE_H
#define EBB_DEVICE_HOST_SHARE_H

#include "device/place.h"

/* The most that a place with pinned or managed memory could ever hold. */
size_t ebb_host_share_limit(ebb_place place);

/* These count a block of that size, if it is pinned or managed. */
ebb_status ebb_host_share_take(ebb_place place, size_t size);
void ebb_host_share_give_back(ebb_place place, size_t size);

#endif
