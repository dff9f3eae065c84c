/* Building and launching kernels. */
#include "backends/opencl/commands.h"
#include "backends/opencl/domain.h"
#include "base/error.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

typedef struct ebb_opencl_program compiled;

typedef struct {
    compiled *owner;
    const char *name;
    ocl_kernel kernel; /* NULL until the program has been built in its domain's present context. */
} entry;

/* A source as it is compiled for one device in one domain. */
struct ebb_opencl_program {
    compiled *next;
    ocl_device device;
    /* A kernel object holds its arguments, so one thread at a time may set them and queue it. */
    ebb_mutex lock;
    entry entries[EBB_ENTRIES];
    char source[]; /* The entries' names follow it. */
};

static ebb_status report_log(ocl_program program, ocl_device device) {
    size_t size;
    EBB_TRY(CALL(clGetProgramBuildInfo, program, device, EBB_CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = calloc(1, size + 1);
    if (!log)
        return ebb_fail_host_memory();
    ebb_status status =
        CALL(clGetProgramBuildInfo, program, device, EBB_CL_PROGRAM_BUILD_LOG, size, log, NULL);
    if (status == EBB_OK)
        status = ebb_fail_compile(log);
    free(log);
    return status;
}

/* Unless it is asked, OpenCL may divide and take roots less exactly than other devices do. */
static ebb_status build(ocl_program program, ocl_device device) {
    uint64_t abilities;
    EBB_TRY(ASK(clGetDeviceInfo, device, EBB_CL_DEVICE_SINGLE_FP_CONFIG, abilities));
    const char *options = abilities & EBB_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    int result = ebb_cl.clBuildProgram(program, 1, &device, options, NULL, NULL);
    return result == EBB_CL_BUILD_PROGRAM_FAILURE ? report_log(program, device)
                                                  : ebb_opencl_check(result, "clBuildProgram");
}

/* The version is as in "OpenCL 3.0 PoCL". Each extension is a macro. */
ebb_status ebb_opencl_macro_value(const ebb_queue *queue, const char *name, int *value) {
    void *device;
    char version[1024];
    char extensions[16384];
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_DEVICE, device));
    EBB_TRY(ASK(clGetDeviceInfo, device, EBB_CL_DEVICE_VERSION, version));
    EBB_TRY(ASK(clGetDeviceInfo, device, EBB_CL_DEVICE_EXTENSIONS, extensions));
    const char *rest = extensions;
    for (ebb_word extension; (extension = ebb_next_word(&rest)).length > 0;)
        *value = ebb_words_are_equal(extension, ebb_word_of(name)) ? 1 : *value;
    char major, minor;
    if (strcmp(name, "__OPENCL_C_VERSION__") == 0)
        *value = 120; /* As `build` asks. */
    else if (strcmp(name, "__OPENCL_VERSION__") == 0
                 ? sscanf(version, "OpenCL %c.%c", &major, &minor) == 2
                 : sscanf(name, "CL_VERSION_%c_%c", &major, &minor) == 2)
        *value = 100 * (major - '0') + 10 * (minor - '0');
    return EBB_OK;
}

static void release_kernels(compiled *code) {
    for (entry *each = code->entries; each < code->entries + EBB_ENTRIES; each++) {
        if (each->kernel)
            ebb_cl.clReleaseKernel(each->kernel);
        each->kernel = NULL;
    }
}

void ebb_opencl_release_programs(const ebb_opencl_domain *domain) {
    for (compiled *code = domain->programs; code; code = code->next)
        release_kernels(code);
}

/* Makes the kernels of all entries, or of none. They keep the driver's program alive. */
static ebb_status make_kernels(compiled *code, ocl_context context) {
    int result;
    const char *source = code->source;
    ocl_program program = ebb_cl.clCreateProgramWithSource(context, 1, &source, NULL, &result);
    EBB_TRY(ebb_opencl_check(result, "clCreateProgramWithSource"));
    ebb_status status = build(program, code->device);
    for (int i = 0; i < EBB_ENTRIES && status == EBB_OK; i++) {
        code->entries[i].kernel = ebb_cl.clCreateKernel(program, code->entries[i].name, &result);
        status = ebb_opencl_check(result, "clCreateKernel");
    }
    ebb_cl.clReleaseProgram(program);
    if (status != EBB_OK)
        release_kernels(code);
    return status;
}

/* Gives the place after the copy's terminator. */
static char *append_string(char *end, const char *string) {
    const size_t size = strlen(string) + 1;
    return (char *)memcpy(end, string, size) + size;
}

/* Gives a program that is not built yet, or NULL if the host is out of memory. */
static compiled *copy_texts(const char *source, const char *const names[EBB_ENTRIES]) {
    size_t bytes = sizeof(compiled) + strlen(source) + 1;
    for (int i = 0; i < EBB_ENTRIES; i++)
        bytes += strlen(names[i]) + 1;
    compiled *code = calloc(1, bytes);
    if (!code)
        return NULL;
    char *end = append_string(code->source, source);
    for (int i = 0; i < EBB_ENTRIES; i++) {
        code->entries[i] = (entry){.owner = code, .name = end};
        end = append_string(end, names[i]);
    }
    return code;
}

static ebb_status make_functions(const ebb_queue *queue, compiled *code,
                                 ebb_function functions[EBB_ENTRIES]) {
    void *device;
    EBB_TRY(ASK(clGetCommandQueueInfo, queue->native, EBB_CL_QUEUE_DEVICE, device));
    code->device = device;
    EBB_TRY(make_kernels(code, ebb_opencl_context_of(queue)));
    for (int i = 0; i < EBB_ENTRIES; i++) {
        functions[i].handle = &code->entries[i];
        EBB_TRY(CALL(clGetKernelWorkGroupInfo, code->entries[i].kernel, device,
                     EBB_CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t), &functions[i].max_group_items,
                     NULL));
    }
    return EBB_OK;
}

ebb_status ebb_opencl_compile(const ebb_queue *queue, const char *source,
                              const char *const entries[EBB_ENTRIES],
                              ebb_function functions[EBB_ENTRIES]) {
    compiled *code = copy_texts(source, entries);
    if (!code)
        return ebb_fail_host_memory();
    ebb_status status = make_functions(queue, code, functions);
    if (status != EBB_OK) {
        release_kernels(code);
        free(code);
        return status;
    }
    ebb_mutex_init(&code->lock);
    ebb_opencl_domain *domain = queue->domain;
    ebb_lock(EBB_LOCK_LISTS);
    code->next = domain->programs;
    domain->programs = code;
    ebb_unlock(EBB_LOCK_LISTS);
    return EBB_OK;
}

/* The driver keeps a kernel until the commands that use it have run. */
ebb_status ebb_opencl_unload(const ebb_queue *queue, const ebb_function functions[EBB_ENTRIES]) {
    compiled *code = ((entry *)functions->handle)->owner;
    ebb_lock(EBB_LOCK_LISTS);
    compiled **slot = &((ebb_opencl_domain *)queue->domain)->programs;
    while (*slot != code)
        slot = &(*slot)->next;
    *slot = code->next;
    ebb_unlock(EBB_LOCK_LISTS);
    release_kernels(code);
    ebb_mutex_destroy(&code->lock);
    free(code);
    return EBB_OK;
}

static ebb_status enqueue(const ebb_queue *queue, ocl_kernel kernel, const ebb_grid *grid) {
    EBB_TRY(CALL(clSetKernelArg, kernel, 0, grid->block_size, grid->block));
    for (uint32_t i = 0; i < grid->buffer_count; i++)
        EBB_TRY(CALL(clSetKernelArg, kernel, 1 + i, sizeof(ocl_buffer), &grid->buffers[i]));
    size_t items[3];
    for (int side = 0; side < 3; side++)
        items[side] = grid->groups[side] * grid->group[side];
    return ENQUEUE(clEnqueueNDRangeKernel, queue, kernel, 3, NULL, items, grid->group);
}

ebb_status ebb_opencl_launch(const ebb_queue *queue, const ebb_grid *grid) {
    entry *wanted = grid->function->handle;
    compiled *code = wanted->owner;
    ebb_mutex_lock(&code->lock);
    ebb_status status = wanted->kernel ? EBB_OK : make_kernels(code, ebb_opencl_context_of(queue));
    if (status == EBB_OK)
        status = enqueue(queue, wanted->kernel, grid);
    ebb_mutex_unlock(&code->lock);
    return status;
}
