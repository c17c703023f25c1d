//! Downloads in which the name of each file or folder says whose it is.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use regex::Captures;

use crate::grading::gradebook::Platform;
use crate::grading::intake::download::{Download, top_names};
use crate::grading::local_zone;
use crate::grading::name::{is_spelling, join, safe, split_extension, split_top};
use crate::grading::roster::Group;
use crate::grading::sheet::Sheet;
use crate::language::{Languages, NOTEBOOK};
use crate::submission::Item;

/// How one platform names the files of a download.
pub trait Naming {
    fn platform(&self) -> Platform;

    /// Reads the name of a file or folder at the top of the download.
    fn parse<'a>(&self, entry: &'a str) -> Option<Label<'a>>;

    /// Every way to read the name, from the likeliest.
    fn readings<'a>(&self, entry: &'a str) -> Vec<Label<'a>> {
        Vec::from_iter(self.parse(entry))
    }

    /// What the path of the student's feedback starts with.
    fn feedback_prefix(&self, label: &Label) -> String {
        label.prefix.to_owned()
    }

    /// What follows the label's prefix in the path of the student's feedback.
    fn feedback_suffix(&self, label: &Label) -> &'static str;

    /// Whether the platform takes feedback under this label's prefix.
    fn takes_feedback(&self, _: &Label) -> bool {
        true
    }

    /// If the item is the platform's own record of an attempt, notes what it says of the group and gives true.
    fn take_receipt(&self, _: &Label, _: &Item, _: &mut Group) -> bool {
        false
    }

    /// Corrects the ids that only the whole class's names make clear.
    fn settle_ids(&self, _: &mut BTreeMap<String, Group>) {}
}

/// What one name says.
#[derive(Debug, Default, PartialEq)]
pub struct Label<'a> {
    /// The same for all of one student's files.
    pub id: &'a str,
    pub name: &'a str,
    /// The student's own name for the file. Empty for a folder or a receipt.
    pub file: &'a str,
    pub late: bool,
    /// Where a download holds several attempts.
    pub time: Option<DateTime>,
    /// What a file's name must start with to reach this student.
    pub prefix: &'a str,
}

impl<'a> Label<'a> {
    /// From a pattern whose groups are named after the fields.
    pub fn of(parts: &Captures<'a>) -> Self {
        Self {
            id: capture(parts, "id"),
            name: capture(parts, "name"),
            file: capture(parts, "file"),
            late: parts.name("late").is_some(),
            time: None,
            prefix: capture(parts, "prefix"),
        }
    }
}

/// Empty for a group that did not match.
pub fn capture<'a>(parts: &Captures<'a>, group: &str) -> &'a str {
    parts.name(group).map_or("", |part| part.as_str())
}

/// None unless the items are named in this platform's way.
pub fn sort(
    items: &[Item],
    naming: &dyn Naming,
    sheet: Option<&Sheet>,
    languages: &Languages,
) -> Option<Download> {
    let mut names = top_names(items);
    names.remove("index.html");
    let labels = labels(&names, naming, sheet)?;
    let platform = naming.platform();
    let mut download = Download { platform, ..Download::default() };
    let mut carriers = HashMap::new();
    for item in items {
        let (top, rest) = split_top(&item.path);
        let Some(label) = labels.get(top) else {
            let reason = format!("its name does not say whose it is, as {}'s do", platform.name());
            download.unmatched.push(item.unused(&reason));
            continue;
        };
        let name = if label.name.is_empty() { label.id } else { label.name };
        let group = download.group(label.id, name);
        group.first_mut().late |= label.late;
        if naming.take_receipt(label, item, group) {
            continue;
        }
        let time = label.time.and_then(|time| local_zone().unwrap_or(TimeZone::UTC).to_timestamp(time).ok());
        // Canvas shows the feedback under the name of the file whose id it carries.
        let fitness = (time, naming.takes_feedback(label), is_text(label.file, languages));
        if carriers.get(label.id).is_none_or(|best| fitness >= *best) {
            carriers.insert(label.id, fitness);
            group.first_mut().feedback_file =
                safe(&naming.feedback_prefix(label)) + naming.feedback_suffix(label);
        }
        group.add(time, item, join(label.file, rest));
    }
    naming.settle_ids(&mut download.groups);
    Some(download)
}

/// Whether a text would open under this name.
fn is_text(file: &str, languages: &Languages) -> bool {
    match &*split_extension(file).1.to_lowercase() {
        "txt" | "md" => true,
        NOTEBOOK => false,
        _ => languages.source_name(file).is_some(),
    }
}

/// The labels, if most names have one and no id goes with two people: `ann_2027_1_sum.py` only looks like Canvas's.
fn labels<'a>(
    names: &BTreeSet<&'a str>,
    naming: &dyn Naming,
    sheet: Option<&Sheet>,
) -> Option<BTreeMap<&'a str, Label<'a>>> {
    let mut enrolled = HashMap::new();
    if let Some(sheet) = sheet.filter(|sheet| sheet.platform == naming.platform()) {
        enrolled.extend(sheet.rows.iter().map(|row| (&*row.key, &*row.name)));
    }
    let mut labels = BTreeMap::new();
    for &name in names {
        // The sheet settles a name that can be read in two ways.
        let best = naming.readings(name).into_iter().min_by_key(|label| match enrolled.get(label.id) {
            Some(name) if is_spelling(label.name, name) => 0,
            Some(_) => 1,
            None => 2,
        });
        labels.extend(best.map(|label| (name, label)));
    }
    let mut owners = BTreeMap::new();
    let agree = labels.values().all(|label| *owners.entry(label.id).or_insert(label.name) == label.name);
    let are_most = !labels.is_empty() && labels.len() * 2 >= names.len();
    (agree && are_most).then_some(labels)
}
