/* The accuracy of the kernels' maths on the CPU, and that no width of vector changes a bit. */
#include "support/test.h"

#include <ebbpool/kernel.h>

#include <fenv.h>

static uint64_t seed;

#define MOST_ULPS 4
#define TRIALS 3000
#define TRAPPED (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW)

/* A function of one argument ignores the second. */
typedef struct {
    const char *name; /* In the library. */
    const char *kinds;
    float (*of_float)(float, float);
    double (*of_double)(double, double);
    long double (*exact)(long double, long double);
} function;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists. */
/* clang-format off */
#define UNUSED __attribute__((unused))
#define WRAP(name, arguments)                                                                      \
    static float name##_of_float(float x, float y UNUSED) { return ebb_##name arguments; }         \
    static double name##_of_double(double x, double y UNUSED) { return ebb_##name arguments; }     \
    static long double name##_exact(long double x, long double y UNUSED) {                         \
        return name##l arguments;                                                                  \
    }
#define WRAP_1(name) WRAP(name, (x))
#define WRAP_2(name) WRAP(name, (x, y))
#define LIST(symbol, name, kinds) {#symbol, kinds, name##_of_float, name##_of_double, name##_exact},
#define LIST_1(name) LIST(name, name, "v")
#define LIST_2(name) LIST(name, name, "vv")

EBB_INTERNAL_EACH_VECTOR_FUNCTION(WRAP_1, WRAP_2)
WRAP_2(pow)
WRAP_2(fmax)
WRAP_2(fmin)
WRAP_1(sqrt)

static const function vector_functions[] = {
    EBB_INTERNAL_EACH_VECTOR_FUNCTION(LIST_1, LIST_2) LIST(power, pow, "vv")};
static const function exact_functions[] = {LIST_2(fmax) LIST_2(fmin) LIST_1(sqrt)};
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* The first trials are all pairs of special values. Of the rest, half are near 1, and half are of
 * any size, subnormals included. */
static double argument(int trial, int which, bool is_float) {
    const double least = is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN,
                 most = is_float ? FLT_MAX : DBL_MAX;
    const double specials[] = {0,    -0.0,  1,      -1,   2,        3,         4,  -3,
                               88.5, least, -least, most, INFINITY, -INFINITY, NAN};
    const int count = (int)COUNT_OF(specials);
    if (trial < count * count)
        return specials[which ? trial / count : trial % count];
    const int exponents = trial % 2 ? 8 : is_float ? 150 : 1070;
    const int exponent = (int)random_below(&seed, 2 * (int64_t)exponents) - exponents;
    const double fraction = 0x1p-48 * (double)random_below(&seed, INT64_C(1) << 48);
    const double value = fmin(ldexp(fraction, exponent), most) * (random_below(&seed, 3) ? 1 : -1);
    return is_float ? (float)value : value;
}

static double call(const function *tried, double x, double y, bool is_float) {
    return is_float ? tried->of_float((float)x, (float)y) : tried->of_double(x, y);
}

static void check_value(const function *tried, double x, double y, bool is_float, double ulps) {
    const long double exact = tried->exact(x, y);
    const double rounded = is_float ? (float)exact : (double)exact;
    feclearexcept(TRAPPED);
    const double found = call(tried, x, y, is_float);
    const bool has_false_exception = fetestexcept(TRAPPED) && isfinite(rounded);
    const double ulp =
        fmax(ldexp(is_float ? FLT_EPSILON : DBL_EPSILON, rounded == 0 ? -2000 : ilogb(rounded)),
             is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN);
    const bool is_right = isnan(rounded)   ? isnan(found)
                          : isinf(rounded) ? found == rounded
                                           : fabsl(found - exact) <= ulps * ulp;
    if (!is_right || has_false_exception)
        test_fail(HERE, "%s(%a, %a) in %s is %a, and should be %La%s", tried->name, x, y,
                  is_float ? "float" : "double", found, exact,
                  has_false_exception ? ", with no exception" : "");
}

static void check_values(const function *functions, size_t count, double ulps) {
    seed = 1;
    for (const function *tried = functions; tried < functions + count; tried++)
        for (int is_float = 0; is_float < 2; is_float++)
            for (int trial = 0; trial < TRIALS; trial++)
                check_value(tried, argument(trial, 0, is_float), argument(trial, 1, is_float),
                            is_float, ulps);
}

TEST(maths_is_within_4_ulps_and_raises_no_false_exception) {
#ifdef _WIN32
    SKIP_IF(true, "mingw-w64's tanl, the reference, is wrong for large arguments");
#endif
    check_values(vector_functions, COUNT_OF(vector_functions), MOST_ULPS);
}

TEST(sqrt_fmax_and_fmin_are_exact) {
    check_values(exact_functions, COUNT_OF(exact_functions), 0.5);
}

TEST(ebb_sqrt_takes_a_number_or_arrays) {
    EBB_SCOPE(s);
    ebb_array x = ebb_scalar(s, EBB_F32, ebb_sqrt(81.0F));
    CHECK_OK(ebb_sqrt(x, x));
    CHECK_EQUAL(ebb_item(x), 3);
}

TEST(odd_functions_keep_the_sign_of_zero) {
    const float of_floats[] = {sin_of_float(-0.0F, 0),   tanh_of_float(-0.0F, 0),
                               sqrt_of_float(-0.0F, 0),  erf_of_float(-0.0F, 0),
                               expm1_of_float(-0.0F, 0), log1p_of_float(-0.0F, 0)};
    for (size_t i = 0; i < COUNT_OF(of_floats); i++)
        CHECK(of_floats[i] == 0 && signbit(of_floats[i]));
}

TEST(maths_stays_accurate_in_another_rounding_mode) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (int trial = 0; trial < 300; trial++) {
        volatile double x = trial * 0.11 - 16;
        const double sine = sin(x), error = erf(x);
        fesetround(modes[trial % 3]);
        const volatile double found[] = {sin_of_double(x, 0), erf_of_double(x, 0)};
        fesetround(FE_TONEAREST);
        CHECK_BETWEEN(found[0], sine - 1e-15, sine + 1e-15);
        CHECK_BETWEEN(found[1], error - 1e-15, error + 1e-15);
    }
}

TEST(small_power_is_a_product_whether_or_not_the_compiler_sees_it) {
    volatile float two = 2, three = 3, four = 4;
    for (int trial = 0; trial < TRIALS; trial++) {
        const float x = (float)trial * 0.37F;
        CHECK(ebb_pow(x, 2) == ebb_pow(x, two) && ebb_pow(x, 2) == (float)((double)x * x));
        CHECK(ebb_pow(-x, 3) == ebb_pow(-x, three) && ebb_pow(x, 4) == ebb_pow(x, four));
    }
}

#if defined(EBB_INTERNAL_HAS_VECTOR_ABI) && EBB_INTERNAL_IS_GCC
#include <dlfcn.h>

/* Calls a variant for vectors of that many bytes, and leaves its result in x. */
#define DEFINE_CALLER(features, bytes)                                                     \
    __attribute__((target(#features))) static void call_##features(void *variant, void *x, \
                                                                   void *y) {              \
        typedef float vector __attribute__((vector_size(bytes), may_alias));               \
        vector (*typed)(vector, vector);                                                   \
        memcpy(&typed, &variant, sizeof typed);                                            \
        *(vector *)x = typed(*(vector *)x, *(vector *)y);                                  \
    }
DEFINE_CALLER(sse2, 16)
DEFINE_CALLER(avx, 32)
DEFINE_CALLER(avx512f, 64)

typedef struct {
    char letter;
    int bytes;
    void (*call)(void *variant, void *x, void *y);
    bool is_supported;
} width;

static void check_width(const function *tried, const width *kind, bool is_float) {
    const int lanes = kind->bytes / (is_float ? 4 : 8);
    char symbol[100];
    snprintf(symbol, sizeof symbol, "_ZGV%cN%d%s_ebb_internal_maths_%s%s", kind->letter, lanes,
             tried->kinds, tried->name, is_float ? "f" : "");
    void *variant = dlsym(RTLD_DEFAULT, symbol);
    CHECK(variant);
    for (int first = 0; first < TRIALS && kind->is_supported; first += lanes) {
        union {
            _Alignas(64) float floats[16];
            double doubles[8];
        } x, y, wanted;
        for (int lane = 0; lane < lanes; lane++) {
            const double a = argument(first + lane, 0, is_float),
                         b = argument(first + lane, 1, is_float);
            if (is_float)
                wanted.floats[lane] =
                    tried->of_float(x.floats[lane] = (float)a, y.floats[lane] = (float)b);
            else
                wanted.doubles[lane] = tried->of_double(x.doubles[lane] = a, y.doubles[lane] = b);
        }
        kind->call(variant, &x, &y);
        if (memcmp(&x, &wanted, (size_t)kind->bytes) != 0)
            test_fail(HERE, "%s differs from the scalar function", symbol);
    }
}

TEST(every_width_of_vector_gives_the_bits_of_one_number) {
    const width widths[] = {{'b', 16, call_sse2, true},
                            {'c', 32, call_avx, __builtin_cpu_supports("avx")},
                            {'d', 32, call_avx, __builtin_cpu_supports("avx2")},
                            {'e', 64, call_avx512f, __builtin_cpu_supports("avx512f")}};
    seed = 2;
    for (size_t i = 0; i < COUNT_OF(vector_functions); i++)
        for (size_t kind = 0; kind < COUNT_OF(widths) * 2; kind++)
            check_width(&vector_functions[i], &widths[kind / 2], kind % 2);
}

#endif
