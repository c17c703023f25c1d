//! GitHub Classroom names repositories `<assignment>-<login>`, in a folder named `<assignment>-submissions`.

use crate::grading::gradebook::Platform;
use crate::grading::intake::download::{Download, is_in_folder, top_names};
use crate::grading::name::split_top;
use crate::submission::Item;

/// `title` is the name of the folder that holds the items.
pub fn sort(items: &[Item], title: &str) -> Option<Download> {
    let folders: Vec<Item> = items.iter().filter(|item| is_in_folder(item)).cloned().collect();
    let repositories = top_names(&folders);
    let first = repositories.first()?;
    let are_clones = repositories.len() > 1
        && folders.iter().filter(|item| split_top(&item.path).1 == ".git").count() == repositories.len();
    let named = title.strip_suffix("submissions").filter(|prefix| prefix.ends_with('-'));
    let shared = first.rmatch_indices('-').map(|(at, _)| &first[..=at]).filter(|_| are_clones);
    let prefix = named.into_iter().chain(shared).find(|prefix| {
        repositories
            .iter()
            .all(|repository| repository.len() > prefix.len() && repository.starts_with(prefix))
    })?;
    let mut download = Download { platform: Platform::Github, ..Download::default() };
    for item in items {
        let (repository, rest) = split_top(&item.path);
        match repository.strip_prefix(prefix).filter(|_| is_in_folder(item)) {
            Some(login) => download.group(repository, login).add(None, item, rest.to_owned()),
            None => download.unmatched.push(item.unused("it is in no student's repository")),
        }
    }
    Some(download)
}
