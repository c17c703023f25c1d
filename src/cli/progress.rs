//! The progress bar, which shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::engine::{Event, Submission};

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(submissions: &[Submission]) -> Self {
        let bar = ProgressBar::new(submissions.iter().map(|submission| submission.tests.len() as u64).sum());
        if !bar.is_hidden() {
            bar.set_style(style("tests"));
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    /// Takes the bar off the screen while `print` writes.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub fn listen(&self, event: Event) {
        match event {
            Event::Warning(warning) => self.0.suspend(|| output::warn(warning)),
            Event::Advanced(count) => self.0.inc(count as u64),
            Event::Searching(count) => {
                self.0.set_style(style("searches for a fix"));
                self.0.set_length(count as u64);
                self.0.reset();
            }
            Event::CompilerWarned(_) | Event::Judged(..) => {}
        }
    }
}

fn style(things: &str) -> ProgressStyle {
    let template = format!("{{spinner}} {{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left");
    ProgressStyle::with_template(&template).expect("the template is valid").progress_chars("=> ")
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
