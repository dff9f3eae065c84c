/* The vector routines for a real type T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/kernels/vector_of_t.h");

static inline T OF_T(plus_multiple)(T y, T factor, T x) {
    return y + factor * x;
}

EBB_KERNEL(OF_T(axpy), (i, j, k), VIEW(T) y, const VIEW(T) x, int in_packs, COEFFICIENT alpha) {
    const T factor = OF_T(value_of)(alpha);
    if (factor == 0)
        return;
    MAP(T, y, T, OF_T(plus_multiple), OF_Y_FACTOR_AND_X);
}

EBB_KERNEL(OF_T(scal), (i, j, k), VIEW(T) x, int in_packs, COEFFICIENT alpha) {
    const T factor = OF_T(value_of)(alpha);
    MAP(T, x, T, OF_T(times), OF_FACTOR_AND_X);
}

/* With two outputs, it takes no packs. */
EBB_KERNEL(OF_T(rot), (i, j, k), VIEW(T) x, VIEW(T) y, int in_packs, COEFFICIENT c, COEFFICIENT s) {
    FIND_OUTER_PLACE(x);
    (void)in_packs;
    T old_x = AT(x, j, k);
    T old_y = AT(y, j, k);
    T cosine = OF_T(value_of)(c);
    T sine = OF_T(value_of)(s);
    AT(x, j, k) = cosine * old_x + sine * old_y;
    AT(y, j, k) = cosine * old_y - sine * old_x;
}

/* A compiler may divide before it tests, so a divisor of 0 is changed by arithmetic. */
static inline T OF_T(or_one)(T divisor) {
    return divisor + (T)(divisor == 0);
}

/* r has the sign of the larger input. The inputs are scaled by that one, so that the rotation is
 * right even where r is too large or too small to be. */
EBB_KERNEL(OF_T(rotg), (i), EBB_ARRAY(T, 0) a, EBB_ARRAY(T, 0) b, EBB_ARRAY(T, 0) c,
           EBB_ARRAY(T, 0) s) {
    (void)i;
    bool a_is_larger = fabs(ebb_at(a)) > fabs(ebb_at(b));
    T larger = a_is_larger ? ebb_at(a) : ebb_at(b);
    T x = ebb_at(b) == 0 ? 1 : ebb_at(a) / OF_T(or_one)(larger);
    T y = ebb_at(b) == 0 ? 0 : ebb_at(b) / OF_T(or_one)(larger);
    T radius = sqrt(x * x + y * y);
    T cosine = ebb_at(c) = x / radius;
    T sine = ebb_at(s) = y / radius;
    ebb_at(a) = ebb_at(b) == 0 ? ebb_at(a) : larger * radius;
    ebb_at(b) = a_is_larger || sine == 0 ? sine : 1 / OF_T(or_one)(cosine);
}

#undef T
