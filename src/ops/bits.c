/* Reading, writing and counting packed bits. */
#include "ops/bits.h"

#include "loops/define.h"
#include "ops/builtin.h"
#include "ops/operation.h"

#include "ops/bit_kernels.h"

#define OF_TWO_MASKS(ARRAY, NUMBER, To, T) \
    ARRAY(EBB_UPDATED, T, word) NUMBER(EBB_NUMBER, T, cleared) NUMBER(EBB_NUMBER, T, set)

EBB_MAP(change_bits, OF_TWO_MASKS, uint64_t, uint64_t, word = (word & ~cleared) | set)
EBB_BUILTIN_REDUCTION(sum_bits)

ebb_status ebb_count_bits(ebb_stream *stream, const ebb_array *result, const ebb_array *bits) {
    const uint64_t unused = ebb_unused_bits(bits);
    const ebb_array words = ebb_array_storage(bits);
    ebb_job job = ebb_builtin_job(&sum_bits_builtin, stream, ebb_internal_box_1(words.dims[0]));
    job.result = result;
    return ebb_bind_and_run(job, (const void *[]){&words, &unused});
}

static ebb_status find_word(const ebb_array *bits, int64_t index, ebb_array *word) {
    EBB_TRY(ebb_array_check(bits));
    if (bits->dtype != EBB_BIT)
        return ebb_fail(EBB_ERROR_ARGUMENT, "it is not an array of bits");
    if (index < 0 || index >= ebb_length(*bits))
        return ebb_fail(EBB_ERROR_ARGUMENT, "index %" PRId64 " is out of bounds", index);
    *word = ebb_array_storage(bits);
    word->dims[0] = 1;
    ebb_array_advance(word, (size_t)index / 64 * sizeof(uint64_t));
    return EBB_OK;
}

bool ebb_get_bit(ebb_array bits, int64_t index) {
    ebb_array word;
    uint64_t value;
    if (find_word(&bits, index, &word) == EBB_OK && ebb_download(&value, word) == EBB_OK)
        return value >> index % 64 & 1;
    ebb_array_raise("read a bit of", &bits);
    return false;
}

/* Also cleans the last word, so that an array whose bits were all set one by one is whole. */
static ebb_status set_bit(const ebb_array *bits, int64_t index, bool value) {
    ebb_array word;
    EBB_TRY(ebb_array_check_writable(bits));
    EBB_TRY(find_word(bits, index, &word));
    uint64_t bit = UINT64_C(1) << index % 64;
    uint64_t cleared = bit | (index / 64 == ebb_length(*bits) / 64 ? ebb_unused_bits(bits) : 0);
    uint64_t set = value ? bit : 0;
    const ebb_number masks[] = {{.value = &cleared}, {.value = &set}};
    return ebb_map(&(ebb_work){&change_bits_formula, ebb_array_stream_of(bits), .numbers = masks},
                   (const ebb_array *[]){&word});
}

ebb_status ebb_set_bit(ebb_array bits, int64_t index, bool value) {
    return ebb_array_conclude(set_bit(&bits, index, value), "set a bit of", &bits);
}
