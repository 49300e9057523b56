typedef struct list { struct list *next; short values[2]; unsigned flag : 1; _Bool used; } list;
enum { LIMIT = 2 };
list only;
/*@ requires \valid(l) && l->next == \null && \valid(end) && end - end == 0;
    ensures (*l).values[1] == \old(l->values[0]) && l->used || only.used;
    ensures \result == &l->values[LIMIT - 1] || \result != \null; */
short *shift(list *l, short *end) {
    l->values[1] = l->values[0];
    //@ loop invariant \forall unsigned char c; c < LIMIT ==> l->values[c] == \at(l->values[c], Here);
    do l->used = 1; while (0);
    return l->values + 1;
}
