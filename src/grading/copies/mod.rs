//! Finds submissions that are the same but for layout, comments and names. It changes no grade.

mod shape;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use walkdir::WalkDir;

use super::gradebook::{Gradebook, SameAs, Student};
use crate::engine::Engine;
use crate::problem::{Problem, STARTER};
use crate::support::text;
use crate::support::units::Size;

/// Fewer telling tokens of a student's own, about six lines, may well be alike by chance.
const LEAST_OWN_TOKENS: usize = 30;

/// Tokens in a row that must be another program's before any of them is taken for that program's.
const RUN: usize = 8;

/// Fewer other programs cannot show what all of a class were given.
const QUORUM: usize = 3;

const MAX_SOURCE: Size = Size::mib(16);

/// The tokens of a problem's starter code, with a blank between them.
pub fn starter(problem: &Problem, engine: &Engine) -> String {
    let mut tokens = Vec::new();
    for entry in WalkDir::new(problem.root.join(STARTER)).sort_by_file_name().into_iter().flatten() {
        tokens.extend(tokens_of(entry.path(), engine));
    }
    tokens.join(" ")
}

/// Fills in each student's `same_as`, from the sources under `out`.
pub fn find(book: &mut Gradebook, out: &Path, engine: &Engine) {
    let mut found = vec![Vec::new(); book.students.len()];
    for (index, problem) in book.problems.iter().enumerate() {
        let programs = programs(book, index, out, engine);
        let starter: Vec<&str> = problem.starter.split(' ').collect();
        let given = Given::new(&starter, &programs);
        for (tokens, authors) in programs.iter().filter(|(_, authors)| authors.len() > 1) {
            if given.own_tokens(&Vec::from_iter(tokens.split(' '))) < LEAST_OWN_TOKENS {
                continue;
            }
            for &author in authors {
                let others = authors.iter().map(|&other| &book.students[other]);
                let others =
                    others.filter(|other| !work_together(&book.students[author], other, &problem.name));
                let students: Vec<String> = others.map(|other| other.id.clone()).collect();
                if !students.is_empty() {
                    found[author].push(SameAs { problem: problem.name.clone(), students });
                }
            }
        }
    }
    for (student, same_as) in book.students.iter_mut().zip(found) {
        student.same_as = same_as;
    }
}

/// The class's different programs for one problem, as tokens with a blank between them, each with its students.
fn programs(book: &Gradebook, problem: usize, out: &Path, engine: &Engine) -> BTreeMap<String, Vec<usize>> {
    let mut programs = BTreeMap::<_, Vec<usize>>::new();
    for (index, student) in book.students.iter().enumerate() {
        let Some(submission) = student.submission(&book.problems[problem].name) else { continue };

        let mut files: Vec<String> = submission
            .files
            .iter()
            .map(|file| tokens_of(&submission.path(out, file), engine).join(" "))
            .collect();
        // Files have names too, and their order goes by those.
        files.sort();
        programs.entry(files.join(" ")).or_default().push(index);
    }
    programs
}

/// A file that is no code, or that cannot be read, has none.
fn tokens_of(path: &Path, engine: &Engine) -> Vec<String> {
    let (Some(language), Ok(source)) = (engine.languages.reading(path), text::read(path, MAX_SOURCE)) else {
        return Vec::new();
    };
    let outline = engine.builder.reader.outline(&language.dialect, source.as_bytes());
    outline.map(|outline| shape::tokens(&outline)).unwrap_or_default()
}

/// A student is their own team-mate too.
fn work_together(one: &Student, other: &Student, problem: &str) -> bool {
    let origin = |student: &Student| Some(student.submission(problem)?.files.first()?.file.clone());
    origin(one) == origin(other) || (one.team.is_some() && one.team == other.team)
}

/// What students did not write themselves: the starter code, and whatever most of the class has.
struct Given<'a> {
    starter: HashSet<&'a [&'a str]>,
    /// By a digest of a run of tokens: how many different programs have it.
    users: HashMap<u64, usize>,
    programs: usize,
}

impl<'a> Given<'a> {
    fn new(starter: &'a [&'a str], programs: &BTreeMap<String, Vec<usize>>) -> Self {
        let mut users = HashMap::new();
        // Only the runs of programs that several handed in are of interest, which keeps the map small.
        for (tokens, _) in programs.iter().filter(|(_, authors)| authors.len() > 1) {
            users.extend(runs(tokens).into_iter().map(|run| (run, 0)));
        }
        if !users.is_empty() {
            for run in programs.keys().flat_map(|tokens| runs(tokens)) {
                users.entry(run).and_modify(|count| *count += 1);
            }
        }
        Self { starter: starter.windows(RUN).collect(), users, programs: programs.len() }
    }

    fn own_tokens(&self, tokens: &[&str]) -> usize {
        let mut is_given = vec![false; tokens.len()];
        for (start, run) in tokens.windows(RUN).enumerate() {
            let others = self.users.get(&digest(run)).map_or(0, |count| count - 1);
            if self.starter.contains(run) || (others >= QUORUM && others * 2 > self.programs) {
                is_given[start..start + RUN].fill(true);
            }
        }
        tokens.iter().zip(is_given).filter(|(token, is_given)| !is_given && shape::is_telling(token)).count()
    }
}

fn runs(tokens: &str) -> HashSet<u64> {
    Vec::from_iter(tokens.split(' ')).windows(RUN).map(digest).collect()
}

fn digest(run: &[&str]) -> u64 {
    std::hash::BuildHasher::hash_one(
        &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(),
        run,
    )
}
