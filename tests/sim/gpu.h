/* The simulated GPU itself, for the faces that give it a vendor's API. They hold one lock. */
#ifndef SIM_GPU_H
#define SIM_GPU_H

#include "sim/sim.h"

typedef struct gpu_stream gpu_stream;

/* A point in a stream's work. */
typedef struct {
    gpu_stream *stream;
    uint64_t position;
} gpu_mark;

/* Copies rows, fills them with a pattern, or waits for a mark. */
typedef struct gpu_work {
    struct gpu_work *next;
    gpu_mark awaited;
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
    gpu_stream *capture; /* Holds the work of a graph that is being captured. */
};

typedef enum {
    GPU_DEVICE_MEMORY,
    GPU_PINNED_MEMORY,
    GPU_MANAGED_MEMORY
} gpu_memory;

__attribute__((noreturn, format(printf, 1, 2))) void gpu_forbid(const char *format, ...);

/* 0 if there is no room. */
uintptr_t gpu_allocate(int device, gpu_memory memory, size_t size);
void gpu_free(int device, bool pinned, uintptr_t address);

/* Whether the address lies in memory from gpu_allocate. */
bool gpu_knows(uintptr_t address);

/* Streams stay on this list for ever, since marks point at them. */
extern gpu_stream *gpu_streams;
gpu_stream *gpu_new_stream(int device);

void gpu_enqueue(gpu_stream *stream, gpu_work work);
gpu_mark gpu_mark_now(gpu_stream *stream);
bool gpu_has_reached(gpu_mark mark);
void gpu_run_to(gpu_mark mark);

#endif
