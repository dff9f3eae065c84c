/* The simulated GPU itself, for the faces that give it a vendor's API. They hold one lock. */
#ifndef SIM_GPU_H
#define SIM_GPU_H

#include "sim/kernel.h"
#include "sim/sim.h"

typedef struct gpu_stream gpu_stream;

/* A point in a stream's work. */
typedef struct {
    gpu_stream *stream;
    uint64_t position;
} gpu_mark;

typedef struct {
    const gpu_kernel *kernel;
    gpu_grid grid;
    uintptr_t pointers[GPU_MAX_PARAMETERS]; /* As they were passed, or 0 for other arguments. */
    unsigned offsets[GPU_MAX_PARAMETERS];
    _Alignas(8) char arguments[4096];
} gpu_launch;

/* Copies rows, fills them with a pattern, runs a kernel, or waits for a mark. */
typedef struct gpu_work {
    struct gpu_work *next;
    gpu_mark awaited;
    gpu_launch *launch;
    uintptr_t to;
    uintptr_t from;
    size_t to_pitch;
    size_t from_pitch;
    size_t width;
    size_t rows;
    uint32_t pattern;
    size_t pattern_size;
} gpu_work;

struct gpu_stream {
    gpu_stream *next;
    int device;
    gpu_work *first;
    gpu_work *last;
    uint64_t queued;
    uint64_t done;
    /* For the face. */
    bool blocking;
    bool destroyed;
    bool is_taken;       /* By a Metal command buffer. */
    gpu_stream *capture; /* Holds the work of a graph that is being captured. */
    void *graph;         /* Of a stream that holds a graph's work. */
};

typedef enum {
    GPU_DEVICE_MEMORY,
    GPU_PINNED_MEMORY,
    GPU_MANAGED_MEMORY,
    GPU_SHARED_MEMORY /* The device's own, which the host can touch too. */
} gpu_memory;

__attribute__((noreturn, format(printf, 1, 2))) void gpu_forbid(const char *format, ...);

void *gpu_zeroed(size_t size);

/* 0 if there is no room. */
uintptr_t gpu_allocate(int device, gpu_memory memory, size_t size);
void gpu_free(int device, bool pinned, uintptr_t address);

/* Whether the address lies in memory from gpu_allocate. */
bool gpu_knows(uintptr_t address);

/* False if it does not. */
bool gpu_kind_of(uintptr_t address, gpu_memory *memory);

/* The device whose own memory holds the address, or -1. */
int gpu_owner(uintptr_t address);

/* Streams stay on this list for ever, since marks point at them. */
extern gpu_stream *gpu_streams;
gpu_stream *gpu_new_stream(int device);

/* Reads the arguments, and checks that the device may use those that are its pointers. */
void gpu_prepare_launch(gpu_launch *launch, const gpu_kernel *kernel, gpu_grid grid,
                        void **arguments, int device);

/* Copies the work, with its launch. */
void gpu_enqueue(gpu_stream *stream, gpu_work work);
gpu_mark gpu_mark_now(gpu_stream *stream);
bool gpu_has_reached(gpu_mark mark);
void gpu_run_to(gpu_mark mark);

#endif
