// gcc's builtins on bits, and byte order. `__vouch_f` is the model of `__builtin_f`. None has a loop.

int __vouch_popcountll(widest x) {
    x -= x >> 1 & 0x5555555555555555;
    x = (x & 0x3333333333333333) + (x >> 2 & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
    x += x >> 8;
    x += x >> 16;
    return (x + (x >> 32)) & 127;
}

// The index of the only bit that is set.
static int index_of(widest bit) {
    return !!(bit & 0xffffffff00000000) << 5 | !!(bit & 0xffff0000ffff0000) << 4 | !!(bit & 0xff00ff00ff00ff00) << 3 |
           !!(bit & 0xf0f0f0f0f0f0f0f0) << 2 | !!(bit & 0xcccccccccccccccc) << 1 | !!(bit & 0xaaaaaaaaaaaaaaaa);
}

int __vouch_ctzll(widest x) {
    __vouch_require(x);
    return index_of(x & -x);
}

int __vouch_clzll(widest x) {
    __vouch_require(x);
    x |= x >> 1, x |= x >> 2, x |= x >> 4, x |= x >> 8, x |= x >> 16, x |= x >> 32;
    return 63 - index_of(x ^ x >> 1);
}

int __vouch_clrsbll(long long x) { return __vouch_clzll((widest)(x ^ x >> 63) << 1 | 1); }
int __vouch_parityll(widest x) { return __vouch_popcountll(x) & 1; }
int ffsll(widest x) { return x ? __vouch_ctzll(x) + 1 : 0; }

int __vouch_popcount(unsigned x) { return __vouch_popcountll(x); }
int __vouch_popcountl(size x) { return __vouch_popcountll(x); }
int __vouch_parity(unsigned x) { return __vouch_parityll(x); }
int __vouch_parityl(size x) { return __vouch_parityll(x); }
int __vouch_ctz(unsigned x) { return __vouch_ctzll(x); }
int __vouch_ctzl(size x) { return __vouch_ctzll(x); }
int __vouch_clz(unsigned x) { return __vouch_clzll(x) - 32; }
int __vouch_clzl(size x) { return __vouch_clzll(x) - (64 - 8 * (int)sizeof x); }
int __vouch_clrsb(int x) { return __vouch_clrsbll(x) - 32; }
int __vouch_clrsbl(long x) { return __vouch_clrsbll(x) - (64 - 8 * (int)sizeof x); }
int ffs(unsigned x) { return ffsll(x); }
int ffsl(size x) { return ffsll(x); }

unsigned short __vouch_bswap16(unsigned short x) { return (unsigned)x << 8 | x >> 8; }
unsigned __vouch_bswap32(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
widest __vouch_bswap64(widest x) { return (widest)__vouch_bswap32(x) << 32 | __vouch_bswap32(x >> 32); }

unsigned short htons(unsigned short x) { return __vouch_bswap16(x); }
unsigned short ntohs(unsigned short x) { return __vouch_bswap16(x); }
unsigned htonl(unsigned x) { return __vouch_bswap32(x); }
unsigned ntohl(unsigned x) { return __vouch_bswap32(x); }

unsigned __vouch_rotateleft32(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
unsigned __vouch_rotateright32(unsigned x, unsigned n) { return __vouch_rotateleft32(x, -n); }
widest __vouch_rotateleft64(widest x, widest n) { return x << (n & 63) | x >> (-n & 63); }
widest __vouch_rotateright64(widest x, widest n) { return __vouch_rotateleft64(x, -n); }
