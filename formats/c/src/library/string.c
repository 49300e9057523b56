// <string.h> and <strings.h>

int tolower(int);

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

char *stpcpy(char *to, const char *from) {
    size n = strlen(from);
    memcpy(to, from, n + 1);
    return to + n;
}

char *strncpy(char *to, const char *from, size n) {
    size length = strnlen(from, n);
    memcpy(to, from, length);
    memset(&to[length], 0, n - length);
    return to;
}

char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size most) {
    size start = strlen(to), n = strnlen(from, most);
    memcpy(to + start, from, n);
    to[start + n] = 0;
    return to;
}

size strlcpy(char *to, const char *from, size room) {
    size length = strlen(from), n = length < room ? length : room - 1;
    if (room) {
        memcpy(to, from, n);
        to[n] = 0;
    }
    return length;
}

size strlcat(char *to, const char *from, size room) {
    size start = strnlen(to, room);
    return start + strlcpy(to + start, from, room - start);
}

char *strdup(const char *s) {
    size n = strlen(s) + 1;
    char *copy = malloc(n);
    return copy ? memcpy(copy, s, n) : 0;
}

char *strndup(const char *s, size most) {
    size n = strnlen(s, most);
    char *copy = malloc(n + 1);
    if (!copy) return 0;
    copy[n] = 0;
    return memcpy(copy, s, n);
}

char *strchr(const char *s, int c) {
    for (; *s != (char)c; s++)
        if (!*s) return 0;
    return (char *)s;
}

char *strrchr(const char *s, int c) {
    for (size n = strlen(s) + 1; n--;)
        if (s[n] == (char)c) return (char *)s + n;
    return 0;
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

int strcoll(const byte *a, const byte *b) { return strcmp(a, b); }

int strncasecmp(const byte *a, const byte *b, size n) {
    for (size i = 0; i < n; i++) {
        int difference = tolower(a[i]) - tolower(b[i]);
        if (difference || !a[i]) return difference;
    }
    return 0;
}

int strcasecmp(const byte *a, const byte *b) { return strncasecmp(a, b, -1); }

size strspn(const char *s, const char *allowed) {
    size n = 0;
    while (s[n] && strchr(allowed, s[n])) n++;
    return n;
}

size strcspn(const char *s, const char *ends) {
    size n = 0;
    while (!strchr(ends, s[n])) n++;
    return n;
}

char *strpbrk(const char *s, const char *wanted) {
    s += strcspn(s, wanted);
    return *s ? (char *)s : 0;
}

char *strstr(const char *s, const char *wanted) {
    for (size n = strlen(wanted); strncmp((const byte *)s, (const byte *)wanted, n); s++)
        if (!*s) return 0;
    return (char *)s;
}

char *strsep(char **rest, const char *ends) {
    char *start = *rest;
    if (!start) return 0;
    char *end = start + strcspn(start, ends);
    *rest = *end ? end + 1 : 0;
    if (*end) *end = 0;
    return start;
}

char *strtok_r(char *s, const char *ends, char **rest) {
    if (!s) s = *rest;
    s += strspn(s, ends);
    char *end = s + strcspn(s, ends);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end == s ? 0 : s;
}

char *strtok(char *s, const char *ends) {
    static char *rest;
    return strtok_r(s, ends, &rest);
}

char *strerror(int number) { return "Unknown error"; }

int memcmp(const byte *a, const byte *b, size n) {
    // Both must have n bytes, wherever they first differ.
    if (n) __vouch_touch(a, n), __vouch_touch(b, n);
    else __vouch_non_null(a), __vouch_non_null(b);
    for (size i = 0; i < n; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

int bcmp(const byte *a, const byte *b, size n) { return memcmp(a, b, n); }

void *memchr(const byte *s, int c, size n) {
    __vouch_non_null(s);
    for (size i = 0; i < n; i++)
        if (s[i] == (byte)c) return (byte *)s + i;
    return 0;
}

void *memrchr(const byte *s, int c, size n) {
    while (n--)
        if (s[n] == (byte)c) return (byte *)s + n;
    return 0;
}

void *mempcpy(byte *to, const byte *from, size n) {
    memcpy(to, from, n);
    return to + n;
}

void bzero(byte *s, size n) { memset(s, 0, n); }
void explicit_bzero(byte *s, size n) { memset(s, 0, n); }
