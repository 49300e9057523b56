//! The reader of tasks and tags, against SymbiYosys's own.

use std::path::PathBuf;

use fastrand::Rng;
use vouch_sby::File;
use vouch_test_kit::{Sandbox, rngs};

const TAGGED: &str = "\
# A comment.
[tasks]
small narrow quick
# Another.
wide
one two : pair default
t.o : second
wide : qu.*

[options]
narrow: mode bmc
~narrow:mode prove
pair:
depth 3
  second: stays, as it is indented
quick:
depth 4
--
--
[script]
--pycode-begin--
for tag in sorted(it for it in tags if it.isalpha()):
    output(f'read -define {tag}')
output(f'~pair: log {task}')
--pycode-end--
two: one: only the first tag counts
";

fn load(sandbox: &Sandbox) -> File {
    let python = PathBuf::from("python3");
    File::load(&sandbox.path("job.sby"), Some(python)).unwrap()
}

#[test]
fn a_task_keeps_the_lines_of_its_tags() {
    let sandbox = Sandbox::with(&[("job.sby", TAGGED)]);
    let file = load(&sandbox);
    let tasks = file.tasks().unwrap();
    assert_eq!(tasks.all, ["small", "wide", "one", "two"]);
    assert_eq!(tasks.defaults, ["one", "two"]);
    let wide = "# A comment.\n[options]\nmode prove\ndepth 4\n--\n[script]\n\
                read -define quick\nread -define wide\nlog wide";
    assert_eq!(file.lines(Some("wide")).unwrap().join("\n"), wide);
}

/// Tasks with tags, and then lines and blocks that ask for some of those.
fn random_job(random: &mut Rng) -> String {
    let names = ["a", "b", "ab", "x", "y"];
    let mut lines = vec!["[tasks]".to_owned(), "a x".into(), "b ab : y".into()];
    for _ in 0..random.usize(0..4) {
        let tasks = random
            .choice(["a", "b", "a ab :", "a.* :", "(a|b)"])
            .unwrap();
        let tags = random
            .choice(["x", "y", "default", "x y", "[xy]", ""])
            .unwrap();
        lines.push(format!("{tasks} {tags}"));
    }
    lines.push("[script]".into());
    for number in 0..12 {
        let (not, tag) = (
            random.choice(["", "~"]).unwrap(),
            random.choice(names).unwrap(),
        );
        lines.push(match random.u8(0..6) {
            0 => format!("{not}{tag}:"),
            1 => "--".into(),
            2 => format!("log {number}"),
            3 => {
                format!("--pycode-begin--\noutput('{not}{tag}: log ' + str(task))\n--pycode-end--")
            }
            _ => format!("{not}{tag}: log {number}"),
        });
    }
    lines.join(random.choice(["\n", "\r\n"]).unwrap())
}

#[test]
#[ignore = "needs SymbiYosys; tests/run runs it"]
fn tasks_and_their_lines_are_those_that_symbiyosys_dumps() {
    let random = rngs(4).map(|mut random| random_job(&mut random));
    for text in random.chain([TAGGED.to_owned()]) {
        let sandbox = Sandbox::with(&[("job.sby", &text)]);
        let dump = |flag: &str, task: &str| {
            let command =
                format!("$VOUCH_TEST_TOOLS/python/bin/yowasp-sby --dump{flag} job.sby {task}");
            Vec::from_iter(sandbox.expect(0, &command).stdout.lines().map(String::from))
        };
        let file = load(&sandbox);
        let tasks = file.tasks().unwrap();
        assert_eq!(tasks.all, dump("tasks", ""), "{text}");
        assert_eq!(tasks.defaults, dump("defaults", ""), "{text}");
        for task in &tasks.all {
            assert_eq!(
                file.lines(Some(task)).unwrap(),
                dump("cfg", task),
                "{task} of {text}"
            );
        }
    }
}
