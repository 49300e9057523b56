#include <limits.h>
#include <stdint.h>

#define BYTES(object) for (size_t i = 0; i < sizeof(object); i++) SEE(((unsigned char *)&(object))[i])

struct point { int x, y; };
struct shape { char tag; struct point corners[2]; char name[4]; union { short s; char c[3]; }; };
struct __attribute__((packed)) tight { char c; int i; long long wide : 40; _Bool flag : 1; };
struct tail { int n; short items[]; };
struct aligned { char c; _Alignas(16) char d; _Alignas(size_t) char e; } __attribute__((aligned(32)));
struct shared { char c; _Atomic int n; _Atomic(short) s; };
typedef int narrow __attribute__((mode(QI)));
typedef long long loose __attribute__((aligned(2)));
struct uses_loose { char c; loose l; long double d; double e; };
enum colour { RED, GREEN = 5, BLUE, DARK = BLUE * 2 };
enum signs { BELOW = -1, ABOVE };
enum wide { HUGE = 0x100000000 };
enum __attribute__((packed)) tiny { ONE = 1 };

struct shape elided = { 1, 2, 3, 4, 5, "abc", 6 };
struct shape designated = { .corners[1].y = 7, "ab", .c = { 1, 2 }, .corners[0] = { .y = 9 } };
struct shape overridden = { .corners[0].x = 1, .corners[0] = { .y = 2 }, .s = -1, .c[2] = 3 };
int ranges[] = { [2 ... 4] = 7, 8, [0] = 1 };
struct point points[] = { 1, 2, { 3 }, [3].y = 4, 5 };
char text[] = "a\n\x41\101\0z" "!", exact[3] = "abc", braced[] = { "xy" }, rows[][3] = { "a", "bc" };
wchar_t wide_text[] = L"aé";
extern int later[];
int *into_later = &later[1];
int later[3] = { 4, 5, 6 };
int tentative, tentative = 3, tentative;
const int limit = 4;
int from_limit = limit + 1;
struct list { struct list *next; int value; } ring = { &ring, 2 };
int *literal = (int[]){ 1, 2, 3 };
const char *names[] = { "zero", "one" };
static counter = 2;
_Static_assert(sizeof(int64_t) == 8 && DARK == 12, "constants");

int sum(int rows, int columns, int cells[rows][columns]) {
    int total = sizeof *cells;
    while (rows--) total += cells[rows][columns - 1];
    return total;
}

int count(void) {
    static int calls = 10;
    static const char *name = __func__;
    return calls++ + name[1];
}

int main(void) {
    BYTES(elided); BYTES(designated); BYTES(overridden); BYTES(ranges); BYTES(points);
    BYTES(text); BYTES(exact); BYTES(braced); BYTES(rows); BYTES(wide_text);
    SEE(*into_later); SEE(tentative); SEE(from_limit); SEE(ring.next->next->value);
    SEE(literal[2]); SEE(names[1][2]); SEE(counter); SEE(count()); SEE(count());

    SEE(sizeof(struct tight)); SEE(sizeof(struct tail)); SEE(sizeof(struct aligned));
    SEE(offsetof(struct shared, n)); SEE(offsetof(struct shared, s));
    SEE(offsetof(struct aligned, e)); SEE(offsetof(struct shape, corners[1].y));
    SEE((size_t)&((struct shape *)0)->c[1]); SEE(sizeof(narrow)); SEE(sizeof(struct uses_loose));
    SEE(offsetof(struct uses_loose, l)); SEE(_Alignof(long long)); SEE(__alignof__(long long));
    SEE(sizeof(enum wide)); SEE(sizeof(enum tiny)); SEE(sizeof ONE); SEE(HUGE);
    SEE((enum colour)-1 < 0); SEE((enum signs)-1 < 0); SEE(RED - 1 < 0);
    SEE(sizeof 2147483648); SEE(-0x80000000 < 0); SEE(-2147483648 < 0); SEE(0b101); SEE('ab');
    SEE('\377'); SEE(L'é'); SEE(sizeof 'a'); SEE(sizeof "abc"); SEE(sizeof u"abc");
    SEE(LONG_MIN); SEE(ULONG_MAX); SEE(SIZE_MAX); SEE(INTPTR_MIN); SEE(INT64_MIN); SEE(UINT32_MAX + 1);
    SEE(sizeof(int_fast16_t)); SEE(sizeof(int (*[3])[5])); SEE(sizeof(*(int (*)[5])0));
    SEE(_Generic(1L, int: 1, long: 2, default: 3)); SEE(_Generic(text[0], signed char: 1, char: 2));

    struct tight tight = { 1, 2, -3, 4 };
    SEE(tight.wide); SEE(tight.flag); SEE(tight.wide >> 35);
    struct { unsigned long long wide : 40; } field = { -1 };
    SEE(field.wide - 1); SEE(++field.wide);

    struct point origin = { counter, counter + 1 }, copy = origin;
    struct shape local = { .corners = { origin, [1].y = copy.y }, "hi" };
    SEE(local.corners[0].y); SEE(local.corners[1].x); SEE(local.name[1]); SEE(local.name[3]);
    copy = (struct point){ copy.y, copy.x };
    SEE(copy.x); SEE((counter ? copy : origin).y); SEE((origin = copy).x);

    int n = 3, grid[n][n + 1];
    typedef char row[n++];
    typeof(grid[0]) line;
    for (int i = 0; i < 3; i++) grid[i][3] = i;
    SEE(sizeof grid); SEE(sizeof(row)); SEE(sizeof line); SEE(sum(3, 4, grid)); SEE(&grid[2] - grid);
    SEE(sizeof n++); SEE(n);

    struct tail *tail = malloc(sizeof *tail + 2 * sizeof(short));
    tail->items[1] = 5;
    SEE(tail->items[1]);
    free(tail);
    {
        struct point { char only; } inner;
        int counter = sizeof inner;
        SEE(counter);
        { extern int tentative; SEE(tentative); }
    }
#ifdef __SIZEOF_INT128__
    unsigned __int128 big = (__int128)LLONG_MIN * counter * 3;
    SEE(big >> 64); SEE(big / 7); SEE(sizeof(__uint128_t));
#endif
}
