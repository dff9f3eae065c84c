#include "program/entry.h"

#include <inttypes.h>
#include <string.h>

/* Every name in an entry starts with ebb_, so that it hides no type of the user's. */
typedef struct {
    ebb_writer *writer;
    const ebb_internal_kernel *kernel;
    const ebb_device *device;
    bool is_general; /* See EBB_ENTRIES. */
    size_t arrays;   /* Written so far. */
} draft;

size_t ebb_buffer_count(const ebb_internal_kernel *kernel) {
    return ebb_array_count(kernel->parameters) + kernel->checks_bounds +
           (ebb_reducer_of(kernel) ? EBB_REDUCTION_BUFFERS : 0);
}

/* With half of the shared memory, at least two groups can run side by side. */
size_t ebb_reduction_group_items(const ebb_internal_kernel *kernel, const ebb_device *device) {
    const ebb_device_facts *facts = &device->facts;
    size_t term_size = ebb_internal_size(ebb_reducer_of(kernel)->dtype);
    size_t items = facts->is_gpu ? facts->group_items : 1;
    while (items > 1 &&
           (items * term_size > facts->shared_bytes / 2 || items > facts->max_group[0]))
        items /= 2;
    return items;
}

static bool is_first_entry_narrow(const ebb_internal_kernel *kernel, const ebb_device *device) {
    return ebb_reducer_of(kernel) && device->facts.is_gpu;
}

bool ebb_needs_general_entry(const ebb_internal_kernel *kernel, const ebb_device *device,
                             bool is_strided, int64_t points) {
    return is_first_entry_narrow(kernel, device) ? points >= EBB_INTERNAL_NARROW_END : is_strided;
}

ebb_text ebb_entry_name(const ebb_internal_kernel *kernel, bool is_general) {
    ebb_text name = {""};
    ebb_text_append(&name, "ebb_%s_%.160s", is_general ? "general" : "kernel", kernel->name);
    return name;
}

/* C's bool is a macro, and was expanded before it was quoted. OpenCL's long long has 128 bits. */
static const char *spelled(const char *type) {
    if (strstr(type, "long long"))
        return strstr(type, "unsigned") ? "uint64_t" : "int64_t";
    if (sizeof(long) == 4 && (strcmp(type, "long") == 0 || strcmp(type, "unsigned long") == 0))
        return *type == 'u' ? "uint32_t" : "int32_t";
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

/* The last fields of an array's form. The report's buffer follows those of the arrays. */
static void write_guard(const draft *entry, int64_t number) {
    if (entry->kernel->checks_bounds)
        ebb_write(entry->writer,
                  ", (EBB_INTERNAL_GLOBAL ebb_internal_fault *)ebb_buffer_%zu, %" PRId64,
                  ebb_array_count(entry->kernel->parameters), number);
    ebb_write(entry->writer, "}");
}

static void write_array(draft *entry, const ebb_internal_type *type, size_t offset) {
    ebb_array_words at = ebb_array_words_at(offset, type->rank);
    ebb_write(entry->writer, "\n        {(EBB_INTERNAL_GLOBAL %s *)", spelled(type->name));
    if (entry->kernel->shares_buffers)
        ebb_write(entry->writer,
                  "(ebb_buffers[ebb_block.ebb_form[%zu] %% %d] + ebb_block.ebb_form[%zu] / %d)",
                  at.data, EBB_MOST_SHARED_BUFFERS, at.data, EBB_MOST_SHARED_BUFFERS);
    else
        ebb_write(entry->writer, "(ebb_buffer_%zu + ebb_block.ebb_form[%zu])", entry->arrays,
                  at.data);
    write_axes(entry->writer, at.dims, type->rank, false);
    write_axes(entry->writer, at.strides, type->rank,
               !entry->is_general && !is_first_entry_narrow(entry->kernel, entry->device));
    write_guard(entry, (int64_t)entry->arrays++);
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

/* With bounds checks, a spare element stands in front of the array. */
static void write_shared(const draft *entry, int number) {
    const ebb_internal_field *field = &entry->kernel->parameters->fields[number];
    const int64_t *dims = ebb_shared_dims(field);
    const char *element = spelled(field->type->name);
    const int rank = field->type->rank;
    const bool has_spare = entry->kernel->checks_bounds;
    ebb_write(entry->writer, "    EBB_INTERNAL_SHARED_STORAGE %s ebb_storage_%d[%zu];\n", element,
              number, ebb_shared_length(field) + has_spare);
    ebb_write(entry->writer,
              "    EBB_INTERNAL_SHARED_FORM(%s, %d) ebb_parameter_%d = {ebb_storage_%d + %d, {",
              element, rank, number, number, has_spare);
    for (int axis = 0; axis < rank; axis++)
        ebb_write(entry->writer, "%" PRId64 ", ", dims[axis]);
    ebb_write(entry->writer, "}, {");
    for (int axis = 0; axis < rank; axis++) {
        int64_t stride = 1;
        for (int inner = axis + 1; inner < rank; inner++)
            stride *= dims[inner];
        ebb_write(entry->writer, "%" PRId64 ", ", stride);
    }
    ebb_write(entry->writer, "}");
    write_guard(entry, -1 - number);
    ebb_write(entry->writer, ";\n");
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

/* The indices are ebb_index_0 to ebb_index_2, of which a range of fewer dims has the last. */
static void write_call(ebb_writer *writer, const ebb_internal_kernel *kernel) {
    ebb_write(writer, "    EBB_INTERNAL_JOIN(ebb_internal_body_, %s)(", kernel->name);
    for (int axis = 3 - kernel->rank; axis < 3; axis++)
        ebb_write(writer, "ebb_index_%d, ", axis);
    if (ebb_group_of(kernel))
        ebb_write(writer, "ebb_place, ");
    ebb_write(writer, "EBB_INTERNAL_OWN_ARGUMENTS)");
}

/* The groups share each axis evenly, and the last in whole vectors. */
static void write_loops(ebb_writer *writer, int rank) {
    for (int axis = 3 - rank; axis < 3; axis++)
        ebb_write(writer,
                  "    const ebb_internal_part ebb_part_%d = ebb_internal_part_of("
                  "ebb_block.ebb_first[%d], ebb_block.ebb_end[%d], EBB_INTERNAL_GROUP(%c, %d), "
                  "EBB_INTERNAL_GROUPS(%d), %d);\n",
                  axis, axis, axis, "zyx"[axis], 2 - axis, 2 - axis, axis == 2 ? 64 : 1);
    for (int axis = 3 - rank; axis < 3; axis++)
        ebb_write(writer,
                  "    %sfor (int64_t ebb_index_%d = ebb_part_%d.first; "
                  "ebb_index_%d < ebb_part_%d.end; ebb_index_%d++)\n",
                  axis == 2 ? "EBB_INTERNAL_BEFORE_POINTS " : "", axis, axis, axis, axis, axis);
}

static void write_point(const draft *entry) {
    if (entry->device->facts.loops_over_points)
        write_loops(entry->writer, entry->kernel->rank);
    else
        write_range_test(entry->writer, entry->kernel->rank);
    write_call(entry->writer, entry->kernel);
}

static void write_group(const draft *entry) {
    for (int axis = 3 - entry->kernel->rank; axis < 3; axis++)
        ebb_write(
            entry->writer,
            "    int64_t ebb_index_%d = ebb_block.ebb_first[%d] + EBB_INTERNAL_GROUP(%c, %d);\n",
            axis, axis, "zyx"[axis], 2 - axis);
    ebb_write(entry->writer, "    ebb_internal_point ebb_place = {EBB_INTERNAL_ITEM(z, 2), "
                             "EBB_INTERNAL_ITEM(y, 1), EBB_INTERNAL_ITEM(x, 0)};\n");
    write_call(entry->writer, entry->kernel);
}

static void write_reduction(const draft *entry) {
    const ebb_internal_kernel *kernel = entry->kernel;
    size_t buffers = ebb_buffer_count(kernel);
    const bool is_narrow = !entry->is_general && is_first_entry_narrow(kernel, entry->device);
    ebb_write(entry->writer,
              "    enum { ebb_rank = %d, ebb_is_narrow = %d };\n    typedef %s ebb_number;\n"
              "    const ebb_internal_plan ebb_plan = {",
              kernel->rank, is_narrow, is_narrow ? "uint32_t" : "int64_t");
    for (size_t word = 0; word < sizeof(ebb_internal_plan) / sizeof(uint64_t); word++)
        ebb_write(entry->writer, "ebb_block.ebb_form[%zu], ", ebb_form_words(kernel) + word);
    ebb_write(entry->writer,
              "};\n    EBB_INTERNAL_GLOBAL char *ebb_to = ebb_buffer_%zu;\n"
              "    EBB_INTERNAL_GLOBAL char *ebb_partials = ebb_buffer_%zu;\n"
              "#define EBB_INTERNAL_TERM(ebb_unused, ebb_index_0, ebb_index_1, ebb_index_2)",
              buffers - 2, buffers - 1);
    write_call(entry->writer, kernel);
    ebb_write(entry->writer,
              "\n    EBB_INTERNAL_REDUCE(EBB_INTERNAL_JOIN(ebb_internal_term_, %s), "
              "EBB_INTERNAL_JOIN(ebb_internal_combine_, %s), EBB_INTERNAL_TERM, %zu)",
              kernel->name, kernel->name, ebb_reduction_group_items(kernel, entry->device));
}

static void write_table_of_buffers(const draft *entry) {
    ebb_write(entry->writer, "    EBB_INTERNAL_GLOBAL char *ebb_buffers[] = {");
    for (size_t i = 0, count = ebb_array_count(entry->kernel->parameters); i < count; i++)
        ebb_write(entry->writer, "ebb_buffer_%zu, ", i);
    ebb_write(entry->writer, "};\n");
}

static void write_entry(draft entry) {
    static void (*const write_work[])(const draft *) = {[EBB_INTERNAL_OF_POINTS] = write_point,
                                                        [EBB_INTERNAL_OF_GROUPS] = write_group,
                                                        [EBB_INTERNAL_OF_TERMS] = write_reduction};
    const ebb_internal_kernel *kernel = entry.kernel;
    ebb_write(entry.writer, "%s %s(EBB_INTERNAL_BLOCK(ebb_internal_block, ebb_block)",
              entry.device->backend->dialect->entry,
              ebb_entry_name(kernel, entry.is_general).chars);
    for (size_t i = 0, count = ebb_buffer_count(kernel); i < count; i++)
        ebb_write(entry.writer, ", EBB_INTERNAL_BUFFER(ebb_buffer_%zu, %zu)", i, i);
    ebb_write(entry.writer, ") {\n");
    if (kernel->shares_buffers)
        write_table_of_buffers(&entry);
    ebb_each_leaf(kernel->parameters, write_value, entry.writer);
    for (int i = 0; i < kernel->parameters->field_count; i++) {
        if (kernel->parameters->fields[i].is_shared)
            write_shared(&entry, i);
        else
            write_parameter(&entry, i);
    }
    write_work[kernel->kind](&entry);
    ebb_write(entry.writer, ";\n}\n");
}

/* A device that does not see all of the host's macros could read the declaration differently. */
static void write_checks_against_host(ebb_writer *writer, const ebb_internal_kernel *kernel) {
    const ebb_internal_reducer *reducer = ebb_reducer_of(kernel);
    const ebb_internal_group *group = ebb_group_of(kernel);
    ebb_each_leaf(kernel->parameters, write_size_check, writer);
    if (reducer)
        ebb_write(writer,
                  "typedef char ebb_type_must_be_the_hosts"
                  "[sizeof(EBB_INTERNAL_JOIN(ebb_internal_term_, %s)) == %zu ? 1 : -1];\n",
                  kernel->name, ebb_internal_size(reducer->dtype));
    if (group)
        ebb_write(writer,
                  "typedef char ebb_shape_must_be_the_hosts[EBB_INTERNAL_JOIN(ebb_internal_shape_, "
                  "%s) == "
                  "EBB_INTERNAL_SHAPE_NUMBER(%" PRId64 ", %" PRId64 ", %" PRId64 ") ? 1 : -1];\n",
                  kernel->name, group->sides[0], group->sides[1], group->sides[2]);
}

/* What a program may define otherwise. A GPU's loop is unrolled so that several loads are under way
 * at once. */
static void write_defaults_of_reduction(ebb_writer *writer) {
    static const char *const defaults[][2] = {{"JOINS_ROWS", "false"},
                                              {"ROWS_RUN_ALONG_K", "false"},
                                              {"BEFORE_TERMS", "_Pragma(\"unroll 4\")"},
                                              {"STORE_RESULT", "EBB_INTERNAL_STORE_IN_RESULT"}};
    for (size_t i = 0; i < EBB_COUNT_OF(defaults); i++)
        ebb_write(writer, "#ifndef EBB_INTERNAL_%s\n#define EBB_INTERNAL_%s %s\n#endif\n",
                  defaults[i][0], defaults[i][0], defaults[i][1]);
}

void ebb_write_entries(ebb_writer *writer, const ebb_internal_kernel *kernel,
                       const ebb_device *device) {
    const ebb_internal_group *group = ebb_group_of(kernel);
    ebb_write(writer, "#line 1 \"<the launch of %s, as the host declared it>\"\n", kernel->name);
    write_checks_against_host(writer, kernel);
    ebb_write(
        writer,
        "typedef struct { int64_t ebb_first[3], ebb_end[3], ebb_form[%zu]; } ebb_internal_block;\n",
        (ebb_argument_block_size(kernel) - sizeof(ebb_internal_box)) / sizeof(uint64_t));
    if (ebb_reducer_of(kernel))
        write_defaults_of_reduction(writer);
    ebb_write(writer, "#define EBB_INTERNAL_OWN_ARGUMENTS");
    for (int i = 0; i < kernel->parameters->field_count; i++)
        ebb_write(writer, "%s ebb_parameter_%d", i > 0 ? "," : "", i);
    ebb_write(writer, "\n#define EBB_INTERNAL_ENTRY_ATTRIBUTE");
    if (group)
        ebb_write(writer, " EBB_INTERNAL_GROUP_SIZE(%" PRId64 ", %" PRId64 ", %" PRId64 ")",
                  group->sides[2], group->sides[1], group->sides[0]);
    ebb_write(writer, "\n");
    write_entry((draft){writer, kernel, device, .is_general = false});
    write_entry((draft){writer, kernel, device, .is_general = true});
}
