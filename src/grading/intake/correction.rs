//! Puts the teacher's corrected copy into a submission. The attempt keeps its time, so late work stays late.

use std::collections::HashSet;
use std::path::Path;

use super::attempts::{Attempt, Work};
use super::choose::problem_of;
use super::{Intake, Pick};
use crate::grading::name::{file_name, join};
use crate::results::Note;
use crate::submission::{self, Code, Content, FileId, FileTree, Item, Links, SubmittedFile, Unpacker};
use crate::support::diagnostic::Result;

const REPLACED: &str = "a corrected copy was judged in its place";

/// Puts in the copy that the pick names. If that is one file, gives the pick by which it is now found.
pub fn apply(
    pick: &Pick,
    copy: &Path,
    attempts: &mut Vec<Attempt>,
    work: &mut Work,
    unpacker: &mut Unpacker,
    intake: &Intake,
) -> Result<Option<Pick>> {
    let problems = intake.problem_names();
    let mut files = intake.tree(unpacker.open(list(copy, &pick.file)?)?).files;
    let source =
        files.iter().find(|file| file.code.is_some()).ok_or_else(|| pick.fault("it holds no source"))?;
    let problem =
        pick.target(&problems).0.or(problem_of(source, &problems)).ok_or_else(|| pick.lacks_problem())?;
    let is_meant = |file: &SubmittedFile| problem_of(file, &problems) == Some(problem);
    if attempts.is_empty() {
        attempts.push(Attempt::default());
    }
    let has_source =
        |attempt: &Attempt| attempt.tree.files.iter().any(|file| file.code.is_some() && is_meant(file));
    let age = attempts.iter().position(has_source).unwrap_or(0);
    let own = &mut attempts[age].tree;

    if let [SubmittedFile { item, code: Some(code), .. }] = &files[..]
        && let Some(index) =
            original_of(code, own, |file| problem_of(file, &problems).is_none_or(|own| own == problem))
    {
        let original = &mut own[index];
        work.unused.push(original.item.unused(REPLACED));
        work.notes.push(Note::ReplacedByCopy { file: file_name(&original.item.path).to_owned() });
        original.code = Some(Code { path: original.path().to_owned(), ..code.clone() });
        original.item = Item { path: original.item.path.clone(), ..item.clone() };
        let problem = Some(problems[problem].to_owned());
        return Ok(Some(Pick { file: item.origin.clone(), problem, ..pick.clone() }));
    }

    // A whole project, or a file that is like none of the student's, stands for all their work on the problem.
    work.unused
        .extend(own.files.extract_if(.., |file| is_meant(file)).map(|file| file.item.unused(REPLACED)));
    work.notes.push(Note::TookCorrectedCopy { problem: problems[problem].to_owned() });
    for file in &mut files {
        file.item.path = join(file_name(problems[problem]), &file.item.path);
    }
    own.files.extend(intake.tree(files.into_iter().map(|file| file.item).collect()).files);
    Ok(None)
}

/// `written` is the path as the marks have it.
fn list(copy: &Path, written: &str) -> Result<Vec<Item>> {
    let origin = written.trim_start_matches("./").trim_end_matches('/');
    if !copy.is_dir() {
        let path = file_name(origin).to_owned();
        return Ok(vec![Item { origin: origin.to_owned(), path, content: Content::File(copy.to_owned()) }]);
    }
    let items = submission::list(copy, Links::Refuse, &|_| false)?;
    Ok(items.into_iter().map(|item| Item { origin: join(origin, &item.origin), ..item }).collect())
}

/// Of the student's files of the same kind, the one with the copy's name, or else with most of its lines.
fn original_of(copy: &Code, tree: &FileTree, may_be_it: impl Fn(&SubmittedFile) -> bool) -> Option<FileId> {
    let text = &copy.outline.text;
    let lines: HashSet<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let likeness = |(index, file): (FileId, &SubmittedFile)| {
        let code = file
            .code
            .as_ref()
            .filter(|code| code.path.extension() == copy.path.extension() && may_be_it(file))?;
        let shared = code.outline.text.lines().filter(|line| lines.contains(line.trim())).count();
        Some((code.path.file_name() == copy.path.file_name(), shared, index))
    };
    tree.iter().filter_map(likeness).max().map(|(.., index)| index)
}
