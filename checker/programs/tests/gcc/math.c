#include <errno.h>
#include <math.h>

// All NaNs look alike, since gcc may compute one itself.
unsigned long long bits(double x) {
    unsigned long long all;
    memcpy(&all, &x, sizeof all);
    return x != x ? 1 : all;
}

#define SHOW(value) errno = 0; SEE(bits(value)); SEE(errno)

double numbers[] = {
    0, -0.0, 0.3, -0.5, 0.49999999999999994, 1, 1.5, -2.5, 7.25, -1e9 - 0.5, 0x1p23 + 1, 0x1p52 - 0.5,
    -0x1p52, 0x1.fffffep127, 0x1p-149, 0x1.8p-1070, -0x1p-1022, 0x1.fffffffffffffp1023,
    INFINITY, -INFINITY, NAN,
};
int powers[] = { 0, 3, -52, -150, 128, -1074, 1100, -2147483647 - 1, 2147483647 };
enum { COUNT = sizeof numbers / sizeof *numbers };

void one(double x) {
    float narrow = x, whole_float;
    double whole;
    int power;
    SHOW(sqrt(x)); SHOW(sqrtf(narrow)); SHOW(fabs(x)); SHOW(fabsf(narrow)); SHOW(-x);
    SHOW(trunc(x)); SHOW(floor(x)); SHOW(ceil(x)); SHOW(round(x)); SHOW(rint(x)); SHOW(nearbyint(x));
    SHOW(truncf(narrow)); SHOW(floorf(narrow)); SHOW(ceilf(narrow)); SHOW(roundf(narrow));
    SHOW(rintf(narrow)); SHOW(nearbyintf(narrow));
    SHOW(modf(x, &whole)); SHOW(whole); SHOW(modff(narrow, &whole_float)); SHOW(whole_float);
    if (isfinite(x)) { SHOW(frexp(x, &power)); SEE(power); }
    if (isfinite(narrow)) { SHOW(frexpf(narrow, &power)); SEE(power); }
    if (fabs(x) < 2e9) { SEE(lround(x)); SEE(lrint(x)); SEE(lroundf(narrow)); SEE(lrintf(narrow)); }
    if (fabs(x) < 9e18) { SEE(llround(x)); SEE(llrint(x)); SEE(llroundf(narrow)); SEE(llrintf(narrow)); }
    SEE(fpclassify(x)); SEE(fpclassify(narrow)); SEE(!isnan(x)); SEE(isinf(x)); SEE(!isnormal(narrow));
    SEE(x == x && signbit(x));
    for (int i = 0; i < sizeof powers / sizeof *powers; i++) {
        SHOW(ldexp(x, powers[i])); SHOW(scalbnf(narrow, powers[i]));
    }
}

void two(double x, double y) {
    SHOW(copysign(x, y)); SHOW(fdim(x, y)); SHOW(fdimf(x, y));
    // C leaves the larger of two zeros open.
    if (x != y) { SHOW(fmax(x, y)); SHOW(fmin(x, y)); }
    // It takes a lap for each binary digit of the quotient.
    if (y == 0 || !isfinite(x) || !(fabs(x / y) > 1e12)) { SHOW(fmod(x, y)); }
    SEE(isgreater(x, y)); SEE(islessequal(x, y)); SEE(islessgreater(x, y)); SEE(isunordered(x, y));
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        one(numbers[i]);
        for (int j = 0; j < COUNT; j++) two(numbers[i], numbers[j]);
    }
}
