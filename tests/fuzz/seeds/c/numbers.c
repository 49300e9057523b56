unsigned char __VERIFIER_nondet_uchar(void);
extern volatile long long far;
_Thread_local unsigned __int128 wide = 0x7fffffffffffffffULL * 3u;
const double half = 0x1.8p-1 + 1e3f;
int main() {
    register signed char a = __VERIFIER_nondet_uchar(), b = '\x80' + L'\n' - 017;
    typeof(a + 1L) c = (a << b) / (a % 3 | 1) >> 0b10;
    float f = (float)c * half;
    _Bool t = f > 0.5 || ~a <= -b;
    wide += c--, wide <<= +t;
    c = _Generic(c, long: 1, char *: 2.0, default: a) + __builtin_expect(!t, 0);
    __asm__ volatile("nop" : "=r"(a) : "r"(b));
    return (int)f + sizeof "text" + sizeof(u"wide" "r"[0]) + far;
}
