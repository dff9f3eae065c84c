// Allocator templates, resizing, and scopes that end out of turn.
#include "bindings/cpp/throws.hpp"

#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <vector>

template <class T> using scope_vector = std::vector<T, ebb::scope_allocator<T>>;
template <class T> using cache_vector = std::vector<T, ebb::cache_allocator<T>>;

struct alignas(4096) aligned_page {
    char bytes[4096];
};

TEST(containers_take_a_scope_allocator) {
    ebb::scope s(any_pool());
    scope_vector<int> numbers(100, s);
    std::iota(numbers.begin(), numbers.end(), 1);
    std::list<int, ebb::scope_allocator<int>> nodes(numbers.begin(), numbers.end(), s);
    scope_vector<aligned_page> pages(2, s);
    CHECK(std::accumulate(nodes.begin(), nodes.end(), 0) == 5050);
    CHECK(ebb_scope_owns(s, numbers.data()) && ebb_scope_owns(s, &nodes.back()));
    CHECK(reinterpret_cast<uintptr_t>(pages.data()) % 4096 == 0);
    CHECK(numbers.get_allocator() == nodes.get_allocator());
    CHECK_THROWS(std::bad_alloc, numbers.get_allocator().allocate(SIZE_MAX / 2), "");
    CHECK_OK(ebb_pool_set_limit(s.pool, 4 * MIB));
    CHECK_THROWS(std::bad_alloc, numbers.resize(4 * MIB), "the pool's limit");
}

TEST(container_of_an_outer_scope_keeps_its_own_memory_when_it_is_assigned_to) {
    ebb::scope outer(any_pool());
    scope_vector<int> kept(outer);
    {
        ebb::scope inner = outer.scratch();
        kept = scope_vector<int>(1000, 7, inner);
        CHECK(kept.get_allocator() != ebb::scope_allocator<int>(inner));
    }
    CHECK(ebb_scope_owns(outer, kept.data()) && kept[999] == 7);
}

TEST(containers_take_a_cache_allocator_along) {
    ebb_cache *cache = any_cache();
    {
        cache_vector<double> grown{ebb::cache_allocator<double>(cache)};
        for (int i = 0; i < 100000; i++)
            grown.push_back(i);
        CHECK_BETWEEN(cache_used(cache), 800000, 2 * 800000);
        cache_vector<double> other(3);
        other.swap(grown);
        CHECK(other[99999] == 99999 && other.get_allocator().cache() == cache);
        CHECK(grown.get_allocator() == ebb::cache_allocator<char>());
        std::set<int, std::less<>, ebb::cache_allocator<int>> nodes{3, 1, 2};
        CHECK(*nodes.begin() == 1);
        CHECK(reinterpret_cast<uintptr_t>(cache_vector<aligned_page>(1).data()) % 4096 == 0);
    }
    CHECK_EQUAL(cache_used(cache), 0);
    CHECK_THROWS(ebb::error, ebb::cache_allocator<int>{nullptr}, "the cache is NULL");
}

TEST(requests_for_no_bytes_get_pointers_of_their_own) {
    for (int pass = 0; pass < 2; pass++) {
        ebb::scope s;
        std::set<void *> pointers;
        for (std::size_t alignment : {8, 4096})
            for (std::size_t bytes : {0, 0, 8})
                pointers.insert(s.resource()->allocate(bytes, alignment));
        pointers.insert(ebb::scope_allocator<int>(s).allocate(0));
        pointers.insert(ebb::scope_allocator<int>(s).allocate(0));
        CHECK_EQUAL(pointers.size(), 8);
    }
}

TEST(newest_span_is_resized) {
    ebb::scope s;
    ebb::span<int> older = s.acquire<int>(10);
    ebb::span<int> found = s.acquire<int>(10);
    std::iota(found.begin(), found.end(), 0);
    found = s.resize(s.resize(found, 100000), 5);
    CHECK(found.size() == 5 && found[4] == 4);
    CHECK_THROWS(ebb::error, (void)s.resize(older, 20), "allocators.cpp:");
}
