// The functions of <math.h> whose results are exact, in the default rounding mode.

// The front end gives these their meaning.
widest __vouch_bits(double);
double __vouch_double(widest), __vouch_root(double), fabs(double), copysign(double, double);
float __vouch_rootf(float);

enum { EDOM = 33 };

static int power_of(double x) { return (int)(__vouch_bits(x) >> 52 & 2047) - 1023; }
static double two_to(int power) { return __vouch_double((widest)(power + 1023) << 52); }
static _Bool is_finite(double x) { return power_of(x) < 1024; }

double sqrt(double x) {
    if (x < 0) error_number = EDOM;
    return __vouch_root(x);
}

float sqrtf(float x) {
    if (x < 0) error_number = EDOM;
    return __vouch_rootf(x);
}

double trunc(double x) {
    int power = power_of(x);
    if (power >= 52) return x;
    return power < 0 ? copysign(0, x) : __vouch_double(__vouch_bits(x) & -1ULL << (52 - power));
}

double floor(double x) {
    double whole = trunc(x);
    return x < whole ? whole - 1 : whole;
}

double ceil(double x) {
    double whole = trunc(x);
    return x > whole ? whole + 1 : whole;
}

double round(double x) {
    double whole = trunc(x);
    return fabs(x - whole) >= 0.5 ? whole + copysign(1, x) : whole;
}

// A sum with 2 to the 52 has no fraction.
double rint(double x) { return power_of(x) >= 52 ? x : copysign(fabs(x) + 0x1p52 - 0x1p52, x); }
double nearbyint(double x) { return rint(x); }

// C leaves the result open if it does not fit.
static long long fitted(double whole, widest most) {
    if (!(whole >= -(double)(most + 1) && whole < (double)(most + 1))) __vouch_unmodelled("rounding to too narrow a type");
    return whole;
}

long lround(double x) { return fitted(round(x), -1UL / 2); }
long lrint(double x) { return fitted(rint(x), -1UL / 2); }
long long llround(double x) { return fitted(round(x), -1ULL / 2); }
long long llrint(double x) { return fitted(rint(x), -1ULL / 2); }

// C does not say which of two zeros is the larger.
static double either(double x, double y) { return __vouch_bits(x) == __vouch_bits(y) || __vouch_choose_bool() ? x : y; }
double fmax(double x, double y) { return x == y ? either(x, y) : x < y || x != x ? y : x; }
double fmin(double x, double y) { return x == y ? either(x, y) : x > y || x != x ? y : x; }

double fdim(double x, double y) {
    double difference = x <= y ? 0 : x - y;
    if (is_finite(x) && is_finite(y) && !is_finite(difference)) error_number = ERANGE;
    return difference;
}

double modf(double x, double *whole) {
    *whole = trunc(x);
    return copysign(x == *whole ? 0 : x - *whole, x);
}

double frexp(double x, int *power) {
    *power = 0;
    if (x == 0 || !is_finite(x)) return x;
    if (power_of(x) == -1023) x *= 0x1p64, *power = -64;
    *power += power_of(x) + 1;
    return __vouch_double(__vouch_bits(x) & 0x800fffffffffffff | 1022ULL << 52);
}

// Only the last product rounds.
double ldexp(double x, int n) {
    if (x == 0 || !is_finite(x)) return x;
    int power;
    double fraction = frexp(x, &power);
    power += n < -4000 ? -4000 : n > 4000 ? 4000 : n;
    power = power < -2000 ? -2000 : power > 2000 ? 2000 : power;
    x = fraction * two_to(power / 2) * two_to(power - power / 2);
    if (x == 0 || !is_finite(x)) error_number = ERANGE;
    return x;
}

double scalbn(double x, int n) { return ldexp(x, n); }

// Each difference is exact, since its operands are within a factor of two.
double fmod(double x, double y) {
    if (x != x || y != y) return x + y;
    if (y == 0 || !is_finite(x)) return error_number = EDOM, x * y / (x * y);
    double rest = fabs(x), part = fabs(y);
    while (part * 2 <= rest) part *= 2;
    for (; rest >= fabs(y); part /= 2)
        if (rest >= part) rest -= part;
    return copysign(rest, x);
}

// For these, a double holds the exact result.
static float narrowed(double x) {
    float result = x;
    if (x != 0 && result == 0 || is_finite(x) && !is_finite(result)) error_number = ERANGE;
    return result;
}

float truncf(float x) { return trunc(x); }
float floorf(float x) { return floor(x); }
float ceilf(float x) { return ceil(x); }
float roundf(float x) { return round(x); }
float rintf(float x) { return rint(x); }
float nearbyintf(float x) { return rint(x); }
long lroundf(float x) { return lround(x); }
long lrintf(float x) { return lrint(x); }
long long llroundf(float x) { return llround(x); }
long long llrintf(float x) { return llrint(x); }
float fmaxf(float x, float y) { return fmax(x, y); }
float fminf(float x, float y) { return fmin(x, y); }
float fmodf(float x, float y) { return fmod(x, y); }
float frexpf(float x, int *power) { return frexp(x, power); }
float ldexpf(float x, int n) { return narrowed(ldexp(x, n)); }
float scalbnf(float x, int n) { return ldexpf(x, n); }
// Rounding a difference twice does no harm.
float fdimf(float x, float y) { return narrowed(fdim(x, y)); }

float modff(float x, float *whole) {
    *whole = truncf(x);
    return copysign(x == *whole ? 0 : x - *whole, x);
}
