//! Decides which files of an attempt are the solution to a problem. What is in doubt is flagged, never guessed.

use super::item::Content;
use super::mend::{Code, Piece};
use super::name::{self, file_name, folder, is_under, split_extension, stem};
use crate::support::archive;

/// Extensions of the languages whose programs start at `main`. In the others, any file can be run.
const WITH_MAIN: [&str; 11] = ["c", "cc", "cpp", "cxx", "c++", "cs", "d", "go", "java", "kt", "rs"];
/// In these, files use one another with no import, and several may have a `main`.
const WITH_CLASSES: [&str; 3] = ["cs", "java", "kt"];

#[derive(Debug, PartialEq)]
pub enum Choice {
    /// Indices of pieces. The first is the entry, if there is one.
    Files {
        files: Vec<usize>,
        has_entry: bool,
    },
    /// Any of these could be meant.
    Ambiguous(Vec<usize>),
    /// This one may hold the solution.
    Unreadable(usize),
    /// These are source files, but named after no problem.
    Unnamed(Vec<usize>),
    /// This was handed in instead.
    NoSource(usize),
    Nothing,
}

/// A source file or a header, with what tells how it relates to the others.
struct Unit<'a> {
    index: usize,
    code: &'a Code,
    /// Without comments.
    text: String,
    /// The lines that import or include.
    imports: String,
    /// The same for all versions of one file.
    family: String,
    needs_main: bool,
    has_classes: bool,
    has_main: bool,
    problem: Option<usize>,
}

pub struct Attempt<'a> {
    pieces: &'a [Piece],
    problems: &'a [&'a str],
    units: Vec<Unit<'a>>,
    /// For each unit, the units that it uses.
    uses: Vec<Vec<usize>>,
}

impl<'a> Unit<'a> {
    fn new(index: usize, code: &'a Code, problems: &[&str], is_alone: bool) -> Self {
        let (stem, extension) = split_extension(&code.path);
        let is_among = |extensions: &[&str]| extensions.contains(&&*extension.to_lowercase());
        let needs_main = is_among(&WITH_MAIN);
        let mut text = code.text().into_owned();
        if needs_main && !is_alone {
            text = pattern!(r#"("(?:\\.|[^"\\\n])*")|//.*|(?s:/\*.*?\*/)"#)
                .replace_all(&text, "$1")
                .into_owned();
        }
        let import = pattern!(
            r#"^\s*(#\s*include|import|from|(pub )?(mod|use)|source)\b|\brequire\w*[ (]['"]|\} from ['"]"#
        );
        let is_import = |line: &&str| !is_alone && import.is_match(line);
        // A package's own file goes by its folder's name.
        let stem = if is_package(&code.path) { file_name(folder(&code.path)) } else { stem };
        let main = pattern!(
            r"(?m)(^|\b(int|int32_t|signed|auto|void|fn|fun|func)\s+)main\s*\(|\b(void|int|Task)\s+Main\s*\("
        );
        Self {
            index,
            code,
            imports: text.lines().filter(is_import).collect::<Vec<_>>().join("\n"),
            family: name::without_copy_mark(stem).to_owned() + "." + extension,
            needs_main,
            has_classes: is_among(&WITH_CLASSES),
            has_main: needs_main && !is_alone && main.is_match(&text),
            problem: problem_of(&code.path, problems),
            text,
        }
    }

    fn uses(&self, other: &Self) -> bool {
        let name = stem(&other.family);
        let is_named_in = |text: &str| has_word(text, name) || has_word(text, stem(&other.code.path));
        let are_kin = self.code.language.is_none()
            || other.code.language.is_none()
            || self.code.language == other.code.language;
        if self.family == other.family || !are_kin {
            false
        } else if self.has_classes {
            is_named_in(&self.text) && !has_word(&self.text, &format!("class {name}"))
        } else {
            !other.has_main && is_named_in(&self.imports)
        }
    }

    fn is_unit_test(&self) -> bool {
        let path = &self.code.path;
        let is_named_so = pattern!(r"^(test_.*|.*(_test|\.test|Tests?)|conftest)$").is_match(stem(path));
        is_named_so || folder(path).split('/').any(|folder| matches!(folder, "test" | "tests"))
    }
}

impl<'a> Attempt<'a> {
    pub fn new(pieces: &'a [Piece], problems: &'a [&'a str]) -> Self {
        let codes =
            pieces.iter().enumerate().filter_map(|(index, piece)| Some((index, piece.code.as_ref()?)));
        let is_alone = codes.clone().count() == 1;
        let units: Vec<_> = codes.map(|(index, code)| Unit::new(index, code, problems, is_alone)).collect();
        let uses =
            units.iter().map(|unit| (0..units.len()).filter(|&other| unit.uses(&units[other])).collect());
        Self { pieces, problems, uses: uses.collect(), units }
    }

    /// `picks` are the pieces that the teacher chose, each with the problem that it is for.
    pub fn choose(&self, problem: usize, picks: &[(usize, usize)]) -> Choice {
        let picked_for =
            |unit: &Unit| picks.iter().find(|(piece, _)| *piece == unit.index).map(|&(_, problem)| problem);
        let all = 0..self.units.len();
        let picked: Vec<usize> =
            all.clone().filter(|&at| picked_for(&self.units[at]) == Some(problem)).collect();
        let is_meant =
            |unit: &Unit| picked_for(unit).or(unit.problem) == Some(problem) && unit.code.language.is_some();
        let mut own: Vec<usize> =
            all.filter(|&at| is_meant(&self.units[at]) || picked.contains(&at)).collect();

        self.set_aside(&mut own, &picked, |at| self.is_other_version(at, &picked));
        self.set_aside(&mut own, &picked, |at| self.units[at].text.trim().is_empty());
        let mains = own.iter().filter(|&&at| self.units[at].has_main).count();
        self.set_aside(&mut own, &picked, |at| {
            // Java courses often call the program itself `StackTest`.
            let is_program = self.units[at].has_classes && self.units[at].has_main && mains == 1;
            !is_program
                && self.units[at].is_unit_test()
                && name::problem_named(stem(&self.units[at].code.path), self.problems).is_none()
        });
        let before = own.clone();
        self.set_aside(&mut own, &picked, |at| before.iter().any(|&other| self.is_copy(at, other, &picked)));
        if own.is_empty() {
            return self.without_source(problem, picks);
        }

        let entries = self.entries(&own);
        let picked_entries: Vec<usize> = picked.iter().copied().filter(|&at| self.can_start(at)).collect();
        let choice = match (picked_entries.as_slice(), entries.as_slice()) {
            (&[entry], _) | (&[], &[entry]) => self.gather(entry, &own, &entries, &picked),
            (&[], &[]) => self.gather(*picked.first().unwrap_or(&own[0]), &own, &[], &picked),
            (&[], rivals) | (rivals, _) => Err(rivals.to_vec()),
        };
        let indices = |units: &[usize]| units.iter().map(|&at| self.units[at].index).collect();
        match choice {
            Ok(files) => Choice::Files { has_entry: self.can_start(files[0]), files: indices(&files) },
            Err(rivals) => Choice::Ambiguous(indices(&rivals)),
        }
    }

    /// Drops such files, unless they were picked or there is nothing else.
    fn set_aside(&self, own: &mut Vec<usize>, picked: &[usize], is_such: impl Fn(usize) -> bool) {
        let kept: Vec<usize> =
            own.iter().copied().filter(|&at| picked.contains(&at) || !is_such(at)).collect();
        if !kept.is_empty() {
            *own = kept;
        }
    }

    fn is_other_version(&self, at: usize, picked: &[usize]) -> bool {
        !picked.contains(&at) && picked.iter().any(|&pick| self.units[pick].family == self.units[at].family)
    }

    /// Of equal files, the one with the shortest path stands for all. Programs of several files may differ elsewhere.
    fn is_copy(&self, at: usize, of: usize, picked: &[usize]) -> bool {
        let rank = |at: usize| (!picked.contains(&at), self.units[at].code.path.len(), at);
        let used = |at: usize| self.uses[at].iter().map(|&used| &self.units[used]);
        let helpers_agree =
            used(at).all(|a| used(at).all(|b| a.family != b.family || a.code.bytes == b.code.bytes));
        rank(of) < rank(at) && self.units[at].code.bytes == self.units[of].code.bytes && helpers_agree
    }

    fn can_start(&self, at: usize) -> bool {
        let unit = &self.units[at];
        unit.has_main || (!unit.needs_main && unit.code.language.is_some() && !is_package(&unit.code.path))
    }

    /// Files with a `main`, and scripts that no other imports.
    fn entries(&self, own: &[usize]) -> Vec<usize> {
        let starts = own.iter().copied().filter(|&at| self.can_start(at));
        let is_root =
            |&at: &usize| self.units[at].has_main || !own.iter().any(|&user| self.uses[user].contains(&at));
        let roots: Vec<usize> = starts.clone().filter(is_root).collect();
        if roots.is_empty() { starts.collect() } else { roots }
    }

    /// The first file and all that goes with it, or else the files between which only the teacher can decide.
    fn gather(
        &self,
        first: usize,
        own: &[usize],
        entries: &[usize],
        picked: &[usize],
    ) -> Result<Vec<usize>, Vec<usize>> {
        let (main, path) = (&self.units[first], |at: usize| &*self.units[at].code.path);
        // The program's own folder is the widest that holds no rival.
        let mut home = folder(path(first));
        let is_rival =
            |at: usize| at != first && (entries.contains(&at) || self.units[at].family == main.family);
        while !home.is_empty()
            && !(0..self.units.len()).any(|at| is_rival(at) && is_under(path(at), folder(home)))
        {
            home = folder(home);
        }
        let is_part = |&&at: &&usize| {
            let unit = &self.units[at];
            let is_linked = main.needs_main && !unit.has_main && unit.code.language == main.code.language;
            at != first && (picked.contains(&at) || (is_linked && is_under(path(at), home)))
        };
        let mut files: Vec<usize> = [first].into_iter().chain(own.iter().filter(is_part).copied()).collect();
        let mut next = 0;
        while let Some(&user) = files.get(next) {
            // Of namesakes, a file uses the nearest.
            let nearness = |at: usize| {
                folder(path(at))
                    .split('/')
                    .zip(folder(path(user)).split('/'))
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            let used = self.uses[user].iter().copied().filter(|&at| !self.is_other_version(at, picked));
            for at in used.clone() {
                let mut namesakes =
                    used.clone().filter(|&other| self.units[other].family == self.units[at].family);
                let is_nearest = !namesakes.any(|other| nearness(other) > nearness(at));
                let is_known = |&other: &usize| {
                    other == at
                        || (self.units[other].family == self.units[at].family
                            && self.units[other].code.bytes == self.units[at].code.bytes)
                };
                if is_nearest && !files.iter().any(is_known) && self.units[at].family != main.family {
                    files.push(at);
                }
            }
            next += 1;
        }

        let are_versions = |a: usize, b: usize| {
            let are_both_wanted = picked.contains(&a) && picked.contains(&b) && path(a) != path(b);
            let clash = main.needs_main || folder(path(a)) == folder(path(b));
            a != b && self.units[a].family == self.units[b].family && clash && !are_both_wanted
        };
        let versions: Vec<usize> =
            files.iter().copied().filter(|&a| files.iter().any(|&b| are_versions(a, b))).collect();
        // One language is built, so a part in another would be missed.
        let is_foreign =
            |unit: &Unit| unit.needs_main && main.needs_main && unit.code.language != main.code.language;
        let is_mixed = own.iter().any(|&at| is_foreign(&self.units[at]));
        match () {
            () if !versions.is_empty() => Err(versions),
            () if picked.is_empty() && is_mixed => Err(own.to_vec()),
            () => Ok(files),
        }
    }

    fn without_source(&self, problem: usize, picks: &[(usize, usize)]) -> Choice {
        let named = |piece: &Piece| problem_of(&piece.item.path, self.problems);
        let is_unreadable = |piece: &Piece| matches!(piece.item.content, Content::Unreadable(_));
        let unreadable =
            self.pieces.iter().position(|it| is_unreadable(it) && named(it).is_none_or(|it| it == problem));
        let is_stray = |&(at, unit): &(usize, &Unit)| {
            let is_claimed = unit.problem.is_some() || picks.iter().any(|&(piece, _)| piece == unit.index);
            !is_claimed
                && unit.code.language.is_some()
                && !unit.is_unit_test()
                && !self.uses.iter().flatten().any(|&used| used == at)
        };
        let strays: Vec<usize> =
            self.units.iter().enumerate().filter(is_stray).map(|(_, unit)| unit.index).collect();
        let is_instead = |piece: &Piece| {
            piece.item.file().is_some() && named(piece).map_or(self.units.is_empty(), |it| it == problem)
        };
        match unreadable {
            Some(index) => Choice::Unreadable(index),
            None if !strays.is_empty() => Choice::Unnamed(strays),
            None => self.pieces.iter().position(is_instead).map_or(Choice::Nothing, Choice::NoSource),
        }
    }
}

/// The problem that a file is for: the only one, or else the one that it or a folder around it is named after.
pub fn problem_of(path: &str, problems: &[&str]) -> Option<usize> {
    let name = archive::stem(file_name(path)).unwrap_or(stem(path));
    let names = [name].into_iter().chain(folder(path).rsplit('/').map(|it| archive::stem(it).unwrap_or(it)));
    let named = || names.clone().find_map(|name| name::problem_named(name, problems));
    let mentioned = || names.clone().find_map(|name| name::problem_mentioned(name, problems));
    (problems.len() == 1).then_some(0).or_else(named).or_else(mentioned)
}

fn is_package(path: &str) -> bool {
    ["/__init__.py", "/mod.rs"].iter().any(|name| path.ends_with(name))
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter))
}
