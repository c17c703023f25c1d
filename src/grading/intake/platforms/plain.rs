//! One file, archive or folder for each student; or a folder of those for each problem.

use crate::grading::Intake;
use crate::grading::intake::download::{Download, is_in_folder, top_names};
use crate::grading::name::{self, join, split_extension, split_top};
use crate::submission::{Content, Item};
use crate::support::archive;

/// What students hand in by mistake. Any other file that is no source is taken for the teacher's.
const MISTAKES: [&str; 12] =
    ["pdf", "doc", "docx", "odt", "rtf", "pages", "ipynb", "png", "jpg", "exe", "class", "jar"];

pub fn sort(items: &[Item], intake: &Intake) -> Download {
    let problems = intake.problem_names();
    let folders: Vec<Item> = items.iter().filter(|item| is_in_folder(item)).cloned().collect();
    let is_by_problem = !folders.is_empty()
        && top_names(&folders).iter().all(|top| name::problem_named(top, &problems).is_some());
    let loose_sources =
        items.iter().filter(|item| !is_in_folder(item) && owner(&item.path, intake).1).count();

    let mut download = Download::default();
    let mut doubtful = Vec::new();
    for item in items {
        let (problem, path) =
            if is_by_problem && is_in_folder(item) { split_top(&item.path) } else { ("", &*item.path) };
        let (top, rest) = split_top(path);
        let is_folder = !rest.is_empty() || item.content == Content::EmptyFolder;
        let (id, is_work) = if is_folder { (top.to_owned(), true) } else { owner(top, intake) };
        let is_mistake = loose_sources > 0 && MISTAKES.contains(&&*split_extension(top).1.to_lowercase());
        let path = join(problem, if is_folder { rest } else { top });
        if id.is_empty() || id.starts_with('.') || (!is_folder && item.content == Content::Ignored) {
            download.unmatched.push(item.unused("it is no student's"));
        } else if is_work || is_mistake || matches!(item.content, Content::Unreadable(_)) {
            download.group(&id, &id).add(None, item, path);
        } else {
            doubtful.push((id, item, path));
        }
    }
    for (id, item, path) in doubtful {
        match download.groups.get_mut(&id) {
            Some(group) => group.add(None, item, path),
            None => {
                download.unmatched.push(item.unused("it is neither a source file, an archive nor a folder"))
            }
        }
    }
    download
}

/// Whose a loose file is, and whether it can hold a solution.
fn owner(file: &str, intake: &Intake) -> (String, bool) {
    let source = intake.languages.source_name(file);
    let stem = archive::stem(file).unwrap_or_else(|| name::stem(source.as_deref().unwrap_or(file)));
    let is_work = source.is_some() || archive::stem(file).is_some();
    // With several problems, `ann_sum.py` and `ann_max.py` are both Ann's.
    let problems = intake.problem_names();
    if problems.len() > 1 {
        for (at, _) in stem.match_indices(['_', '-', ' ', '.']) {
            let (left, right) = (&stem[..at], &stem[at + 1..]);
            for (student, problem) in [(left, right), (right, left)] {
                if name::problem_named(problem, &problems).is_some() {
                    return (student.trim_matches(['_', '-', ' ']).to_owned(), is_work);
                }
            }
        }
    }
    (stem.to_owned(), is_work)
}
