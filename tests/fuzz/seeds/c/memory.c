void *malloc(unsigned long), *calloc(unsigned long, unsigned long), free(void *);
void *realloc(void *, unsigned long), *memcpy(void *, const void *, unsigned long);
int printf(const char *, ...);
char name[8] = "one", *names[] = { name + 1, "two", 0 };
int twice(int n) { return 2 * n; }
int (*const table[2])(int) = { twice, &twice };
int sum(int n, int rows[][n], ...) { return rows[1][n - 1] + sizeof *rows; }
int main(void) {
    int n = table[1](1), grid[2][n], *p = malloc(n * sizeof(int)), *q = __builtin_alloca(4);
    memset(grid, 0, sizeof grid);
    memcpy(p, &grid[1], 4);
    p = realloc(p, 16);
    *q = (*table)(*p++) + (p - q < 0) + sum(n, grid, 1.0);
    unsigned long address = (unsigned long)p - 4;
    printf("%s %*d%%\n", strcpy(name, names[1]), 2, (int)strlen(__func__));
    free((void *)address);
    free(calloc(1, 2));
}
