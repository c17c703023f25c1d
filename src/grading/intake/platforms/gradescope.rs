//! Gradescope gives a folder for each submission, and a file that says who made them and when.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use crate::grading::gradebook::{Platform, Unused};
use crate::grading::intake::download::{Download, is_in_folder};
use crate::grading::name::split_top;
use crate::grading::roster::{Group, Identity};
use crate::submission::Item;
use crate::support::text;
use crate::support::text::pattern;
use crate::support::units::Size;

const METADATA: &str = "submission_metadata.yml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct SubmissionRecord {
    #[serde(rename = ":submitters")]
    submitters: Vec<Submitter>,
    #[serde(rename = ":created_at")]
    created_at: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Submitter {
    #[serde(rename = ":name")]
    name: Option<String>,
    #[serde(rename = ":sid")]
    sid: Option<String>,
    #[serde(rename = ":email")]
    email: Option<String>,
}

impl Submitter {
    fn identity(&self) -> Identity {
        let ids = [&self.sid, &self.email].into_iter().flatten().cloned().collect();
        Identity { name: self.name.clone().unwrap_or_default(), ids, sheet_row: None }
    }
}

impl SubmissionRecord {
    /// Ruby writes `2027-03-01 14:05:59.000000000 Z`.
    fn time(&self) -> Option<Timestamp> {
        self.created_at.as_ref()?.replacen(' ', "T", 1).replace(' ', "").parse().ok()
    }
}

pub fn sort(items: &[Item]) -> Option<Download> {
    let metadata = items.iter().find(|item| item.path == METADATA)?;
    let mut download = Download { platform: Platform::Gradescope, ..Download::default() };
    let (mut submissions, reason) = match read_metadata(metadata) {
        Ok(submissions) => (submissions, "it is Gradescope's list of submitters".to_owned()),
        Err(why) => {
            (BTreeMap::new(), format!("it cannot be read, so students go by their folders' names: {why}"))
        }
    };
    download.unmatched.push(Unused { file: metadata.origin.clone(), reason });
    for item in items.iter().filter(|item| is_in_folder(item)) {
        submissions.entry(split_top(&item.path).0.to_owned()).or_default();
    }
    let mut submissions: Vec<_> = submissions.into_iter().collect();
    submissions.sort_by_key(|(_, submission)| std::cmp::Reverse(submission.time()));

    let mut places = BTreeMap::new();
    for (folder, submission) in submissions {
        let people = &submission.submitters;
        let names: Vec<_> = people.iter().filter_map(|person| person.name.as_deref()).collect();
        let emails: Option<Vec<_>> = people.iter().map(|person| person.email.as_deref()).collect();
        let key = emails
            .map(|emails| emails.join(" "))
            .filter(|key| !key.trim().is_empty())
            .unwrap_or(folder.clone());
        let name = if names.is_empty() { folder.clone() } else { names.join(" & ") };
        let mut group = Group::from_download(&folder, &name);
        if !people.is_empty() {
            group.identities = people.iter().map(Submitter::identity).collect();
        }
        download.groups.entry(key.clone()).or_insert(group);
        places.insert(folder, (key, submission.time()));
    }
    for item in items.iter().filter(|item| item.path != METADATA) {
        let (folder, rest) = split_top(&item.path);
        match places.get(folder).and_then(|(key, time)| Some((download.groups.get_mut(key)?, *time))) {
            Some((group, time)) => group.add(time, item, rest.to_owned()),
            None => download.unmatched.push(item.unused("it is in no submission's folder")),
        }
    }
    Some(download)
}

fn read_metadata(item: &Item) -> Result<BTreeMap<String, SubmissionRecord>, String> {
    let file = item.file().ok_or("it is not a regular file")?;
    let yaml = text::read(file, Size::mib(256)).map_err(|error| error.message)?;
    // Each submission is read alone: with its history of results, a whole class passes the parser's limits.
    let starts = pattern!(r"(?m)^\w").find_iter(&yaml).map(|start| start.start());
    let bounds: Vec<usize> = starts.chain([yaml.len()]).collect();
    let mut submissions = BTreeMap::new();
    for part in bounds.windows(2) {
        match serde_saphyr::from_str::<BTreeMap<_, _>>(&yaml[part[0]..part[1]]) {
            Ok(read) => submissions.extend(read),
            // Only the whole can resolve an alias from one submission to another.
            Err(_) => {
                let whole = serde_saphyr::from_str(&yaml);
                return whole
                    .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_owned());
            }
        }
    }
    Ok(submissions)
}
