#pragma once
typedef int number, *pointer, row[3], action(void);
struct node;
extern number later[];
static inline action first;
void tidy(int *) __attribute__((noreturn));
number later[2], tentative, tentative;
implicit = 1;
static int first(void) { typedef char number; number row = 1; return row; }
int main(void) {
    struct node { struct node *next; row values; } ring = { &ring, { first() } };
    { extern int tentative; enum { pointer = 2 } e = pointer; tentative = e; }
    int guarded __attribute__((cleanup(tidy), aligned(8), mode(QI))) = 0;
    __builtin_va_list list;
    _Atomic int shared = __extension__ ring.next->values[later[0]];
last:
    (void)(shared && (guarded = __builtin_va_arg(list, int)), 0);
}
