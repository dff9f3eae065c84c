/* CUB's scan, compaction and sort. With no scratch, each only sets *scratch_bytes. They give 0 on
 * success. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cub_primitives.h"

extern "C" int cub_scan(void *scratch, size_t *scratch_bytes, const cub_operands *all) {
    return cub::DeviceScan::InclusiveSum(scratch, *scratch_bytes, all->x, all->out, all->length,
                                         static_cast<cudaStream_t>(all->stream));
}

extern "C" int cub_compact(void *scratch, size_t *scratch_bytes, const cub_operands *all) {
    return cub::DeviceSelect::Flagged(scratch, *scratch_bytes, all->x, all->mask, all->out,
                                      all->count, all->length,
                                      static_cast<cudaStream_t>(all->stream));
}

extern "C" int cub_sort_by_key(void *scratch, size_t *scratch_bytes, const cub_operands *all) {
    return cub::DeviceRadixSort::SortPairs(scratch, *scratch_bytes, all->x, all->out, all->values,
                                           all->sorted_values, all->length, 0, 32,
                                           static_cast<cudaStream_t>(all->stream));
}
