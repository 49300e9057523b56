//! Checks a design, and writes a waveform for each failure.

use vouch_checker::{Check, Model, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Model::read(std::env::args().nth(1).ok_or("name a design")?)?;
    let outcome = Check::new(model, &Options::default())?.run();
    for (property, evidence) in outcome.failures() {
        evidence.write_waveform(std::fs::File::create(format!("{}.vcd", property.id))?)?;
        println!("{property} fails; see {}.vcd", property.id);
    }
    Ok(())
}
