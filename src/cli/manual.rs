//! `judge completions`, `judge man` and `judge schema`: the interface, described for other programs.

use clap::ValueEnum;
use clap_mangen::Man;

use super::{Status, command, output};
use crate::grading::gradebook;
use crate::problem::config;
use crate::support::diagnostic::{Context, Result};
use crate::{problem, report};

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    /// judge.toml
    Workspace,
    /// problem.toml
    Problem,
    /// What `--format json` prints, and a class's results.json
    Results,
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "judge", &mut script);
    output::print(script).map(|()| Status::Passed)
}

/// One page, with a section for each command.
pub fn man_page() -> Result<Status> {
    let render = || {
        let (mut page, mut command) = (Vec::new(), command().disable_help_subcommand(true));
        command.build();
        let whole = Man::new(command.clone());
        for section in [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_extra_section,
        ] {
            section(&whole, &mut page)?;
        }
        for subcommand in command.get_subcommands() {
            let (part, mut text) = (Man::new(subcommand.clone()), Vec::new());
            for section in
                [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
            {
                section(&part, &mut text)?;
            }
            page.extend(format!(".SH \"JUDGE {}\"\n", subcommand.get_name().to_uppercase()).bytes());
            page.extend(
                String::from_utf8_lossy(&text)
                    .replace(".SH DESCRIPTION\n", "")
                    .replace(".SH ", ".SS ")
                    .bytes(),
            );
        }
        Ok::<_, std::io::Error>(page)
    };
    output::print(render().context("make the man page", "judge.1")?).map(|()| Status::Passed)
}

pub fn schema(file: Schema) -> Result<Status> {
    let schema = match file {
        Schema::Workspace => config::schema(),
        Schema::Problem => problem::schema(),
        Schema::Results => gradebook::schema(),
    };
    output::print(report::json(&schema)).map(|()| Status::Passed)
}
