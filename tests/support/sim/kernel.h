/* Device code that was compiled as host C++. For each entry, its library exports one of these under
 * the entry's name with "sim_" before it. */
#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#define GPU_MAX_PARAMETERS 160

/* The groups from `first` up to `end` run, along x, y and z. */
typedef struct {
    unsigned first[3];
    unsigned end[3];
    unsigned group[3];
} gpu_grid;

/* Where the running item is. Each library has one, which its code reads. */
typedef struct {
    unsigned group[3];
    unsigned item[3];
    unsigned sides[3]; /* Of the group. */
    void (*barrier)(void);
} gpu_place;

typedef struct {
    /* Runs `count` items of the group, each to its end. Their numbers are first, first + step, ...
     */
    void (*run_items)(void **arguments, int first, int count, int step);
    gpu_place *place;
    char *shared_start; /* All of the library's shared memory. */
    char *shared_end;
    unsigned max_group_items; /* 0 if the entry does not say. */
    int count;
    struct {
        unsigned size;
        int is_pointer;
    } parameters[GPU_MAX_PARAMETERS];
} gpu_kernel;

#ifdef __cplusplus

static gpu_place sim_place;

#define SIM_SHARED static __attribute__((section("sim_shared")))
/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names to a section's ends. */
extern "C" char __start_sim_shared[] __attribute__((weak, visibility("hidden")));
extern "C" char __stop_sim_shared[] __attribute__((weak, visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier) */

/* The members of a gpu_kernel that follow run_items and are alike for every entry. */
#define SIM_LIBRARY &sim_place, __start_sim_shared, __stop_sim_shared

template <class Entry> static void sim_run_items(int first, int count, int step, Entry entry) {
    const unsigned *sides = sim_place.sides;
    for (unsigned number = first; count-- > 0; number += step) {
        unsigned row = number < sides[0] ? 0 : number / sides[0];
        sim_place.item[0] = number - row * sides[0];
        sim_place.item[1] = row < sides[1] ? row : row % sides[1];
        sim_place.item[2] = row < sides[1] ? 0 : row / sides[1];
        entry();
    }
}

/* Items take turns only at barriers, so nothing comes between a read and its write. */
template <class T> static T sim_replace(T *word, T value) {
    T old = *word;
    *word = value;
    return old;
}

#else

void gpu_run_groups(const gpu_kernel *launched, void **given, const gpu_grid *grid);

#endif

#endif
