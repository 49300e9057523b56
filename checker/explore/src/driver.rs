//! A `main` that calls one of the user's functions with inputs.
//!
//! It is ordinary C, so that the certifier and the compiler need to know nothing about it.

use std::path::{self, Path};

use anyhow::{Context, bail};
use vouch_programs::{Program, Sort, Variable};
use vouch_source::printable;
use vouch_source::text::shown;

use crate::MARK;

pub const FILE: &str = "driver.c";

/// `read` lowers a draft, which tells the parameters.
pub fn write(
    file: &Path,
    function: &str,
    read: impl FnOnce(&str) -> anyhow::Result<Program>,
) -> anyhow::Result<String> {
    let (included, file) = (path::absolute(file)?, shown(file));
    let included = (included.to_str())
        .filter(|name| !name.contains(|c: char| c.is_control() || "\"\\".contains(c)))
        .with_context(|| format!("{file}: for --function, an #include must be able to name it"))?;
    let driver = |declarations: &str, body: &str| {
        format!(
            "/* {MARK}. Compile and certify this in place of the file that it includes. */\n\
             #define main vouch_replaced_main\n#include \"{included}\"\n#undef main\n\n\
             {declarations}\nint main(void) {{\n{body}    return 0;\n}}\n"
        )
    };
    let program = read(&driver("", ""))?;
    let procedure = (program.procedures.iter())
        .find(|it| it.name == function && program.location(it.entry).position.line > 0)
        .with_context(|| format!("{file}: there is no function {}", printable(function)))?;
    let (mut declarations, mut body, mut names) = (String::new(), String::new(), Vec::new());
    for (number, &parameter) in (1..).zip(&procedure.parameters) {
        let parameter = program.variable(parameter);
        let name = (parameter.source_name.clone())
            .filter(|name| !name.is_empty() && name != function)
            .unwrap_or_else(|| format!("parameter_{number}"));
        let Some((ty, kind)) = input_type(parameter) else {
            let line = program.location(procedure.entry).position.line;
            bail!(
                "{file}: line {line}: --function needs numbers as parameters and no struct as the result, \
                 but {name} of {function} is none; write a main that calls it"
            );
        };
        let declaration = format!("{ty} __VERIFIER_nondet_{kind}(void);\n");
        if !declarations.contains(&declaration) {
            declarations += &declaration;
        }
        body += &format!("    {ty} {name} = __VERIFIER_nondet_{kind}();\n");
        names.push(name);
    }
    body += &format!("    {function}({});\n", names.join(", "));
    Ok(driver(&declarations, &body))
}

/// As C spells it, and as SV-COMP does.
fn input_type(parameter: &Variable) -> Option<(&'static str, &'static str)> {
    Some(match (parameter.sort, parameter.signed) {
        (Sort::Bool, _) => ("_Bool", "bool"),
        (Sort::Bits(8), true) => ("char", "char"),
        (Sort::Bits(8), false) => ("unsigned char", "uchar"),
        (Sort::Bits(16), true) => ("short", "short"),
        (Sort::Bits(16), false) => ("unsigned short", "ushort"),
        (Sort::Bits(32), true) => ("int", "int"),
        (Sort::Bits(32), false) => ("unsigned", "uint"),
        (Sort::Bits(64), true) => ("long long", "longlong"),
        (Sort::Bits(64), false) => ("unsigned long long", "ulonglong"),
        (Sort::Bits(128), true) => ("__int128", "int128"),
        (Sort::Bits(128), false) => ("unsigned __int128", "uint128"),
        (Sort::Float(32), _) => ("float", "float"),
        (Sort::Float(_), _) => ("double", "double"),
        _ => return None,
    })
}
