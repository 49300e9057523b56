// <ctype.h>. Each takes an unsigned char or EOF, so a negative char is a bad argument.

static _Bool is_between(int c, int first, int last) {
    __vouch_require((unsigned)c + 1 <= 256);
    return (unsigned)c - first <= (unsigned)last - first;
}

int isdigit(int c) { return is_between(c, '0', '9'); }
int isupper(int c) { return is_between(c, 'A', 'Z'); }
int islower(int c) { return is_between(c, 'a', 'z'); }
int isprint(int c) { return is_between(c, ' ', '~'); }
int isgraph(int c) { return is_between(c, '!', '~'); }
int isalpha(int c) { return isupper(c) | islower(c); }
int isalnum(int c) { return isalpha(c) | isdigit(c); }
int isxdigit(int c) { return isdigit(c) | is_between(c, 'A', 'F') | is_between(c, 'a', 'f'); }
int isspace(int c) { return is_between(c, '\t', '\r') | (c == ' '); }
int isblank(int c) { return is_between(c, '\t', '\t') | (c == ' '); }
int iscntrl(int c) { return is_between(c, 0, 31) | (c == 127); }
int ispunct(int c) { return isgraph(c) & !isalnum(c); }
int isascii(int c) { return (unsigned)c < 128; }
int toascii(int c) { return c & 127; }
int tolower(int c) { return isupper(c) ? c | 32 : c; }
int toupper(int c) { return islower(c) ? c & ~32 : c; }

// What glibc's macros read, in a file that was preprocessed with them.
static const unsigned short classes[384] = {
    [128 ... 128 + 31] = 0x0002, [128 + '\t'] = 0x2003, [128 + '\n' ... 128 + '\r'] = 0x2002, [128 + ' '] = 0x6001,
    [128 + '!' ... 128 + '~'] = 0xc004, [128 + '0' ... 128 + '9'] = 0xd808, [128 + 127] = 0x0002,
    [128 + 'A' ... 128 + 'F'] = 0xd508, [128 + 'G' ... 128 + 'Z'] = 0xc508,
    [128 + 'a' ... 128 + 'f'] = 0xd608, [128 + 'g' ... 128 + 'z'] = 0xc608,
};
static const unsigned short *const classes_from_zero = classes + 128;

const unsigned short *const *__ctype_b_loc(void) { return &classes_from_zero; }
