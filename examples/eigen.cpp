// Eigen matrices over a scope's memory, and an ebbpool operation on a matrix of Eigen's own.
#include <ebbpool.hpp>

#define EIGEN_RUNTIME_NO_MALLOC // For the check in main.
#include <Eigen/Dense>

#include <cstdio>

using matrix = Eigen::Map<Eigen::MatrixXd, Eigen::Aligned64>;

static matrix temporary(const ebb::scope &s, Eigen::Index rows, Eigen::Index columns) {
    return {s.acquire<double>(static_cast<std::size_t>(rows * columns)).data(), rows, columns};
}

// Eigen's matrices are column-major, so the strides go with it.
static ebb_array wrap(Eigen::MatrixXd &a) {
    const std::int64_t dims[] = {a.rows(), a.cols()};
    const std::int64_t strides[] = {a.rowStride(), a.colStride()};
    return ebb_wrap_on(ebb_local_stream("cpu"), EBB_MEMORY_DEVICE, a.data(), 0, EBB_F64, 2, dims,
                       strides);
}

// Without noalias, Eigen would make each product in a temporary of its own.
static double trace_of_cube(const Eigen::MatrixXd &a) {
    ebb::scope s;
    matrix square = temporary(s, a.rows(), a.cols());
    matrix cube = temporary(s, a.rows(), a.cols());
    square.noalias() = a * a;
    cube.noalias() = square * a;
    return cube.trace();
}

int main() try {
    Eigen::MatrixXd a = Eigen::MatrixXd::Constant(40, 40, 2);
    Eigen::internal::set_is_malloc_allowed(false); // From here on, Eigen aborts if it allocates.
    const double trace = trace_of_cube(a);

    ebb::check(ebb_fill(ebb_select(wrap(a), 0, 3), 7));
    std::printf("The trace is %.0f, and row 3 sums to %.0f.\n", trace, a.row(3).sum());
    return trace != 80 * 80 * 80 || a.row(3).sum() != 7 * 40;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
