/* Transfers, cut into rectangles that every driver copies rightly. */
#include "backends/opencl/commands.h"
#include "base/error.h"
#include "os/sizes.h"

static ebb_status copy_row(const ebb_queue *queue, ebb_endpoint to, ebb_endpoint from,
                           size_t width) {
    if (!from.block)
        return ENQUEUE(clEnqueueWriteBuffer, queue, to.block->handle, false, to.offset, width,
                       from.host + from.offset);
    if (!to.block)
        return ENQUEUE(clEnqueueReadBuffer, queue, from.block->handle, false, from.offset, width,
                       to.host + to.offset);
    return ENQUEUE(clEnqueueCopyBuffer, queue, from.block->handle, to.block->handle, from.offset,
                   to.offset, width);
}

static ebb_status copy_rectangle(const ebb_queue *queue, const ebb_transfer *transfer) {
    ebb_endpoint to = transfer->to;
    ebb_endpoint from = transfer->from;
    const size_t region[] = {transfer->width, transfer->rows, 1};
    const size_t to_origin[] = {to.offset % to.pitch, to.offset / to.pitch, 0};
    const size_t from_origin[] = {from.offset % from.pitch, from.offset / from.pitch, 0};
    if (!from.block)
        return ENQUEUE(clEnqueueWriteBufferRect, queue, to.block->handle, false, to_origin,
                       from_origin, region, to.pitch, 0, from.pitch, 0, from.host);
    if (!to.block)
        return ENQUEUE(clEnqueueReadBufferRect, queue, from.block->handle, false, from_origin,
                       to_origin, region, from.pitch, 0, to.pitch, 0, to.host);
    return ENQUEUE(clEnqueueCopyBufferRect, queue, from.block->handle, to.block->handle,
                   from_origin, to_origin, region, from.pitch, 0, to.pitch, 0);
}

static size_t bytes_to_edge(ebb_endpoint side) {
    return side.pitch - side.offset % side.pitch;
}

/* OpenCL sees a buffer as a grid that is one pitch wide, and a view's rows may cross that grid's
 * right edge. Within one buffer, PoCL and others then take separate rectangles to overlap, and
 * refuse them. So the rows are cut at each side's edge, which makes at most three strips. */
static ebb_status copy_in_strips(const ebb_queue *queue, ebb_transfer strip) {
    for (size_t remaining = strip.width; remaining > 0; remaining -= strip.width) {
        size_t to_nearer_edge = ebb_smaller(bytes_to_edge(strip.to), bytes_to_edge(strip.from));
        strip.width = ebb_smaller(remaining, to_nearer_edge);
        EBB_TRY(copy_rectangle(queue, &strip));
        strip.to.offset += strip.width;
        strip.from.offset += strip.width;
    }
    return EBB_OK;
}

ebb_status ebb_opencl_copy(const ebb_queue *queue, const ebb_transfer *transfer) {
    ebb_transfer rest = *transfer;
    /* Mesa's rusticl takes a rectangle whose two pitches equal its number of rows to have no gaps,
     * and copies the wrong bytes without an error. With one row fewer it is right. */
    if (rest.rows > 1 && rest.to.pitch == rest.rows && rest.from.pitch == rest.rows) {
        EBB_TRY(copy_row(queue, rest.to, rest.from, rest.width));
        rest.to.offset += rest.to.pitch;
        rest.from.offset += rest.from.pitch;
        rest.rows--;
    }
    if (rest.rows == 1)
        return copy_row(queue, rest.to, rest.from, rest.width);
    if (rest.to.block && rest.from.block && rest.to.block->handle == rest.from.block->handle)
        return copy_in_strips(queue, rest);
    return copy_rectangle(queue, &rest);
}
