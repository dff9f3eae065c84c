#include "sim/gpu.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* No host can map this. */
#define DEVICE_ADDRESSES ((uintptr_t)0x00d0 << 48)

/* Every allocation is aligned to this, and to nothing more. */
#define ALIGNMENT 256

#define DEFAULT_CONTROLS                                                                      \
    .capacity = {SIM_MEMORY, SIM_MEMORY}, .architectures = {90, 75}, .driver_version = 13000, \
    .lost_error = 700, .working_set = SIM_MEMORY

typedef struct allocation {
    struct allocation *next;
    uintptr_t address;
    char *bytes;
    size_t size;
    int device;
    gpu_memory memory;
} allocation;

sim_controls sim_control = {DEFAULT_CONTROLS};
sim_counts sim_count;
gpu_stream *gpu_streams;

static allocation *allocations;
static uintptr_t next_address = DEVICE_ADDRESSES;

void sim_restore_controls(void) {
    sim_control = (sim_controls){DEFAULT_CONTROLS};
}

void gpu_forbid(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("simulated GPU: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(99);
}

void *gpu_zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        gpu_forbid("the host is out of memory");
    return memory;
}

static bool is_on_device(gpu_memory memory) {
    return memory == GPU_DEVICE_MEMORY || memory == GPU_SHARED_MEMORY;
}

static size_t held_bytes_of(gpu_memory memory, int device) {
    size_t bytes = 0;
    for (const allocation *each = allocations; each; each = each->next)
        bytes += each->memory == memory && each->device == device ? each->size : 0;
    return bytes;
}

static void check_cap(const char *variable, size_t bytes) {
    const char *mebibytes = getenv(variable);
    if (mebibytes && bytes > strtoull(mebibytes, NULL, 10) << 20)
        gpu_forbid("%zu bytes would be held at once, and %s is %s", bytes, variable, mebibytes);
}

/* A real driver may grant more pinned or managed memory than exists, and then hang the machine or
 * the card. The host must have room for all that is pinned, and for the managed memory that does
 * not fit on its device. */
static void check_host_can_back(int device, gpu_memory memory, size_t size) {
    size_t all_pinned = memory == GPU_PINNED_MEMORY ? size : 0;
    size_t all_managed = 0;
    size_t spilled = 0;
    for (int i = 0; i < SIM_DEVICES; i++) {
        size_t managed = held_bytes_of(GPU_MANAGED_MEMORY, i) +
                         (memory == GPU_MANAGED_MEMORY && i == device ? size : 0);
        all_pinned += held_bytes_of(GPU_PINNED_MEMORY, i);
        all_managed += managed;
        spilled += managed > SIM_MEMORY ? managed - SIM_MEMORY : 0;
    }
    if (all_pinned + spilled > (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE))
        gpu_forbid("more pinned or managed memory was asked for than the machine has");
    check_cap("SIM_MOST_PINNED_MIB", all_pinned);
    check_cap("SIM_MOST_MANAGED_MIB", all_managed);
}

uintptr_t gpu_allocate(int device, gpu_memory memory, size_t size) {
    bool on_device = is_on_device(memory);
    if (!on_device)
        check_host_can_back(device, memory, size);
    if (size + (on_device ? sim_count.held_bytes[device] : 0) > sim_control.capacity[device])
        return 0;
    char *pages = mmap(NULL, ALIGNMENT + size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return 0;
    allocation *made = gpu_zeroed(sizeof *made);
    *made = (allocation){allocations, (uintptr_t)pages + ALIGNMENT, pages + ALIGNMENT, size, device,
                         memory};
    allocations = made;
    if (memory == GPU_DEVICE_MEMORY) {
        made->address = next_address + ALIGNMENT;
        next_address += (size / 4096 + 2) * 4096;
    }
    sim_count.held_bytes[device] += on_device ? size : 0;
    sim_count.allocations++;
    sim_count.live_objects++;
    sim_count.last_allocation = size;
    return made->address;
}

static allocation **find(uintptr_t address) {
    allocation **slot = &allocations;
    while (*slot && address - (*slot)->address >= (*slot)->size)
        slot = &(*slot)->next;
    return slot;
}

bool gpu_knows(uintptr_t address) {
    return *find(address) != NULL;
}

bool gpu_kind_of(uintptr_t address, gpu_memory *memory) {
    const allocation *found = *find(address);
    if (found)
        *memory = found->memory;
    return found != NULL;
}

int gpu_owner(uintptr_t address) {
    const allocation *found = *find(address);
    return found && is_on_device(found->memory) ? found->device : -1;
}

static bool uses(const gpu_work *work, const allocation *memory) {
    for (int i = 0; work->launch && i < work->launch->kernel->count; i++)
        if (work->launch->pointers[i] - memory->address < memory->size)
            return true;
    return work->to - memory->address < memory->size || work->from - memory->address < memory->size;
}

static void check_unused(const allocation *freed) {
    for (const gpu_stream *stream = gpu_streams; stream; stream = stream->next)
        for (const gpu_work *work = stream->first; work && stream->device >= 0; work = work->next)
            if (uses(work, freed))
                gpu_forbid("memory was freed while queued work uses it");
}

void gpu_free(int device, bool pinned, uintptr_t address) {
    allocation **slot = find(address);
    allocation *freed = *slot;
    if (!freed || freed->address != address || pinned != (freed->memory == GPU_PINNED_MEMORY))
        gpu_forbid("this call did not allocate the memory that it frees");
    if (freed->device != device)
        gpu_forbid("memory of device %d was freed on device %d", freed->device, device);
    check_unused(freed);
    *slot = freed->next;
    if (is_on_device(freed->memory))
        sim_count.held_bytes[device] -= freed->size;
    sim_count.live_objects--;
    munmap(freed->bytes - ALIGNMENT, ALIGNMENT + freed->size);
    free(freed);
}

/* Where the host keeps those rows. */
static char *resolve(uintptr_t address, size_t pitch, const gpu_work *work) {
    const allocation *found = *find(address);
    if (!found && address >= DEVICE_ADDRESSES)
        gpu_forbid("work uses device memory that is not allocated");
    if (!found)
        return (char *)address;
    size_t offset = address - found->address;
    if (offset + (work->rows - 1) * pitch + work->width > found->size)
        gpu_forbid("work runs past the end of an allocation");
    return found->bytes + offset;
}

gpu_stream *gpu_new_stream(int device) {
    gpu_stream *stream = gpu_zeroed(sizeof *stream);
    stream->device = device;
    stream->next = gpu_streams;
    gpu_streams = stream;
    return stream;
}

void gpu_prepare_launch(gpu_launch *launch, const gpu_kernel *kernel, gpu_grid grid,
                        void **arguments, int device) {
    *launch = (gpu_launch){.kernel = kernel, .grid = grid};
    for (int side = 0; sim_control.last_group_only && side < 3; side++)
        launch->grid.first[side] = grid.end[side] - 1;
    unsigned offset = 0;
    for (int i = 0; i < kernel->count; i++) {
        unsigned size = kernel->parameters[i].size;
        if (offset + size > sizeof launch->arguments)
            gpu_forbid("a kernel's parameters take more than %zu bytes", sizeof launch->arguments);
        memcpy(launch->arguments + offset, arguments[i], size);
        launch->offsets[i] = offset;
        offset += (size + 7) / 8 * 8;
        if (kernel->parameters[i].is_pointer)
            memcpy(&launch->pointers[i], arguments[i], size);
        const allocation *found = *find(launch->pointers[i]);
        if (found && found->memory == GPU_DEVICE_MEMORY && found->device != device)
            gpu_forbid("a kernel on device %d was given memory of device %d", device,
                       found->device);
    }
}

/* A pointer to no allocation stays as it is, so that the kernel faults if it is used. */
static void run_kernel(gpu_launch *launch) {
    void *arguments[GPU_MAX_PARAMETERS];
    char *pointers[GPU_MAX_PARAMETERS];
    for (int i = 0; i < launch->kernel->count; i++) {
        const allocation *found = *find(launch->pointers[i]);
        pointers[i] = found ? found->bytes + (launch->pointers[i] - found->address) : NULL;
        arguments[i] = found ? (void *)&pointers[i] : launch->arguments + launch->offsets[i];
    }
    gpu_run_groups(launch->kernel, arguments, &launch->grid);
}

static bool is_any_kernel_queued(void) {
    for (const gpu_stream *stream = gpu_streams; stream; stream = stream->next)
        for (const gpu_work *work = stream->first; work && stream->device >= 0; work = work->next)
            if (work->launch)
                return true;
    return false;
}

/* Without concurrent managed access, the host faults on all managed memory while any kernel is
 * unfinished. The simulator lifts that for as long as it runs work itself. */
static void guard_managed_memory(bool is_running_work) {
    if (!sim_control.exclusive_managed)
        return;
    int protection =
        !is_running_work && is_any_kernel_queued() ? PROT_NONE : PROT_READ | PROT_WRITE;
    for (const allocation *each = allocations; each; each = each->next)
        if (each->memory == GPU_MANAGED_MEMORY)
            mprotect(each->bytes - ALIGNMENT, ALIGNMENT + each->size, protection);
}

void gpu_enqueue(gpu_stream *stream, gpu_work work) {
    if (work.launch) {
        uint64_t items = 1;
        for (int side = 0; side < 3; side++)
            items *= (uint64_t)work.launch->grid.end[side] * work.launch->grid.group[side];
        sim_count.items += items;
        sim_count.launches++;
    } else if (!work.awaited.stream) {
        resolve(work.to, work.to_pitch, &work);
        if (!work.pattern_size)
            resolve(work.from, work.from_pitch, &work);
        sim_count.bytes_written += work.width * work.rows;
    }
    if (sim_control.skip_work)
        return;
    gpu_work *copy = gpu_zeroed(sizeof *copy + (work.launch ? sizeof *work.launch : 0));
    *copy = work;
    if (work.launch)
        copy->launch = memcpy(copy + 1, work.launch, sizeof *work.launch);
    copy->next = NULL;
    *(stream->first ? &stream->last->next : &stream->first) = copy;
    stream->last = copy;
    stream->queued++;
    guard_managed_memory(false);
}

gpu_mark gpu_mark_now(gpu_stream *stream) {
    return (gpu_mark){stream, stream->queued};
}

bool gpu_has_reached(gpu_mark mark) {
    return !mark.stream || mark.stream->done >= mark.position;
}

static void fill_rows(const gpu_work *work) {
    char *row = resolve(work->to, work->to_pitch, work);
    for (size_t i = 0; i < work->rows; i++, row += work->to_pitch) {
        memcpy(row, &work->pattern, work->pattern_size);
        for (size_t done = work->pattern_size; done < work->width; done *= 2)
            memcpy(row + done, row, done < work->width - done ? done : work->width - done);
    }
}

static void copy_rows(const gpu_work *work) {
    char *to = resolve(work->to, work->to_pitch, work);
    const char *from = resolve(work->from, work->from_pitch, work);
    /* Backwards, because a GPU promises no order. */
    for (size_t i = work->rows; i-- > 0;) {
        char *to_row = to + i * work->to_pitch;
        const char *from_row = from + i * work->from_pitch;
        if (to_row < from_row + work->width && from_row < to_row + work->width)
            gpu_forbid("the two sides of a copy overlap");
        memcpy(to_row, from_row, work->width);
    }
}

static void run_to(gpu_mark mark) {
    gpu_stream *stream = mark.stream;
    while (!gpu_has_reached(mark) && stream->first) {
        gpu_work *work = stream->first;
        if (work->awaited.stream)
            run_to(work->awaited);
        else if (work->launch)
            run_kernel(work->launch);
        else if (work->pattern_size)
            fill_rows(work);
        else
            copy_rows(work);
        stream->first = work->next;
        stream->done++;
        free(work);
    }
}

void gpu_run_to(gpu_mark mark) {
    guard_managed_memory(true);
    run_to(mark);
    guard_managed_memory(false);
}
