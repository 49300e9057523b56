int calls;
//@ logic integer twice(integer x) = \let y = x; y + y;
/*@ requires small: -100 < x < 0x64 ^^ \false;
    behavior low: assumes x < 0; ensures \result == \abs(x);
    behavior high: assumes x >= 0; requires \true; ensures \result == \max(x, \min(0, y));
    complete behaviors; disjoint behaviors low, high; */
long size(int x, unsigned char y);
long size(int x, unsigned char y) { calls++; return x < 0 ? -x : x; }
int main(void) {
    long n = size(-3, 1);
    //@ assert (unsigned char)twice(n << 1) / 5 % 3 == (~n & 'a' | 2 ^ n >> 2) <==> !(calls > 0);
    while (n) { /*@ assert n > 0; */ n--; }
    return 0;
}
