// The middle of a range does not lie within it when the sum overflows.
#include <assert.h>

extern int __VERIFIER_nondet_int(void);

int midpoint(int low, int high) {
    return (low + high) / 2;
}

int main(void) {
    int low = __VERIFIER_nondet_int();
    int high = __VERIFIER_nondet_int();
    if (low < 0 || high < low)
        return 0;
    int middle = midpoint(low, high);
    assert(low <= middle);
    return 0;
}
