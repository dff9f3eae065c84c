#include "cuda/driver_calls.h"
#include "kernels/basics.h"

TEST(launches_are_captured_and_replayed_with_their_arguments) {
    CUgraph graph;
    CUgraphExec executable;
    enter_device(0);
    EBB_SCOPE_ON(s, any_pool());
    ebb_stream *stream = ebb_pool_stream(s.pool);
    ebb_array y = ebb_zeros(s, EBB_F64, 1000);
    ebb_array x = ebb_ones(s, EBB_F64, 1000);
    ebb_array numbers = ebb_zeros(s, EBB_I32, 4);
    CHECK_OK(ebb_compile(axpy, stream));

    CHECK_CUDA(cuStreamBeginCapture(ebb_stream_native(stream), CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK_OK(ebb_launch(axpy, (1000), y, 2, x));
    CHECK_FAILS(ebb_launch(number_1d, (4), numbers), EBB_ERROR_STATE, "capturing");
    CHECK_OK(ebb_launch(axpy, (1000), y, 5, x));
    CHECK_CUDA(cuStreamEndCapture(ebb_stream_native(stream), &graph));
    ebb_stream_clear_error(stream);

    CHECK_CUDA(cuGraphInstantiate(&executable, graph, 0));
    for (int replay = 0; replay < 3; replay++)
        CHECK_CUDA(cuGraphLaunch(executable, ebb_stream_native(stream)));
    CHECK(all_equal(y, 21));
}
