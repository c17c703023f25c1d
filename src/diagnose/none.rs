//! Spots a Python function that gave `None` where a value was wanted.

use crate::compare::Side;
use crate::engine::TestRun;
use crate::results::{Hint, HintKind, TestResult, Verdict};
use crate::support::text::pattern;
use crate::syntax::Grammar;

pub fn returned_none(run: TestRun, result: &TestResult) -> Option<Hint> {
    let is_python = run.program.language.as_ref()?.dialect.grammar == Some(Grammar::Python);
    let text = "the function returned None: it must `return` its result on every path, and printing it is not returning it";
    (is_python && shows_none(result)).then(|| Hint::new(HintKind::ReturnsNone, text))
}

fn shows_none(result: &TestResult) -> bool {
    let Some(evidence) = result.evidence.as_ref().filter(|_| result.verdict == Verdict::Wa) else {
        return false;
    };
    let has_none = |side: Side| {
        evidence.diff.iter().any(|line| line.side == side && line.pieces.concat().ends_with("None"))
    };
    if has_none(Side::Output) {
        return !has_none(Side::Expected);
    }
    let message = result.message.as_deref().unwrap_or_default();
    // An assertion has `None` on one side too if the test asks for it, which its source then shows.
    let is_asked_for =
        evidence.stderr.as_deref().is_some_and(|trace| pattern!(r"(?m)^ +.*ssert.*None").is_match(trace));
    let has_a_side = pattern!(r"^(?:assert )?None (?:[=!]=|is not)|^.* [=!]= None(?:\n|$)").is_match(message);
    pattern!(r"where None = [\w.<]|(?m)^Got nothing$").is_match(message) || (has_a_side && !is_asked_for)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Evidence;

    #[test]
    fn only_a_none_that_came_from_the_solution_counts() {
        for (message, assertion, is_shown) in [
            ("assert None == 8\n +  where None = double(4)", "assert double(4) == 8", true),
            ("None != 8", "self.assertEqual(double(4), 8)", true),
            ("8 != None", "self.assertEqual(8, double(4))", true),
            ("8 != None", "self.assertEqual(find(4), None)", false),
            ("assert 7 == 8", "assert double(4) == 8", false),
        ] {
            let evidence = Evidence { stderr: Some(format!("    {assertion}\n")), ..Evidence::default() };
            let (message, evidence) = (Some(message.to_owned()), Some(Box::new(evidence)));
            let result = TestResult { message, evidence, ..TestResult::new("1", false, Verdict::Wa) };
            assert_eq!(shows_none(&result), is_shown, "{assertion}");
        }
    }
}
