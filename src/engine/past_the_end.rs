//! Finds out whether a wrong C or C++ program read past the end of its input, which in these languages is no crash.
//!
//! A program that never asks whether the input has ended cannot tell that more follows it, unless it reads too far.

use super::{PreparedProblem, TestRun, evidence, hint};
use crate::build::{OwnFile, Program};
use crate::language::code_only;
use crate::problem::Test;
use crate::results::{Hint, TestResult};
use crate::support::Data;
use crate::support::file::head;
use crate::support::text::pattern;

/// In bytes.
const LARGEST_INPUT: usize = 1 << 20;

/// It can be read as a number, a word or a line.
const MORE: &[u8] = b"\n7\n5\n3\n";

impl PreparedProblem<'_> {
    /// `wrong` is the result of `run`.
    pub(super) fn explain_wrong_answer(&self, run: TestRun, wrong: &TestResult) -> Option<Hint> {
        let printed = wrong.evidence.as_ref()?.output_digest.as_ref()?;
        let is_plain = self.problem.task.has_plain_output() && self.problem.judging.prompts.is_none();
        if !is_plain || !run.test.is_input_only() || !reads_blindly(run.program) {
            return None;
        }
        let input = head(&self.open(run.test).ok()?.input, LARGEST_INPUT);
        if input.len() == LARGEST_INPUT {
            return None;
        }
        let prints_the_same = |input: &[u8]| {
            let test = Test { input: Data::in_memory("the input", input), ..run.test.clone() };
            let output = self.engine.machine.shared(|| self.output_of(TestRun { test: &test, ..run }));
            Some(evidence::digest(&output.ok()?) == *printed)
        };
        // The second run rules out a program that prints something else each time.
        let heeds_more = !prints_the_same(&[&input, MORE].concat())? && prints_the_same(&input)?;
        heeds_more.then(hint::past_the_end)
    }
}

/// Whether each read is a statement whose result is dropped, and nothing looks for the end.
fn reads_blindly(program: &Program) -> bool {
    let Some(language) = program.language.as_ref().filter(|language| language.is_c_family()) else {
        return false;
    };
    let may_look = pattern!(
        r"EOF|\bf?eof\b|getc|\bf?read|fgets|mmap|rdbuf|_iterator|\.(?:peek|get|fail|good)\b|(?:[(=!~&|]|return)\s*(?:std::)?(?:cin\s*[>)]|f?scanf|getline)|for\s*\([^;]*;[^;]*(?:cin|scanf|getline)|ifstream"
    );
    let is_blind = |file: &OwnFile| !may_look.is_match(&code_only(&file.text, &language.name));
    program.own_files.iter().all(is_blind)
}
