/* Capturing and replaying on a pool's stream, as the manual says to. */
#ifndef CAPTURING_H
#define CAPTURING_H

#include "backends/cuda/driver_calls.h"

static inline void begin_capture(ebb_pool *pool) {
    CUcontext context;
    CHECK_CUDA(cuCtxGetCurrent(&context));
    if (!context)
        enter_device(0);
    CHECK_OK(ebb_pool_freeze(pool));
    CHECK_CUDA(cuStreamBeginCapture(ebb_stream_native(ebb_pool_stream(pool)),
                                    CU_STREAM_CAPTURE_MODE_GLOBAL));
}

static inline CUgraphExec end_capture(ebb_pool *pool) {
    CUgraph graph;
    CUgraphExec executable;
    CHECK_CUDA(cuStreamEndCapture(ebb_stream_native(ebb_pool_stream(pool)), &graph));
    CHECK_CUDA(cuGraphInstantiate(&executable, graph, 0));
    CHECK_CUDA(cuGraphDestroy(graph));
    return executable;
}

static inline void replay(CUgraphExec graph, ebb_pool *pool, int times) {
    for (int i = 0; i < times; i++)
        CHECK_CUDA(cuGraphLaunch(graph, ebb_stream_native(ebb_pool_stream(pool))));
}

#endif
