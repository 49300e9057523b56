#pragma once
#include <alloca.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *);
void abort(void), exit(int), _Exit(int), srand(unsigned);
int abs(int), atoi(const char *), atexit(void (*)(void)), rand(void), system(const char *);
long labs(long), atol(const char *), strtol(const char *, char **, int), random(void);
long long llabs(long long);
unsigned long strtoul(const char *, char **, int);
double atof(const char *), strtod(const char *, char **);
char *getenv(const char *);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
