//! What a variant must do before it is reported: pass as any submission would, and not by knowing the tests.

use std::collections::HashSet;
use std::sync::Arc;

use super::diff::{self, Hunk};
use super::{Fixer, Patient};
use crate::engine::{Options, Submission};
use crate::problem::Problem;
use crate::results::{Fix, Verdict};
use crate::submission::{OwnFile, Project, Resolution};
use crate::support::diagnostic::Result;
use crate::support::file::head;
use crate::support::text::pattern;
use crate::support::{Cancel, Data};

/// So many bytes are read of each input, and of all together.
const READ_OF_EACH: usize = 16 << 10;
const READ_IN_ALL: usize = 4 << 20;

/// The numbers, the words and the lines of the tests' inputs, and of the files of unit tests.
pub struct Inputs(HashSet<String>);

impl Inputs {
    pub fn of(problem: &Problem) -> Self {
        let mut files: Vec<Data> = Vec::new();
        let mut text = String::new();
        for test in problem.tests_of_behaviour() {
            text += &(test.args.join("\n") + "\n");
            match test.suite() {
                Some(suite) => files.extend(suite.files.iter().map(|file| file.path.clone().into())),
                None => files.push(test.input.clone()),
            }
        }
        let mut read = HashSet::new();
        for data in files.iter().filter(|data| read.insert(data.path())) {
            if text.len() < READ_IN_ALL
                && let Ok(file) = data.open("read the test")
            {
                text += &(String::from_utf8_lossy(&head(&file, READ_OF_EACH)) + "\n");
            }
        }
        let words = pattern!(r"[\w.]+").find_iter(&text).map(|word| word.as_str());
        let pieces = text.split(['\n', '"', '\'']).map(str::trim);
        Self(words.chain(pieces).map(str::to_owned).collect())
    }

    /// The values that any program has are nobody's input.
    pub fn hold(&self, literal: &str) -> bool {
        !["", "0", "1", "2"].contains(&literal) && self.0.contains(literal)
    }

    /// Whether the hunks add a test for equality with something from an input. A base case for 0 or 1 is none.
    pub fn are_singled_out(&self, hunks: &[Hunk]) -> bool {
        let old: String = hunks.iter().flat_map(|hunk| hunk.old.clone()).collect();
        let new: String = hunks.iter().flat_map(|hunk| hunk.new.clone()).collect();
        let known = compared_values(&old);
        let mut added = compared_values(&new).into_iter().filter(|value| !known.contains(value));
        added.any(|(value, is_in_list)| {
            self.0.contains(value) && (is_in_list || !["", "0", "1"].contains(&value))
        })
    }
}

/// The literals that code tests for equality, each with whether it starts a list.
fn compared_values(code: &str) -> Vec<(&str, bool)> {
    let on_the_right = pattern!(
        r#"(?:[=!]=|\bin\b|equals\(|strcmp\(\w+,|\bcase\b)\s*([\[({]*)\s*(?:-?([\d.]+)|["']([^"'\n]*))"#
    );
    let on_the_left = pattern!(r#"(?:[(|&]|\b(?:if|or|and))\s*()(?:-?([\d.]+)|["']([^"'\n]*)["'])\s*[=!]="#);
    let mut values = Vec::new();
    for found in on_the_right.captures_iter(code).chain(on_the_left.captures_iter(code)) {
        values.extend(found.get(2).or(found.get(3)).map(|value| (value.as_str(), !found[1].is_empty())));
    }
    values
}

/// The fix that a variant makes, if it holds. Any of its lines that it can do without is left out.
pub fn smallest(
    fixer: &Fixer,
    patient: Patient,
    file: &OwnFile,
    variant: String,
    cancel: &Cancel,
) -> Result<Option<Fix>> {
    if !holds(fixer, patient, &patient.project.with_source(&file.name, &variant), cancel)? {
        return Ok(None);
    }
    let mut hunks = diff::hunks(&file.text, &variant);
    let mut best = variant.clone();
    for spare in (0..hunks.len()).rev() {
        let others: Vec<&Hunk> = hunks[..spare].iter().chain(&hunks[spare + 1..]).collect();
        let smaller = diff::patched(&file.text, others.into_iter());
        if hunks.len() > 1
            && holds(fixer, patient, &patient.project.with_source(&file.name, &smaller), cancel)?
        {
            hunks.remove(spare);
            best = smaller;
        }
    }
    Ok(Some(diff::describe(file, &best)))
}

/// Whether it passes every test and rule, and the generated inputs. An error is the fault of the problem's programs.
fn holds(fixer: &Fixer, patient: Patient, project: &Project, cancel: &Cancel) -> Result<bool> {
    let prepared = fixer.prepared;
    let submission = Submission {
        resolution: Some(Arc::new(Resolution::of(project.clone()))),
        time_limit: Some(prepared.time_limit),
        ..Submission::new(prepared.problem, "", patient.submission.source.clone())
    };
    let options = Options { fail_fast: true, cancel: Some(cancel.clone()), ..Options::default() };
    let judged = prepared.engine.judge(&[submission], &options, &mut |_| ()).unwrap_or_default();
    let Some(judgement) = judged.first() else { return Ok(false) };
    if judgement.verdict != Verdict::Ac || judgement.passed() < prepared.problem.tests.len() {
        return Ok(false);
    }

    let generated = fixer.generated.get_or_init(|| (fixer.settings.generate)(prepared));
    let generated = generated.as_ref().map_err(Clone::clone)?;
    if generated.is_empty() {
        return Ok(true);
    }
    // It passed with its repairs, if the judgement lists any.
    let repaired = project.repaired(&prepared.engine.builder.reader).filter(|_| !judgement.notes.is_empty());
    let Ok(program) = prepared.build_variant(repaired.as_ref().unwrap_or(project), cancel) else {
        return Ok(false);
    };
    let like = prepared.problem.tests_of_behaviour().len() - 1;
    Ok(generated
        .iter()
        .all(|test| prepared.judge(prepared.run_on(&program, test, like, cancel)).verdict == Verdict::Ac))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_for_an_input_is_a_special_case_and_a_base_case_is_none() {
        let inputs = Inputs(["0", "1", "7", "fig"].map(String::from).into());
        for (old, new, is_special) in [
            ("", "if n == 7: return 13", true),
            ("if (n == 6)", "if (n == 7)", true),
            ("if (n < 7)", "if (7 != n)", true),
            ("", "if word in ('fig', 'plum'): return 2", true),
            ("", "if xs == [1, 7]: return 8", true),
            ("if (n == 7) a++;", "if (n == 7) a--;", false),
            ("", "if n == 0: return 1", false),
            ("if (n < 6)", "if (n < 7)", false),
        ] {
            assert_eq!(inputs.are_singled_out(&diff::hunks(old, new)), is_special, "{new}");
        }
    }
}
