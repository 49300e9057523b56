#include <assert.h>
#include <stdint.h>

struct link { struct link *next; };
struct item { int value; struct link link; };
int trail;

int note(int digit) { trail = trail * 10 + digit; return digit; }
int three(int a, int b, int c) { return a * 100 + b * 10 + c; }
int *slot(int digit) { static int slots[4]; return &slots[note(digit)]; }
old(a, b, c) char b; int *c; { return a + b + *c; }
int is_even(unsigned n) { return n ? is_odd(n - 1) : 1; }
int is_odd(unsigned n) { return n ? is_even(n - 1) : 0; }
int first(int n, ...) { return n; }
int twice(int n) { int *p = &n; *p *= 2; return n; }
int (*pick(int which))(int) { return which ? twice : note; }
int depth(int n, int *above) { int here = n; return n ? depth(n - 1, &here) + *above : here; }

int duff(int count) {
    int rounds = (count + 2) / 3, total = 0;
    switch (count % 3) {
    case 0: do { total += 1; __attribute__((fallthrough));
    case 2:      total += 10;
    case 1:      total += 100;
            } while (--rounds > 0);
    }
    return total;
}

int into_block(int jumps) {
    if (jumps) goto inside;
    {
        int cells[2];
        cells[0] = 1;
    inside:
        cells[1] = 2;
        return cells[1];
    }
}

int back_in_block(void) {
    int *kept = 0;
again:
    if (kept) return *kept;
    int value = 7;
    kept = &value;
    goto again;
}

int stack(int n) {
    char *blocks[3];
    for (int i = 0; i < 3; i++) *(blocks[i] = alloca(n)) = i;
    char *once = alloca(1);
    *once = 4;
    return *blocks[1] + *blocks[2] + *once;
}

int main() {
    SEE(three(note(1), note(2), note(3))); SEE(note(4) - note(5)); SEE(trail);
    trail = 0;
    *slot(1) = note(2); *slot(2) += note(3); *slot(3) = note(1) + 1;
    SEE(trail);
    SEE(old(1, 300, &trail)); SEE(is_even(7)); SEE(first(1, 2, "three")); SEE(pick(1)(4));
    SEE((**pick)(0) == note); SEE(depth(3, &trail));
    SEE(duff(4)); SEE(duff(5)); SEE(duff(6)); SEE(into_block(1)); SEE(back_in_block());
    SEE(stack(1)); SEE(stack(2)); SEE(__builtin_expect(trail > 1, 0));
    for (int i = 0; i < 4; i++) SEE(({ if (i == 1) continue; if (i == 3) break; i; }));
    assert(trail != 0);

    int cells[4] = { 1, 2, 3, 4 }, *p = cells, x;
    *p++ = 5; x = *p = *p + 1;
    SEE(x); SEE(*--p); SEE(p[3]--); SEE(cells[3]); SEE(&cells[4] - p); SEE(p - (cells + 2));
    for (p = cells + 4; p > cells;) SEE(*--p);
    SEE(p == cells); SEE(!p); SEE((_Bool)p); SEE(p == NULL); SEE((char *)&cells[1] - (char *)cells);
    SEE(*(int *)((void *)cells + sizeof(int))); SEE((intptr_t)(char *)-5); SEE((char *)8 < (char *)9);

    struct item item = { 6 };
    uintptr_t address = (uintptr_t)&item.link, start = address - offsetof(struct item, link);
    SEE(((struct item *)start)->value);
declared:
    size_t after_label = 1;
    SEE(after_label);

    char buffer[12], *copy = strdup("vouch");
    SEE(strlen(strcat(strcpy(buffer, copy), "ed"))); SEE(strcmp(buffer, copy) > 0);
    SEE(strncmp(buffer, copy, 5)); SEE(strchr(buffer, 'c') - buffer); SEE(!strchr(buffer, 'z'));
    SEE(strncpy(buffer, "ab", 4)[3]); SEE(buffer[4]); SEE(memcmp(buffer, copy, 2) < 0);
    SEE(*(char *)memmove(buffer + 1, buffer, 4)); SEE(abs(-trail)); SEE(strnlen(copy, 3));
    void (*release)(void *) = free;
    release(copy);
    free(NULL);
    SEE(realloc(realloc(NULL, 4), 0) == NULL);

    struct link *pointers[2] = { &item.link }, *copies[2];
    memcpy(copies, pointers, sizeof copies);
    SEE(copies[0] == &item.link); SEE(copies[1] == NULL);
done:
}
