#include "kernel/entry.h"

#include "kernel/fields.h"

#include <string.h>

/* Every name in an entry starts with ebb_, so that it hides no type of the user's. */
typedef struct {
    ebb_writer *writer;
    const ebb_internal_kernel *kernel;
    bool strided;
    size_t arrays; /* Written so far. */
} draft;

static ebb_status count_array(const ebb_leaf *leaf, void *count) {
    (void)leaf;
    ++*(size_t *)count;
    return EBB_OK;
}

size_t ebb_buffer_count(const ebb_internal_kernel *kernel) {
    size_t count = kernel->checks_bounds;
    ebb_each_array(kernel->parameters, count_array, &count);
    return count;
}

ebb_text ebb_entry_name(const ebb_internal_kernel *kernel, bool strided) {
    ebb_text name = {""};
    ebb_text_append(&name, "ebb_%s_%.160s", strided ? "strided" : "kernel", kernel->name);
    return name;
}

/* C's bool is a macro, and was expanded before it was quoted. */
static const char *spelled(const char *type) {
    return strcmp(type, "_Bool") == 0 ? "bool" : type;
}

static ebb_status write_size_check(const ebb_leaf *leaf, void *writer) {
    const ebb_internal_field *field = leaf->field;
    ebb_write(writer, "typedef char ebb_size_must_be_the_hosts_%zu[sizeof(%s) == %zu ? 1 : -1];\n",
              leaf->form_offset, spelled(field->type ? field->type->name : field->value_type),
              ebb_dtype_size(field->type ? field->type->dtype : field->value_dtype));
    return EBB_OK;
}

/* A value is put together from pieces of the block's words. Compilers see through that, while a
 * pointer into the block could make them copy all of it. */
static ebb_status write_value(const ebb_leaf *leaf, void *writer) {
    if (leaf->field->type)
        return EBB_OK;
    ebb_dtype dtype = leaf->field->value_dtype;
    size_t piece = ebb_smaller(ebb_internal_alignment(dtype), sizeof(uint64_t));
    size_t pieces = ebb_dtype_size(dtype) / piece;
    ebb_write(writer, "    union { uint%zu_t ebb_pieces[%zu]; %s ebb_whole; } ebb_value_%zu = {{",
              8 * piece, pieces, spelled(leaf->field->value_type), leaf->form_offset);
    for (size_t i = 0, offset = leaf->form_offset; i < pieces; i++, offset += piece)
        ebb_write(writer, "(uint%zu_t)(ebb_block.ebb_form[%zu] >> %zu), ", 8 * piece, offset / 8,
                  offset % 8 * 8);
    ebb_write(writer, "}};\n");
    return EBB_OK;
}

static void write_axes(ebb_writer *writer, size_t first_word, int rank, bool ends_in_1) {
    ebb_write(writer, ", {");
    for (int axis = 0; axis < rank - ends_in_1; axis++)
        ebb_write(writer, "ebb_block.ebb_form[%zu], ", first_word + (size_t)axis);
    ebb_write(writer, ends_in_1 || rank == 0 ? "1}" : "}");
}

static void write_array(draft *entry, const ebb_internal_type *type, size_t offset) {
    ebb_array_words at = ebb_array_words_at(offset, type->rank);
    ebb_write(entry->writer,
              "\n        {(EBB_INTERNAL_GLOBAL %s *)(ebb_buffer_%zu + ebb_block.ebb_form[%zu])",
              spelled(type->name), entry->arrays, at.data);
    write_axes(entry->writer, at.dims, type->rank, false);
    write_axes(entry->writer, at.strides, type->rank, !entry->strided);
    if (entry->kernel->checks_bounds)
        ebb_write(entry->writer, ", (EBB_INTERNAL_GLOBAL ebb_internal_fault *)ebb_buffer_%zu, %zu",
                  ebb_buffer_count(entry->kernel) - 1, entry->arrays);
    ebb_write(entry->writer, "}");
    entry->arrays++;
}

/* An initialiser, since fields may be const. */
static void write_initialiser(draft *entry, const ebb_internal_field *field, size_t offset) {
    offset += field->form_offset;
    if (!field->type) {
        ebb_write(entry->writer, "ebb_value_%zu.ebb_whole", offset);
    } else if (field->type->dtype) {
        write_array(entry, field->type, offset);
    } else {
        for (int i = 0; i < field->type->field_count; i++) {
            ebb_write(entry->writer, i == 0 ? "{" : ", ");
            write_initialiser(entry, &field->type->fields[i], offset);
        }
        ebb_write(entry->writer, "}");
    }
}

static void write_parameter(draft *entry, int number) {
    const ebb_internal_field *field = &entry->kernel->parameters->fields[number];
    if (!field->type)
        ebb_write(entry->writer, "    %s", spelled(field->value_type));
    else if (field->type->dtype)
        ebb_write(entry->writer, "    EBB_ARRAY(%s, %d)", spelled(field->type->name),
                  field->type->rank);
    else
        ebb_write(entry->writer, "    EBB_STRUCT(%s)", field->type->name);
    ebb_write(entry->writer, " ebb_parameter_%d = ", number);
    write_initialiser(entry, field, 0);
    ebb_write(entry->writer, ";\n");
}

/* On a CPU, the test for a whole group lets the driver vectorise its loop without masks. */
static void write_range_test(ebb_writer *writer, int rank) {
    ebb_write(writer, "    bool ebb_is_inside = true, ebb_is_whole = true;\n");
    for (int axis = 3 - rank; axis < 3; axis++)
        ebb_write(
            writer,
            "    int64_t ebb_index_%d = ebb_block.ebb_first[%d] + EBB_INTERNAL_POSITION(%c, %d);\n"
            "    ebb_is_inside &= ebb_index_%d < ebb_block.ebb_end[%d];\n"
            "    ebb_is_whole &= EBB_INTERNAL_IS_WHOLE(%d, ebb_block.ebb_end[%d] - "
            "ebb_block.ebb_first[%d]);\n",
            axis, axis, "zyx"[axis], 2 - axis, axis, axis, 2 - axis, axis, axis);
    ebb_write(writer, "    if (ebb_is_whole | ebb_is_inside)\n");
}

static void write_call(ebb_writer *writer, const ebb_internal_kernel *kernel) {
    write_range_test(writer, kernel->rank);
    ebb_write(writer, "    EBB_INTERNAL_JOIN(ebb_internal_body_, %s)(", kernel->name);
    for (int axis = 3 - kernel->rank; axis < 3; axis++)
        ebb_write(writer, "ebb_index_%d, ", axis);
    int count = kernel->parameters->field_count;
    for (int i = 0; i < count; i++)
        ebb_write(writer, "ebb_parameter_%d%s", i, i + 1 < count ? ", " : ");\n");
}

static void write_entry(draft entry, const ebb_dialect *dialect) {
    const ebb_internal_kernel *kernel = entry.kernel;
    ebb_write(entry.writer, "%s %s(EBB_INTERNAL_BLOCK(ebb_internal_block, ebb_block)",
              dialect->entry, ebb_entry_name(kernel, entry.strided).chars);
    for (size_t i = 0, count = ebb_buffer_count(kernel); i < count; i++)
        ebb_write(entry.writer, ", EBB_INTERNAL_BUFFER(ebb_buffer_%zu, %zu)", i, i);
    ebb_write(entry.writer, ") {\n");
    ebb_each_leaf(kernel->parameters, write_value, entry.writer);
    for (int i = 0; i < kernel->parameters->field_count; i++)
        write_parameter(&entry, i);
    write_call(entry.writer, kernel);
    ebb_write(entry.writer, "}\n");
}

void ebb_write_entries(ebb_writer *writer, const ebb_internal_kernel *kernel,
                       const ebb_dialect *dialect) {
    ebb_write(writer, "#line 1 \"<the launch of %s, as the host declared it>\"\n", kernel->name);
    ebb_each_leaf(kernel->parameters, write_size_check, writer);
    ebb_write(
        writer,
        "typedef struct { int64_t ebb_first[3], ebb_end[3], ebb_form[%zu]; } ebb_internal_block;\n",
        (ebb_argument_block_size(kernel) - sizeof(ebb_internal_box)) / sizeof(uint64_t));
    write_entry((draft){writer, kernel, .strided = false}, dialect);
    write_entry((draft){writer, kernel, .strided = true}, dialect);
}
