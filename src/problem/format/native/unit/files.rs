//! Which of a problem's files belong to each suite, and which of those hold tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::reference;
use crate::build::{Framework, Recipe, SuiteFile};
use crate::language::Source;
use crate::problem::config::Document;
use crate::problem::format::native::manifest::Unit;
use crate::problem::secrets::{SECRET_FOLDERS, SOLUTIONS};
use crate::problem::{ExpectedVerdict, JurySolution, Parts, Role, STARTER, Secrets, folder};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::path::{file_name, is_plain, normalised, stem};
use crate::support::text::pattern;

/// How deep in a problem's folder a framework's own files are looked for.
const MAX_DEPTH: usize = 5;

/// The public suite's files, and those that only the hidden suite has.
pub fn find(
    table: &Unit,
    framework: &Framework,
    problem: &mut Parts,
    file: &Document,
) -> Result<(Vec<SuiteFile>, Vec<SuiteFile>)> {
    if let Some(name) = table.public.iter().find(|name| table.hidden.contains(name)) {
        let error = Diagnostic::new(format!("`{name}` is listed twice, as public and as hidden"));
        return Err(file.locate(error.help("list it once; hidden tests get the public files too"), &["unit"]));
    }
    let root = &problem.root;
    let mut all = listed(&table.public, "public", root, file)?;
    all.extend(listed(&table.hidden, "hidden", root, file)?);
    mark_tests(&mut all, framework, table);
    join_parts_of_reference(&all, problem);
    let root = &problem.root;
    for name in framework.recipe().map(|recipe| brought(recipe, table, root)).unwrap_or_default() {
        if all.iter().all(|known| known.name != name) {
            all.push(SuiteFile { is_public: true, ..helper(root, name) });
        }
    }
    add_headers(&mut all, problem);
    warn_of_unlisted(framework, &all, problem, file)?;
    let (public, hidden): (Vec<_>, Vec<_>) = all.into_iter().partition(|file| file.is_public);
    list_roles(table, &public, &hidden, problem);
    let (public, mut hidden) = sort_out(public, hidden, framework, problem);
    hidden.iter_mut().for_each(|file| file.is_public = false);
    if !framework.has_tests_in_solution() {
        check_names(&public, &hidden, file)?;
    }
    Ok((public, hidden))
}

/// A header that a suite includes belongs to it, whether or not it is listed. One that the reference includes too
/// is public, since a solution cannot do without it.
fn add_headers(files: &mut Vec<SuiteFile>, problem: &Parts) {
    let root = &problem.root;
    let is_references = |header: &Path| {
        let reference = reference(problem).and_then(Source::path).into_iter();
        let mut sources =
            reference.flat_map(|path| [vec![path.to_owned()], folder::files_under(path)].concat());
        sources.any(|path| {
            std::fs::read(path).is_ok_and(|text| text.contains_str(format!("{}\"", file_name(header))))
        })
    };
    let mut index = 0;
    while let Some(file) = files.get(index).cloned() {
        let text = file.read().unwrap_or_default();
        for found in pattern!(r#"(?m)^\s*#\s*include\s*"([^"]+\.h\w*)""#).captures_iter(&text.to_str_lossy())
        {
            let places = [
                normalised(&file.name.with_file_name(&found[1])),
                found[1].into(),
                Path::new("include").join(&found[1]),
            ];
            let Some(name) = places.into_iter().find(|name| is_plain(name) && root.join(name).is_file())
            else {
                continue;
            };
            if files.iter().all(|known| known.name != name) {
                files.push(SuiteFile {
                    is_public: file.is_public || is_references(&name),
                    ..helper(root, name)
                });
            }
        }
        index += 1;
    }
}

/// Loose files in `solutions/accepted/` are solutions of their own, unless they or the tests use more than one.
fn join_parts_of_reference(suite: &[SuiteFile], problem: &mut Parts) {
    let jury = &mut problem.jury;
    let accepted = jury.solutions.iter().filter(|solution| solution.label == "accepted");
    let files = Vec::from_iter(accepted.filter_map(|solution| solution.source.path()));
    if jury.reference.is_some() || files.len() < 2 || files.iter().any(|file| file.is_dir()) {
        return;
    }
    // Two solutions of one task may well have each other's names among their variables, but not in such lines.
    let used_by = |user: &Path| {
        let text = std::fs::read(user).unwrap_or_default().to_str_lossy().into_owned();
        let uses =
            pattern!(r"(?m)^.*\b(?:import|include|require|mod|new|extends|implements|throws|source)\b.*");
        let words = uses.find_iter(&text).flat_map(|line| pattern!(r"[\w-]+").find_iter(line.as_str()));
        let words: HashSet<&str> = words.map(|word| word.as_str()).collect();
        Vec::from_iter(files.iter().map(|file| stem(file)).filter(|name| words.contains(name)))
    };
    let tested: HashSet<&str> = suite.iter().flat_map(|file| used_by(&file.path)).collect();
    if tested.len() > 1 || files.iter().any(|file| used_by(file).iter().any(|name| *name != stem(file))) {
        let whole = Source::at(files[0].with_file_name(""));
        jury.solutions.retain(|solution| solution.label != "accepted");
        jury.solutions.insert(
            0,
            JurySolution::new(
                "accepted".into(),
                whole,
                "accepted",
                Vec::from_iter(ExpectedVerdict::of_label("accepted")),
            ),
        );
    }
}

fn helper(root: &Path, name: PathBuf) -> SuiteFile {
    SuiteFile { path: root.join(&name), name, holds_tests: false, is_public: false, content: None }
}

/// The files that the list under `key` names, and the `conftest.py` files that pytest would find for them.
fn listed(list: &[String], key: &str, root: &Path, file: &Document) -> Result<Vec<SuiteFile>> {
    let mut names: Vec<PathBuf> = Vec::new();
    for (index, text) in list.iter().enumerate() {
        let name =
            plain_name(text, root).map_err(|error| file.locate(error, &["unit", key, &index.to_string()]))?;
        let walk = WalkDir::new(root.join(&name)).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !folder::is_ignored(entry.file_name())) {
            let entry = entry.context("read the unit tests", root.join(&name))?;
            if entry.file_type().is_file() {
                names.extend(entry.path().strip_prefix(root).map(Path::to_owned));
            }
        }
        for above in name.ancestors().skip(1) {
            let is_package = |name: &PathBuf| name.ends_with("conftest.py") || above != Path::new("");
            let plumbing = ["conftest.py", "__init__.py"].map(|name| above.join(name)).into_iter();
            names.extend(plumbing.filter(|name| is_package(name) && root.join(name).is_file()));
        }
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    Ok(names.into_iter().map(|name| SuiteFile { is_public: key == "public", ..helper(root, name) }).collect())
}

fn mark_tests(files: &mut [SuiteFile], framework: &Framework, table: &Unit) {
    let text_of = |file: &SuiteFile| file.read().unwrap_or_default().to_str_lossy().into_owned();
    let is_text = |file: &SuiteFile| {
        file.name.extension().is_some_and(|it| ["txt", "rst", "md"].iter().any(|text| it == *text))
    };
    let mut holds_tests = Vec::new();
    for file in files.iter() {
        let may = framework.may_hold_tests(&file.name);
        holds_tests.push(match framework {
            Framework::Command(recipe) if recipe.tests.is_some() => {
                may && !recipe.declared_tests(&text_of(file)).is_empty()
            }
            Framework::Command(_) => is_commands_test(file, files, table),
            // A helper has examples of its own.
            Framework::Doctest => {
                let imports = |other: &SuiteFile| {
                    let text = text_of(other);
                    let mut imported = pattern!(r"\b(?:from|import) (\w+)").captures_iter(&text);
                    other.name.file_name() != file.name.file_name()
                        && imported.any(|found| found[1] == *stem(&file.name))
                };
                let is_helper =
                    files.iter().filter(|other| framework.may_hold_tests(&other.name)).any(imports);
                (may || is_text(file)) && text_of(file).contains(">>>") && !is_helper
            }
            _ => may,
        });
    }
    for (file, holds_tests) in files.iter_mut().zip(holds_tests) {
        file.holds_tests = holds_tests;
    }
}

/// Those with `test` or `spec` in their names. If there are none, all that the command does not name itself.
fn is_commands_test(file: &SuiteFile, all: &[SuiteFile], table: &Unit) -> bool {
    let is_free = |file: &SuiteFile| {
        !table.command.as_ref().is_some_and(|line| line.contains("{tests}"))
            || !words_of(table).any(|word| folder::inner_path(word).as_ref() == Some(&file.name))
    };
    let is_named =
        |file: &SuiteFile| is_free(file) && pattern!("(?i)test|spec").is_match(file_name(&file.name));
    let mut namesakes = all.iter().filter(|other| other.is_public == file.is_public);
    is_named(file)
        || (is_free(file) && !namesakes.any(is_named) && (!file.is_public || !all.iter().any(is_named)))
}

fn words_of(table: &Unit) -> impl Iterator<Item = &str> {
    let lines = table.command.iter().chain(&table.single);
    lines.flat_map(|line| pattern!(r"[\w./-]+").find_iter(line)).map(|word| word.as_str())
}

/// What a framework needs without being listed: its own files, its settings, and the files that a command names.
fn brought(recipe: &Recipe, table: &Unit, root: &Path) -> Vec<PathBuf> {
    let mut names: Vec<PathBuf> = words_of(table).filter_map(folder::inner_path).collect();
    let is_searched = |entry: &walkdir::DirEntry| {
        let skipped = [SOLUTIONS, STARTER, "target"].into_iter().chain(recipe.installed.as_deref());
        entry.depth() == 0
            || !entry.file_type().is_dir()
            || !skipped.into_iter().any(|name| entry.file_name() == name)
    };
    for entry in WalkDir::new(root)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_searched)
        .flatten()
    {
        let Ok(name) = entry.path().strip_prefix(root) else { continue };
        let is_new = names.iter().all(|known| known.file_name() != name.file_name());
        if (recipe.is_brought(name) && is_new)
            || name.iter().next().is_some_and(|top| recipe.is_setting(top.as_ref()))
        {
            names.push(name.to_owned());
        }
    }
    names.retain(|name| root.join(name).is_file());
    names
}

/// Tells the list of secrets what the table says.
fn list_roles(table: &Unit, public: &[SuiteFile], hidden: &[SuiteFile], problem: &mut Parts) {
    let root = &problem.root;
    let mut listed = Vec::new();
    for (names, role) in [(&table.hidden, Role::Hidden), (&table.public, Role::Shown)] {
        let names = names.iter().filter_map(|text| folder::inner_path(text));
        listed.extend(names.map(|name| (root.join(name), role)));
    }
    for file in public {
        let is_secret = |above: &&Path| SECRET_FOLDERS.iter().any(|name| above.ends_with(name));
        listed.extend(file.name.ancestors().skip(1).find(is_secret).map(|it| (root.join(it), Role::Hidden)));
    }
    // A link among the hidden files makes a secret of what it leads to.
    let links = hidden.iter().filter(|file| file.path.is_symlink());
    listed.extend(links.map(|file| (file.path.clone(), Role::Hidden)));
    // In a folder that is the reference as a whole, only its name tells a test from the solution.
    let project = reference(problem).and_then(Source::path).filter(|path| path.is_dir());
    let mut tests = Vec::new();
    for file in public.iter().chain(hidden) {
        let inner = project.and_then(|project| file.path.strip_prefix(project).ok());
        if inner.is_some_and(|inner| inner.to_string_lossy().to_lowercase().contains("test")) {
            let holders = listed.iter().rev().filter(|(path, _)| file.path.starts_with(path));
            let role = holders.max_by_key(|(path, _)| path.iter().count()).map_or(Role::Shown, |it| it.1);
            tests.push((file.path.clone(), role));
        }
    }
    listed.extend(tests);
    problem.origin.secrets.extend(hidden.iter().map(|file| file.path.clone()));
    problem.origin.listed = listed;
}

/// The files of each suite. A hidden file is hidden wherever it is listed, and no suite gets a solution or an answer.
fn sort_out(
    mut public: Vec<SuiteFile>,
    mut hidden: Vec<SuiteFile>,
    framework: &Framework,
    problem: &Parts,
) -> (Vec<SuiteFile>, Vec<SuiteFile>) {
    let secrets = Secrets::of(problem);
    hidden.extend(public.extract_if(.., |file| secrets.secret(&file.path) == Some(Role::Hidden)));
    // Only the tests are ever taken from such a file.
    let has_only_tests = |file: &SuiteFile| framework.has_tests_in_solution() && file.holds_tests;
    public.retain(|file| secrets.secret(&file.path).is_none() || has_only_tests(file));
    // Hidden tests may use a tool or an input, where the table names that very file.
    let is_named = |file: &SuiteFile| problem.origin.listed.contains(&(file.path.clone(), Role::Hidden));
    let mut seen: HashSet<PathBuf> = public.iter().map(|file| file.name.clone()).collect();
    hidden.retain(|file| match secrets.secret(&file.path) {
        Some(Role::Solution | Role::Answer) => has_only_tests(file),
        Some(Role::Input | Role::Judge | Role::Tool) if !is_named(file) || file.path.is_symlink() => false,
        _ => seen.insert(file.name.clone()),
    });
    (public, hidden)
}

fn plain_name(text: &str, root: &Path) -> Result<PathBuf> {
    let Some(name) = folder::inner_path(text) else {
        let error = Diagnostic::new(format!("`{text}` is not inside the problem's folder"));
        return Err(error.help("give the path of a file or a folder from there"));
    };
    let path = root.join(&name);
    if !path.exists() {
        let near = folder::list(path.parent().unwrap_or(root)).unwrap_or_default();
        let error =
            Diagnostic::new(format!("`{text}` is not there")).help("give its path from the problem's folder");
        return Err(
            error.suggest(&folder::name_of(&path), near.iter().take(20).map(|entry| entry.name.as_str()))
        );
    }
    Ok(name)
}

/// A file of tests that is not listed would leave the grades to the others, unnoticed.
fn warn_of_unlisted(
    framework: &Framework,
    listed: &[SuiteFile],
    problem: &mut Parts,
    file: &Document,
) -> Result<()> {
    for entry in folder::list(&problem.root)? {
        let is_test = entry.name.to_lowercase().contains("test") && framework.may_hold_tests(&entry.path);
        let is_reference = reference(problem).and_then(Source::path) == Some(&entry.path);
        if is_test && !is_reference && listed.iter().all(|tests| tests.path != entry.path) {
            let warning = Diagnostic::new(format!("`{}` is not listed, so its tests do not run", entry.name));
            problem
                .diagnostics
                .warnings
                .push(file.locate(warning.help("add it to `public` or `hidden`"), &["unit"]));
        }
    }
    Ok(())
}

/// A test is named after its file, without the folder.
fn check_names(public: &[SuiteFile], hidden: &[SuiteFile], file: &Document) -> Result<()> {
    let mut seen = HashSet::new();
    for tests in public.iter().chain(hidden).filter(|file| file.holds_tests) {
        if !seen.insert(tests.name.file_name()) {
            let error = Diagnostic::new(format!("`{}` is listed twice", folder::name_of(&tests.name)));
            return Err(
                file.locate(error.help("list it once, or give the two files different names"), &["unit"])
            );
        }
    }
    Ok(())
}
