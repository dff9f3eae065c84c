// Three zeroed vectors of doubles, from each source of memory.
#include <ebbpool.hpp>

#include <vector>

extern "C" {
#include "bench.h"
}

template <class Vector, class... Resource> static void use_three(size_t n, Resource... resource) {
    Vector a(n, resource...), b(n, resource...), c(n, resource...);
    USE(a.data(), b.data(), c.data());
}

using pmr_vector = std::pmr::vector<double>;

void vectors_in_a_scope(size_t n) {
    ebb::scope s;
    use_three<pmr_vector>(n, s.resource());
}

void vectors_on_a_cache(size_t n) {
    static ebb::cache_resource cache;
    use_three<pmr_vector>(n, &cache);
}

void standard_vectors(size_t n) {
    use_three<std::vector<double>>(n);
}

void vectors_on_a_new_monotonic(size_t n) {
    std::pmr::monotonic_buffer_resource arena;
    use_three<pmr_vector>(n, &arena);
}

void vectors_on_a_kept_buffer(size_t n) {
    static std::vector<double> buffer(3 * n);
    std::pmr::monotonic_buffer_resource arena(buffer.data(), 3 * n * sizeof(double));
    use_three<pmr_vector>(n, &arena);
}
