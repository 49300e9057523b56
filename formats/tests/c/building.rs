//! Several files, their flags, and linking.

use std::fs;
use std::path::Path;

use vouch_c::{self as c, Check, DataModel, Dialect, Options, Unit};
use vouch_programs::{Target, Violation};
use vouch_source::{Error, Source};

use super::{assert_well_formed, steps};

/// Reads the files whose names end in `.c`, unless `are_listed` by the compile commands. `HERE` in a
/// file stands for its folder.
fn read_all(
    files: &[(&str, &str)],
    are_listed: bool,
    choose: impl FnOnce(&Path) -> Options,
) -> Result<Unit, Error> {
    let folder = tempfile::tempdir().unwrap();
    let mut sources = Vec::new();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.replace("HERE", folder.path().to_str().unwrap())).unwrap();
        sources
            .extend((c::is_c(&path) && !are_listed).then(|| (Source::load(&path).unwrap(), path)));
    }
    let files = Vec::from_iter(
        sources
            .iter()
            .map(|(source, path)| c::File { path, source }),
    );
    c::read(&files, &choose(folder.path())).inspect(|unit| assert_well_formed(&unit.program))
}

fn read(files: &[(&str, &str)]) -> Result<Unit, Error> {
    read_all(files, false, |_| Options::default())
}

fn with_commands(folder: &Path) -> Options {
    Options {
        compile_commands: Some(folder.join("compile_commands.json")),
        ..Options::default()
    }
}

/// The texts of the `return` statements that can run.
fn returns(unit: Result<Unit, Error>) -> Vec<String> {
    let all = steps(&unit.unwrap().program).into_iter();
    all.filter_map(|step| Some(step.split_once("return ")?.1.to_owned()))
        .collect()
}

#[test]
fn each_name_means_the_definition_that_a_linker_picks() {
    let first = "static int own(void) { return 1; } __attribute__((weak)) int hook(void) { return 2; }\n\
        int other(void), alias(void); int main() { own(); hook(); other(); alias(); }";
    let second = "static int own(void) { return 3; } int hook(void) { return 4; }\n\
        int real(void) { return 5; } int alias(void) __attribute__((alias(\"real\")));\n\
        int other(void) { own(); } int unused(void) { return 6; }";
    assert_eq!(
        returns(read(&[("a.c", first), ("b.c", second)])),
        ["1", "3", "4", "5"]
    );
}

#[test]
fn two_definitions_are_an_error_but_for_cbmc_whose_stubs_come_first() {
    let files = [
        (
            "stub.c",
            "int f(void) { return 1; } int __CPROVER_file_local_real_c_g(void) { return 2; }",
        ),
        (
            "real.c",
            "\nint f(void) { return 3; } static int g(void) { return 4; } int main() { f(); g(); }",
        ),
    ];
    let error = read(&files).unwrap_err().to_string();
    assert!(
        error.contains("real.c: line 2: f is defined at ") && error.contains("stub.c:1"),
        "{error}"
    );
    let unit = read_all(&files, false, |_| Options {
        dialect: Dialect::Cbmc,
        ..Options::default()
    });
    assert_eq!(unit.as_ref().unwrap().warnings.len(), 1);
    assert_eq!(returns(unit), ["1", "2"]);
}

#[test]
fn a_global_that_two_files_give_different_types_is_not_modelled() {
    let unit = read(&[
        ("a.c", "extern char *text; int main() { return *text; }"),
        ("b.c", "char text[] = \"a\";"),
    ]);
    let mut targets = unit
        .unwrap()
        .program
        .locations
        .into_iter()
        .flat_map(|it| it.target);
    assert!(
        targets
            .any(|it| matches!(it, Target::Unmodelled(reason) if reason.contains("another type")))
    );
}

#[test]
fn a_void_function_may_be_called_before_it_is_declared() {
    let text = "int main() { f(); late(); } static void f(void) { return (void)1; } void late(void) { return (void)2; }";
    assert_eq!(returns(read(&[("a.c", text)])), ["(void)1", "(void)2"]);
}

#[test]
fn folders_macros_and_the_entry_are_those_that_are_given() {
    let files = [
        (
            "src/a.c",
            "#include <own.h>\n#include <limits.h>\nint start(void) { return OWN + GIVEN + PATH_MAX; }",
        ),
        ("include/own.h", "#define OWN 1"),
    ];
    let unit = read_all(&files, false, |folder| Options {
        includes: vec![folder.join("include")],
        defines: vec![("GIVEN".to_owned(), "2".to_owned())],
        function: Some("start".to_owned()),
        ..Options::default()
    });
    assert!(
        matches!(&unit.as_ref().unwrap().included[..], [only] if only.ends_with("include/own.h"))
    );
    assert_eq!(returns(unit), ["1 + 2 + 4096"]);
}

#[test]
fn compile_commands_give_each_file_its_flags() {
    let commands = r#"[
        {"directory": "HERE/build", "file": "../a.c", "command": "ccache /opt/bin/gcc -m32 -funsigned-char -fwrapv -I ../h '-DN=(1 + 1)' -O2 -c ../a.c -o a.o"},
        {"directory": "HERE", "file": "b.c", "arguments": ["cc", "-m32", "-fwrapv", "-fno-strict-aliasing", "-include", "h/own.h", "b.c"]}]"#;
    let files = [
        ("compile_commands.json", commands),
        ("build/empty", ""),
        ("h/own.h", "#define OWN 7"),
        (
            "a.c",
            "#include \"own.h\"\n_Static_assert((char)-1 > 0, \"\"); int f(void); int main() { f(); return N + OWN; }",
        ),
        (
            "b.c",
            "_Static_assert((char)-1 < 0, \"\"); int f(void) { return OWN; }",
        ),
    ];
    for are_listed in [false, true] {
        let unit = read_all(&files, are_listed, with_commands).unwrap();
        let has = |violation| unit.checks.contains(&Check::Absent(violation));
        assert_eq!(
            (
                unit.data_model,
                has(Violation::Overflow),
                has(Violation::Aliasing)
            ),
            (DataModel::Ilp32, false, true)
        );
        assert_eq!(returns(Ok(unit)), ["(1 + 1) + 7", "7"]);
    }
}

#[test]
fn floats_are_modelled_only_if_the_build_rounds_each_operation() {
    for (flags, is_modelled) in [
        ("-O2", true),
        ("-m32", false),
        ("-m32 -msse2 -mfpmath=sse", true),
        ("-mfma", false),
        ("-mfma -ffp-contract=off", true),
        ("-mfma -ffp-contract=off -ffp-contract=fast", false),
        ("-Ofast", false),
        ("-ffinite-math-only", false),
        ("-funsafe-math-optimizations", false),
    ] {
        let commands =
            format!(r#"[{{"directory": "HERE", "file": "a.c", "command": "cc {flags} a.c"}}]"#);
        let files = [
            ("compile_commands.json", &commands[..]),
            ("a.c", "int main() { double x = 1; return x * x + x > 1; }"),
        ];
        let unit = read_all(&files, true, with_commands).unwrap();
        assert_eq!(unit.program.models_floats, is_modelled, "{flags}");
    }
}

#[test]
fn compile_commands_that_cannot_be_followed_are_refused() {
    for (command, cause) in [
        (
            r#""file": "a.c", "command": "sh -c true""#,
            "neither gcc nor clang",
        ),
        (
            r#""file": "a.c", "command": "absent-gcc a.c""#,
            "cannot run the C compiler `absent-gcc`",
        ),
        (
            r#""file": "a.c", "command": "gcc @flags a.c""#,
            "\"@flags\", which is not supported",
        ),
        (r#""file": "a.c", "command": "gcc 'a.c""#, "open quote"),
        (r#""file": "b.c", "command": "gcc b.c""#, "no command for"),
        (r#""command": "gcc b.c""#, "missing field `file`"),
    ] {
        let commands = format!(r#"[{{"directory": "HERE", {command}}}]"#);
        let files = [
            ("compile_commands.json", &commands[..]),
            ("a.c", "int main() {}"),
        ];
        let error = read_all(&files, false, with_commands)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs clang"]
fn the_target_is_the_compilers() {
    let read = |target: &str| {
        let commands = format!(
            r#"[{{"directory": "HERE", "file": "a.c", "command": "clang --target={target} -ffreestanding a.c"}}]"#
        );
        let text = "#include <stdint.h>\n_Static_assert((char)-1 > 0 && _Alignof(uint64_t) == 8, \"\");\n\
            /*@ requires n < INT8_MAX; */ int f(int8_t n) { return __ARM_ARCH; }";
        read_all(
            &[("compile_commands.json", &commands), ("a.c", text)],
            false,
            with_commands,
        )
    };
    assert_eq!(
        read("thumbv7m-none-eabi").unwrap().data_model,
        DataModel::Ilp32
    );
    assert_eq!(returns(read("thumbv7m-none-eabi")), ["7"]);
    for target in ["armeb-none-eabi", "msp430"] {
        assert!(
            read(target)
                .unwrap_err()
                .cause
                .contains("little-endian targets")
        );
    }
}
