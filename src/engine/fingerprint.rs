//! Names a result by all that could change it, so that a stored one is found again only while it holds.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt;

use super::{PreparedProblem, case};
use crate::build::Program;
use crate::build::language::{Language, Source};
use crate::problem::{Grader, Rule};
use crate::support::diagnostic::{Context, Result};

/// The digests that are worked out once for a problem.
pub struct Digests {
    tests: Vec<OnceLock<Result<String>>>,
    /// By language.
    installed: Mutex<HashMap<String, String>>,
}

impl Digests {
    pub fn new(tests: usize) -> Self {
        Self { tests: vec![OnceLock::new(); tests], installed: Mutex::default() }
    }
}

/// The names of one program's results on one test.
pub struct Keys {
    pub pass: String,
    /// Installing a library can mend a failure, so its name changes with what is installed, too.
    pub failure: String,
    /// Of what the sanitizers made of the failure.
    pub explanation: String,
}

impl PreparedProblem<'_> {
    /// `None` when the test cannot be read.
    pub(super) fn keys(&self, program: &Program, index: usize) -> Option<Keys> {
        let (test, limit) = (self.test_digest(index).ok()?, self.time_limit.mul_f64(program.time_factor()));
        let judges: Vec<_> =
            self.checkers.iter().chain(&self.interactor).map(|it| (&it.0.key, it.1)).collect();
        let pass = format!("{} {test} {limit:?} {judges:?}", program.key);
        let installed = program.language.as_ref().map(|language| self.installed(language));
        let failure = format!("{pass} {installed:?}");
        Some(Keys { explanation: format!("{failure} explained"), pass, failure })
    }

    /// The name of a compiler's refusal of `source`. `None` unless the source lies alone in a folder of its own,
    /// since a build may draw on the files beside it.
    pub(super) fn refusal_key(&self, source: &Source) -> Option<String> {
        let Source::Files(files) = source else { return None };
        let folder = if files.path.is_dir() { &files.path } else { files.path.parent()? };
        let is_alone = folder == files.path || folder.read_dir().ok()?.nth(1).is_none();
        if !is_alone || files.language.is_some() || !files.extras.is_empty() {
            return None;
        }
        let paths = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        let languages = paths.filter_map(|it| self.engine.builder.languages.for_file(it.path()));
        let toolchains: String = languages.map(|language| self.installed(language)).collect();
        Some(format!("{} {:?} {toolchains} {}", content(folder).ok()?, files.entry, self.includes().ok()?))
    }

    /// Changes with the tests, the limits or the scoring, and is the same on every machine and in every folder.
    pub fn digest(&self) -> Result<String> {
        let problem = self.problem;
        let mut parts = vec![format!("{:?} {:?} {}", self.time_limit, problem.function, self.includes()?)];
        for (index, test) in problem.tests.iter().enumerate() {
            parts.push(format!("{} {} {}", self.test_digest(index)?, test.group, test.points));
        }
        for judge in problem.checkers.iter().chain(&problem.interactor) {
            parts.push(format!("{} {:?}", source_digest(&judge.source)?, judge.protocol));
        }
        let mut scoring = problem.scoring.clone();
        for group in &mut scoring.groups {
            if let Rule::Graded { grader: Grader::Custom { source, .. }, .. } = &mut group.rule {
                *source = Source::at(source_digest(source)?);
            }
        }
        parts.push(format!("{scoring:?}"));
        let languages = self.engine.builder.languages.all().iter();
        parts.extend(languages.map(|it| format!("{:?}", (&it.compile, &it.run, it.time_factor))));
        Ok(hash(&parts.join("\n")))
    }

    fn test_digest(&self, index: usize) -> Result<&str> {
        let (problem, test) = (self.problem, &self.problem.tests[index]);
        let digest = self.digests.tests[index].get_or_init(|| {
            // The test's points matter only where a checker can award some of them.
            let scale =
                problem.judges_by_program().then(|| (test.points, problem.scoring.groups[test.group].awards));
            let rules = (&test.name, test.sample, &test.args, test.comparison, &test.checker_args, scale);
            let limits = (problem.wall_limit, problem.memory_limit, problem.output_limit, problem.passes);
            // A fixed wall limit is stretched by how the time limit in force relates to the problem's own.
            let base = problem.wall_limit.map(|_| problem.time_limit);
            let streams = (problem.binary, &problem.input_file, &problem.output_file);
            Ok(hash(&format!("{} {rules:?} {limits:?} {base:?} {streams:?}", case::digest(test)?)))
        });
        digest.as_deref().map_err(Clone::clone)
    }

    /// Of all that the problem adds to a build.
    fn includes(&self) -> Result<String> {
        let folders = self.problem.includes.iter().map(|(name, folder)| Ok(content(folder)? + name));
        Ok(format!("{} {:?}", folders.collect::<Result<String>>()?, self.problem.function))
    }

    /// Changes with a language's definition and its tools, and when a library is installed or removed.
    fn installed(&self, language: &Language) -> String {
        let mut known = self.digests.installed.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || {
            let tools = self.engine.builder.tools(language).unwrap_or_default();
            let own = tools.iter().flat_map(|tool| tool.needs.clone()).chain(language.exposed());
            let prefixes: BTreeSet<_> = own.chain(["/usr", "/usr/local"].map(PathBuf::from)).collect();
            let stamps: Vec<_> = tools.iter().map(|tool| &tool.stamp).collect();
            let changes: Vec<_> = prefixes.iter().map(|prefix| library_stamps(prefix)).collect();
            hash(&format!("{language:?} {stamps:?} {changes:?}"))
        };
        known.entry(language.name.clone()).or_insert_with(find).clone()
    }
}

/// When each folder last changed that a library may come into: none lies deeper than `lib/python3/site-packages`.
fn library_stamps(prefix: &Path) -> BTreeSet<(i64, i64)> {
    let parts = [("", 0), ("include", 2), ("lib", 2), ("lib64", 2), ("share", 1)];
    let entries =
        parts.into_iter().flat_map(|(part, depth)| WalkDir::new(prefix.join(part)).max_depth(depth));
    // Python writes its caches whenever it runs.
    let folders = entries.flatten().filter(|it| !it.file_type().is_file() && it.file_name() != "__pycache__");
    folders.filter_map(|it| it.metadata().ok()).map(|it| (it.ctime(), it.ctime_nsec())).collect()
}

fn source_digest(source: &Source) -> Result<String> {
    match source {
        Source::Files(files) => files.extras.iter().chain([&files.path]).map(|path| content(path)).collect(),
        other => Ok(format!("{other:?}")),
    }
}

/// Of a file's bytes, or of the names and bytes of the files in a folder.
fn content(root: &Path) -> Result<String> {
    let mut all = blake3::Hasher::new();
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten();
    for path in entries.filter(|it| it.file_type().is_file()).map(|it| it.into_path()) {
        let bytes = File::open(&path).and_then(|it| Ok(blake3::Hasher::new().update_reader(it)?.finalize()));
        all.update(path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes());
        all.update(bytes.context("read the file", &path)?.as_bytes());
    }
    Ok(all.finalize().to_hex().to_string())
}

fn hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
