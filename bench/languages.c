/* The C++ and Fortran bindings, beside what each language has by itself. */
#include "bench.h"

/* The second contender is the language's default. */
static void compare(const char *title, const contender *field, size_t count) {
    static const struct {
        size_t n;
        const char *label;
    } sizes[] = {{64, "64 elements"}, {1000000, "a million elements"}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        result medians[8];
        run_race(&(race){title, field, count, .rounds = 15}, sizes[i].n, sizes[i].label, medians);
        judge(medians[1].nanoseconds / medians[0].nanoseconds, AT_LEAST, 1, "%s, %s: %s / ours",
              title, sizes[i].label, field[1].name);
    }
}

void bench_cpp(void) {
    static const contender field[] = {
        {"pmr::vector in a scope", .pass = vectors_in_a_scope},
        {"std::vector", .pass = standard_vectors},
        {"std::vector, tcmalloc preloaded", standard_vectors, .preload = TCMALLOC},
        {"monotonic_buffer_resource", .pass = vectors_on_a_new_monotonic},
        {"the same, on a buffer that is kept", .pass = vectors_on_a_kept_buffer},
        {"pmr::vector on a cache", .pass = vectors_on_a_cache},
    };
    compare("C++, three vectors", field, COUNT_OF(field));
}

#ifdef HAVE_FORTRAN
void fortran_acquire(size_t n);
void fortran_acquire_from_0(size_t n);
void fortran_allocate(size_t n);
void fortran_automatic(size_t n);

void bench_fortran(void) {
    static const contender field[] = {
        {"ebb_acquire", .pass = fortran_acquire},
        {"allocate", .pass = fortran_allocate},
        {"allocate, tcmalloc preloaded", fortran_allocate, .preload = TCMALLOC},
        {"automatic arrays", .pass = fortran_automatic},
        {"ebb_acquire, with lower bounds", .pass = fortran_acquire_from_0},
    };
    compare("Fortran, three arrays", field, COUNT_OF(field));
}
#else
void bench_fortran(void) {
    puts("\nNot run: Fortran, which needs gfortran (scripts/install-deps.sh bench)");
}
#endif
