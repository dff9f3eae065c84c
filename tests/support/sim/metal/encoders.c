/* Blit and compute encoders. */
#include "sim/metal/face.h"

#include <string.h>

#define MAX_INLINE_BYTES 4096
#define MAX_BLIT_BYTES ((size_t)4 << 30)

typedef struct {
    unsigned long location, length;
} range;

typedef struct {
    unsigned long sides[3];
} size;

struct encoder {
    object base;
    command_buffer *batch; /* NULL once it has ended. */
    const pipeline *pipeline;
    uintptr_t slots[BUFFER_SLOTS];
};

typedef struct {
    object base;
    _Alignas(16) char bytes[MAX_INLINE_BYTES];
} inline_bytes;

static const kind inline_kind = {"copy of bytes", sizeof(inline_bytes), NULL, NULL};

static command_buffer *batch_of(const encoder *self) {
    if (!self->batch)
        gpu_forbid("an encoder was used after its end");
    return self->batch;
}

METHOD(end_encoding, encoder) {
    batch_of(self)->open = NULL;
    self->batch = NULL;
    return 0;
}

static void dispose_encoder(void *self) {
    if (((encoder *)self)->batch)
        gpu_forbid("an encoder was released before its end");
}

/* Reads a buffer and an offset into it. */
static uintptr_t next_place(encoder *self, va_list *arguments, bool is_range, size_t *length) {
    buffer *used = NEXT_OBJECT(buffer_kind);
    range part = is_range ? NEXT(range) : (range){NEXT(unsigned long), 0};
    if (used->device != batch_of(self)->device || part.location >= used->length)
        gpu_forbid("a buffer is of another device, or an offset is past its end");
    keep(self->batch, used);
    *length = part.length;
    return used->address + part.location;
}

static uintptr_t blit(encoder *self, gpu_work work) {
    if ((work.to | work.from | work.width) % 4 != 0)
        gpu_forbid("a blit's offsets and size must be multiples of 4");
    if (work.width == 0 || work.width > MAX_BLIT_BYTES)
        gpu_forbid("a blit of %zu bytes is empty, or may fail in silence", work.width);
    add_work(self->batch, work);
    return 0;
}

METHOD(fill, encoder) {
    gpu_work work = {.rows = 1, .pattern_size = 1};
    work.to = next_place(self, arguments, true, &work.width);
    work.pattern = (uint8_t)NEXT(int);
    return blit(self, work);
}

METHOD(copy, encoder) {
    gpu_work work = {.rows = 1};
    work.from = next_place(self, arguments, false, &work.width);
    work.to = next_place(self, arguments, false, &work.width);
    work.width = NEXT(unsigned long);
    return blit(self, work);
}

static const kind blit_kind = {
    "MTLBlitCommandEncoder", sizeof(encoder),
    (const binding[]){{"fillBuffer:range:value:", fill},
                      {"copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", copy},
                      {"endEncoding", end_encoding},
                      {0}},
    dispose_encoder};

METHOD(set_pipeline, encoder) {
    self->pipeline = NEXT_OBJECT(pipeline_kind);
    if (self->pipeline->device != batch_of(self)->device)
        gpu_forbid("a pipeline belongs to another device");
    return 0;
}

static uintptr_t bind(encoder *self, uintptr_t address, unsigned long slot) {
    if (slot >= BUFFER_SLOTS)
        gpu_forbid("there are %d buffer slots, and no slot %lu", BUFFER_SLOTS, slot);
    self->slots[slot] = address;
    return 0;
}

METHOD(set_buffer, encoder) {
    uintptr_t address = next_place(self, arguments, false, &(size_t){0});
    return bind(self, address, NEXT(unsigned long));
}

METHOD(set_bytes, encoder) {
    const void *bytes = NEXT(const void *);
    size_t length = NEXT(unsigned long);
    if (length == 0 || length >= MAX_INLINE_BYTES)
        gpu_forbid("inline bytes must be fewer than 4096, and these are %zu", length);
    inline_bytes *copied = new_object(&inline_kind);
    memcpy(copied->bytes, bytes, length);
    keep(batch_of(self), copied);
    release(copied);
    return bind(self, (uintptr_t)copied->bytes, NEXT(unsigned long));
}

METHOD(use_resources, encoder) {
    void *const *resources = NEXT(void *const *);
    size_t count = NEXT(unsigned long);
    if (NEXT(unsigned long) != 3)
        gpu_forbid("only a use for both reading and writing is simulated");
    for (size_t i = 0; i < count; i++) {
        buffer *used = expect(resources[i], &buffer_kind);
        if (used->device != batch_of(self)->device)
            gpu_forbid("a buffer is of another device");
        declare_use(self->batch, used);
    }
    return 0;
}

METHOD(dispatch, encoder) {
    size groups = NEXT(size);
    size group = NEXT(size);
    gpu_grid grid = {0};
    for (int side = 0; side < 3; side++) {
        unsigned long items = groups.sides[side] * group.sides[side];
        if (items == 0 || items > UINT32_MAX)
            gpu_forbid("a side of a grid is empty, or does not fit 32 bits");
        grid.end[side] = (unsigned)groups.sides[side];
        grid.group[side] = (unsigned)group.sides[side];
    }
    if (!self->pipeline ||
        group.sides[0] * group.sides[1] * group.sides[2] > max_group_items_of(self->pipeline))
        gpu_forbid("there is no pipeline, or the group is too large for it");
    void *slots[BUFFER_SLOTS];
    for (int i = 0; i < BUFFER_SLOTS; i++)
        slots[i] = &self->slots[i];
    gpu_launch launch;
    gpu_prepare_launch(&launch, self->pipeline->kernel, grid, slots, batch_of(self)->device);
    add_work(self->batch, (gpu_work){.launch = &launch});
    return 0;
}

static const kind compute_kind = {"MTLComputeCommandEncoder", sizeof(encoder),
                                  (const binding[]){
                                      {"setComputePipelineState:", set_pipeline},
                                      {"setBuffer:offset:atIndex:", set_buffer},
                                      {"setBytes:length:atIndex:", set_bytes},
                                      {"useResources:count:usage:", use_resources},
                                      {"dispatchThreadgroups:threadsPerThreadgroup:", dispatch},
                                      {"endEncoding", end_encoding},
                                      {0},
                                  },
                                  dispose_encoder};

encoder *open_encoder(command_buffer *batch, bool is_blit) {
    batch->open = new_object(is_blit ? &blit_kind : &compute_kind);
    batch->open->batch = batch;
    return autorelease(batch->open);
}
