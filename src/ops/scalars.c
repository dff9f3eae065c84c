/* Single values: making a scalar, and reading and writing a bit. */
#include "builtin/direct.h"
#include "ops/operation.h"

#include "ops/kernels/bits.h"

ebb_array ebb_internal_scalar(ebb_scope scope, ebb_dtype dtype, ebb_internal_value value,
                              const char *site) {
    ebb_element element;
    ebb_array scalar = {0};
    ebb_status status = ebb_dtype_size(dtype) ? ebb_element_from_value(dtype, value, &element)
                                              : ebb_refuse_shape(dtype, 0, NULL);
    if (status == EBB_OK) {
        scalar = ebb_internal_acquire(scope, dtype, 0, NULL, EBB_INTERNAL_MUST, site);
        if (!ebb_is_alive(scalar))
            return scalar;
        status = ebb_fill_exact(scalar, &element);
    }
    return ebb_result_or_raise(
        status == EBB_OK ? EBB_OK : ebb_explain(status, "cannot make a scalar"), &scalar, site);
}

ebb_array(ebb_scalar)(ebb_scope scope, ebb_dtype dtype, double value) {
    return ebb_internal_scalar(scope, dtype, ebb_internal_of_real(value), NULL);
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
    return ebb_launch_directly(ebb_internal_kernel_change_bits(), ebb_array_stream_of(bits),
                               ebb_internal_box_1(1), (const void *[]){&word, &cleared, &set});
}

ebb_status ebb_set_bit(ebb_array bits, int64_t index, bool value) {
    return ebb_array_conclude(set_bit(&bits, index, value), "set a bit of", &bits);
}
