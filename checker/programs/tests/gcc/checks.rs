//! The checks that hold by default. Each row has a right program and its wrong twin, and both get a
//! certified verdict in both data models.

use vouch_c::{Check, DataModel, Dialect, Options};
use vouch_evidence::programs::Evidence;
use vouch_program_engines::Engine;
use vouch_program_engines::execute::{self, End};
use vouch_programs::Violation::{self, *};
use vouch_runtime::Reason;

use super::WORK;
use crate::harness::{decide, read_with, twins};

const HEAD: &str = "#include <assert.h>\n#include <ctype.h>\n#include <limits.h>\n#include <stdarg.h>\n\
    #include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
    int __VERIFIER_nondet_int(void);\n#define any() __VERIFIER_nondet_int()\n\
    static void *got(void *p) { if (!p) exit(1); return p; }\n";

/// A row is the body of `main`, after any declarations and ` @ `.
fn verdict(row: &str, options: &Options) -> Result<Option<Violation>, Reason> {
    let (before, body) = row.rsplit_once(" @ ").unwrap_or(("", row));
    let text = format!("{HEAD}{before}\nint main(void) {{ {body} }}");
    let program = read_with(&text, options).for_verification();
    Ok(match decide(&program, Engine::Bounded)? {
        Evidence::Counterexample(choices) => match execute::run(&program, &choices, WORK).end {
            End::Violation(violation) => Some(violation),
            end => panic!("{row}: {end:?}"),
        },
        _ => None,
    })
}

fn only_the_twins_fail_with(options: Options, violation: Violation, rows: &[&str]) {
    let mut wrong = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        for (text, expected) in twins(row).into_iter().zip([None, Some(violation)]) {
            // Each is tried in one model, and its twin in the other.
            let model =
                [DataModel::Lp64, DataModel::Ilp32][(index + usize::from(expected.is_some())) % 2];
            let found = verdict(
                &text,
                &Options {
                    data_model: Some(model),
                    ..options.clone()
                },
            );
            wrong.extend(
                (found != Ok(expected)).then(|| format!("{text}\n    {found:?} in {model:?}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn only_the_twins_fail(violation: Violation, rows: &[&str]) {
    only_the_twins_fail_with(Options::default(), violation, rows);
}

#[test]
fn signed_results_must_fit() {
    only_the_twins_fail(
        Overflow,
        &[
            "«unsigned¦int» x = any(); x++;",
            "int x = any(); if (x «>¦>=» INT_MIN) x = -x;",
            "int a = any(), b = any(); if (a > 0 && b «<¦>» 0) return a + b;",
            "int a = any(), b = any(); if (a >= «0¦-1» && b > 0 && a <= 0) return a - b - 1;",
            "«short¦unsigned short» a = any(), b = any(); return a * b > 0;",
            "int x = any(); if (x > -715827883 && x <= «715827882¦715827883») return x * -3;",
            "long long x = LLONG_MAX - «1¦0»; x += 1;",
            "return (INT_MIN + «1¦0») / (any() | 1);",
            "return abs(any() | «1¦0»);",
            "return (int)«2e9¦3e9» > 0;",
        ],
    );
}

#[test]
fn shifts_must_keep_their_bits() {
    only_the_twins_fail(
        Shift,
        &[
            "return 1u << (any() & «31¦32») > 0;",
            "return «1u¦1» << 31 > 0;",
            "int x = any() & 7; return (x - «0¦1») << 1;",
            "unsigned char c = any(); return «(unsigned)¦»c << 24 > 0;",
            "return 8 >> «1¦-1»;",
        ],
    );
}

#[test]
fn values_must_be_set_before_they_are_used() {
    only_the_twins_fail(
        Uninitialised,
        &[
            "int x; int c = any(); if (c) x = 1; if («c¦1») return x;",
            "int x «= 0¦»; (void)x; printf(\"%d\", x);",
            "int x = «0¦x»; x |= 1;",
            "for (int i = 0; i < 2; i++) { int x; if (i «>=¦==» 0) x = 1; if (x) continue; }",
            "if («0¦any()») goto in; { int a[1] = {1}; in: return a[0]; }",
            "int f(int n) { if (n) return 1; } @ f(0); return f(«1¦0»);",
            "void set(int *p, int c) { if (c) *p = 1; } @ int x; set(&x, «1¦any()»); return x;",
            "struct s { int a; } f(int n) { if (n) return (struct s){1}; } @ f(0); return f(«1¦0»).a;",
            "struct { char a; int b; } s; s.a = 1; «s.b = 2;¦» for (int i = 0; i < sizeof s; i++) printf(\"%d\", ((char *)&s)[i]);",
            "int a[3]; a[0] = a[2] = 1; return a[any() & «2¦1»];",
            "struct s { char a; int b, c; } x, y; x.a = x.b = 1; y = x; return y.«b¦c»;",
            "struct { int a : 3, b : 3; } s; s.a = 1; return s.«a¦b»;",
            "int *p = got(«calloc(1, 4)¦malloc(4)»); int x = *p; free(p); return x;",
            "char *p = got(calloc(2, 1)); p = got(realloc(p, 4)); int x = p[«1¦2»]; free(p); return x;",
            "char a[4], b[4] = \"abc\"; a[0] = 1; memcpy(b, a, 2); return b[«0¦1»] + b[2];",
            "char text[4]; strncpy(text, \"abc\", «4¦3»); return strlen(text);",
            "struct s { int a, b; } f(void) { struct s x; x.a = 1; return x; } @ return f().«a¦b»;",
            "struct s { char a; int b, c; }; void copy(char *to, const char *from, int n) { while (n--) *to++ = *from++; } \
         @ struct s x, y; x.a = x.b = 1; copy((char *)&y, (char *)&x, sizeof x); return y.«b¦c»;",
            "struct s { char a; short b, c; }; void swap(char *a, char *b, int n) { while (n--) { char t = a[n]; a[n] = b[n]; b[n] = t; } } \
         @ struct s x, y = {0}; x.b = 1; swap((char *)&x, (char *)&y, sizeof x); return y.«b¦c»;",
        ],
    );
}

#[test]
fn an_access_stays_within_its_member_or_row() {
    let s = "struct s { int n; char name[4]; int a[2], b; } s; int m[2][3];";
    let rows = [
        "@ s.name[«3¦4»] = 1;",
        "@ return s.a[-«0¦1»];",
        "@ return m[0][«2¦3»];",
        "@ int *row = m[0], *all = &m[0][0]; return all[5] + row[«2¦3»];",
        "@ strcpy(s.name, «\"abc\"¦\"abcd\"»);",
        "@ memset(&s, 1, sizeof s); memset(s.a, 0, «8¦9»);",
        "void fill(char *p, int n) { while (n--) *p++ = 1; } @ fill((char *)&s, sizeof s); fill(s.name, «4¦5»);",
        "@ int *p = any() ? s.a : s.a + 1; return p[«0¦1»];",
        "char *name(struct s *s) { return s->name; } @ name(&s)[«3¦4»] = 1;",
        "struct out { char *next; }; void put(struct out *o) { *o->next++ = 1; } @ struct out o = {s.name}, copy = o; for (int i = 0; i < «4¦5»; i++) put(&copy);",
        "@ int *p = &s.n; return p[«0¦1»];",
        "@ struct { int n; char data[«1¦2»]; } *p = got(calloc(1, 32)); int x = p->data[9]; free(p); return x;",
        "@ int n = «1¦0»; char vla[n];",
    ];
    let rows = rows.map(|row| format!("{s} {row}"));
    only_the_twins_fail(Bounds, &rows.each_ref().map(String::as_str));
}

#[test]
fn accesses_are_aligned() {
    only_the_twins_fail(
        Misaligned,
        &[
            "_Alignas(4) char a[8] = {0}; return *(int *)(a + «4¦2»);",
            "«_Alignas(int)¦» char a[8] = {0}; return *(int *)a;",
            "char *p = got(calloc(8, 1)); short x = *(short *)(p + (any() & «6¦3»)); free(p); return x;",
            "struct __attribute__((packed)) { char a; int b; } s; @ int *p = &s.b; return «s.b¦*p»;",
            "typedef int loose __attribute__((aligned(1))); char a[8]; @ return *(«loose¦int» *)(a + 1);",
            "char a[16]; @ int *p = (int *)((uintptr_t)(a + 3) & ~(uintptr_t)«3¦1»); *p = 1;",
        ],
    );
}

#[test]
fn pointer_arithmetic_stays_within_the_object() {
    only_the_twins_fail(
        PointerArithmetic,
        &[
            "int a[4], *p = a + «4¦5»;",
            "int a[4], *p = &a[«4¦5»];",
            "int a[4] = {0}; for (int *p = a + 3; p «>¦>=» a; p--) *p = 1;",
            "char *p = 0; p += «0¦1»;",
            "int a[2], b; return a < «a + 1¦&b»;",
            "int a[2], b; return a - («a + 1¦&b»);",
            "struct s { int a, b; } x, *p = «&x¦0»; int *q = &p->b; return (int)(size_t)&((struct s *)0)->b;",
            "struct link { struct link *next; } head; struct item { int n; struct link link; }; \
         @ struct item *p = (struct item *)((char *)&head - «offsetof(struct item, link)¦8»);",
        ],
    );
}

#[test]
fn a_pointer_is_not_used_after_its_objects_life() {
    only_the_twins_fail(
        Dangling,
        &[
            "char *a = got(malloc(1)), c; «¦free(a);» int same = a == &c; «free(a);¦» return same;",
            "char *a = got(malloc(1)); free(a); «a = 0;¦» if (a) return 1;",
            "void take(char *p) {} @ char *a = got(malloc(1)); free(a); take(«0¦a»);",
            "char *a = got(malloc(1)), *b; «¦free(a);» b = a; «free(a);¦»",
            "int y, *p; { int x; p = «&y¦&x»; } p++;",
        ],
    );
}

#[test]
fn what_is_const_is_not_written() {
    only_the_twins_fail(
        ConstWrite,
        &[
            "«¦const» int k = 1; *(int *)&k = 2;",
            "void set(const int *p) { *(int *)p = 2; } void f(void) { «¦const» int a[2] = {0}; set(a + 1); } @ f();",
            "static «¦const» int k; @ memset((void *)&k, 0, sizeof k);",
            "struct { const int id; int n; } s = {1, 2}; *(int *)&s.«n¦id» = 3;",
            "struct s { int n; const int id; } g; void set(const int *p) { *(int *)p = 2; } @ set(&g.«n¦id»);",
            "struct s { const int id; } g, *h = got(malloc(sizeof g)); void *p = any() ? «h¦&g» : h; memset(p, 0, 4); free(h);",
            "struct { char a; struct { char n; const char id; char m; } row[3]; char z; } s = {0}; char *p = (char *)&s; memset(p + 3 + 3 * (any() & 1), 1, «2¦3»); p[10] = p[9] = p[1] = *p = 1;",
            "char «text[]¦*text» = \"a\"; *text = 'b';",
        ],
    );
}

#[test]
fn objects_are_accessed_through_their_types() {
    only_the_twins_fail(
        Aliasing,
        &[
            "int x = 1; return *(«unsigned¦short» *)&x + *(char *)&x;",
            "_Bool b; memset(&b, «1¦2», 1); return b;",
            "float f = 1; int x; «memcpy(&x, &f, 4)¦x = *(int *)&f»; return x;",
            "void set(void *p) { *(«int¦short» *)p = 0; } @ int x; set(&x);",
            "void *p = got(malloc(8)); *(short *)p = 1; *(int *)p = 1; int x = *(«int¦short» *)p; free(p); return x;",
            "union { int i; short s; } u; int x = 1; u.i = 1; return u.s + «0¦*(short *)&x»;",
            "typedef short «__attribute__((may_alias))¦» any_short; @ int x = 1; return *(any_short *)&x;",
            "struct a { int n; }; struct b { «struct a first¦int n»; int more; } b; @ return ((struct a *)&b)->n;",
        ],
    );
}

#[test]
fn functions_get_arguments_that_they_allow() {
    only_the_twins_fail(
        Arguments,
        &[
            "char c = any(); return isdigit(«(unsigned char)¦»c);",
            "char a[4] = {0}; «memmove¦memcpy»(a, a + 1, 2);",
            "char a[1], *p = «a¦0»; memset(p, 0, 0);",
            "printf(«\"%lld\"¦\"%d\"», 1LL);",
            "printf(\"%d %d\", 1«, 2¦»);",
            "char text[8]; return snprintf(text, 8, \"%s\", «\"a\"¦1»);",
            "int f(int n, ...) { va_list l; va_start(l, n); return va_arg(l, int); } @ return f(1«, 2¦»);",
            "return __builtin_clz(any() | «1¦0»);",
            "return atoi(\"«2147483647¦2147483648»\");",
            "__attribute__((nonnull(2))) void f(int *a, int *b) {} @ int x; f(0, «&x¦0»);",
            "void f(int x) {} void g(void) {} @ ((void (*)(void))«g¦f»)();",
        ],
    );
}

#[test]
fn aborting_is_a_failure() {
    only_the_twins_fail(
        Abort,
        &[
            "_Noreturn void end(void) { if («1¦any()») exit(1); } @ end();",
            "if (any()) «exit(1)¦abort()»;",
            "if (any() == 7 && «0¦1») __builtin_trap();",
            "switch (any() & «1¦3») { case 0: case 1: break; default: __builtin_unreachable(); }",
        ],
    );
}

#[test]
fn a_call_writes_only_what_its_clause_lists() {
    only_the_twins_fail(
        Assigns,
        &[
            "int g, h; /*@ assigns g«, h¦»; */ void f(void) { g = h = 1; } @ h = 2; f();",
            "/*@ requires \\valid(a + (0..2)); assigns a[0..«2¦1»]; */ void f(int *a) { a[0] = a[2] = 1; } @ ",
            "void set(int *p) { *p = 1; } int g; /*@ assigns \\nothing; */ void f(void) { int x; set(«&x¦&g»); } @ ",
            "struct s { int a, b; }; /*@ requires \\valid(p); assigns p->a; */ void f(struct s *p) { p->«a¦b» = 1; } @ ",
            "int g; /*@ behavior off: assumes !c; assigns \\nothing; */ void f(int c) { if («c¦1») g = 1; } @ ",
        ],
    );
}

#[test]
fn changes_are_sequenced() {
    only_the_twins_fail(
        Unsequenced,
        &[
            "int i = 0, j = 0; «j¦i» = i++;",
            "int i = 0, j = 0, a[2]; a[i] = «j¦i»++;",
            "int f(int a, int b) { return a; } @ int i = 0; i = f(i++, «0¦i»);",
            "int i = 0; i = (i++, 1); i = i++ && 1; return (i > «5¦0» && i++) + i;",
            "int x = 0, y = 0, *p = &x, *q = «&y¦&x»; return (*p)++ + *q;",
            "struct { int n, a[2]; } s = {0}, *p = &s; p->a[p->n++] = «1¦p->n»;",
        ],
    );
}

#[test]
fn every_order_of_evaluation_counts() {
    let f = "int g = 1, h; int set(int n) { g = n; return 0; } int get(void) { return g; } int two(int a, int b) { return a; }";
    let rows = [
        "assert(«h¦g» + set(5) < 5);",
        "assert(set(5) + g «>= 1¦== 5»);",
        "assert(g - g + set(5) «<= 4¦== 0»);",
        "two(set(2), set(3)); assert(g «>= 2¦== 2»);",
        "two(set(2), set(3)); assert(g «>= 2¦== 3»);",
        "assert(two(g, 0) + set(5) «>= 1¦== 1»);",
        "int a[6] = {0}; a[g] = set(5) + 1; assert(a[1] «+ a[5]¦»);",
        "int a[] = {get(), set(5)}; assert(a[0] «>= 1¦== 1»);",
        "assert((h || g == 1) + set(5) «<=¦==» 1);",
    ];
    let rows = rows.map(|row| format!("{f} @ {row}"));
    only_the_twins_fail(Assertion, &rows.each_ref().map(String::as_str));
}

#[test]
fn a_file_may_hold_anything_and_using_it_may_fail() {
    let open = "FILE *in = got(fopen(\"a\", \"rb\")), *out = got(fopen(\"b\", \"w\"));";
    let with_files = |violation, rows: &[&str]| {
        let rows = Vec::from_iter(rows.iter().map(|row| format!("{open} {row}")));
        only_the_twins_fail(violation, &Vec::from_iter(rows.iter().map(String::as_str)));
    };
    with_files(
        InvalidDereference,
        &[
            "FILE *other = fopen(\"c\", \"r\"); «if (other)¦» fgetc(other);",
            "char line[«5¦4»]; fgets(line, 5, in); fclose(in); fclose(out);",
        ],
    );
    with_files(
        Dangling,
        &[
            "fclose(«out¦in»); fgetc(in);",
            "fclose(out); fclose(«in¦out»);",
        ],
    );
    with_files(
        Arguments,
        &[
            "fgetc(«in¦out»);",
            "fputs(\"x\", «out¦in»);",
            "fopen(\"c\", \"«a¦b»\");",
        ],
    );
    with_files(
        Assertion,
        &[
            "assert(fputc('x', «stdout¦out») == 'x');",
            "assert(fwrite(\"xy\", 1, 2, out) == 2 «|| ferror(out)¦»);",
            "assert(fprintf(out, \"%d\", 10) == 2 «|| ferror(out)¦»);",
            "ungetc('x', in); assert(fgetc(«in¦stdin») == 'x');",
            "if (fgetc(in) == EOF) assert(feof(in) «|| ferror(in)¦»);",
            "int n; if (scanf(\"%d\", &n) «== EOF¦!= 1») assert(feof(stdin));",
            "int n; «¦scanf(\"%d\", &n);» assert(!feof(stdin));",
            "assert(fclose(out) «<=¦==» 0);",
        ],
    );
    let both_ways = verdict("fopen(\"a\", \"rb+\");", &Options::default());
    assert!(
        both_ways
            .unwrap_err()
            .to_string()
            .contains("both reading and writing")
    );
}

#[test]
fn the_platform_may_do_all_that_it_is_allowed() {
    only_the_twins_fail(
        InvalidDereference,
        &[
            "char *p = malloc(1); «if (p)¦» *p = 1; free(p);",
            "char *p = strdup(\"a\"); «if (p)¦» *p = 1; free(p);",
            "char line[«5¦4»]; if (fgets(line, 5, stdin)) return strlen(line);",
            "char word[3]; scanf(\"%«2¦3»s\", word);",
            "char text[«4¦3»]; sprintf(text, \"%u\", any() & 255);",
            "int c = getchar(), a[256] = {0}; if («c != EOF¦1») return a[c];",
            "char a[2] = \"ab\"; printf(\"%.*s\", «2¦3», a);",
        ],
    );
    only_the_twins_fail(
        Leak,
        &["char *p = got(malloc(1)), *q = realloc(p, 2); «if (!q) free(p);¦» free(q);"],
    );
    only_the_twins_fail(
        Assertion,
        &[
            "«¦volatile» int ready; @ assert(!ready);",
            "struct { «¦volatile» int a; } s, *p = &s; @ p->a = 1; assert(p->a == 1);",
            "for (volatile int i = 0; i < 3; i++); assert(«1¦rand() != 77»);",
            "_Alignas(8) char a[8]; assert((uintptr_t)a % «8¦16» == 0);",
            "int x, *p = «0¦&x», any = 0; for (int i = 0; i < sizeof p; i++) any |= ((char *)&p)[i]; assert(!any);",
            "void swap(void *a, void *b, int n) { for (char *x = a, *y = b; n--; x++, y++) { char t = *x; *x = *y; *y = t; } } @ int i = 1, j = 2, *p = &i, *q = &j; swap(&p, &q, sizeof p); assert(*p == «2¦1»);",
            "struct { int a, b; } s; uintptr_t a = (uintptr_t)&s, b = (uintptr_t)&s.b; assert(a && b > a && b - a == «4¦8»);",
            "int a, b; assert((uintptr_t)&a «!=¦<» (uintptr_t)&b);",
            "struct { uintptr_t tagged; } s; int x = 1; s.tagged = (uintptr_t)&x | 1; assert(*(int *)(s.tagged & ~(uintptr_t)1) == «1¦2»);",
        ],
    );
}

#[test]
fn declared_registers_hold_anything_and_others_are_unknown() {
    let registers = vec!["0x40001000-0x40001007".parse().unwrap()];
    let options = Options {
        registers,
        ..Options::default()
    };
    let port = "struct port { volatile uint32_t status, data, more; }; struct port *port = (void *)0x40001000; @ ";
    only_the_twins_fail_with(
        options.clone(),
        Assertion,
        &[&format!(
            "{port} port->data = 1; assert(port->data «| 1¦== 1»);"
        )],
    );
    let found = verdict(&format!("{port} port->more = 1;"), &options).unwrap_err();
    assert!(found.to_string().contains("--registers"), "{found}");
}

#[test]
fn an_assertion_that_is_compiled_out_is_no_pass_and_hides_no_failure() {
    for head in [
        "#define NDEBUG\n#include <assert.h>\n#define ASSERT assert",
        "#define ASSERT(x)",
        "#define ASSERT(x) ((void)sizeof(x))",
        "#define ASSERT(...) do {} while (0)",
    ] {
        let row = |rest| format!("{head}\n @ int x = 0; if (x) ASSERT(x);\nASSERT(x); {rest}");
        let Err(Reason::Unmodelled { line, .. }) = verdict(&row(""), &Options::default()) else {
            panic!("{head}");
        };
        assert_eq!(
            line as usize,
            format!("{HEAD}{head}").lines().count() + 3,
            "{head}"
        );
        assert_eq!(
            verdict(&row("abort();"), &Options::default()),
            Ok(Some(Abort))
        );
        let skip = [Check::Absent(Assertion)].into();
        assert_eq!(
            verdict(
                &row(""),
                &Options {
                    skip,
                    ..Options::default()
                }
            ),
            Ok(None)
        );
    }
}

#[test]
fn a_skipped_check_lets_the_run_go_on() {
    for (name, row) in [
        ("no-overflow", "int x = INT_MAX; assert(x + 1 «<¦>» 0);"),
        ("initialised", "int x; assert(x «== x¦»);"),
        (
            "member-bounds",
            "struct { char a[1], b; } s = {0}; s.a[1] = 1; assert(«¦!»s.b);",
        ),
        ("valid-shift", "int n = 40; assert((1 << n) «* 0 + 1¦»);"),
        ("strict-aliasing", "int x = 1; assert(«¦!»*(short *)&x);"),
        (
            "allocation-failure",
            "char *p = malloc(1); assert(«¦!»p); free(p);",
        ),
        ("volatile-reads", "volatile int x = 1; assert(«¦!»x);"),
        (
            "evaluation-order",
            "int g; int f(void) { return ++g; } @ assert(g + f() == «1¦2»);",
        ),
    ] {
        let skip = [name.parse::<Check>().unwrap()].into();
        only_the_twins_fail_with(
            Options {
                skip,
                ..Options::default()
            },
            Assertion,
            &[row],
        );
    }
}

#[test]
fn cbmcs_harnesses_are_read_as_cbmc_reads_them() {
    let options = Options {
        dialect: Dialect::Cbmc,
        ..Options::default()
    };
    only_the_twins_fail_with(
        options,
        Assertion,
        &[
            "int x; __CPROVER_assume(x > «0¦-1»); __CPROVER_assert(x, \"set\");",
            "struct s { int a; } nondet_s(void); @ assert(nondet_s().a + 0LL <= «INT_MAX¦5» && nondet_bool() < 2);",
            "size_t n; char *p = malloc(n); if (p) assert(__CPROVER_w_ok(p, n «¦+ 1») && __CPROVER_OBJECT_SIZE(p) == n);",
            "assert(__CPROVER_r_ok(\"a\", 2) && «!¦»__CPROVER_w_ok(\"a\", 1));",
            "char a[2], b; assert(__CPROVER_POINTER_OBJECT(a) == __CPROVER_POINTER_OBJECT(«a + 1¦&b»));",
            "unsigned a, b; if (!__CPROVER_overflow_plus(a, «b¦1»)) assert(a + b >= a);",
            "int a[3]; __CPROVER_assume(__CPROVER_forall { int i; (0 <= i && i < «3¦2») ==> a[i] > 0 }); assert(a[2]);",
            "int a[2] = {0, 4}; assert(__CPROVER_exists { unsigned i; i < 2 && a[i] == «4¦5» });",
            "int __CPROVER_uninterpreted_f(int); @ int a, b; assert(«a == b¦1» ==> __CPROVER_uninterpreted_f(a) == __CPROVER_uninterpreted_f(b));",
            "int a[2] = {0}; __CPROVER_havoc_slice(a, «4¦5»); assert(!a[1]);",
        ],
    );
}
