#include "allocator/policy.h"

#include "base/error.h"
#include "base/os.h"
#include "base/sanitizer.h"
#include "base/settings.h"

#define DEFAULT_IDLE_SECONDS 60

const char *const ebb_mode_names[] = {"fast", "track", "check", "off", NULL};

ebb_status ebb_policy_start(ebb_policy *policy, const ebb_stream *stream, ebb_memory memory) {
    EBB_TRY(ebb_device_check_process(stream->device));
    EBB_TRY(ebb_place_check((ebb_place){stream->device, memory}));
    int mode = EBB_MODE_FAST;
    *policy = (ebb_policy){.idle_seconds = DEFAULT_IDLE_SECONDS};
    EBB_TRY(ebb_setting_choice("EBB_MODE", ebb_mode_names, &mode));
    EBB_TRY(ebb_setting_seconds("EBB_IDLE_SECONDS", &policy->idle_seconds));
    EBB_TRY(ebb_find_sanitizer(&policy->is_sanitized));
    policy->mode = (ebb_mode)mode;
    policy->is_sanitized &= ebb_stream_is_host(stream);
    policy->window_start = policy->last_look = ebb_os_seconds();
    return EBB_OK;
}

ebb_status ebb_check_mode(ebb_mode mode) {
    if ((unsigned)mode <= EBB_MODE_OFF)
        return EBB_OK;
    return ebb_fail(
        EBB_ERROR_ARGUMENT,
        "%d is not a mode. Pass EBB_MODE_FAST, EBB_MODE_TRACK, EBB_MODE_CHECK or EBB_MODE_OFF",
        (int)mode);
}

ebb_status ebb_policy_set_idle_seconds(ebb_policy *policy, double seconds) {
    if (!(seconds >= 0))
        return ebb_fail(EBB_ERROR_ARGUMENT, "%g is not a time. Pass 0 or more, or EBB_NEVER",
                        seconds);
    policy->idle_seconds = seconds;
    policy->look_interval = 0;
    return EBB_OK;
}

bool ebb_policy_look(ebb_policy *policy) {
    /* Looks are rare while calls come fast, and each one is a look while they come slowly. */
    double now = ebb_os_seconds();
    bool came_soon = now - policy->last_look < 0.02;
    policy->look_interval =
        came_soon ? (unsigned)ebb_smaller(2 * policy->look_interval + 1, EBB_MAX_LOOK_INTERVAL) : 1;
    policy->last_look = now;
    if (now - policy->window_start < policy->idle_seconds)
        return false;
    policy->window_start = now;
    return true;
}
