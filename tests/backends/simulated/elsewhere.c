/* A second translation unit with the same kernels. */
#include "kernels/basics.h"

ebb_status compile_axpy_elsewhere(ebb_stream *stream) {
    return ebb_compile(axpy, stream);
}
