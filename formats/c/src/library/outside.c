// Random numbers and the clock may be anything.

int rand(void) { return __vouch_any_int() & 0x7fffffff; }
long random(void) { return rand(); }
void srand(unsigned seed) {}
void srandom(unsigned seed) {}

long time(long *copy) {
    long now = __vouch_any_long() & -1UL / 2;
    if (copy) *copy = now;
    return now;
}

long clock(void) { return __vouch_any_long() & -1UL / 2; }
