#include "loops/words.h"

#include "loops/define.h"
#include "os/sizes.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
/* clang-format off */

#define OF_A_VALUE(ARRAY, NUMBER, To, T) ARRAY(EBB_WRITTEN, To, out) NUMBER(EBB_NUMBER, T, value)

#define FOR_WORD(T)                                                                                \
    EBB_MAP(fill_##T, OF_A_VALUE, T, T, out = value)                                               \
    EBB_MAP(copy_##T, EBB_UNARY, T, T, out = a)

FOR_WORD(uint8_t)
FOR_WORD(uint16_t)
FOR_WORD(uint32_t)
FOR_WORD(uint64_t)
FOR_WORD(widest_word)

EBB_FORMULA(fill_bytes, OF_A_VALUE, uint8_t, long_element,
            "#define MAP out = value.bytes[column % value.size]", {NULL}, {NULL}, NULL, NULL)

#define BY_SIZE(name)                                                                              \
    {&name##_uint8_t_formula, &name##_uint16_t_formula, &name##_uint32_t_formula,                  \
     &name##_uint64_t_formula, &name##_widest_word_formula}

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

ebb_formula *const ebb_fills[] = BY_SIZE(fill);
ebb_formula *const ebb_copies[] = BY_SIZE(copy);
ebb_formula *const ebb_long_fill = &fill_bytes_formula;

size_t ebb_word_size(const ebb_array *array) {
    const size_t size = ebb_element_size(array);
    const size_t word = ebb_smaller(size & -size, sizeof(widest_word));
    const size_t alignment = ebb_array_alignment(array);
    return alignment >= _Alignof(widest_word) ? word : ebb_smaller(word, alignment);
}

bool ebb_has_solid_rows(const ebb_iterator *iterator) {
    for (int i = 0; i < iterator->count && iterator->rank > 0; i++)
        if (iterator->cursors[i].pitches[0] != ebb_element_size(iterator->cursors[i].array))
            return false;
    return true;
}

void ebb_count_in_words(ebb_iterator *iterator, size_t word_size) {
    size_t words = ebb_element_size(iterator->cursors[0].array) >> __builtin_ctzll(word_size);
    if (words == 1)
        return;
    if (iterator->rank > 0 && ebb_has_solid_rows(iterator)) {
        words *= iterator->dims[0];
        ebb_iterator_remove_axis(iterator, 0);
    }
    ebb_iterator_add_axis(iterator, words, (size_t[]){word_size, word_size});
}
