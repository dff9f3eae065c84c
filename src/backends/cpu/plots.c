/* Plots are numbered downwards from the top of a zone, which is cut into *tiers* of equal size. The
 * first tier has 4 plots, each at least as large as the machine's memory. Many blocks cannot all be
 * that large, so each later tier has twice as many plots of half the size.
 *
 *     ... | tier 1: plots 11 to 4 | tier 0: plots 3 to 0 | one tier's gap | the system's mappings
 */
#include "backends/cpu/plots.h"

#include "os/pages.h"

#include <stdatomic.h>

#define FIRST_TIER_PLOTS 4
#define TIERS 12
#define PLOTS (FIRST_TIER_PLOTS * (((size_t)1 << TIERS) - 1))

/* A bit for each plot that a block has, or that was found occupied. */
static _Atomic uint64_t taken[PLOTS / 64 + 1];

static size_t tier_size(void) {
    static atomic_size_t known;
    if (!known) {
        size_t largest_plot = 1024 * EBB_MIB;
        for (size_t memory = ebb_os_physical_memory(); largest_plot < memory;)
            largest_plot *= 2;
        known = FIRST_TIER_PLOTS * largest_plot;
    }
    return known;
}

/* Two copies of ebbpool in one process agree on the plots, and see each other's as occupied. If the
 * system's mappings lie low, as in a static program, the zone goes far above them. */
static uintptr_t zone_top(void) {
    static _Atomic uintptr_t known;
    if (!known) {
        uintptr_t anchor = ebb_round_down(ebb_pages_of_system(), EBB_HUGE_PAGE);
        known = anchor >= 2 * tier_size() ? anchor - tier_size() : anchor + ((uintptr_t)1 << 45);
    }
    return known;
}

static unsigned tier_of(size_t plot) {
    return 63 - (unsigned)__builtin_clzll(plot / FIRST_TIER_PLOTS + 1);
}

static size_t first_plot_of(unsigned tier) {
    return FIRST_TIER_PLOTS * (((size_t)1 << tier) - 1);
}

static size_t plot_size_in(unsigned tier) {
    return tier_size() / FIRST_TIER_PLOTS >> tier;
}

/* How far the plot's start lies below the zone's top. */
static size_t depth_of(size_t plot) {
    unsigned tier = tier_of(plot);
    return tier * tier_size() + (plot - first_plot_of(tier) + 1) * plot_size_in(tier);
}

/* Takes the first free plot from that one on. PLOTS or more if there is none. */
static size_t take_from(size_t plot) {
    while (plot < PLOTS) {
        uint64_t bit = UINT64_C(1) << plot % 64;
        uint64_t word = taken[plot / 64];
        if (!(word & bit) && !(atomic_fetch_or(&taken[plot / 64], bit) & bit))
            break;
        plot += word == UINT64_MAX ? 64 - plot % 64 : 1;
    }
    return plot;
}

static void give_back(size_t plot) {
    atomic_fetch_and(&taken[plot / 64], ~(UINT64_C(1) << plot % 64));
}

/* An occupied plot stays taken. What occupies it may be vast, so the next try is twice as far. */
char *ebb_plot_take(size_t size, size_t *plot_size) {
    for (size_t plot = take_from(0); plot < PLOTS; plot = take_from(2 * plot + 1)) {
        *plot_size = plot_size_in(tier_of(plot));
        char *start = (char *)(zone_top() - depth_of(plot));
        bool is_usable = size <= *plot_size && depth_of(plot) < zone_top();
        ebb_pages_outcome outcome =
            is_usable ? ebb_pages_begin_span(start, size, *plot_size) : EBB_PAGES_REFUSED;
        if (outcome == EBB_PAGES_MAPPED)
            return start;
        if (outcome == EBB_PAGES_REFUSED) {
            give_back(plot);
            break;
        }
    }
    return NULL;
}

void ebb_plot_give_back(const char *start) {
    size_t depth = zone_top() - (uintptr_t)start;
    if (depth - 1 >= TIERS * tier_size())
        return;
    unsigned tier = (unsigned)((depth - 1) / tier_size());
    size_t plot = first_plot_of(tier) + (depth - 1) % tier_size() / plot_size_in(tier);
    if (depth_of(plot) == depth)
        give_back(plot);
}
