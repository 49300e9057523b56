/* The C library's own, but for a macro that is the same with every library, and that leaves a
   trace where it is compiled out. */
#if __has_include_next(<assert.h>)
#include_next <assert.h>
#endif
#undef assert
#ifdef NDEBUG
void __vouch_compiled_out(void);
#define assert(...) __vouch_compiled_out()
#else
void __vouch_assertion_fails(void);
#define assert(...) ((__VA_ARGS__) ? (void)0 : __vouch_assertion_fails())
#endif
