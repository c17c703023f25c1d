//! What a problem may have that a contest package cannot say.

use super::{System, Terms};
use crate::compare::Mode;
use crate::problem::{ExitCode, Problem, Rule, Task, Test};
use crate::support::diagnostic::{Diagnostic, Result};

/// Names them all at once.
pub fn check(problem: &Problem, terms: Terms) -> Result<()> {
    let all = of_problem(problem).into_iter().chain(of_tests(problem)).chain(of_scoring(problem, terms));
    let found: Vec<&str> = all.filter(|(is_there, _)| *is_there).map(|(_, name)| name).collect();
    if !found.is_empty() {
        return Err(refusal(problem, &found.join(", ")));
    }
    if problem.tests.iter().all(|test| test.sample) {
        let error =
            Diagnostic::new(format!("`{}` has only samples, and a contest needs secret tests", problem.name));
        return Err(error.at(&problem.root).help("put some under tests/secret/"));
    }
    // The checker of a package is tried on each answer.
    match problem.tests.iter().find(|test| test.answer.is_none() && problem.task.has_plain_output()) {
        Some(test) => {
            let error = Diagnostic::new("a package needs an answer to each test").at(test.input.path());
            Err(error.help("run `judge generate`"))
        }
        None => Ok(()),
    }
}

pub fn refusal(problem: &Problem, what: &str) -> Diagnostic {
    let error =
        Diagnostic::new(format!("`{}` has what this kind of package cannot hold: {what}", problem.name));
    error.at(&problem.origin.shown_root).help("export a copy of the problem without that")
}

fn of_problem(problem: &Problem) -> Vec<(bool, &'static str)> {
    let requirements = &problem.requirements;
    let streams = problem.task.streams();
    vec![
        (matches!(problem.task.each_pass(), Task::Unit(_)), "[unit]"),
        (problem.tests.iter().any(|test| test.rule().is_some()), "[[rule]]"),
        (!problem.manual.is_empty(), "[[manual]]"),
        (problem.judging.prompts.is_some(), "`prompts`"),
        (problem.judging.formatting_credit > 0.0, "`formatting_credit`"),
        (streams.input_file.is_some(), "`input_file`"),
        (streams.output_file.is_some(), "`output_file`"),
        (!requirements.languages.is_empty() && !matches!(problem.task, Task::Unit(_)), "`languages`"),
        (!requirements.files.is_empty(), "`files`"),
        (requirements.build.is_some(), "`build`"),
        (requirements.run.is_some(), "`run`"),
        (!requirements.includes.is_empty(), "include/ or lib/"),
        (problem.judging.checkers.len() > 1, "several checkers"),
    ]
}

fn of_tests(problem: &Problem) -> Vec<(bool, &'static str)> {
    let any = |has: &dyn Fn(&Test) -> bool| problem.tests.iter().any(|test| test.is_pair() && has(test));
    let compares =
        |is: fn(Mode) -> bool| !problem.judges_by_program() && any(&|test| is(test.comparison.mode));
    let is_split = |word: &String| word.is_empty() || word.contains(char::is_whitespace);
    vec![
        (any(&|test| !test.args.is_empty()), "tests with arguments (.args)"),
        (any(&|test| test.files.is_some()), "tests with files (.files/)"),
        (any(&|test| test.command.is_some()), "command lines (.run)"),
        (any(&|test| test.expects.exit_code != ExitCode::Success), "exit codes (.rc, `exit_code`)"),
        (any(&|test| test.expects.stderr.is_some()), "standard error (.err)"),
        (any(&|test| test.expects.files.is_some()), "written files (.after/)"),
        (compares(|mode| mode == Mode::Unordered), "compare = \"unordered\""),
        (compares(|mode| matches!(mode, Mode::Numbers { .. })), "compare = \"numbers\""),
        (compares(|mode| mode == Mode::Contains), "compare = \"contains\""),
        (compares(|mode| mode == Mode::Regex), "compare = \"regex\""),
        (
            any(&|test| test.validator_args.iter().flatten().chain(&test.checker_args).any(is_split)),
            "`validator_args` that are empty or hold a blank",
        ),
        (
            any(&|test| !test.validator_args.iter().all(|args| *args == test.validator_args[0])),
            "validators that take different arguments",
        ),
    ]
}

fn of_scoring(problem: &Problem, terms: Terms) -> Vec<(bool, &'static str)> {
    let groups = &problem.scoring.groups;
    let is_graded = groups.iter().any(|group| matches!(group.rule, Rule::Graded { .. }));
    let is_nested = groups.iter().skip(1).any(|group| group.parent != Some(0) || !group.listed);
    let is_interactive = problem.task.interactor().is_some();
    let for_domjudge = terms.system == System::Domjudge;
    vec![
        (terms.is_scoring && (is_graded || is_nested), "the scoring of another ICPC package"),
        (
            for_domjudge && is_interactive && terms.awards_points,
            "an interactor that may give a part of a test's points",
        ),
        (
            for_domjudge && !terms.is_legacy && (is_interactive || terms.is_scoring),
            "`passes` beside an interactor or scores",
        ),
    ]
}
