/* The C++ library and plain loops, built for this processor. */
#include "primitives.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace {

/* Calls the function with the first elements of `out` and x. */
template <class Function> void with_type(const primitive_work *work, Function function) {
    const auto call = [&](auto zero) {
        using T = decltype(zero);
        function(static_cast<T *>(work->out.data), static_cast<const T *>(work->x.data));
    };
    if (work->x.dtype == EBB_F32)
        call(0.0F);
    else if (work->x.dtype == EBB_F64)
        call(0.0);
    else if (work->x.dtype == EBB_I32)
        call(int32_t{});
    else
        call(int64_t{});
}

template <class Key> struct pair {
    Key key;
    std::conditional_t<sizeof(Key) == 4, int32_t, int64_t> value;
};

template <class Key> std::vector<pair<Key>> &pairs_for(const Key *) {
    static std::vector<pair<Key>> pairs;
    return pairs;
}

} // namespace

void scan_by_library(const primitive_work *work) {
    with_type(work, [&](auto *out, auto *x) { std::inclusive_scan(x, x + work->x.dims[0], out); });
}

void scan_by_plain_loop(const primitive_work *work) {
    with_type(work, [length = work->x.dims[0]](auto *__restrict out, auto *__restrict x) {
        std::decay_t<decltype(*out)> sum = 0;
        for (int64_t i = 0; i < length; i++)
            out[i] = sum += x[i];
    });
}

void compact_by_library(const primitive_work *work) {
    const bool *mask = static_cast<const bool *>(work->mask.data);
    with_type(work, [&](auto *out, auto *x) {
        std::copy_if(x, x + work->x.dims[0], out,
                     [=](auto &element) { return mask[&element - x]; });
    });
}

void take_by_plain_loop(const primitive_work *work) {
    const int64_t *indices = static_cast<const int64_t *>(work->indices.data);
    with_type(work, [=, length = work->x.dims[0]](auto *__restrict out, auto *__restrict x) {
        for (int64_t i = 0; i < length; i++)
            out[i] = x[indices[i]];
    });
}

void add_at_by_plain_loop(const primitive_work *work) {
    const int64_t *indices = static_cast<const int64_t *>(work->indices.data);
    with_type(work, [=, length = work->x.dims[0]](auto *__restrict out, auto *__restrict x) {
        for (int64_t i = 0; i < length; i++)
            out[indices[i]] += x[i];
    });
}

void sort_by_library(const primitive_work *work) {
    const int64_t length = work->out.dims[1];
    with_type(work, [&](auto *out, auto *) {
        for (int64_t row = 0; row < work->out.dims[0]; row++)
            std::sort(out + row * length, out + (row + 1) * length);
    });
}

void make_pairs(const primitive_work *work) {
    with_type(work, [&](auto *, auto *x) {
        auto &pairs = pairs_for(x);
        pairs.resize(static_cast<size_t>(ebb_length(work->x)));
        for (size_t i = 0; i < pairs.size(); i++)
            pairs[i] = {x[i], static_cast<int32_t>(i)};
    });
}

void sort_pairs(const primitive_work *work) {
    const int64_t length = work->out.dims[1];
    with_type(work, [&](auto *, auto *x) {
        auto &pairs = pairs_for(x);
        for (auto row = pairs.begin(); row != pairs.end(); row += length)
            std::stable_sort(row, row + length, [](auto &a, auto &b) { return a.key < b.key; });
    });
}

void store_pairs(const primitive_work *work) {
    with_type(work, [&](auto *out, auto *x) {
        const auto pairs = std::move(pairs_for(x));
        for (size_t i = 0; i < pairs.size(); i++) {
            out[i] = pairs[i].key;
            static_cast<decltype(pairs[i].value) *>(work->values.data)[i] = pairs[i].value;
        }
    });
}
