/* The second test repeats what the first has made sure of. */
int __VERIFIER_nondet_int(void);

int main(void) {
    int level = __VERIFIER_nondet_int();
    if (level < 0 || level > 100)
        level = 50;
    if (level > 200)
        return 1;
    return 0;
}
