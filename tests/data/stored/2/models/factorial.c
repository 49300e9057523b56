// The loop computes what the recursive definition says, for every n whose factorial is an int.

/*@ logic integer fact(integer n) = n <= 0 ? 1 : n * fact(n - 1); */

/*@ requires 0 <= n <= 12;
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
