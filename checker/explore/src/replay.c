static const value *next, *end;
static size_t test;
static int is_over;

/* The exit status of a run that does not do what Vouch said. */
#define LEFT_ITS_PATH 3

static value input(void) {
    if (next != end) return *next++;
    if (is_over) return 0;
    fputs("harness: out of inputs\n", stderr);
    exit(asks_for_more[test] ? 0 : LEFT_ITS_PATH);
}

/* A float's input is its bits. */
__attribute__((unused)) static float input_float(void) {
    union { unsigned bits; float number; } both = { input() };
    return both.number;
}

__attribute__((unused)) static double input_double(void) {
    union { unsigned long long bits; double number; } both = { input() };
    return both.number;
}

/* With --coverage, a run that ends early would otherwise count for nothing. */
extern void __gcov_exit(void) __attribute__((weak));

static int has_inputs_left(void) {
    int is_left = next != end;
    if (is_left) fputs("harness: inputs are left, so the run has left its path\n", stderr);
    next = end;
    is_over = 1;
    return is_left;
}

__attribute__((destructor)) static void finish(void) {
    if (!has_inputs_left()) return;
    if (__gcov_exit) __gcov_exit();
    fflush(NULL);
    _Exit(LEFT_ITS_PATH);
}

static void crash(int number) {
    has_inputs_left();
    if (__gcov_exit) __gcov_exit();
    raise(number);
}

/* It keeps clear of getenv and atoi, which may be stubs. */
__attribute__((constructor)) static void start(void) {
    extern char **environ;
    size_t number = 0;
    for (char **entry = environ; *entry; entry++) {
        const char *wanted = "VOUCH_TEST=", *at = *entry;
        while (*wanted && *wanted == *at) wanted++, at++;
        if (*wanted) continue;
        for (; *at >= '0' && *at <= '9' && number <= TESTS; at++) number = 10 * number + *at - '0';
        if (*at) number = 0;
    }
    if (number < 1 || number > TESTS) {
        fprintf(stderr, "harness: set VOUCH_TEST to a number from 1 to %d\n", TESTS);
        exit(2);
    }
    test = number;
    next = inputs + starts[number - 1];
    end = inputs + starts[number];
    struct sigaction action = { .sa_handler = crash, .sa_flags = SA_RESETHAND };
    sigaction(SIGABRT, &action, NULL);
    if (!__gcov_exit) return;
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}
