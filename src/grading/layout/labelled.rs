//! Downloads whose names say whose each file is: Canvas, Moodle, Blackboard and Brightspace.

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;

use super::{Author, Layout, is_in_folder, tops};
use crate::grading::export::{Label, PARSERS, Parser};
use crate::grading::gradebook::Platform;
use crate::grading::item::Item;
use crate::grading::name::{join, safe, split_top};
use crate::support::text;
use crate::support::units::Size;

pub fn sort(items: &[Item]) -> Option<Layout> {
    let mut tops = tops(items);
    tops.remove("index.html");
    let (platform, labels) =
        PARSERS.iter().find_map(|&(platform, parse)| Some((platform, read(&tops, parse)?)))?;
    let mut layout = Layout { platform, ..Layout::default() };
    for item in items {
        let (top, rest) = split_top(&item.path);
        let Some(label) = labels.get(top) else {
            layout.unmatched.push(
                item.unused(&format!("its name does not say whose it is, as {}'s do", platform.name())),
            );
            continue;
        };
        let name = if label.name.is_empty() { label.id } else { label.name };
        let author = layout.authors.entry(label.id.to_owned()).or_insert_with(|| Author::new(label.id, name));
        author.late |= label.late;
        let time = label.time.and_then(|time| TimeZone::system().to_timestamp(time).ok());
        if platform == Platform::Blackboard && label.file.is_empty() && !is_in_folder(item) {
            read_receipt(item, author);
            continue;
        }
        // Of several forms of hand-in, Moodle gives feedback through the files' one.
        let is_better =
            platform != Platform::Moodle || label.prefix.contains("_file") || author.attempts.is_empty();
        if is_better && author.attempts.keys().all(|earlier| *earlier <= time) {
            author.feedback_file = feedback_file(platform, label);
        }
        author.add(time, item, join(label.file, rest));
    }
    if platform == Platform::Blackboard {
        find_logins(&mut layout.authors);
    }
    Some(layout)
}

/// The labels, if most names have one and no id goes with two people: `ann_2027_1_sum.py` is no export's name.
fn read<'a>(tops: &BTreeSet<&'a str>, parse: Parser) -> Option<BTreeMap<&'a str, Label<'a>>> {
    let labels: BTreeMap<_, _> = tops.iter().filter_map(|&top| Some((top, parse(top)?))).collect();
    let mut names = BTreeMap::new();
    let agree = labels.values().all(|label| *names.entry(label.id).or_insert(label.name) == label.name);
    (agree && !labels.is_empty() && labels.len() * 2 >= tops.len()).then_some(labels)
}

fn feedback_file(platform: Platform, label: &Label) -> String {
    let between = match platform {
        Platform::Moodle | Platform::Brightspace if label.file.is_empty() => "/",
        Platform::Brightspace => " - ",
        Platform::Blackboard => "_",
        _ => "",
    };
    format!("{}{between}feedback.txt", safe(label.prefix))
}

/// Blackboard's receipt has the line `Name: Jane Doe (jdoe)`.
fn read_receipt(item: &Item, author: &mut Author) {
    let receipt = item.file().and_then(|file| text::read(file, Size::mib(1)).ok()).unwrap_or_default();
    let found = pattern!(r"^[^:\n]+: *(.+) \((.+)\)").captures(&receipt).map(|parts| parts.extract().1);
    if let Some([name, login]) = found.filter(|[_, login]| author.id.ends_with(&format!("_{login}"))) {
        (author.name, author.aliases) = (name.to_owned(), vec![login.to_owned()]);
    }
    author.unused.push(item.unused("it is Blackboard's receipt"));
}

/// Takes the assignment's title off each id. Both may hold `_`, so the title is what all ids start with.
fn find_logins(authors: &mut BTreeMap<String, Author>) {
    let is_shared = |title: &&str| authors.keys().all(|id| id.len() > title.len() && id.starts_with(title));
    let from_receipts = authors.iter().filter_map(|(id, author)| id.strip_suffix(author.aliases.first()?));
    let first = authors.keys().next().map_or("", String::as_str);
    let by_guess = first.rmatch_indices('_').map(|(at, _)| &first[..=at]);
    let length = from_receipts.chain(by_guess).find(is_shared).map_or(0, str::len);
    for (key, author) in authors {
        author.id = key[length..].to_owned();
        if author.name == *key {
            author.name.clone_from(&author.id);
        }
    }
}
