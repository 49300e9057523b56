/*@ predicate sorted{L}(int *a, integer n) = \forall integer i, j; 0 <= i < j < n ==> a[i] <= a[j];
    logic integer total(int *a, integer n) = n <= 0 ? 0 : total(a, n - 1) + a[n - 1]; */
/*@ requires 0 < n <= 4 && \valid(a + (0 .. n - 1)) && \valid_read(b);
    requires \separated(a + (0 .. n - 1), b) && sorted(a, n);
    assigns a[0 .. n - 1];
    ensures \exists int k; 0 <= k < n && \result == \old(a[k]);
    ensures total(a, n) == \sum(0, n - 1, \lambda integer k; a[k]); */
int first(int *a, const char *b, int n) {
    int kept = a[0];
    /*@ loop invariant 0 <= i <= n && \numof(0, i - 1, \lambda integer k; a[k] != *b) == 0;
        loop invariant kept == \at(a[0], Pre);
        loop variant n - i; */
    for (int i = 0; i < n; i++) a[i] = *b;
    return kept;
}
