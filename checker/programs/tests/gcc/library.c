#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <strings.h>

#define SIGN(n) ((n) < 0 ? -1 : (n) > 0)
#define PRINT(...) do { char text[24]; SEE(snprintf(text, sizeof text, __VA_ARGS__)); see_text(text); } while (0)

static void see_text(const char *text) {
    unsigned long long sum = 0;
    for (; *text; text++) sum = 131 * sum + *text;
    SEE(sum);
}

static long long total(int count, ...) {
    va_list list, copy;
    va_start(list, count);
    va_copy(copy, list);
    long long sum = va_arg(copy, int);
    for (; count; count--) {
        sum += va_arg(list, int);
        sum += va_arg(list, long long);
        sum += *va_arg(list, char *);
    }
    va_end(list), va_end(copy);
    return sum;
}

static int by_value(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

static void characters(void) {
    for (int c = -1; c < 256; c++) {
        SEE(!!isalpha(c) | !!isdigit(c) << 1 | !!isalnum(c) << 2 | !!isspace(c) << 3 | !!ispunct(c) << 4 | !!isupper(c) << 5 |
            !!islower(c) << 6 | !!isxdigit(c) << 7 | !!isprint(c) << 8 | !!isgraph(c) << 9 | !!iscntrl(c) << 10 | !!isblank(c) << 11);
        SEE(tolower(c) + 1000 * toupper(c));
        SEE((*__ctype_b_loc())[c]);
    }
}

static void strings(void) {
    char text[32] = "one,two;;three", *rest, copy[16];
    SEE(strrchr(text, 'e') - text), SEE(strstr(text, "tw") - text), SEE(!strstr(text, "twx")), SEE(strstr(text, "") - text);
    SEE(strspn(text, "eno")), SEE(strcspn(text, ";")), SEE(strpbrk(text, ";,") - text), SEE(!strpbrk(text, "x"));
    SEE((char *)memchr(text, 't', 9) - text), SEE(!memchr(text, 'h', 9));
    SEE(SIGN(strcasecmp("aBc", "AbD"))), SEE(strncasecmp("aBc", "AbD", 2));
    SEE(stpcpy(copy, "ab") - copy), see_text(strncat(copy, "cdef", 3));
    char *part = strndup(text, 5);
    see_text(part), free(part);
    for (char *word = strtok_r(text, ",;", &rest); word; word = strtok_r(0, ",;", &rest)) see_text(word);
    strcpy(text, "a::b"), rest = text;
    for (char *word; (word = strsep(&rest, ":"));) see_text(word);
}

static void numbers(void) {
    static const char *const texts[] = {"", " -12x", "+0x1F", "0x", "017", "z", "2147483648", "-2147483649", "9223372036854775808",
                                        "-9223372036854775808", "18446744073709551616", "-1", "\t\n101"};
    static const int bases[] = {0, 2, 10, 16, 36};
    for (unsigned i = 0; i < sizeof texts / sizeof *texts; i++)
        for (int j = 0; j < 5; j++) {
            char *end;
            errno = 0, SEE(strtol(texts[i], &end, bases[j])), SEE(end - texts[i]), SEE(errno);
            errno = 0, SEE(strtoul(texts[i], 0, bases[j])), SEE(errno);
            errno = 0, SEE(strtoll(texts[i], 0, bases[j])), SEE(strtoull(texts[i], 0, bases[j])), SEE(errno);
        }
    SEE(atoi(" -42")), SEE(atol("7 8")), SEE(div(-7, 2).quot), SEE(ldiv(-7, 2).rem);
    short all[] = {5, -1, 9, 0, 3}, key = 3;
    qsort(all, 5, sizeof *all, by_value);
    for (int i = 0; i < 5; i++) SEE(all[i]);
    SEE((short *)bsearch(&key, all, 5, sizeof *all, by_value) - all);
}

static void formats(void) {
    static const char *const all[] = {"%d", "%5d|", "%-5d|", "%05d", "%+d", "% d", "%.3d", "%8.3d", "%.0d", "%u", "%x", "%#X", "%#o",
                                      "%#08x", "%hhd", "%hu", "%c%%", "%3c", "%-+6i|", "%30d"};
    static const int values[] = {0, 65, -42, 70000, INT_MIN};
    for (unsigned i = 0; i < sizeof all / sizeof *all; i++)
        for (int j = 0; j < 5; j++) PRINT(all[i], values[j]);
    PRINT("%s|%5s|%-3s|%.2s", "a", "bc", "d", "efg");
    PRINT("%*d|%.*s|%*s|", 4, 1, 1, "xy", -3, "z");
    PRINT("%lld", LLONG_MIN);
    PRINT("%llu", ULLONG_MAX);
    PRINT("%llo", ULLONG_MAX);
    PRINT("%zu %ld", sizeof(char), -1L);
    SEE(snprintf(0, 0, "%d", 12345));
    SEE(total(2, 1, 1LL << 40, "a", 2, -3LL, "b"));
}

static void bits(void) {
    static const unsigned long long all[] = {1, 2, 0x80, 0x12345678, 0x80000000, 0xfedcba9876543210, -1};
    for (int i = 0; i < 7; i++) {
        unsigned long long x = all[i];
        SEE(__builtin_clz(x)), SEE(__builtin_clzl(x)), SEE(__builtin_clzll(x)), SEE(__builtin_ctz(x)), SEE(__builtin_ctzll(x));
        SEE(__builtin_popcount(x)), SEE(__builtin_popcountll(x)), SEE(__builtin_parity(x)), SEE(__builtin_ffs(x)), SEE(ffs(x - 1));
        SEE(__builtin_clrsb(x)), SEE(__builtin_clrsbll(x)), SEE(__builtin_bswap16(x)), SEE(__builtin_bswap64(x)), SEE(htonl(x)), SEE(ntohs(x));
        for (int j = 0; j < 7; j++) {
            unsigned long long y = all[j], wide;
            signed char small;
            int plain;
            SEE(__builtin_add_overflow(x, (int)y, &wide)), SEE(wide);
            SEE(__builtin_sub_overflow((unsigned)x, (unsigned)y, &small)), SEE(small);
            SEE(__builtin_mul_overflow((long long)x, y, &wide)), SEE(wide);
            SEE(__builtin_mul_overflow((unsigned)x, (unsigned)y, &plain)), SEE(plain);
            SEE(__builtin_smul_overflow(x, y, &plain)), SEE(__builtin_umulll_overflow(x, y, &wide));
            SEE(__builtin_add_overflow_p((char)x, (char)y, (signed char)0));
        }
    }
}

static void atomics(void) {
    atomic_int counter = INT_MAX;
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int expected = 0, plain = 6;
    SEE(atomic_fetch_add(&counter, 1)), SEE(atomic_load(&counter)), SEE(atomic_exchange(&counter, 5));
    SEE(atomic_compare_exchange_strong(&counter, &expected, 7)), SEE(expected);
    SEE(atomic_compare_exchange_strong(&counter, &expected, 7)), SEE(++counter);
    SEE(atomic_flag_test_and_set(&flag)), SEE(atomic_flag_test_and_set(&flag));
    SEE(__sync_fetch_and_xor(&plain, 3)), SEE(__sync_nand_and_fetch(&plain, 4)), SEE(__sync_val_compare_and_swap(&plain, -5, 1)), SEE(plain);
    __asm__ volatile("" : "+r"(plain) : : "memory");
}

#pragma pack(push, 2)
struct packed { char a; int b; };
#pragma pack(pop)

int main(void) {
    characters(), strings(), numbers(), formats(), bits(), atomics();
    SEE(sizeof(struct packed)), SEE(0 ?: 3), SEE(_Generic((const int *)0, int *: 1, const int *: 2, default: 3));
}
