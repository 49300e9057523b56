// The parts of the C library that are modelled in C. A long is as wide as a size_t.

typedef unsigned long size;
typedef unsigned char byte;

void *malloc(size);
void *memcpy(void *, const void *, size);
void *memset(void *, int, size);

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }

size strlen(const char *s) {
    size n = 0;
    while (s[n]) n++;
    return n;
}

size strnlen(const char *s, size most) {
    size n = 0;
    while (n < most && s[n]) n++;
    return n;
}

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

char *strncpy(char *to, const char *from, size n) {
    size length = strnlen(from, n);
    memcpy(to, from, length);
    memset(to + length, 0, n - length);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strdup(const char *s) {
    size n = strlen(s) + 1;
    return memcpy(malloc(n), s, n);
}

char *strchr(const char *s, int c) {
    for (; *s != (char)c; s++)
        if (!*s) return 0;
    return (char *)s;
}

int strncmp(const byte *a, const byte *b, size n) {
    for (size i = 0; i < n; i++)
        if (a[i] != b[i] || !a[i]) return a[i] - b[i];
    return 0;
}

int strcmp(const byte *a, const byte *b) {
    size i = 0;
    while (a[i] == b[i] && a[i]) i++;
    return a[i] - b[i];
}

int memcmp(const byte *a, const byte *b, size n) {
    // Both must have n bytes, wherever they first differ.
    if (n) a[n - 1], b[n - 1];
    for (size i = 0; i < n; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

byte __VERIFIER_nondet_uchar(void);

void __VERIFIER_nondet_memory(byte *block, size n) {
    for (size i = 0; i < n; i++) block[i] = __VERIFIER_nondet_uchar();
}
