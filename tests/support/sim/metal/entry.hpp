// Runs a shader's entries on the host. compile.sh has turned their attributes into default
// arguments, which read the slots and the position from here.
#include "../kernel.h"

extern "C" int dprintf(int, const char *, ...);
extern "C" void _exit(int);

static void **sim_slots;

#define SIM_TRIPLE(along) \
    { along(0), along(1), along(2) }
#define SIM_GROUP(side) sim_place.group[side]
#define SIM_ITEM(side) sim_place.item[side]
#define SIM_POSITION(side) SIM_GROUP(side) * sim_place.sides[side] + SIM_ITEM(side)

void sim_barrier() {
    sim_place.barrier();
}

bool sim_fails_for_no_reason() {
    static bool fails;
    return fails = !fails;
}

template <unsigned slot> struct sim_buffer {
    static_assert(slot < 31, "there are 31 buffer slots");

    template <class T> operator T *() const {
        T *bound = *static_cast<T **>(sim_slots[slot]);
        if (!bound) {
            dprintf(2, "simulated GPU: a kernel's slot %u has no buffer\n", slot);
            _exit(99);
        }
        return bound;
    }
};

constexpr gpu_kernel sim_describe(void (*run)(void **, int, int, int), unsigned max_group_items) {
    gpu_kernel kernel = {run, SIM_LIBRARY, max_group_items, 31, {}};
    for (int slot = 0; slot < kernel.count; slot++)
        kernel.parameters[slot] = {sizeof(void *), 1};
    return kernel;
}

// What follows the name is the most items that the entry says a group has, if it does.
#define SIM_ENTRY(name, ...)                                                   \
    static void sim_run_##name(void **slots, int first, int count, int step) { \
        sim_slots = slots;                                                     \
        sim_run_items(first, count, step, [] { name(); });                     \
    }                                                                          \
    extern "C" const gpu_kernel sim_##name = sim_describe(sim_run_##name, __VA_ARGS__ + 0);
