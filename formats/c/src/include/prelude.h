/* Read before every file. */
#pragma GCC system_header

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_INT__ != 4 || __SIZEOF_LONG__ != __SIZEOF_POINTER__
#error only little-endian targets with the data model ILP32 or LP64 are supported
#endif

/* What clang must know of the compiler's target. */
#if __ARM_SIZEOF_MINIMAL_ENUM == 1
#pragma vouch short_enums
#endif
#ifdef __CHAR_UNSIGNED__
#pragma vouch unsigned_char
#endif
#if __SIZEOF_POINTER__ == 4
#pragma vouch narrow_pointers
#endif

/* Such a build may keep extra precision, reorder a sum, or fuse a product with one. */
#if __FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16 && !defined __VOUCH_ONLY_A_DATA_MODEL \
    || defined __FAST_MATH__ || __FINITE_MATH_ONLY__ || defined __ASSOCIATIVE_MATH__ || defined __RECIPROCAL_MATH__ \
    || defined __NO_SIGNED_ZEROS__ || defined __VOUCH_SINGLE_CONSTANTS || !defined __VOUCH_NO_CONTRACTION \
    && (defined __FP_FAST_FMAF || defined __FMA__ || defined __ARM_FEATURE_FMA || defined __riscv_flen)
#pragma vouch loose_floats
#endif

/* glibc then calls the functions that have models, in place of its inline variants. */
#undef _FORTIFY_SOURCE
#define __NO_CTYPE 1
#ifndef __NO_INLINE__
#define __NO_INLINE__ 1
#endif

/* What gcc has and clang lacks. */
#undef __WCHAR_TYPE__
#define __WCHAR_TYPE__ __typeof__(L'a')
#define __malloc__(...) __malloc__
_Bool __builtin_add_overflow_p(), __builtin_sub_overflow_p(), __builtin_mul_overflow_p();

/* On one thread, an atomic operation is a plain one whose arithmetic wraps. */
#define _Atomic(...) __typeof__(__VA_ARGS__)
#define __vouch_plain(value) __typeof__((void)0, value)
#define __vouch_wrapping(value) \
    ((__typeof__(__builtin_choose_expr(sizeof(value) > sizeof(long), 0ULL, 0UL)))(value))
#define __vouch_update(pointer, operand, change, result) __extension__({ \
    __auto_type __at = (pointer); __auto_type __operand = (operand); \
    __vouch_plain(*__at) __old = *__at, __new = (__typeof__(__old))(change); *__at = __new; result; })
#define __vouch_apply(pointer, operator, operand, result) \
    __vouch_update(pointer, operand, __vouch_wrapping(__old) operator __vouch_wrapping(__operand), result)
#define __vouch_nand(pointer, operand, result) __vouch_update(pointer, operand, ~(__old & __operand), result)
#define __vouch_swap_if(pointer, expected, desired, result) __extension__({ \
    __auto_type __at = (pointer); \
    __vouch_plain(*__at) __expected = (expected), __desired = (desired), __old = *__at; \
    if (__old == __expected) *__at = __desired; \
    result; })
_Bool __vouch_choose_bool(void);

#define __atomic_load_n(pointer, order) ((void)(order), *(pointer))
#define __atomic_load(pointer, to, order) ((void)(order), (void)(*(to) = *(pointer)))
#define __atomic_store_n(pointer, value, order) ((void)(order), (void)(*(pointer) = (value)))
#define __atomic_store(pointer, from, order) __atomic_store_n(pointer, *(from), order)
#define __atomic_exchange_n(pointer, value, order) __vouch_update(pointer, value, __operand, __old)
#define __atomic_exchange(pointer, from, to, order) ((void)(*(to) = __atomic_exchange_n(pointer, *(from), order)))
/* The weak form may fail for no reason. */
#define __atomic_compare_exchange_n(pointer, expected, desired, is_weak, ...) __extension__({ \
    __auto_type __at = (pointer); __auto_type __expected = (expected); \
    __vouch_plain(*__at) __desired = (desired), __old = *__at; \
    _Bool __swaps = __old == *__expected && !((is_weak) && __vouch_choose_bool()); \
    if (__swaps) *__at = __desired; else *__expected = __old; \
    __swaps; })
#define __atomic_compare_exchange(pointer, expected, desired, ...) \
    __atomic_compare_exchange_n(pointer, expected, *(desired), __VA_ARGS__)
#define __atomic_test_and_set(pointer, order) ((_Bool)__atomic_exchange_n((unsigned char *)(pointer), 1, order))
#define __atomic_clear(pointer, order) __atomic_store_n((unsigned char *)(pointer), 0, order)
#define __atomic_thread_fence(order) ((void)(order))
#define __atomic_signal_fence(order) ((void)(order))
#define __atomic_fetch_add(pointer, value, ...) __vouch_apply(pointer, +, value, __old)
#define __atomic_fetch_sub(pointer, value, ...) __vouch_apply(pointer, -, value, __old)
#define __atomic_fetch_and(pointer, value, ...) __vouch_apply(pointer, &, value, __old)
#define __atomic_fetch_or(pointer, value, ...) __vouch_apply(pointer, |, value, __old)
#define __atomic_fetch_xor(pointer, value, ...) __vouch_apply(pointer, ^, value, __old)
#define __atomic_fetch_nand(pointer, value, ...) __vouch_nand(pointer, value, __old)
#define __atomic_add_fetch(pointer, value, ...) __vouch_apply(pointer, +, value, __new)
#define __atomic_sub_fetch(pointer, value, ...) __vouch_apply(pointer, -, value, __new)
#define __atomic_and_fetch(pointer, value, ...) __vouch_apply(pointer, &, value, __new)
#define __atomic_or_fetch(pointer, value, ...) __vouch_apply(pointer, |, value, __new)
#define __atomic_xor_fetch(pointer, value, ...) __vouch_apply(pointer, ^, value, __new)
#define __atomic_nand_fetch(pointer, value, ...) __vouch_nand(pointer, value, __new)

#define __sync_fetch_and_add __atomic_fetch_add
#define __sync_fetch_and_sub __atomic_fetch_sub
#define __sync_fetch_and_and __atomic_fetch_and
#define __sync_fetch_and_or __atomic_fetch_or
#define __sync_fetch_and_xor __atomic_fetch_xor
#define __sync_fetch_and_nand __atomic_fetch_nand
#define __sync_add_and_fetch __atomic_add_fetch
#define __sync_sub_and_fetch __atomic_sub_fetch
#define __sync_and_and_fetch __atomic_and_fetch
#define __sync_or_and_fetch __atomic_or_fetch
#define __sync_xor_and_fetch __atomic_xor_fetch
#define __sync_nand_and_fetch __atomic_nand_fetch
#define __sync_bool_compare_and_swap(pointer, old, new) __vouch_swap_if(pointer, old, new, (_Bool)(__old == __expected))
#define __sync_val_compare_and_swap(pointer, old, new) __vouch_swap_if(pointer, old, new, __old)
#define __sync_lock_test_and_set(pointer, value) __atomic_exchange_n(pointer, value, 0)
#define __sync_lock_release(pointer) __atomic_store_n(pointer, 0, 0)
#define __sync_synchronize() ((void)0)

/* clang's <stdatomic.h> uses these, whose sums on a pointer count elements. */
#ifdef __clang__
#define __vouch_scale(pointer) __builtin_choose_expr(__builtin_classify_type(*(pointer)) == 5, \
    sizeof *__builtin_choose_expr(__builtin_classify_type(*(pointer)) == 5, *(pointer), ""), 1)
#define __c11_atomic_init(pointer, value) __atomic_store_n(pointer, value, 0)
#define __c11_atomic_load __atomic_load_n
#define __c11_atomic_store __atomic_store_n
#define __c11_atomic_exchange __atomic_exchange_n
#define __c11_atomic_compare_exchange_strong(pointer, old, new, ...) __atomic_compare_exchange_n(pointer, old, new, 0)
#define __c11_atomic_compare_exchange_weak(pointer, old, new, ...) __atomic_compare_exchange_n(pointer, old, new, 1)
#define __c11_atomic_fetch_add(pointer, value, order) __atomic_fetch_add(pointer, (value) * __vouch_scale(pointer))
#define __c11_atomic_fetch_sub(pointer, value, order) __atomic_fetch_sub(pointer, (value) * __vouch_scale(pointer))
#define __c11_atomic_fetch_and __atomic_fetch_and
#define __c11_atomic_fetch_or __atomic_fetch_or
#define __c11_atomic_fetch_xor __atomic_fetch_xor
#define __c11_atomic_thread_fence __atomic_thread_fence
#define __c11_atomic_signal_fence __atomic_signal_fence
#endif

/* CBMC's builtins. */
#ifdef __CPROVER__
typedef __SIZE_TYPE__ __CPROVER_size_t;
typedef __PTRDIFF_TYPE__ __CPROVER_ssize_t;
typedef _Bool __CPROVER_bool;
void __vouch_assertion_fails(void), __vouch_unmodelled(const char *);
_Bool __CPROVER_r_ok(const volatile void *, __CPROVER_size_t), __CPROVER_w_ok(const volatile void *, __CPROVER_size_t);
_Bool __CPROVER_same_object(const volatile void *, const volatile void *), __CPROVER_DYNAMIC_OBJECT(const volatile void *);
_Bool __CPROVER_LIVE_OBJECT(const volatile void *);
__CPROVER_size_t __CPROVER_POINTER_OBJECT(const volatile void *), __CPROVER_POINTER_OFFSET(const volatile void *);
__CPROVER_size_t __CPROVER_OBJECT_SIZE(const volatile void *);
void __CPROVER_assume(_Bool), __CPROVER_havoc_object(void *), __CPROVER_havoc_slice(void *, __CPROVER_size_t);
_Bool __CPROVER_is_fresh(const volatile void *, __CPROVER_size_t);
_Bool __CPROVER_pointer_in_range(const volatile void *, const volatile void *, const volatile void *);
#define __CPROVER_pointer_in_range_dfcc __CPROVER_pointer_in_range
/* What contracts become. */
void __vouch_begin(void), __vouch_requires(_Bool), __vouch_entered(void), __vouch_assigns(int, ...), __vouch_call(void);
void __vouch_ensures(_Bool), __vouch_end(void), __vouch_invariant(_Bool), __vouch_holds(void);
__CPROVER_size_t __CPROVER_assigned_size(const volatile void *), __CPROVER_assigned_offset(const volatile void *);
_Bool __vouch_initially(_Bool);
void __vouch_changes(const volatile void *, __CPROVER_size_t);
#define __CPROVER_rw_ok __CPROVER_w_ok
#define __CPROVER_assert(condition, ...) ((condition) ? (void)0 : __vouch_assertion_fails())
#define __CPROVER_precondition __CPROVER_assert
#define __CPROVER_postcondition __CPROVER_assert
#define __CPROVER_overflow_plus(a, b) __builtin_add_overflow_p(a, b, (__typeof__((a) + (b)))0)
#define __CPROVER_overflow_minus(a, b) __builtin_sub_overflow_p(a, b, (__typeof__((a) - (b)))0)
#define __CPROVER_overflow_mult(a, b) __builtin_mul_overflow_p(a, b, (__typeof__((a) * (b)))0)
#define __CPROVER_overflow_unary_minus(a) __builtin_sub_overflow_p(0, a, (__typeof__(-(a)))0)
/* These only say what CBMC shows. */
#define __CPROVER_cover(...) ((void)0)
#define __CPROVER_printf(...) ((void)0)
#define __CPROVER_input(...) ((void)0)
#define __CPROVER_output(...) ((void)0)
/* Harnesses define these, which clang forbids. */
#define __builtin___memcpy_chk __vouch_memcpy_chk
#define __builtin___memmove_chk __vouch_memmove_chk
#define __builtin___memset_chk __vouch_memset_chk
#endif
