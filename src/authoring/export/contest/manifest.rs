//! `problem.yaml`, and what DOMjudge keeps beside it.

use super::{Export, System, quoted};
use crate::problem::Margins;
use crate::support::digest;
use crate::support::units::Size;

impl Export<'_> {
    /// `validator_flags` are for every test.
    pub(super) fn add_manifest(&mut self, validator_flags: &[String]) {
        let mut lines =
            if self.terms.is_legacy { self.legacy_kind(validator_flags) } else { self.modern_kind() };
        lines.push(format!("name: {}", quoted(self.title())));
        lines.push(format!("uuid: {}", self.uuid()));
        lines.push("limits:".to_owned());
        lines.extend(self.limits().iter().map(|limit| format!("  {limit}")));
        self.add_text("problem.yaml", lines.join("\n") + "\n");

        if self.terms.system == System::Domjudge {
            let seconds = self.prepared.time_limit.as_secs_f64();
            self.add_text("domjudge-problem.ini", format!("timelimit = {seconds}\n"));
        }
    }

    fn legacy_kind(&self, validator_flags: &[String]) -> Vec<String> {
        // DOMjudge installs the checker for no other words, and reads `score.txt` without being told to.
        let mut validation = vec![if self.problem.judges_by_program() { "custom" } else { "default" }];
        validation.extend(self.problem.task.interactor().map(|_| "interactive"));
        let mut lines = vec![format!("validation: {}", validation.join(" "))];
        if !validator_flags.is_empty() {
            lines.push(format!("validator_flags: {}", quoted(&validator_flags.join(" "))));
        }
        if self.terms.is_scoring {
            lines.push("type: scoring\ngrading:\n  show_test_data_groups: true".to_owned());
        }
        lines
    }

    fn modern_kind(&self) -> Vec<String> {
        let mut kinds = Vec::from_iter(self.terms.is_scoring.then_some("scoring"));
        kinds.extend(self.problem.task.interactor().map(|_| "interactive"));
        kinds.extend((self.problem.task.passes() > 1).then_some("multi-pass"));
        // DOMjudge reads no list here.
        let kind = match kinds[..] {
            [] => "pass-fail".to_owned(),
            [kind] => kind.to_owned(),
            _ => format!("[{}]", kinds.join(", ")),
        };
        vec!["problem_format_version: 2023-07-draft".to_owned(), format!("type: {kind}")]
    }

    fn limits(&self) -> Vec<String> {
        let problem = self.problem;
        let answers = problem.tests.iter().filter_map(|test| test.answer.as_ref()?.path().metadata().ok());
        let largest_answer = Size(answers.map(|answer| answer.len()).max().unwrap_or(0));
        let limits = problem.limits.of_test(self.prepared.time_limit, largest_answer);
        let mib = |size: Size| size.0.div_ceil(Size::mib(1).0);
        let mut lines =
            vec![format!("memory: {}", mib(limits.memory)), format!("output: {}", mib(limits.output))];
        let Margins { accepted, too_slow } = problem.limits.margins;
        if self.terms.is_legacy {
            lines.push(format!("time_multiplier: {accepted}"));
            lines.push(format!("time_safety_margin: {too_slow}"));
        } else {
            lines.push(format!("time_limit: {}", limits.cpu.as_secs_f64()));
            lines.push(format!(
                "time_multipliers: {{ac_to_time_limit: {accepted}, time_limit_to_tle: {too_slow}}}"
            ));
        }
        let passes = problem.task.passes();
        lines.extend((passes > 1).then(|| format!("validation_passes: {passes}")));
        lines
    }

    /// Of version 8, from the problem's names, so that a contest system takes a new export for the same problem.
    fn uuid(&self) -> String {
        let hex = digest::of(&(&self.problem.toolchain.program_name, self.title()));
        format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
    }
}
