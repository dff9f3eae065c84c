#include "text/predefined.h"

#include "program/constants.h"
#include "text/scan.h"

/* The prelude defines these, and a device expands them. */
#define LEFT_TO_DEVICES                                                                           \
    "EBB_KERNEL EBB_REDUCTION EBB_GROUP_KERNEL EBB_SUM EBB_MIN EBB_MAX EBB_SHARED EBB_EACH_ITEM " \
    "EBB_PER_ITEM EBB_ARRAY EBB_STRUCT EBB_VALUE EBB_DEFINE_ELEMENT EBB_DEFINE_STRUCT "           \
    "EBB_DEFINE_CSR EBB_DEFINE_BSR "                                                              \
    "EBB_CONSTANT EBB_LOCAL ebb_at ebb_mine ebb_atomic_add ebb_atomic_exchange ebb_atomic_min "   \
    "ebb_atomic_max ebb_atomic_compare_swap INFINITY NAN HUGE_VAL HUGE_VALF FLT_MAX FLT_MIN "     \
    "FLT_EPSILON FLT_TRUE_MIN DBL_MAX DBL_MIN DBL_EPSILON DBL_TRUE_MIN"

#define COMPILERS_MACROS                                                                        \
    "__CUDACC__ __CUDACC_RTC__ __CUDACC_VER_MAJOR__ __CUDACC_VER_MINOR__ __CUDA_ARCH__ "        \
    "__OPENCL_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_* cl_khr_* cl_ext_* cl_amd_* cl_arm_* " \
    "cl_intel_* cl_nv_* cl_APPLE_* __METAL__ __METAL_VERSION__"

static void write_definitions(ebb_writer *writer, const void *subject) {
    const ebb_audience *audience = subject;
    const ebb_stream *stream = audience->stream;
    /* In the host's spelling, as the file is. */
    ebb_write_host_constants(writer, sizeof(long) == 8);
    ebb_write_conversions(writer, sizeof(long) == 8);
    ebb_write(writer, "%s\n#define EBB_HAS_F64 %d\n",
              audience->is_device ? "#define EBB_ON_DEVICE 1" : "#undef EBB_ON_DEVICE",
              !stream || !stream->device->facts.lack_of_f64);
    ebb_write(writer, "#define EBB_KERNEL_FILE(...)\n#define EBB_KERNEL_SETTING(...)\n"
                      "#define EBB_INTERNAL_JOIN(a, b) EBB_INTERNAL_PASTE(a, b)\n"
                      "#define EBB_INTERNAL_PASTE(a, b) a##b\n");
    const char *names = LEFT_TO_DEVICES;
    for (ebb_word name; (name = ebb_next_word(&names)).length > 0;)
        ebb_write(writer, "#define %.*s %.*s\n", name.length, name.start, name.length, name.start);
}

static void read_definitions(ebb_macros *macros, const char *text) {
    const ebb_span lines = ebb_scan_text(macros->region, text);
    for (ebb_token *line = lines.first; line < lines.end; line = ebb_next_line(line)) {
        ebb_macro *macro = ebb_define_macro(macros, (ebb_span){line + 2, ebb_next_line(line)});
        if (ebb_starts_directive(line, "undef"))
            ebb_set_macro_state(macros, macro, EBB_MACRO_UNDEFINED);
        macro->is_setting = true;
    }
}

void ebb_predefine_macros(ebb_macros *macros, ebb_audience audience) {
    read_definitions(macros, ebb_region_write(macros->region, write_definitions, &audience));
}

bool ebb_learn_compilers_macro(ebb_macros *macros, const ebb_stream *stream,
                               const ebb_token *name) {
    if (!ebb_token_is_among(name, COMPILERS_MACROS) ||
        ebb_macro_named(macros, name->text)->state != EBB_MACRO_UNKNOWN)
        return false;
    const char *text = ebb_region_format(macros->region, "%.*s", EBB_SPELLING(name));
    int value = -1;
    const ebb_status status =
        stream ? stream->device->backend->macro_value(&stream->queue, text, &value) : EBB_OK;
    if (status != EBB_OK)
        ebb_region_give_up(macros->region, status);
    read_definitions(macros, ebb_region_format(macros->region, "#%s %s %d",
                                               value < 0 ? "undef" : "define", text, value));
    return true;
}
