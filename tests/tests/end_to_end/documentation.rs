//! The commands in the manual print what it says they print.

use std::fs;

use vouch_test_kit::{Sandbox, project};

fn page(name: &str) -> String {
    fs::read_to_string(project().join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language))
}

/// Whether `text` is `pattern`, with anything in place of each `...`.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else {
        return pattern == text;
    };
    text.strip_prefix(start).is_some_and(|text| {
        (0..=text.len()).any(|skip| text.get(skip..).is_some_and(|text| matches(rest, text)))
    })
}

/// Runs the commands in a page's `console` blocks, and counts them.
fn replay(name: &str) -> usize {
    let (page, sandbox) = (page(name), Sandbox::new());
    let commands: Vec<&str> = blocks(&page, "console")
        .flat_map(|block| block.split("\n$ ").skip(1))
        .collect();
    for &entry in &commands {
        let (command, shown) = entry.split_once('\n').unwrap_or((entry, ""));
        let printed = sandbox.run(&format!("exec 2>&1; {command}")).stdout;
        // Results as they are found come in any order, and the report repeats them.
        let is_news = |line: &&str| line.starts_with('[') && line.contains(" s] ");
        let report: Vec<&str> = printed.lines().filter(|line| !is_news(line)).collect();
        let agrees = matches(shown.trim_end(), report.join("\n").trim_end());
        assert!(agrees, "{name}: `{command}` printed\n{printed}");
    }
    commands.len()
}

const NEED_Z3: [&str; 5] = ["contracts", "deadlock", "explore", "programs", "solve"];

#[test]
fn the_console_sessions_that_need_no_z3_replay() {
    assert!(replay("README.md") > 0);
    let mut commands = 0;
    for entry in fs::read_dir(project().join("docs")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !NEED_Z3.contains(&name) {
            commands += replay(&format!("docs/{name}.md"));
        }
    }
    assert!(commands > 0);
}

#[test]
#[cfg_attr(not(feature = "z3"), ignore = "needs Z3")]
fn the_console_sessions_that_need_z3_replay() {
    for name in NEED_Z3 {
        assert!(replay(&format!("docs/{name}.md")) > 0, "{name}");
    }
}

#[test]
fn the_first_command_certifies_an_example() {
    let readme = page("README.md");
    let first = blocks(&readme, "sh\n").next().unwrap();
    // The test build stands in for the wheel, which release/verify tries.
    let (_, command) = first.split_once(" && pip install . && ").unwrap();
    Sandbox::new()
        .run(command)
        .answers("SAFE")
        .says("accepted by vouch-certify");
}
