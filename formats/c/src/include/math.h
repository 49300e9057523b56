#pragma once
#define INFINITY (1.0F / 0.0F)
#define HUGE_VAL (1.0 / 0.0)
#define NAN (0.0F / 0.0F)
#define M_E 2.718281828459045
#define M_PI 3.141592653589793
double acos(double), asin(double), atan(double), ceil(double), cos(double), exp(double);
double fabs(double), floor(double), log(double), log10(double), log2(double), round(double);
double sin(double), sqrt(double), tan(double), trunc(double);
double atan2(double, double), fmax(double, double), fmin(double, double), fmod(double, double);
double hypot(double, double), pow(double, double);
float ceilf(float), cosf(float), fabsf(float), floorf(float), sinf(float), sqrtf(float);
