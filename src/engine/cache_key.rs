//! Names a result by all that could change it, so that a saved one is found again only while it holds.
//!
//! Each key is a struct with a field for each input, and its name is the digest of that struct.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use serde::Serialize;

use super::{PreparedProblem, test_data};
use crate::build::{Framework, Program, Signature};
use crate::compare::Comparison;
use crate::language::Source;
use crate::problem::config::Prompts;
use crate::problem::{
    Awards, Check, CodeRule, ExitCode, Grader, ListedTest, Protocol, Rule, Scoring, Streams, TestKind,
    TimeLimit,
};
use crate::submission::Requirements;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest;
use crate::support::file::own_identity;
use crate::support::units::Size;

/// The digests that are worked out once for a problem.
pub struct Digests {
    tests: Vec<OnceLock<Result<TestDigest>>>,
}

#[derive(Clone)]
struct TestDigest {
    /// Of its data and its settings.
    whole: String,
    data: String,
    /// Of its files, from just before they were read.
    stamp: String,
}

impl Digests {
    pub fn new(tests: usize) -> Self {
        Self { tests: vec![OnceLock::new(); tests] }
    }
}

/// The names of one program's results on one test.
#[derive(Debug, PartialEq)]
pub struct Keys {
    pub pass: String,
    /// Installing a library can mend a failure, so its name changes with what is installed, too.
    pub failure: String,
}

/// Who judges: a new build of `judge`, or another sandbox, may come to another verdict.
#[derive(Serialize)]
struct JudgeKey {
    binary: &'static str,
    isolation: &'static str,
}

#[derive(Serialize)]
struct ResultKey<'a> {
    judge: JudgeKey,
    program: &'a str,
    test: &'a str,
    time_limit: Duration,
    checkers: Vec<(&'a str, Protocol)>,
    tools: &'a [String],
}

/// All that the problem adds to a build.
#[derive(Serialize)]
struct Additions<'a> {
    includes: Vec<(&'a str, String)>,
    requirements: &'a Requirements,
    /// What a `build` should make.
    program_name: Option<&'a str>,
    function: Option<&'a Signature>,
}

#[derive(Serialize)]
struct TestKey<'a> {
    data: &'a str,
    name: &'a str,
    /// Of a unit test: its framework, what that says of it, and what it imports.
    unit: Option<(&'a Framework, &'a ListedTest, &'a [PathBuf])>,
    /// Of a rule, with the digests of the tests that it runs.
    rule: Option<(&'a CodeRule, Vec<&'a str>)>,
    sample: bool,
    args: &'a [String],
    /// With what it calls the program.
    command: Option<(&'a str, &'a str)>,
    exit_code: ExitCode,
    comparison: Comparison,
    /// The digest of the other tests, where their answers bear on this one.
    rivals: Option<&'a str>,
    may_wait_for_enter: bool,
    checker_args: &'a [String],
    /// The test's points matter only where a checker can award some of them.
    scale: Option<(f64, Awards)>,
    /// A fixed wall limit is stretched by how the time limit in force relates to the problem's own.
    wall_limit: Option<(Duration, TimeLimit)>,
    memory_limit: Size,
    output_limit: Option<Size>,
    passes: u32,
    binary: bool,
    streams: &'a Streams,

    prompts: Option<Prompts>,
    formatting_credit: f64,
    has_several_answers: bool,
}

/// It holds no path and nothing of this machine.
#[derive(Serialize)]
struct ProblemKey<'a> {
    time_limit: Duration,
    additions: Additions<'a>,
    /// Each with its group and its points.
    tests: Vec<(&'a str, usize, f64)>,
    checkers: Vec<(String, Protocol)>,
    scoring: Scoring,
    /// Each one's commands and time factor.
    languages: Vec<(&'a [String], &'a [String], f64)>,
}

impl PreparedProblem<'_> {
    /// `None` when the test cannot be read.
    pub(super) fn keys(&self, program: &Program, index: usize) -> Option<Keys> {
        let checkers = self.checkers.iter().chain(&self.interactor);
        let pass = digest::of(&ResultKey {
            judge: self.judge_key(),
            program: &program.key,
            test: &self.test_digest(index).ok()?.whole,
            time_limit: self.time_limit.mul_f64(program.time_factor()),
            checkers: checkers.map(|checker| (checker.program.key.as_str(), checker.protocol)).collect(),
            tools: &self.tool_stamps,
        });
        let installed = program.language.as_ref().map(|language| self.engine.builder.installed(language));
        let failure = digest::of(&(&pass, installed));

        Some(Keys { pass, failure })
    }

    /// Changes with the tests, the limits or the scoring, and is the same on every machine and in every folder.
    pub fn digest(&self) -> Result<String> {
        let problem = self.problem;
        let mut tests = Vec::new();
        for (index, test) in problem.tests.iter().enumerate() {
            tests.push((self.test_digest(index)?.whole.as_str(), test.group, test.points));
        }
        let mut checkers = Vec::new();
        for checker in problem.judges() {
            checkers.push((source_digest(&checker.source)?, checker.protocol));
        }
        let mut scoring = problem.scoring.clone();
        for group in &mut scoring.groups {
            if let Rule::Graded { grader: Grader::Custom { source, .. }, .. } = &mut group.rule {
                *source = Source::at(source_digest(source)?);
            }
        }
        let languages = self.engine.languages.all().iter();
        let languages =
            languages.map(|language| (&language.compile[..], &language.run[..], language.time_factor));
        Ok(digest::of(&ProblemKey {
            time_limit: self.time_limit,
            additions: self.additions()?,
            tests,
            checkers,
            scoring,
            languages: languages.collect(),
        }))
    }

    /// Fails unless a run that has just ended saw the test that its key names. `before` is the stamp from its start.
    pub(super) fn ensure_unchanged(&self, index: usize, before: &str) -> Result<()> {
        let test = &self.problem.tests[index];
        let known = self.test_digest(index)?;
        let now = test_data::stamp(test);
        // A file that was only touched, or copied back, has a new stamp and the old content.
        if now == before && (now == known.stamp || test_data::digest(test)? == known.data) {
            return Ok(());
        }
        let error = Diagnostic::new("the test was changed while it was in use").at(test.input.path());
        Err(error.help("grade again, now that it is as it should be"))
    }

    fn judge_key(&self) -> JudgeKey {
        JudgeKey { binary: own_identity(), isolation: self.engine.runner.isolation().level.name() }
    }

    fn test_digest(&self, index: usize) -> Result<&TestDigest> {
        let problem = self.problem;
        let test = &problem.tests[index];
        let digest = self.digests.tests[index].get_or_init(|| {
            let awards = problem.scoring.groups[test.group].awards;
            let stamp = test_data::stamp(test);
            let data = test_data::digest(test)?;
            let whole = digest::of(&TestKey {
                data: &data,
                name: &test.name,
                unit: match &test.kind {
                    TestKind::Unit { suite, listed } => {
                        Some((&suite.framework, listed, &problem.requirements.modules))
                    }
                    TestKind::Pair | TestKind::Rule(_) => None,
                },
                rule: test
                    .rule()
                    .map(|rule| self.digests_under(rule).map(|tests| (rule, tests)))
                    .transpose()?,
                sample: test.sample,
                args: &test.args,
                command: test
                    .command
                    .as_ref()
                    .map(|command| (command.line.as_str(), problem.toolchain.program_name.as_str())),
                exit_code: test.expects.exit_code,
                comparison: test.comparison,
                rivals: self.rivals(test).map(|rivals| rivals.digest.as_str()),
                may_wait_for_enter: problem.could_take_prompts(),
                checker_args: &test.checker_args,
                scale: problem.judges_by_program().then_some((test.points, awards)),
                wall_limit: problem.limits.wall.map(|wall| (wall, problem.limits.time)),
                memory_limit: problem.limits.memory,
                output_limit: problem.limits.output,
                passes: problem.task.passes(),
                binary: problem.judging.binary,
                streams: problem.task.streams(),
                prompts: problem.judging.prompts,
                formatting_credit: problem.judging.formatting_credit,
                has_several_answers: problem.judging.has_several_answers,
            });
            Ok(TestDigest { whole, data, stamp })
        });
        digest.as_ref().map_err(Clone::clone)
    }

    fn digests_under(&self, rule: &CodeRule) -> Result<Vec<&str>> {
        let tests = if matches!(rule.check, Check::NoLeaks) { &self.problem.tests[..] } else { &[] };
        let pairs = (0..tests.len()).filter(|&index| tests[index].is_pair());
        pairs.map(|index| Ok(self.test_digest(index)?.whole.as_str())).collect()
    }

    fn additions(&self) -> Result<Additions<'_>> {
        let mut includes = Vec::new();
        let requirements = &self.problem.requirements;
        for (language, folder) in &requirements.includes {
            includes.push((language.as_str(), digest::of_tree(folder)?));
        }
        let program_name = requirements.build.as_ref().map(|_| self.problem.toolchain.program_name.as_str());
        Ok(Additions { includes, requirements, program_name, function: self.signature.as_ref() })
    }
}

fn source_digest(source: &Source) -> Result<String> {
    match source {
        Source::Files(files) => {
            files.extras.iter().chain([&files.path]).map(|path| digest::of_tree(path)).collect()
        }
        Source::Command(_) | Source::Builtin(_) => Ok(digest::of(source)),
    }
}
