#include "backends/opencl/calls.h"

#include "base/error.h"

ebb_opencl_api ebb_cl;

ebb_status ebb_opencl_check(int result, const char *call) {
    if (result == EBB_CL_SUCCESS)
        return EBB_OK;
    if (result == EBB_CL_MEM_OBJECT_ALLOCATION_FAILURE || result == EBB_CL_OUT_OF_HOST_MEMORY)
        return ebb_fail(EBB_ERROR_MEMORY, "%s failed: out of memory", call);
    return ebb_fail(EBB_ERROR_DEVICE, "%s failed with OpenCL error %d", call, result);
}
