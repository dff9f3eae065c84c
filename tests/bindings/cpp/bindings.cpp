// <ebbpool.hpp>. The harness fails a test that reaches the error handler, so none of this aborts.
#include "bindings/cpp/throws.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numeric>
#include <thread>
#include <vector>

struct alignas(4096) page {
    char bytes[4096];
};

static double sum_of(ebb::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

static void take_and_throw(ebb_pool *pool) {
    ebb::scope s(pool);
    ebb::scope t = s.scratch();
    t.acquire<int>(10);
    s.acquire<page>(1);
    throw std::out_of_range("leaving");
}

TEST(exception_rewinds_scopes) {
    ebb_pool *pool = any_pool();
    CHECK_THROWS(std::out_of_range, take_and_throw(pool), "leaving");
    CHECK(used(pool) == 0 && peak(pool) > 4096);
}

TEST(spans_are_typed_apart_and_aligned_cold_and_warm) {
    for (int pass = 0; pass < 300; pass++) {
        ebb::scope s;
        ebb::span<double> a = s.acquire<double>(100);
        ebb::span<double> b = s.acquire<double>(50);
        std::iota(a.begin(), a.end(), 1);
        std::fill(b.begin(), b.end(), 2);
        CHECK(sum_of(a) == 5050 && sum_of(b) == 100 && a[99] == 100 && b.size() == 50);
        CHECK(reinterpret_cast<uintptr_t>(s.acquire<page>(2).data()) % 4096 == 0);
        CHECK(s.acquire<char>(0).empty() && s.pool == ebb_local_pool("cpu"));
    }
    CHECK_EQUAL(used(ebb_local_pool("cpu")), 0);
}

TEST(scope_and_its_arrays_work_with_the_c_calls) {
    ebb::scope s("cpu");
    ebb_array a = s.acquire_array(EBB_DTYPE_OF(std::complex<float>), 2, size_t{3});
    CHECK(a.dtype == EBB_C64 && a.dims[1] == 3 && s.acquire_array(EBB_I8).rank == 0);
    ebb::check(ebb_copy(a, ebb_ones(s, EBB_C64, 2, 3)));
    ebb::host_span<std::complex<float>>(a)[5] = 10;
    CHECK_EQUAL(ebb_item(ebb_sum(s, a)), 15);
    CHECK(ebb::host_span<const std::complex<float>>(a).size() == 6 && ebb_new(s, int, 1));
    CHECK_THROWS(ebb::error, ebb::host_span<double>(a), "another type");
    CHECK_THROWS(ebb::error, ebb::host_span<std::complex<float>>(ebb_transpose(a)), "contiguous");
    CHECK_THROWS(ebb::error, ebb::host_span<float>(ebb_array{}), "has died");
}

TEST(failures_throw_with_their_line_and_leave_the_scope_usable) {
    ebb::scope s(any_pool());
    const std::string line = "bindings.cpp:" + std::to_string(__LINE__ + 1) + ": cannot acquire ";
    CHECK_THROWS(ebb::error, s.acquire<float>(SIZE_MAX / 2), (line + "f32").c_str());
    CHECK_THROWS(ebb::error, s.acquire_array(EBB_F32, -2), "bindings.cpp:");
    CHECK_THROWS(ebb::error, ebb::scope("abacus"), "no such back end");
    CHECK_THROWS(ebb::error, ebb::scope(ebb_pool_create("abacus")), "the pool is NULL");
    CHECK_THROWS(ebb::error, ebb::check(ebb_array_create("cpu", EBB_F32, -1)), "negative");
    CHECK_THROWS(ebb::error, ebb::check(ebb_try_checkpoint(nullptr)), "the pool is NULL");
    CHECK_THROWS(ebb::error, ebb::cache_resource(ebb_cache_create("abacus")), "the cache is NULL");
    try {
        ebb::check(ebb_pool_set_mode(s.pool, EBB_MODE_OFF));
        CHECK(!"it throws");
    } catch (const ebb::error &thrown) {
        CHECK_EQUAL(thrown.status(), EBB_ERROR_STATE);
    }
    CHECK_EQUAL(s.acquire<float>(3).size(), 3);
}

TEST(scope_may_be_rewound_early) {
    ebb::scope outer(any_pool());
    const ebb::scope inner(outer.pool);
    CHECK(ebb_scope_owns(inner, inner.resource()->allocate(10)));
    ebb_rewind(outer);
    CHECK_EQUAL(used(outer.pool), 0);
}

TEST(only_complex_pairs_of_floats_have_a_named_type) {
    CHECK(EBB_DTYPE_OF(std::complex<double>) == EBB_C128);
    CHECK(EBB_DTYPE_OF(std::complex<long double>) ==
          ebb_dtype_opaque(2 * sizeof(long double), alignof(long double)));
    CHECK(EBB_DTYPE_OF(std::complex<int>) == ebb_dtype_opaque(8, 4));
}

TEST(c_calls_throw_on_request) {
    ebb::throw_on_error();
    ebb::scope s(any_pool());
    CHECK_THROWS(ebb::error, ebb_item(ebb_ones(s, EBB_F32, 2)), "one element");
    CHECK_THROWS(ebb::error, ebb_zeros(s, EBB_F32, -1), "negative");
    CHECK_EQUAL(ebb_item(ebb_ones(s, EBB_F32)), 1);
}

TEST(report_names_the_callers_lines) {
    ebb::scope s(pool_in(EBB_MODE_TRACK));
    const std::string line = "bindings.cpp:" + std::to_string(__LINE__ + 1) + ": 1 array, 800 B";
    s.acquire<double>(100);
    CHECK_CONTAINS(report_of(s.pool, EBB_FORMAT_TEXT), line.c_str());
}

TEST(containers_live_in_a_scope) {
    ebb_pool *pool = pool_in(EBB_MODE_FAST);
    uint64_t first_pass = 0;
    for (int pass = 0; pass < 3; pass++) {
        ebb::scope s(pool);
        std::pmr::vector<std::pmr::string> words(s.resource());
        for (size_t i = 0; i < 1000; i++)
            words.emplace_back(i, 'x');
        std::pmr::vector<page> pages(3, s.resource());
        CHECK(words[999].size() == 999 && ebb_scope_owns(s, words[999].data()));
        CHECK(reinterpret_cast<uintptr_t>(pages.data()) % 4096 == 0 &&
              s.resource() == s.resource());
        first_pass = pass == 0 ? allocations(pool) : first_pass;
    }
    CHECK(allocations(pool) == first_pass && used(pool) == 0);
}

TEST(container_that_cannot_grow_keeps_its_elements) {
    ebb::scope s(any_pool());
    ebb::check(ebb_pool_set_limit(s.pool, MIB));
    std::pmr::vector<int> numbers({1, 2, 3}, s.resource());
    CHECK_THROWS(std::bad_alloc, numbers.resize(MIB), "limit is 1 MiB");
    ebb::scope inner(s.pool);
    CHECK_THROWS(ebb::error, numbers.resize(100), "a newer scope is open");
    CHECK(numbers.size() == 3 && numbers[2] == 3);
}

TEST(containers_on_a_cache_end_in_any_order_and_thread) {
    ebb::cache_resource resource(any_cache());
    {
        std::pmr::map<int, std::pmr::vector<page>> table(&resource);
        for (int i = 0; i < 100; i++)
            table[i * 37 % 100].resize(1 + i % 3);
        CHECK(reinterpret_cast<uintptr_t>(table[7].data()) % 4096 == 0);
        CHECK(cache_used(resource.cache()) > 100 * sizeof(page));
        std::thread([&] { table.erase(table.begin(), table.find(50)); }).join();
    }
    CHECK_EQUAL(cache_used(resource.cache()), 0);
    CHECK(resource == ebb::cache_resource(resource.cache()) && resource != ebb::cache_resource());
    ebb::check(ebb_cache_set_limit(resource.cache(), MIB));
    CHECK_THROWS(std::bad_alloc, std::pmr::vector<int>(MIB, &resource), "limit");
}

TEST(device_memory_is_refused_to_containers) {
    for (int i = 1; i < ebb_device_count(); i++) {
        ebb::scope s(ebb_device_name(i));
        CHECK_THROWS(ebb::error, s.resource(), "needs the CPU's memory");
        CHECK_THROWS(ebb::error, ebb::cache_resource(ebb_global_cache(ebb_device_name(i))),
                     "CPU's");
    }
}

TEST(wrap_knows_the_type_and_constness_of_a_pointer) {
    struct incomplete;
    static float grid[2][3];
    static const std::complex<double> pairs[2][1] = {{{1, 2}}, {{3, 4}}};
    CHECK_RAISES(ebb_wrap(grid, EBB_F64, 3), EBB_ERROR_ARGUMENT, "the pointer is to f32");
    CHECK_RAISES(ebb_wrap(pairs, EBB_C64, 2), EBB_ERROR_ARGUMENT, "the pointer is to c128");
    CHECK_OK(ebb_fill(ebb_wrap(reinterpret_cast<incomplete *>(grid), EBB_I32, 6), 0));
    CHECK(ebb_length(ebb_wrap(nullptr, EBB_F32, 0)) == 0);
    const ebb_array fixed = ebb_wrap(pairs, EBB_F64, 4);
    CHECK_EQUAL(ebb::host_span<const double>(fixed)[3], 4);
    CHECK_THROWS(ebb::error, ebb::host_span<double>(fixed), "read-only");
}

TEST(fill_takes_a_large_integer_exactly) {
    ebb::scope s;
    const ebb_array stamp = ebb_scalar(s, EBB_I64, INT64_MAX - 1);
    CHECK(ebb::host_span<std::int64_t>(stamp)[0] == INT64_MAX - 1);
    ebb::check(ebb_fill(stamp, std::size_t{1700000000123456789}));
    CHECK(ebb::host_span<std::int64_t>(stamp)[0] == 1700000000123456789);
}

template <class T, int Count> ebb_array zeros_of(const ebb::scope &s) {
    return ebb_zeros(s, EBB_DTYPE_OF(T), Count);
}

TEST(macros_take_templates_lambdas_enums_and_braces) {
    enum : std::int64_t {
        odd = (std::int64_t{1} << 53) + 1
    };
    ebb::scope s;
    std::int64_t got[2] = {1, 1};
    CHECK_OK((ebb_fill(zeros_of<float, 2>(s), {})));
    CHECK_OK((ebb_download(got, zeros_of<std::int64_t, 1>(s))));
    CHECK_OK(ebb_fill(ebb_wrap([&] { return got + 1; }(), EBB_I64), odd));
    CHECK(got[0] == 0 && got[1] == odd);
    CHECK_FAILS(ebb_download(got, ebb_zeros(s, EBB_I32, 2)), EBB_ERROR_ARGUMENT, "is to i64");
    ebb_stream_clear_error(ebb_pool_stream(s.pool));
}
