// Runs a shader's entries on the host. compile.sh has turned their attributes into default
// arguments, which read the slots and the position from here.
#include "../kernel.h"

extern "C" int dprintf(int, const char *, ...);
extern "C" void _exit(int);

static void **sim_slots;
static unsigned sim_place[3];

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

// Backwards, because a GPU promises no order.
#define SIM_FOR(side)                                           \
    for (sim_place[side] = grid->end[side] * grid->group[side]; \
         sim_place[side]-- > grid->first[side] * grid->group[side];)

constexpr gpu_kernel sim_describe(void (*run)(void **, const gpu_grid *)) {
    gpu_kernel kernel = {run, 31, {}};
    for (int slot = 0; slot < kernel.count; slot++)
        kernel.parameters[slot] = {sizeof(void *), 1};
    return kernel;
}

#define SIM_ENTRY(name)                                              \
    static void sim_run_##name(void **slots, const gpu_grid *grid) { \
        sim_slots = slots;                                           \
        SIM_FOR(2) SIM_FOR(1) SIM_FOR(0) name();                     \
    }                                                                \
    extern "C" const gpu_kernel sim_##name = sim_describe(sim_run_##name);
