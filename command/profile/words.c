/* The words that the forms of a profile share. */
#include "command.h"
#include "profile/profile.h"

#include <inttypes.h>
#include <math.h>

ebb_text rounded_bytes(uint64_t bytes) {
    const double tenth = pow(1024, floor(log2((double)(bytes | 1)) / 10)) / 10;
    return ebb_bytes_text((uint64_t)round(round((double)bytes / tenth) * tenth));
}

const char *advice_name(advice which) {
    static const char *const names[] = {"leave", "scope", "cache"};
    return names[which];
}

char *describe_faults(const profile *found) {
    return formatted("%" PRIu64 " page faults took about %.0f%% of the %.2f s of processor time.",
                     found->run->page_faults, 100 * found->fault_share,
                     found->run->user_seconds + found->run->system_seconds);
}

char *describe_verdict(const profile *found) {
    if (found->will_help)
        return formatted(
            "Reusing memory would save about %.0f%% of the processor time. Try ebbpool run.",
            100 * found->avoidable_share);
    if (found->unexplained_share >= LEAST_SHARE_UNEXPLAINED)
        return formatted("Those faults are not of large allocations. If small ones cause them, "
                         "ebbpool run helps, and a lower --threshold may find them.");
    return formatted(
        "ebbpool will not help: reusing memory would save under %.0f%% of the processor time.",
        100 * LEAST_SHARE_THAT_HELPS);
}
