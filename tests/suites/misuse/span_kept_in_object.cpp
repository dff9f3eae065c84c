/* A span of a C++ scope is left in the caller's object.
 *
 * gcc: span_kept_in_object.cpp:.*which outlives it
 */
#include <ebbpool.hpp>

struct solver {
    int steps;
    ebb::span<double> work;
};

void compute(solver &it);

void step(solver &it, std::size_t n) {
    ebb::scope s;
    it.work = s.acquire<double>(n);
    compute(it);
#ifndef WRONG
    it.work = {};
#endif
}
