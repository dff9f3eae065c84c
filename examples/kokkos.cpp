// Unmanaged Kokkos Views over a scope's memory, in place of Views that allocate at each call.
#include <ebbpool.hpp>

#include <Kokkos_Core.hpp>

#include <cstdio>

using view = Kokkos::View<double **, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
using range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;

static view temporary(const ebb::scope &s, std::size_t rows, std::size_t columns) {
    return view(s.acquire<double>(rows * columns).data(), rows, columns);
}

// A reduction into a number waits. Otherwise, call Kokkos::fence before the scope closes.
static double sum_of_products(int n) {
    ebb::scope s;
    const view table = temporary(s, n, n);
    Kokkos::parallel_for(range(0, n), [=](int i) {
        for (int j = 0; j < n; j++)
            table(i, j) = i * j;
    });
    double sum = 0;
    const auto add_column = [=](int j, double &partial) {
        for (int i = 0; i < n; i++)
            partial += table(i, j);
    };
    Kokkos::parallel_reduce(range(0, n), add_column, sum);
    return sum;
}

int main(int argc, char **argv) {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    double sum = 0;
    for (int pass = 0; pass < 10; pass++)
        sum = sum_of_products(101);
    const auto allocations =
        static_cast<int>(ebb_pool_stat(ebb_local_pool("cpu"), EBB_STAT_ALLOCATIONS));
    std::printf("The sum is %.0f. Ten passes made %d allocation.\n", sum, allocations);
    return sum != 5050.0 * 5050 || allocations != 1;
}
