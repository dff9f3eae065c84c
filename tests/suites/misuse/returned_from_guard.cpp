/* A pointer is returned from the function of its C++ scope.
 *
 * gcc: may return address of local
 * clang: local variable 's' returned to caller
 */
#include <ebbpool.hpp>

double *make(const ebb::scope &outer, std::size_t n) {
#ifdef WRONG
    ebb::scope s(outer.pool);
#else
    const ebb::scope &s = outer;
#endif
    return s.acquire<double>(n).data();
}
