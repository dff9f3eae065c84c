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

typedef struct {
    void (*run)(void **arguments, const gpu_grid *grid);
    int count;
    struct {
        unsigned size;
        int is_pointer;
    } parameters[GPU_MAX_PARAMETERS];
} gpu_kernel;

#endif
