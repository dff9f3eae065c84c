/* The tiles' loops for vectors of WIDTH real numbers of type T, in each of the SHAPES. Included
 * once for each pair. A tile's shape is a constant, once `multiply` is inlined. */

#define Vector NAMED(vector)
#if WIDTH > 1
typedef T Vector EBB_VECTOR_OF(T, WIDTH);
#define LANE(vector, i) (vector)[i]
#else
typedef T Vector;
#define LANE(vector, i) (vector)
#endif

/* The last vector is moved back so that it ends with the part. */
INLINE size_t NAMED(offset)(size_t length, size_t vector, size_t vectors) {
    return (vectors == 2 && vector == 1 ? length - WIDTH : vector * WIDTH) * sizeof(T);
}

INLINE Vector NAMED(times_i)(Vector pairs) {
    Vector swapped = pairs, signs = pairs;
    UNROLLED for (int i = 0; i < WIDTH; i++) {
        LANE(swapped, i) = LANE(pairs, i ^ 1);
        LANE(signs, i) = i % 2 ? 1 : -1;
    }
    return swapped * signs;
}

/* Each addition has one product, so the compiler fuses the same ones in every shape. */
INLINE Vector NAMED(plus_scaled)(Vector sum, const T factor[2], Vector terms, direction way) {
    sum += factor[0] * terms;
    if (way == COMPLEX)
        sum += factor[1] * NAMED(times_i)(terms);
    return sum;
}

/* Two vectors may overlap, so all old values are read before any is replaced. */
INLINE void NAMED(store_row)(char *out, size_t length, const Vector *sums, const T alpha[2],
                             const T beta[2], direction way, size_t vectors) {
    Vector made[MOST_VECTORS];
    UNROLLED for (size_t v = 0; v < vectors; v++) {
        Vector total = sums[v];
        if (way == COMPLEX)
            total += NAMED(times_i)(sums[vectors + v]);
        made[v] = NAMED(plus_scaled)((Vector){0}, alpha, total, way);
    }
    if (beta[0] != 0 || (way == COMPLEX && beta[1] != 0))
        UNROLLED for (size_t v = 0; v < vectors; v++) made[v] = NAMED(plus_scaled)(
            made[v], beta, *(Vector *)(out + NAMED(offset)(length, v, vectors)), way);
    UNROLLED for (size_t v = 0; v < vectors; v++) *
        (Vector *)(out + NAMED(offset)(length, v, vectors)) = made[v];
}

/* The lanes of the second vector that overlap the first have had the same terms, and are dropped.
 */
INLINE void NAMED(store_total)(char *out, size_t length, const Vector *sums, T alpha, T beta,
                               size_t vectors) {
    Vector lanes = sums[0];
#if WIDTH > 1
    Vector numbers = lanes;
    UNROLLED for (int i = 0; i < WIDTH; i++) numbers[i] = (T)i;
    const __typeof__(numbers >= 0) is_new = numbers >= (T)(2 * WIDTH - (int)length);
    if (vectors == 2)
        lanes += (Vector)((__typeof__(is_new))sums[1] & is_new);
    UNROLLED for (int half = WIDTH / 2; half > 0; half /= 2) {
        Vector partners = lanes;
        UNROLLED for (int i = 0; i < WIDTH; i++) partners[i] = lanes[i ^ half];
        lanes += partners;
    }
#else
    (void)length, (void)vectors;
#endif
    const T scaled = 0 + alpha * LANE(lanes, 0);
    *(T *)out = beta == 0 ? scaled : scaled + beta * *(T *)out;
}

/* Adds one block's terms. `a` is at its first value in the part, and x at the dense row for that.
 */
INLINE void NAMED(add_block)(Vector *sums, const char *a, size_t block_pitch, const char *x,
                             size_t dense_pitch, size_t length, size_t depth, tile_shape tile) {
    const size_t parts = tile.way == COMPLEX ? 2 : 1;
    const char *const end = a + depth * parts * sizeof(T);
    do {
        UNROLLED for (size_t r = 0; r < tile.rows; r++) {
            const char *value = a + r / parts * block_pitch + r % parts * sizeof(T);
            UNROLLED for (size_t v = 0; v < tile.vectors; v++) {
                const size_t offset = NAMED(offset)(length, v, tile.vectors);
                const Vector factors = *(const Vector *)(x + offset);
                if (tile.way == ALONG)
                    sums[r * tile.vectors + v] += *(const Vector *)(value + offset) * factors;
                else
                    sums[r * tile.vectors + v] += *(const T *)value * factors;
            }
        }
        a += parts * sizeof(T);
        x += dense_pitch;
    } while (a != end);
}

INLINE void NAMED(multiply_at_depth)(const ebb_window *window, const part *own, size_t depth,
                                     tile_shape tile) {
    const size_t parts = tile.way == COMPLEX ? 2 : 1, length = own->length;
    const size_t dense_pitch = window->dense_pitch, dense_step = window->width * dense_pitch;
    const size_t block_pitch = window->width * parts * sizeof(T);
    const size_t block_size = window->height * block_pitch;
    const void *starts = window->row_starts, *columns = window->columns;
    const bool is_wide = window->has_wide_indices;
    const char *dense = own->dense;
    T alpha[2], beta[2];
    memcpy(alpha, &window->alpha, sizeof alpha);
    memcpy(beta, own->beta, sizeof beta);

    size_t entry = ebb_index_at(starts, is_wide, 0);
    const char *block = own->values + entry * block_size;
    for (size_t row = 0; row < window->rows; row++) {
        const size_t end = depth > 0 ? ebb_index_at(starts, is_wide, row + 1) : entry;
        Vector sums[MOST_SUMS];
        UNROLLED for (size_t i = 0; i < tile.rows * tile.vectors; i++) sums[i] = (Vector){0};
        for (; entry < end; entry++, block += block_size)
            NAMED(add_block)
        (sums, block, block_pitch, dense + ebb_index_at(columns, is_wide, entry) * dense_step,
         dense_pitch, length, depth, tile);
        UNROLLED for (size_t r = 0; r < tile.rows; r += parts) {
            char *out = own->out + (row * window->height + r / parts) * window->out_pitch;
            const Vector *made = &sums[r * tile.vectors];
            if (tile.way == ALONG)
                NAMED(store_total)(out, length, made, alpha[0], beta[0], tile.vectors);
            else
                NAMED(store_row)(out, length, made, alpha, beta, tile.way, tile.vectors);
        }
    }
}

/* A tile for one row of elements may be CSR's, for which a loop over the depth would double the
 * time.
 */
FOR_EACH_SHAPE void NAMED(multiply)(const ebb_window *window, const part *own, tile_shape tile) {
    if (tile.way == ALONG || (tile.rows == (tile.way == COMPLEX ? 2 : 1) && own->depth == 1))
        NAMED(multiply_at_depth)(window, own, 1, tile);
    else
        NAMED(multiply_at_depth)(window, own, own->depth, tile);
}

SHAPES(DEFINE_LOOP)
static tile_table NAMED(loops) = {SHAPES(LIST_LOOP)};

#undef Vector
#undef LANE
#undef WIDTH
#undef SHAPES
