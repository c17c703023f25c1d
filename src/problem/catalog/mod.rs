//! Decides which problems the user means, so that only those are loaded.

mod bundled;
mod contest;
mod load;
mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use load::tell_apart;
use search::Search;

use super::format::{self, cph};
use super::{Group, Parts, Problem, Scoring, folder};
use crate::problem::builtin;
use crate::problem::config::{self, Settings, Workspace};
use crate::support::archive::{self, is_archive};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::text::escape_line;

/// How far below a folder or an archive that the user named its problems may lie.
const DEPTH: usize = 3;

/// How many problems an error offers.
const CHOICES: usize = 12;

#[derive(Clone, Debug)]
pub struct Catalog {
    workspace: Workspace,
    flags: Settings,
    here: PathBuf,
    cache: PathBuf,
    /// Found once, however many solutions look for their problems.
    around: OnceLock<Result<Vec<Location>>>,
}

pub struct Selection {
    /// A broken problem does not keep the others from being judged.
    pub problems: Vec<Result<Problem>>,
    /// Nothing was named and nothing is around, so these are the bundled problems.
    pub bundled_fallback: bool,
}

/// When the current folder becomes a problem, for a solution that has none.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Never,
    /// For a command that writes tests, which must not land beside the problems that they may be meant for.
    IfNoneAround,
    Always,
}

/// Where a problem is, before it is loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Location {
    Folder(PathBuf),
    /// An archive, and the folder in it that is wanted: empty for all that it holds.
    Archive(PathBuf, PathBuf),
    Bundled(String),
    /// The file in which cph keeps the tests of one solution.
    Cph(PathBuf),
}

impl Location {
    fn at(path: PathBuf) -> Self {
        if path.is_dir() { Self::Folder(path) } else { Self::Archive(path, PathBuf::new()) }
    }

    fn name(&self) -> String {
        match self {
            Self::Folder(path) => folder::name_of(path),
            Self::Archive(path, _) => {
                format::short_name(archive::stem(&folder::name_of(path)).unwrap_or_default()).to_owned()
            }
            Self::Bundled(name) => name.clone(),
            Self::Cph(file) => cph::name(file),
        }
    }
}

impl Catalog {
    pub fn new(workspace: &Workspace, flags: Settings, here: &Path, cache: &Path) -> Self {
        let here = here.real().unwrap_or_else(|_| here.to_owned());
        Self { workspace: workspace.clone(), flags, here, cache: cache.to_owned(), around: OnceLock::new() }
    }

    /// The problems for these values of `-p`. With none: the current one, else all around, else the bundled ones.
    pub fn select(&self, wanted: &[String]) -> Result<Selection> {
        self.flags.check()?;
        let mut places = Vec::new();
        for value in wanted {
            places.extend(self.resolve(value)?);
        }
        if wanted.is_empty() {
            places = self.enclosing(&self.here).map_or_else(|| self.around(), |place| Ok(vec![place]))?;
        }
        let bundled_fallback = places.is_empty();
        if bundled_fallback && self.workspace.root.is_some() {
            let error = Diagnostic::new("this workspace has no problems").at(&self.workspace.problems);
            return Err(error.help("start one with `judge new NAME`, or set `problems` in judge.toml"));
        } else if bundled_fallback {
            places = bundled_places();
        }
        let mut seen = HashSet::new();
        places.retain(|place| seen.insert(place.clone()));
        let mut loaded: Vec<_> = places.iter().flat_map(|place| self.load(place)).collect();
        tell_apart(&mut loaded);
        let problems = loaded.into_iter().map(|parts| parts.map(Parts::build)).collect();
        Ok(Selection { problems, bundled_fallback })
    }

    /// The problem for a solution that came with no `-p`. A command has no path.
    pub fn for_solution(&self, solution: Option<&Path>, fallback: Fallback) -> Result<Problem> {
        self.flags.check()?;
        let solution = solution.map(|path| self.absolute(path));
        let around = self.around()?;
        let place = self.place_for(solution.as_deref(), &around);
        let mut problems = place.as_ref().map(|place| self.load(place)).unwrap_or_default();
        let choices: Vec<String> = match problems.len() {
            // A command that needs no tests is not held up by those of an editor.
            1 if fallback == Fallback::Always
                && problems[0].is_err()
                && matches!(place, Some(Location::Cph(_))) =>
            {
                return Ok(self.current_folder());
            }
            1 => {
                let mut problem = problems.remove(0)?;
                if let Some(solution) = &solution {
                    contest::narrow(&mut problem, solution);
                }
                return Ok(problem.build());
            }
            _ if fallback == Fallback::Always => return Ok(self.current_folder()),
            0 if around.is_empty() && fallback == Fallback::IfNoneAround => return Ok(self.current_folder()),
            0 if around.is_empty() => return Err(no_tests(solution.as_deref())),
            0 => around.iter().map(|place| self.address(place)).collect(),
            _ => problems.into_iter().flatten().map(|problem| problem.origin.address).collect(),
        };
        let error = match &solution {
            Some(path) => Diagnostic::new(
                "cannot tell which problem this solution is for, and it has no tests beside it",
            )
            .at(path),
            None => Diagnostic::new("cannot tell which problem this command is for"),
        };
        let more = if choices.len() > CHOICES { ", and more that `judge list` shows" } else { "" };
        Err(error
            .help(format!("name one with -p: {}{more}", choices[..choices.len().min(CHOICES)].join(", "))))
    }

    /// The place that a solution's name or folder points to. The surer signs come first.
    fn place_for(&self, solution: Option<&Path>, around: &[Location]) -> Option<Location> {
        let Some((path, parent)) = solution.and_then(|path| Some((path, path.parent()?))) else {
            return self.enclosing(&self.here).or_else(|| only(around));
        };
        let stem = folder::name_of(&if path.is_dir() { path.to_owned() } else { path.with_extension("") });
        let names = [stem.clone(), folder::name_of(parent)];
        let holder = self.enclosing(parent);
        let found = only_one_named(around, &names).or_else(|| only_one_named(holder.as_slice(), &names));
        let found = found.or_else(|| self.enclosing(&self.here)).or(holder);
        // An editor's tests are for this very file, where pairs may be anyone's. A whole problem has more than those.
        let is_whole = matches!(&found, Some(Location::Folder(folder)) if format::is_marked(folder));
        if !is_whole && let Some(file) = cph::find(path) {
            return Some(Location::Cph(file));
        } else if found.is_some() {
            return found;
        }
        // A solution finds what it would find from its own folder.
        let mut beside = Vec::new();
        if parent != self.here {
            beside.extend(Search::brief().problems(parent, 1).into_iter().map(Location::at));
        }
        only_one_named(&beside, &names)
            .or_else(|| lettered(&beside, &stem))
            .or_else(|| lettered(around, &stem))
            .or_else(|| only_one_named(&bundled_places(), &names))
            .or_else(|| only(&beside))
            .or_else(|| only(around))
    }

    /// The current folder as a problem that has no tests yet.
    fn current_folder(&self) -> Problem {
        let mut parts = Parts::new(&self.here, &self.flags.over(&self.workspace.defaults));
        parts.origin.new_tests = Some(self.here.join("tests"));
        parts.scoring = Scoring::new(Group::default());
        parts.build()
    }

    /// The workspace's folder of problems, if it has one.
    fn collection(&self) -> Option<&Path> {
        let Workspace { root, problems, .. } = &self.workspace;
        root.as_ref().filter(|root| *root != problems && problems.is_dir()).map(|_| problems.as_path())
    }

    fn around(&self) -> Result<Vec<Location>> {
        self.around.get_or_init(|| self.look_around()).clone()
    }

    fn look_around(&self) -> Result<Vec<Location>> {
        let paths = match (self.collection(), &self.workspace.root) {
            (Some(collection), _) if format::is_marked(collection) => vec![collection.to_owned()],
            (Some(collection), _) => search::members(collection)?,
            (None, Some(root)) => Search::thorough().problems(root, 1),
            (None, None) => match Search::brief().problems(&self.here.join("problems"), 1) {
                paths if paths.is_empty() => Search::brief().problems(&self.here, 1),
                paths => paths,
            },
        };
        Ok(paths.into_iter().map(Location::at).collect())
    }

    fn enclosing(&self, folder: &Path) -> Option<Location> {
        let root = self.workspace.root.as_deref().filter(|root| folder.starts_with(root));
        let found = match self.collection().map(|collection| (collection, folder.strip_prefix(collection))) {
            Some((collection, Ok(inner))) => {
                let members = search::member(&collection.join(inner.components().next()?));
                members.into_iter().find(|member| folder.starts_with(member))
            }
            // The workspace's own tests/ does not make it a problem.
            Some(_) => Search::brief().enclosing(folder, root).filter(|found| Some(&**found) != root),
            None => Search::brief().enclosing(folder, root),
        };
        found.map(Location::Folder)
    }

    fn resolve(&self, value: &str) -> Result<Vec<Location>> {
        let is_name = !value.contains(std::path::is_separator) && !matches!(value, "" | "." | "..");
        if let Some(member) = self.collection().map(|collection| collection.join(value))
            && is_name
            && member.is_dir()
        {
            return Ok(search::member(&member).into_iter().map(Location::Folder).collect());
        }
        let path = self.absolute(Path::new(value));
        let at_path = if value.is_empty() { Vec::new() } else { self.at_path(&path)? };
        if !at_path.is_empty() {
            return Ok(at_path);
        }
        let bundled = bundled_places();
        // Naming a bundled problem should not cost a look around a home folder.
        let is_shadowed = self.workspace.root.is_some() || self.here.join("problems").join(value).exists();
        if !is_shadowed && bundled.iter().any(|place| place.name() == value) {
            return Ok(vec![Location::Bundled(value.to_owned())]);
        }
        let around = self.around()?;
        if let Some(places) =
            [named(&around, value), named(&bundled, value)].into_iter().find(|places| !places.is_empty())
            && is_name
        {
            return Ok(places);
        }
        if path.is_dir() && !value.is_empty() {
            return Ok(vec![Location::Folder(path)]);
        } else if path.is_file() {
            let error = Diagnostic::new("this file is not a problem").at(&path);
            return Err(error.help("give -p a problem's name, its folder or a zip of it"));
        }
        let mut names: Vec<String> = around.iter().chain(&bundled).map(Location::name).collect();
        names.sort();
        names.dedup();
        let error = Diagnostic::new(format!("there is no problem `{}`", escape_line(value)));
        Err(error.suggest(value, names.iter().map(String::as_str)))
    }

    fn at_path(&self, path: &Path) -> Result<Vec<Location>> {
        if cph::is_problem(path) {
            return Ok(vec![Location::Cph(path.to_owned())]);
        } else if !path.is_dir() {
            let archive = path.ancestors().find(|above| above.is_file()).filter(|file| is_archive(file));
            let place = |file: &Path| {
                Some(Location::Archive(file.to_owned(), path.strip_prefix(file).ok()?.to_owned()))
            };
            return Ok(archive.and_then(place).into_iter().collect());
        }
        // Apart from their problem, its tests would be judged without its limits and its checker.
        let is_tests = matches!(&*folder::name_of(path), "tests" | "data") && !format::is_marked(path);
        if let Some(problem) = path.parent().filter(|above| is_tests && format::is_marked(above)) {
            return Ok(vec![Location::Folder(problem.to_owned())]);
        }
        let other = path.join(config::FILE_NAME).is_file().then(|| Workspace::find(path)).transpose()?;
        let collection =
            other.map(|other| other.problems).filter(|problems| problems != path && problems.is_dir());
        let collection = collection.as_deref().or(self.collection().filter(|own| *own == path));
        let mut paths = match collection {
            Some(collection) if !format::is_marked(path) => search::members(collection)?,
            _ if self.collection().is_some_and(|own| Some(own) == path.parent()) => search::member(path),
            _ => {
                // A folder that cannot be read may be a problem, and loading it as one gives the error.
                let mut search = Search::thorough();
                [search.problems(path, DEPTH), search.unreadable].concat()
            }
        };
        if collection.is_none() && paths != [path] {
            let files = folder::list(path)?.into_iter().filter(|entry| !entry.is_folder);
            paths.extend(files.map(|entry| entry.path).filter(|file| search::is_lone_archive(file)));
        }
        Ok(paths.into_iter().map(Location::at).collect())
    }

    /// Keeps the last name as it was typed, even if that is a link.
    fn absolute(&self, path: &Path) -> PathBuf {
        let path: PathBuf = self.here.join(path).components().collect();
        let real = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => parent.real().map(|parent| parent.join(name)),
            _ => path.real(),
        };
        real.unwrap_or(path)
    }
}

fn no_tests(solution: Option<&Path>) -> Diagnostic {
    let error = match solution {
        Some(path) => Diagnostic::new("found no tests for this solution").at(path),
        None => Diagnostic::new("found no tests for this command"),
    };
    error.help("put a pair such as 1.in and 1.out beside it, or name a problem with -p")
}

fn only(places: &[Location]) -> Option<Location> {
    places.first().filter(|_| places.len() == 1).cloned()
}

fn bundled_places() -> Vec<Location> {
    builtin::names().map(|name| Location::Bundled(name.to_owned())).collect()
}

/// The places with this very name or, failing that, with this name but for case, `-` and `_`.
fn named(places: &[Location], name: &str) -> Vec<Location> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let has_exact = places.iter().any(|place| place.name() == name);
    let fits = |place: &&Location| {
        if has_exact { place.name() == name } else { plain(&place.name()) == plain(name) }
    };
    places.iter().filter(fits).cloned().collect()
}

/// The place for the first of the names that fits exactly one.
fn only_one_named(places: &[Location], names: &[String]) -> Option<Location> {
    for name in names {
        if let [only] = &named(places, name)[..] {
            return Some(only.clone());
        }
    }
    None
}

/// The one place whose first word is this name, as `judge listen` makes `a-sum-of-array` of problem A.
fn lettered(places: &[Location], name: &str) -> Option<Location> {
    let fits = |place: &&Location| {
        place.name().split_once(['-', '_']).is_some_and(|(first, _)| first.eq_ignore_ascii_case(name))
    };
    let mut fitting = places.iter().filter(fits);
    fitting.next().filter(|_| fitting.next().is_none()).cloned()
}
