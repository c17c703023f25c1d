//! The tests that leetgo keeps beside a LeetCode solution, in `testcases.txt`. They are read in place.

use std::fs::File;
use std::path::Path;

use crate::problem::config::SIZE_LIMIT;
use crate::problem::{Parts, Test, folder};
use crate::support::diagnostic::Result;
use crate::support::file::head;
use crate::support::text::{self, decode, pattern};
use crate::support::units::Size;

const FILE_NAME: &str = "testcases.txt";
const INPUT: &str = "input:";
const OUTPUT: &str = "output:";

/// Other tools use the name too, so the file must start as leetgo's do.
pub fn is_problem(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    path.is_file()
        && File::open(path).is_ok_and(|file| decode(&head(&file, 64)).text.trim_start().starts_with(INPUT))
}

/// Gives the cases that have an output. The others become inputs with no answer.
pub fn read(problem: &mut Parts) -> Result<Vec<Test>> {
    let path = problem.root.join(FILE_NAME);
    let mut cases: Vec<[String; 2]> = Vec::new();
    let mut side = 0;
    for line in text::read(&path, Size::mib(256))?.lines().map(str::trim) {
        let mut value = line;
        if let Some(rest) = line.strip_prefix(INPUT) {
            cases.push(Default::default());
            (side, value) = (0, rest.trim());
        } else if let Some(rest) = line.strip_prefix(OUTPUT) {
            (side, value) = (1, rest.trim());
        }
        if let Some(case) = cases.last_mut().filter(|_| !value.is_empty()) {
            case[side].extend([value, "\n"]);
        }
    }
    cases.retain(|[input, _]| !input.is_empty());
    super::saved_tests(problem, "leetgo", &path, cases)
}

/// Whether the statement lets the answer come in any order, which leetgo allows then too. It lies in `question.md`,
/// or at the top of the solution.
pub fn allows_any_order(root: &Path) -> bool {
    let permission = pattern!(
        r"(?i)return[^.]{0,100}inanyorder|orderofthe(?:output|answer)[^.]{0,50}notmatter|任[意何]顺序(?:返回|排列)|输出的顺序[^。]{0,30}不重要"
    );
    for entry in folder::list(root).unwrap_or_default() {
        if entry.name == "question.md" || entry.name.to_lowercase().starts_with("solution.") {
            let text = text::read(&entry.path, SIZE_LIMIT).unwrap_or_default();
            let statement = text.split("@lc code=").next().unwrap_or_default();
            // Lines are broken anywhere, and words are in bold.
            let letters =
                statement.replace(|letter: char| letter.is_whitespace() || "*/#".contains(letter), "");
            if permission.is_match(&letters) {
                return true;
            }
        }
    }
    false
}
