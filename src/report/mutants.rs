//! How the tests fared against mutants.

use console::style;

use super::failure::cut_to_fit;
use super::stress::excerpt;
use super::{block, count, paint, wrapped};
use crate::authoring::stress::record::{Strength, Survivor};
use crate::results::Verdict;
use crate::support::text::escape_line;

const INPUT_LINES: usize = 10;

pub fn mutants(strength: &Strength) -> String {
    let Strength { problem, solution, mutants, rejected, untried, runs, survivors } = strength;
    let share =
        (100 * rejected).checked_div(*mutants).map_or(String::new(), |percent| format!(" ({percent}%)"));
    let mut headline = format!("the tests reject {rejected} of {}{share}", count(*mutants, "mutant"));
    if *untried > 0 {
        headline += &format!("; --budget left no time for {untried} more");
    }
    let mut text =
        wrapped(&format!("{} ", style(escape_line(format!("{problem}, {solution}:"))).bold()), &headline, 2);
    let (killable, sturdy): (Vec<_>, Vec<_>) = survivors.iter().partition(|mutant| mutant.input.is_some());
    if !killable.is_empty() {
        text += &format!(
            "\n{}\n",
            paint(Verdict::Wa, "These survive, though an input tells them from the solution:")
        );
    }
    // Each input is shown once, under all the mutants that it kills.
    let mut shown = Vec::new();
    for survivor in &killable {
        let Some(input) = survivor.input.as_ref().filter(|input| !shown.contains(input)) else { continue };
        shown.push(input);
        for mutant in killable.iter().filter(|mutant| mutant.input == survivor.input) {
            text += &row(mutant);
        }
        text += &excerpt("input", input, INPUT_LINES);
        if let Some(path) = &survivor.saved {
            text += &format!("  {} {}\n", style("saved as").dim(), escape_line(path));
        }
    }
    if killable.iter().any(|mutant| mutant.saved.is_none()) {
        text += &block("next", "--save adds these inputs to the tests");
    }
    if !sturdy.is_empty() {
        text += &match runs {
            Some(0) => {
                "\nThese survive, and --budget left no time to search for inputs that kill them:\n".to_owned()
            }
            Some(runs) => {
                format!(
                    "\nThese also pass {}, small and large, and may be right:\n",
                    count(*runs, "generated input")
                )
            }
            None => {
                "\nThese survive; with a generator, inputs that kill them would be searched for:\n".to_owned()
            }
        };
    }
    text + &sturdy.into_iter().map(row).collect::<String>()
}

fn row(Survivor { line, column, from, to, code, .. }: &Survivor) -> String {
    let (place, change) = (format!("{line}:{column}"), format!("{from} to {to}"));
    let row = format!("  {place:8} {} {}", style(format!("{change:13}")).yellow(), escape_line(code));
    cut_to_fit(&row)
}
