//! Splits a class over machines, and joins it again.

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::is_unfinished;
use super::{Gradebook, SOURCES};
use crate::grading::MarksFolder;
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};

/// Written `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    const WHOLE: Self = Self { number: 1, count: 1 };

    /// Groups are dealt out in turn, by their place in the whole roster.
    pub fn holds(self, place: usize) -> bool {
        place % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(k, n)| Some(Self { number: k.parse().ok()?, count: n.parse().ok()? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("write K/N with K from 1 to N, such as 2/8")
    }
}

/// All the shards of one class, in order, each with its folder.
pub struct Shards<'a>(Vec<(&'a Path, Gradebook)>);

impl<'a> Shards<'a> {
    pub fn load(folders: &'a [PathBuf]) -> Result<Self> {
        let mut shards = Vec::new();
        for folder in folders {
            if is_unfinished(folder)? {
                let error = Diagnostic::new("this shard is not finished").at(folder);
                return Err(error.help("wait for it, or run its command again"));
            }
            shards.push((folder.as_path(), Gradebook::load(folder)?));
        }
        shards.sort_by_key(|(_, book)| book.shard.map(|shard| shard.number));
        check(&shards)?;
        Ok(Self(shards))
    }

    /// Joins them, and gathers their sources and their markers' files under `out`.
    pub fn merge(self, out: &Path) -> Result<Gradebook> {
        atomic::write_folder(&out.join(SOURCES), |sources| {
            self.0.iter().try_for_each(|(folder, book)| copy_sources(book, folder, sources))
        })?;
        for (folder, book) in &self.0 {
            MarksFolder::of(out).gather(&MarksFolder::of(folder), book.shard)?;
        }

        let mut whole = Gradebook::default();
        let mut students = Vec::new();
        let mut levels = Vec::new();
        for (_, mut book) in self.0 {
            students.append(&mut book.students);
            levels.push(book.isolation.clone());
            whole = book;
        }
        students.sort_by(|a, b| a.order(b));
        let weakest =
            ["limits", "landlock"].into_iter().find(|level| levels.iter().any(|used| used == level));
        let isolation = weakest.map_or(whole.isolation, str::to_owned);
        Ok(Gradebook { shard: None, isolation, students, ..whole })
    }
}

/// The shards come in order.
fn check(shards: &[(&Path, Gradebook)]) -> Result<()> {
    let Some((first_folder, first)) = shards.first() else {
        return Err(Diagnostic::new("there are no shards"));
    };
    let shard = |book: &Gradebook| book.shard.unwrap_or(Shard::WHOLE);
    let count = shard(first).count;
    for (folder, book) in shards {
        let differences = [
            (shard(book).count != count, "as part of a different number of shards"),
            (book.problems != first.problems, "against different tests or settings"),
            (book.sheet != first.sheet, "with a different --sheet, --column or --points"),
            (book.settings.due != first.settings.due, "with a different --due"),
            (book.settings.late != first.settings.late, "with a different --late"),
            (book.settings.grace_seconds != first.settings.grace_seconds, "with a different --grace"),
            (book.settings.attempt != first.settings.attempt, "with a different --attempt"),
            (book.settings.time_zone != first.settings.time_zone, "in a different time zone"),
            (book.settings.marks != first.settings.marks, "with different --marks"),
            (book.settings.picks != first.settings.picks, "with a different --pick"),
            (book.settings.exposed != first.settings.exposed, "with a different --expose"),
            (book.class != first.class, "from different submissions"),
        ];
        if let Some((_, how)) = differences.into_iter().find(|&(differs, _)| differs) {
            let error =
                Diagnostic::new(format!("this shard was graded {how} than {}", first_folder.display()));
            return Err(error
                .at(folder)
                .help("grade every shard with the same command, but for K and --out"));
        }
    }
    let numbers: Vec<usize> = shards.iter().map(|(_, book)| shard(book).number).collect();
    if let Some(index) = numbers.windows(2).position(|pair| pair[0] == pair[1]) {
        let error = Diagnostic::new(format!("shard {}/{count} is repeated", numbers[index]));
        return Err(error.at(shards[index + 1].0).help("name each shard's folder once"));
    }
    match (1..=count).find(|number| !numbers.contains(number)) {
        Some(number) => Err(Diagnostic::new(format!("shard {number}/{count} is missing"))
            .help(format!("grade it with `--shard {number}/{count}`, and name its folder too"))),
        None => Ok(()),
    }
}

fn copy_sources(book: &Gradebook, from: &Path, sources: &Path) -> Result<()> {
    for submission in book.students.iter().flat_map(|student| &student.submissions) {
        for file in submission.all_files() {
            let original = submission.path(from, file);
            let content = fs::read(&original).context("read the source", &original)?;
            atomic::put(&sources.join(&submission.folder).join(&file.name), content)?;
        }
    }
    Ok(())
}
