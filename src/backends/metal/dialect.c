/* How Metal spells the kernel language. */
#include "backends/dialects.h"
#include "base/embedded.h"

static void write_dialect(ebb_writer *writer) {
    EBB_WRITE_EMBEDDED(writer, "src/backends/metal/dialect.h");
}

/* The entry needs the word `kernel`, which a user's kernel may have as its name. Metal's functions
 * are in a namespace that stays closed, so few words are reserved. */
const ebb_dialect ebb_metal_dialect = {
    .write = write_dialect,
    .entry =
        "\n#pragma push_macro(\"kernel\")\n#undef kernel\nEBB_INTERNAL_ENTRY_ATTRIBUTE kernel void "
        "_Pragma(\"pop_macro(\\\"kernel\\\")\")",
    .reserved = EBB_CPP_WORDS "complex fragment half imaginary kernel llong quad uchar uint ullong "
                              "ulong ushort vertex as_type "
                              "ray_data object_data threadgroup_imageblock packed_* bfloat* "
                              "MAXFLOAT HALF_* M_1_PI_* M_2_PI_* M_2_SQRTPI_* "
                              "M_E_* M_LN10_* M_LN2_* M_LOG10E_* M_LOG2E_* M_PI_F M_PI_H M_PI_2_* "
                              "M_PI_4_* M_SQRT1_2_* M_SQRT2_*",
    .own_words = "constant device metal thread threadgroup",
    .is_cpp = true,
    .takes_buffers_for_apart = true,
};
