/* Captures, graphs and their user objects, in the simulated libcuda.so.1. */
#include "sim/cuda_face.h"

#include <stdlib.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style. */

#define NO_DEVICE (-1) /* Of a stream that only holds a graph's work. */

struct CUuserObject_st {
    CUuserObject next;
    CUhostFn destroy;
    void *argument;
};

/* It stands for its instances too. */
struct CUgraph_st {
    gpu_stream *work;
    uint64_t id;
    int references; /* The graph's own, and one for each instance. */
    bool was_launched;
    CUuserObject objects;
};

int face_captures;

CUresult cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus *status, cuuint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *count) {
    ENTER_CONTEXT;
    if (nodes || count)
        gpu_forbid("the nodes of a graph are not simulated");
    const gpu_stream *stream = face_stream_of(handle);
    const bool is_legacy = stream == face_stream_of(CU_STREAM_LEGACY);
    for (const gpu_stream *other = gpu_streams; is_legacy && other; other = other->next)
        if (other->device == face_device() && other->blocking && other->capture)
            return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *status = stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph captured = stream->capture ? stream->capture->graph : NULL;
    if (captured && id)
        *id = captured->id;
    if (captured && graph)
        *graph = captured;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status) {
    return cuStreamGetCaptureInfo_v2(handle, status, NULL, NULL, NULL, NULL);
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode) {
    ENTER_CONTEXT;
    static uint64_t next_id;
    gpu_stream *stream = face_stream_of(handle);
    if (mode != CU_STREAM_CAPTURE_MODE_GLOBAL || stream == face_stream_of(CU_STREAM_LEGACY))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    CUgraph graph = gpu_zeroed(sizeof *graph);
    *graph = (struct CUgraph_st){gpu_new_stream(NO_DEVICE), next_id++, .references = 1};
    graph->work->graph = graph;
    stream->capture = graph->work;
    face_captures++;
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
    ENTER_CONTEXT;
    gpu_stream *stream = face_stream_of(handle);
    *graph = stream->capture->graph;
    stream->capture = NULL;
    face_captures--;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    ENTER_CONTEXT;
    graph->references++;
    *executable = (CUgraphExec)graph;
    return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
    ENTER_CONTEXT;
    CUgraph graph = (CUgraph)executable;
    if (graph->references == 0)
        gpu_forbid("a destroyed graph was launched");
    graph->was_launched = true;
    for (const gpu_work *work = graph->work->first; work; work = work->next)
        face_submit(handle, *work);
    return CUDA_SUCCESS;
}

/* A launch keeps the user objects until it is done. Here it is done at once. */
CUresult cuGraphDestroy(CUgraph graph) {
    ENTER_CONTEXT;
    if (--graph->references > 0)
        return CUDA_SUCCESS;
    for (gpu_stream *stream = gpu_streams; graph->was_launched && stream; stream = stream->next)
        if (stream->device != NO_DEVICE)
            gpu_run_to(gpu_mark_now(stream));
    while (graph->objects) {
        CUuserObject object = graph->objects;
        graph->objects = object->next;
        object->destroy(object->argument);
        free(object);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
    return cuGraphDestroy((CUgraph)executable);
}

CUresult cuUserObjectCreate(CUuserObject *object, void *argument, CUhostFn destroy,
                            unsigned references, unsigned flags) {
    ENTER_CONTEXT;
    if (references != 1 || flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        return CUDA_ERROR_INVALID_VALUE;
    *object = gpu_zeroed(sizeof **object);
    **object = (struct CUuserObject_st){NULL, destroy, argument};
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count,
                                 unsigned flags) {
    ENTER_CONTEXT;
    if (count != 1 || flags != CU_GRAPH_USER_OBJECT_MOVE)
        gpu_forbid("a user object that is shared is not simulated");
    object->next = graph->objects;
    graph->objects = object;
    return CUDA_SUCCESS;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
