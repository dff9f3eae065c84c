#include "array/array.h"
#include "base/decimal.h"
#include "base/error.h"

#include <ebbpool/ops.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* With the fewest digits that read back as the same number. */
static void print_float(FILE *file, ebb_dtype dtype, const unsigned char *bytes, const char *sign) {
    ebb_element element = {{0}};
    ebb_element read_back = {{0}};
    double value;
    char text[32];
    memcpy(&element, bytes, ebb_dtype_size(dtype));
    ebb_element_to_double(dtype, &element, &value);
    for (int digits = dtype == EBB_BF16 ? 3 : dtype == EBB_F16 ? 5 : 6; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        ebb_element_from_double(dtype, strtod(text, NULL), &read_back);
        if (memcmp(element.bytes, read_back.bytes, sizeof element.bytes) == 0)
            break;
    }
    ebb_restore_point(text); /* A comma could not be told from those between elements. */
    fprintf(file, "%s%s", *text == '-' ? "" : sign, text);
}

static void print_element(FILE *file, ebb_dtype dtype, const unsigned char *values, size_t index) {
    size_t size = ebb_dtype_size(dtype);
    unsigned kind = ebb_dtype_kind(dtype);
    if (kind == EBB_INTERNAL_BIT || kind == EBB_INTERNAL_BOOL) {
        fputs((kind == EBB_INTERNAL_BIT ? values[index / 8] >> index % 8 & 1 : values[index])
                  ? "true"
                  : "false",
              file);
        return;
    }
    const unsigned char *bytes = values + index * size;
    if (ebb_is_real_float(dtype)) {
        print_float(file, dtype, bytes, "");
    } else if (kind == EBB_INTERNAL_COMPLEX) {
        ebb_dtype part = ebb_part_dtype(dtype);
        print_float(file, part, bytes, "");
        print_float(file, part, bytes + size / 2, "+");
        fputc('i', file);
    } else {
        bool is_negative = kind == EBB_INTERNAL_SIGNED && bytes[size - 1] >> 7;
        uint64_t bits = is_negative ? UINT64_MAX : 0;
        memcpy(&bits, bytes, size);
        fprintf(file, "%s%" PRIu64, is_negative ? "-" : "", is_negative ? 0 - bits : bits);
    }
}

static void print_axis(FILE *file, const ebb_array *packed, int axis, int64_t first) {
    if (axis == packed->rank) {
        print_element(file, packed->dtype, packed->data, (size_t)first);
        return;
    }
    fputc('[', file);
    for (int64_t i = 0; i < packed->dims[axis]; i++) {
        fputs(i > 0 ? ", " : "", file);
        print_axis(file, packed, axis + 1, first + i * packed->strides[axis]);
    }
    fputc(']', file);
}

static ebb_status print_line(FILE *file, const ebb_array *packed) {
    print_axis(file, packed, 0, 0);
    fputc('\n', file);
    return ebb_check_written(file);
}

static ebb_status print(const ebb_array *array, FILE *file) {
    EBB_TRY(ebb_array_check(array));
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the file is NULL");
    if (ebb_dtype_kind(array->dtype) == EBB_INTERNAL_OPAQUE)
        return ebb_fail(EBB_ERROR_UNSUPPORTED, "opaque elements are not numbers. Use ebb_download");
    size_t bytes;
    ebb_array packed = ebb_array_packed_like(array, NULL, &bytes);
    packed.data = malloc(bytes + 1);
    ebb_status status = packed.data ? ebb_download(packed.data, *array) : ebb_fail_host_memory();
    if (status == EBB_OK)
        status = print_line(file, &packed);
    free(packed.data);
    return status;
}

ebb_status ebb_print(ebb_array array, FILE *file) {
    ebb_status status = print(&array, file);
    return status == EBB_OK ? EBB_OK
                            : ebb_explain(status, "cannot print %s", ebb_array_text(&array).chars);
}
