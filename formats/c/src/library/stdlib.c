// <stdlib.h>

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }
long long imaxabs(long long n) { return llabs(n); }

struct int_quotient { int quot, rem; } div(int a, int b) { return (struct int_quotient){a / b, a % b}; }
struct long_quotient { long quot, rem; } ldiv(long a, long b) { return (struct long_quotient){a / b, a % b}; }

// 36 if it is no digit.
static unsigned digit_value(byte c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'z' ? (c | 32) - 'a' + 10 : 36;
}

// Reads a number whose magnitude is at most `most`, or one more if it is signed and negative. A
// larger one gives that limit, and is an error if it `must_fit`.
static widest read_integer(const char *text, char **end, int base, widest most, _Bool is_signed, _Bool must_fit) {
    if (base < 0 || base == 1 || base > 36) return error_number = EINVAL, 0;
    const char *s = text;
    while (isspace((byte)*s)) s++;
    _Bool is_negative = *s == '-', is_too_large = 0;
    if (is_negative || *s == '+') s++;
    if ((base == 0 || base == 16) && s[0] == '0' && (s[1] | 32) == 'x' && digit_value(s[2]) < 16) s += 2, base = 16;
    if (base == 0) base = *s == '0' ? 8 : 10;
    most += is_signed && is_negative;
    const char *first = s;
    widest value = 0, most_before_last = most / base, most_last = most % base;
    for (unsigned digit; (digit = digit_value(*s)) < (unsigned)base; s++) {
        is_too_large |= value > most_before_last || (value == most_before_last && digit > most_last);
        value = value * base + digit;
    }
    if (end) *end = (char *)(s == first ? text : s);
    if (!is_too_large) return is_negative ? -value : value;
    __vouch_require(!must_fit);
    error_number = ERANGE;
    return is_signed && is_negative ? -most : most;
}

long strtol(const char *s, char **end, int base) { return read_integer(s, end, base, -1UL / 2, 1, 0); }
size strtoul(const char *s, char **end, int base) { return read_integer(s, end, base, -1UL, 0, 0); }
long long strtoll(const char *s, char **end, int base) { return read_integer(s, end, base, -1ULL / 2, 1, 0); }
widest strtoull(const char *s, char **end, int base) { return read_integer(s, end, base, -1ULL, 0, 0); }
long long strtoimax(const char *s, char **end, int base) { return strtoll(s, end, base); }
widest strtoumax(const char *s, char **end, int base) { return strtoull(s, end, base); }
int atoi(const char *s) { return read_integer(s, 0, 10, -1U / 2, 1, 1); }
long atol(const char *s) { return read_integer(s, 0, 10, -1UL / 2, 1, 1); }
long long atoll(const char *s) { return read_integer(s, 0, 10, -1ULL / 2, 1, 1); }

void *reallocarray(void *block, size count, size each) {
    return each && count > -1UL / each ? 0 : realloc(block, count * each);
}

typedef int comparison(const void *, const void *);

void *bsearch(const void *key, const byte *all, size count, size each, comparison *compare) {
    for (size low = 0, high = count; low < high;) {
        size middle = low + (high - low) / 2;
        int order = compare(key, all + middle * each);
        if (!order) return (byte *)all + middle * each;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return 0;
}

// Elements that compare as equal may come in any order.
void qsort(byte *all, size count, size each, comparison *compare) {
    __vouch_non_null(all);
    if (count < 2 || !each) return;
    byte held[each];
    for (size sorted = 1; sorted < count; sorted++)
        for (byte *next = all + sorted * each; next != all; next -= each) {
            int order = compare(next - each, next);
            if (order < 0 || (order == 0 && __vouch_choose_bool())) break;
            memcpy(held, next, each);
            memcpy(next, next - each, each);
            memcpy(next - each, held, each);
        }
}
