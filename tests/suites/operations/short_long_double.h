/* With -mlong-double-64, the references are as on Apple's processors. libm must then be asked in
 * double. */
#include <complex.h>
#include <math.h>

#define acosl acos
#define cabsl cabs
#define copysignl copysign
#define cosl cos
#define csqrtl csqrt
#define erfcl erfc
#define fabsl fabs
#define fmaxl fmax
#define fminl fmin
#define ldexpl ldexp
#define logl log
#define sinl sin
#define sqrtl sqrt
#define truncl trunc
