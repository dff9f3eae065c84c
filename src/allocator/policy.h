/* The settings that pools and caches have in common, and the clock that finds idle memory. */
#ifndef EBB_ALLOCATOR_POLICY_H
#define EBB_ALLOCATOR_POLICY_H

#include "device/stream.h"

#define EBB_MAX_LOOK_INTERVAL 255

/* Indexed by ebb_mode, and ending in NULL. */
extern const char *const ebb_mode_names[];

typedef struct {
    ebb_mode mode;
    bool is_sanitized; /* The memory is the CPU's, and a tool is watching malloc. */
    double idle_seconds;
    double window_start; /* Idle memory is what has gone unused since then. */
    double last_look;
    unsigned look_interval; /* How many calls may pass before the next look. */
} ebb_policy;

static inline bool ebb_policy_watches(const ebb_policy *policy) {
    return policy->mode == EBB_MODE_CHECK || policy->is_sanitized;
}

/* Checks that the stream has such memory for this process, and reads the environment. */
ebb_status ebb_policy_start(ebb_policy *policy, const ebb_stream *stream, ebb_memory memory);

ebb_status ebb_check_mode(ebb_mode mode);
ebb_status ebb_policy_set_idle_seconds(ebb_policy *policy, double seconds);

/* Looks at the clock. True if a window has ended, and then the next one has begun. */
bool ebb_policy_look(ebb_policy *policy);

#endif
