#pragma once
#include <stddef.h>
typedef long time_t, clock_t;
#define CLOCKS_PER_SEC 1000000L
time_t time(time_t *);
clock_t clock(void);
