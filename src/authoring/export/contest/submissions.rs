//! The author's solutions, each filed under the verdict that the package gives it.

use std::path::{Path, PathBuf};

use super::{Export, ONLY_SOUND, legal_name, quoted};
use crate::authoring::export::joined;
use crate::build::Portable;
use crate::engine::{Options, Submission};
use crate::language::{Files, Source};
use crate::problem::{JurySolution, round_points};
use crate::results::{Judgement, Verdict};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};

const ACCEPTED: &str = "accepted";
const PARTIALLY_ACCEPTED: &str = "partially_accepted";
const FAILURES: [&str; 3] = ["wrong_answer", "time_limit_exceeded", "run_time_error"];

impl Export<'_> {
    pub(super) fn add_submissions(&mut self) -> Result<()> {
        let problem = self.problem;
        let mut solutions = problem.jury.all_solutions();
        solutions.retain(|solution| solution.source.path().is_some());
        let submission =
            |solution: &JurySolution| Submission::new(problem, &solution.name, solution.source.clone());
        let submissions = Vec::from_iter(solutions.iter().map(submission));
        let options = Options { fail_fast: !self.terms.is_scoring, ..Options::default() };
        let judgements = self.prepared.engine.judge(&submissions, &options, &mut |_| ())?;

        // Our labels speak of the first failure. Since 2023-07, the format's speak of every test unless told otherwise.
        let mut expectations: String =
            FAILURES.map(|label| format!("{label}: {{permitted: [AC, WA, TLE, RTE]}}\n")).concat();
        for (solution, judgement) in solutions.iter().zip(&judgements) {
            let (Source::Files(files), Some(label)) = (&solution.source, self.label(solution, judgement)?)
            else {
                continue;
            };
            let name = self.add_solution(label, files)?;
            if let Some(score) = judgement.score.filter(|_| label == PARTIALLY_ACCEPTED) {
                // The format's grader rounds each group's score.
                let (low, high) = (round_points(score - 1e-3), round_points(score + 1e-3));
                expectations += &format!("{}: {{score: [{low}, {high}]}}\n", quoted(&name));
            }
        }
        if !self.terms.is_legacy {
            self.add_text("submissions/submissions.yaml", expectations);
        }
        if !self.package.holds(&format!("submissions/{ACCEPTED}")) {
            let warning = Diagnostic::new("the package has no accepted solution, which the format asks for");
            self.warn(warning.help("put one in solutions/accepted/"));
        }
        if self.prepared.signature.is_some() {
            let warning = "the package takes whole programs; the author's solutions that are methods have a driver added";
            self.warn(
                Diagnostic::new(warning).help("check that the statement says how the input is written"),
            );
        }
        Ok(())
    }

    /// Nothing for a solution that is left out.
    fn label(&mut self, solution: &JurySolution, judgement: &Judgement) -> Result<Option<&'static str>> {
        let about = |text: String| Diagnostic {
            path: solution.source.path().map(Into::into),
            ..Diagnostic::new(text)
        };
        let name = &solution.name;
        let mut known = [ACCEPTED, PARTIALLY_ACCEPTED].into_iter().chain(FAILURES);
        let own = if solution.is_accepted() {
            Some(ACCEPTED)
        } else {
            known.find(|label| *label == solution.label)
        };
        if matches!(judgement.verdict, Verdict::Je | Verdict::Skip) {
            let fate = if own.is_some() { "its label is taken on trust" } else { "it is left out" };
            self.warn(
                about(format!("{name} could not be judged, so {fate}")).help("see what `judge verify` says"),
            );
            return Ok(own);
        }
        if let Err(amiss) = solution.meets(self.problem, judgement) {
            return Err(about(format!("{name}: {amiss}")).help(ONLY_SOUND));
        }
        let label = self.earned_label(solution, judgement);
        match label {
            None => self.warn(about(format!("{name} is left out, as the format has no label for it"))),
            Some(label) if own.is_some_and(|own| own != label) => {
                self.warn(about(format!(
                    "{name} is filed under {label}, which is what it earns in the package"
                )));
            }
            Some(_) => {}
        }
        Ok(label)
    }

    /// In a scoring package, whatever earns a point is accepted in part, and samples do not count.
    fn earned_label(&self, solution: &JurySolution, judgement: &Judgement) -> Option<&'static str> {
        let score = judgement.score.filter(|_| self.terms.is_scoring);
        if score.is_some_and(|score| 0.0 < score && score < judgement.max_score) {
            return Some(PARTIALLY_ACCEPTED);
        }
        let failures = judgement.tests.iter().filter(|test| test.verdict.is_failure());
        let first = failures.min_by_key(|test| self.terms.is_scoring && test.sample);
        let [wrong, slow, crashed] = FAILURES;
        match first.filter(|_| score.is_none_or(|score| score <= 0.0)).map(|test| test.verdict) {
            None => (solution.is_accepted()
                || (solution.promises.is_empty() && judgement.verdict == Verdict::Ac))
                .then_some(ACCEPTED),
            Some(Verdict::Wa) => Some(wrong),
            Some(Verdict::Tle) => Some(slow),
            Some(_) => Some(crashed),
        }
    }

    /// Gives its name under `submissions/`.
    fn add_solution(&mut self, label: &str, files: &Files) -> Result<String> {
        let mut program = self
            .prepared
            .portable_solution(files)
            .map_err(|error| error.about("the solution", &files.path))?;
        mark_entry(&mut program);
        let own = legal_name(&program.entry.file_name().unwrap_or_default().to_string_lossy());
        let is_free = |name: &String| !self.package.holds(&format!("submissions/{name}"));
        let lone = Some(format!("{label}/{own}")).filter(|name| program.files.len() == 1 && is_free(name));
        let stem =
            legal_name(&files.path.file_name().unwrap_or_default().to_string_lossy()).replace('.', "_");
        let mut folders = (1..).map(|number| format!("{label}/{stem}{}", "_".repeat(number - 1)));
        let name = lone.clone().or_else(|| folders.find(is_free)).unwrap_or_default();
        // DOMjudge finds a solution of several files by the entry of its folder.
        if lone.is_none() {
            self.package.add(ZipMember::folder(format!("submissions/{name}/")));
        }
        for (inner, bytes) in program.files {
            let path = format!("submissions/{name}");
            self.add_text(if lone.is_some() { path } else { joined(&path, &inner) }, bytes);
        }
        Ok(name)
    }
}

/// Other judges go by the files' names: a lone file starts the program, and of several the one called `main`.
fn mark_entry(program: &mut Portable) {
    let is_lone = program.files.len() == 1;
    let stem = program.entry.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name: PathBuf = match (program.language.name.as_str(), program.class.as_deref()) {
        ("java", Some(class)) if is_lone && !class.contains(['.', '$']) => format!("{class}.java").into(),
        ("java", Some("Main")) => "Main.java".into(),
        ("java", Some(class)) => {
            let call = format!("{}.main(arguments);", class.replace('$', "."));
            let main = format!(
                "public class Main {{\n    public static void main(String[] arguments) throws Throwable {{\n        {call}\n    }}\n}}\n"
            );
            program.files.entry("Main.java".into()).or_insert(main.into());
            return;
        }
        ("python" | "pypy", _) => format!("{}.py", if is_lone { &stem } else { "main" }).into(),
        _ if is_lone || program.language.links.is_some() => return,
        _ => Path::new("main").with_extension(program.entry.extension().unwrap_or_default()),
    };
    let name = program.entry.with_file_name(name);
    if !program.files.contains_key(&name)
        && let Some(bytes) = program.files.remove(&program.entry)
    {
        program.files.insert(name.clone(), bytes);
        program.entry = name;
    }
}
