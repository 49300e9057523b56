extern int __VERIFIER_nondet_int(void);
void reach_error(void);
int fall(n) int n; { return n > 0 ? fall(n - 1) + 1 : 0; }
int main(int argc, char **argv) {
    int i = __VERIFIER_nondet_int(), sum = 0;
    __VERIFIER_assume(i >= 0 && i < 9 || !argc);
again:
    switch (i) {
    case 0: do { sum++; __attribute__((fallthrough));
    case 'a' ... 'c': if (sum & 1) continue; else break; } while (--i > 0);
    default: for (int j = 0; j < 2; j++, sum--) { static int seen = 1; seen *= j; }
    }
    while (({ int t = fall(i); if (t > 3) goto done; t < sum; })) { i ^= 1; goto again; }
    if (sum == 7) reach_error();
done:
    assert(sum != 2);
    exit(0);
}
