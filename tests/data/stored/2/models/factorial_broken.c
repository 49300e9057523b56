// As factorial.c, but 13! does not fit in an int.

/*@ logic integer fact(integer n) = n <= 0 ? 1 : n * fact(n - 1); */

/*@ requires 0 <= n <= 13;
    ensures \result == fact(n);
 */
int factorial(int n) {
    int product = 1;
    /*@ loop invariant 0 <= i <= n;
        loop invariant product == fact(i);
     */
    for (int i = 0; i < n; i++)
        product *= i + 1;
    return product;
}
