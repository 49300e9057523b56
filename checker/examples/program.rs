//! Checks each program that is named.

use vouch_checker::{Check, Error, Model, Options};

fn main() -> Result<(), Error> {
    for file in std::env::args().skip(1) {
        let outcome = Check::new(Model::read(&file)?, &Options::default())?.run();
        println!("{file} is {}", outcome.verdict.name());
        let steps = outcome.evidence.iter().flat_map(|it| it.explain());
        steps.for_each(|step| println!("  {step}"));
    }
    Ok(())
}
