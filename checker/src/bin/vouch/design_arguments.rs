//! The flags that say how a SystemVerilog design is read.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::Args;
use vouch_checker::{DesignOptions, ReadOptions};

const DESIGNS: &str = "SystemVerilog";
const JOBS: &str = "SymbiYosys's jobs";

#[derive(Args, Default)]
pub struct DesignArguments {
    /// The top module [default: the only one that no other instantiates]
    #[arg(long, value_name = "MODULE", help_heading = DESIGNS)]
    top: Option<String>,

    /// Define a macro. FORMAL is always defined
    #[arg(short = 'D', long, value_name = "NAME[=TEXT]", value_parser = definition, help_heading = DESIGNS)]
    pub define: Vec<(String, String)>,

    /// Look for included files here too
    #[arg(short = 'I', long, value_name = "FOLDER", help_heading = DESIGNS)]
    pub include: Vec<PathBuf>,

    /// Read further sources, +incdir+ folders and +define+ macros from this list
    #[arg(short = 'f', long, value_name = "LIST", help_heading = DESIGNS)]
    pub file_list: Vec<PathBuf>,

    /// Set a parameter of the top module, to a constant such as 8, 4'b1010 or "fast"
    #[arg(long, value_name = "NAME=VALUE", value_parser = parameter, help_heading = DESIGNS)]
    parameter: Vec<(String, String)>,

    /// Take this input for the clock; several tick together [default: whatever is waited for]
    #[arg(long, value_name = "SIGNAL", help_heading = DESIGNS)]
    clock: Vec<String>,

    /// Assume this, such as '!rst_n', in the first cycle and never again; check nothing there
    #[arg(long, value_name = "EXPRESSION", help_heading = DESIGNS)]
    reset: Option<String>,

    /// Hold the reset for so many cycles [default: 1]
    #[arg(long, value_name = "N", requires = "reset", help_heading = DESIGNS)]
    reset_cycles: Option<NonZeroU16>,

    /// Let this signal, such as core.alu.sum, take any value in each step; * is a wildcard
    #[arg(long, value_name = "SIGNAL", value_delimiter = ',', help_heading = DESIGNS)]
    cut: Vec<String>,

    /// Leave out this module's contents, so that its outputs take any value in each step
    #[arg(long, value_name = "MODULE", value_delimiter = ',', help_heading = DESIGNS)]
    black_box: Vec<String>,

    /// Do not check that the trigger of each implication can fire
    #[arg(long, help_heading = DESIGNS)]
    no_vacuity: bool,

    /// Run this task of a .sby file [default: each of its default tasks]
    #[arg(long, value_name = "NAME", help_heading = JOBS)]
    pub task: Option<String>,

    /// Run the Python in a .sby file, which can do whatever you can
    #[arg(long, help_heading = JOBS)]
    pub run_python: bool,
}

impl DesignArguments {
    pub fn apply(&self, options: &mut ReadOptions) {
        options.design = self.options();
        options.job.task.clone_from(&self.task);
        options.job.runs_python = self.run_python;
    }

    pub fn options(&self) -> DesignOptions {
        DesignOptions {
            top: self.top.clone(),
            defines: self.define.clone(),
            includes: self.include.clone(),
            parameters: self.parameter.clone(),
            file_lists: self.file_list.clone(),
            clocks: self.clock.clone(),
            reset: self.reset.clone(),
            reset_cycles: self.reset_cycles.map(Into::into),
            cuts: self.cut.clone(),
            black_boxes: self.black_box.clone(),
            omits_triggers: self.no_vacuity,
            python: None,
        }
    }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    parameter(&if text.contains('=') {
        text.to_owned()
    } else {
        format!("{text}=1")
    })
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .ok_or("expected NAME=VALUE, such as DEPTH=8")?;
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '$');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        || !name.chars().all(is_in_name)
    {
        return Err("expected a name of letters, digits, _ and $");
    } else if value.contains(['\n', '\r']) {
        return Err("a value must fit on one line");
    }
    Ok((name.to_owned(), value.to_owned()))
}
