// Models of the C library, as glibc behaves in the C locale. They are checked like the user's code,
// so a bad pointer fails where it is used. They have no macros, and a long is as wide as a size_t.

// The front end learns the sign of a char from this first declaration.
typedef char character;
typedef unsigned char byte;
typedef unsigned long size;
typedef unsigned long long widest;
typedef __builtin_va_list va_list;

// The front end gives these their meaning.
void *malloc(size), *realloc(void *, size), free(void *);
void *memcpy(void *, const void *, size), *memmove(void *, const void *, size), *memset(void *, int, size);
void __vouch_require(_Bool arguments_are_allowed);
void __vouch_unmodelled(const char *what);
void __vouch_touch(const void *block, size n), __vouch_non_null(const void *);
// These are choices of the library, and the next are inputs of the program.
_Bool __vouch_choose_bool(void);
size __vouch_choose_size(void);
_Bool __vouch_any_bool(void);
byte __vouch_any_byte(void);
int __vouch_any_int(void);
long __vouch_any_long(void);

enum { EOF = -1, EINVAL = 22, ERANGE = 34 };

static int error_number;

int *__errno_location(void) { return &error_number; }
int *__errno(void) { return &error_number; }

byte __VERIFIER_nondet_uchar(void);

void __VERIFIER_nondet_memory(byte *block, size n) {
    for (size i = 0; i < n; i++) block[i] = __VERIFIER_nondet_uchar();
}
