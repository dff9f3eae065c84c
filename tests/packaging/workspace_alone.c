/* Linked statically, this names nothing of pools or caches. Its workspace must still go back. */
#include <ebbpool.h>
#include <unistd.h>

int main(void) {
    const int64_t size = 20 << 20;
    const ebb_array bytes = ebb_array_create("cpu", EBB_U8, size);
    const ebb_stream *stream = ebb_local_stream("cpu");
    const uint64_t before = ebb_stream_stat(stream, EBB_STAT_HELD);
    const uint64_t allocations = ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS);
    /* An overlapping copy with gaps goes through the workspace. */
    const ebb_array rows = ebb_reshape(bytes, 2, size / 2);
    if (ebb_copy(ebb_slice(rows, 1, 1, size / 2), ebb_slice(rows, 1, 0, size / 2 - 1)) != EBB_OK ||
        ebb_stream_stat(stream, EBB_STAT_ALLOCATIONS) == allocations)
        return 2;
    for (int naps = 0; naps < 6000 && ebb_stream_stat(stream, EBB_STAT_HELD) > before; naps++)
        usleep(5000);
    return ebb_stream_stat(stream, EBB_STAT_HELD) > before || ebb_array_destroy(bytes) != EBB_OK;
}
