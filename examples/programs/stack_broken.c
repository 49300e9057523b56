// Pushes up to three nodes on a stack, and frees only the top one, which loses the others.
#include <stdlib.h>

extern int __VERIFIER_nondet_int(void);

struct node {
    struct node *below;
};

int main(void) {
    struct node *top = NULL;
    for (int size = 0; size < 3 && __VERIFIER_nondet_int(); size++) {
        struct node *pushed = malloc(sizeof *pushed);
        if (!pushed) break;
        pushed->below = top;
        top = pushed;
    }
    free(top);
    return 0;
}
