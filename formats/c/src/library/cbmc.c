// CBMC's uninterpreted functions, as a table of the calls so far.

widest __vouch_choose_widest(void);
_Bool __CPROVER_same_object(const void *, const void *);
size __CPROVER_POINTER_OFFSET(const void *);

static _Bool is_same(const void *a, const void *b) {
    return __CPROVER_same_object(a, b) & (__CPROVER_POINTER_OFFSET(a) == __CPROVER_POINTER_OFFSET(b));
}

widest __vouch_uninterpreted(const void *function, const void *a, const void *b) {
    static struct { const void *function, *a, *b; widest result; } calls[256];
    static size count;
    widest result = __vouch_choose_widest();
    for (size i = 0; i < count; i++)
        if (is_same(calls[i].function, function) & is_same(calls[i].a, a) & is_same(calls[i].b, b)) result = calls[i].result;
    if (count == 256) __vouch_unmodelled("more than 256 calls of uninterpreted functions");
    calls[count].function = function, calls[count].a = a, calls[count].b = b, calls[count].result = result;
    count++;
    return result;
}
