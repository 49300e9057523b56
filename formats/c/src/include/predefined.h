/* What gcc defines on x86 Linux. __SIZEOF_POINTER__ comes from the command line. */
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#define __linux__ 1
#define __unix__ 1
#define __CHAR_BIT__ 8
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ __SIZEOF_POINTER__
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_SIZE_T__ __SIZEOF_POINTER__
#define __INT_MAX__ 2147483647
#define __LONG_LONG_MAX__ 9223372036854775807LL
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#if __SIZEOF_POINTER__ == 8
#define __x86_64__ 1
#define __LP64__ 1
#define _LP64 1
#define __SIZEOF_INT128__ 16
#define __LONG_MAX__ 9223372036854775807L
#define __PTRDIFF_MAX__ 9223372036854775807L
#define __SIZE_MAX__ 18446744073709551615UL
#define __PTRDIFF_TYPE__ long
#define __INT64_TYPE__ long
#define __INT64_C(n) n##L
#define __UINT64_C(n) n##UL
#else
#define __i386__ 1
#define __ILP32__ 1
#define __LONG_MAX__ 2147483647L
#define __PTRDIFF_MAX__ 2147483647
#define __SIZE_MAX__ 4294967295U
#define __PTRDIFF_TYPE__ int
#define __INT64_TYPE__ long long
#define __INT64_C(n) n##LL
#define __UINT64_C(n) n##ULL
#endif
#define __SIZE_TYPE__ unsigned __PTRDIFF_TYPE__
#define __INTPTR_TYPE__ __PTRDIFF_TYPE__
#define __UINTPTR_TYPE__ __SIZE_TYPE__
