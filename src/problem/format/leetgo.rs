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
/// Older files start with the number of the one case that leetgo should try. All are judged here.
const TARGET: &str = "target_case:";

/// Other tools use the name too, so the file must start as leetgo's do.
pub fn is_problem(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    path.is_file() && File::open(path).is_ok_and(|file| starts_cases(&decode(&head(&file, 64)).text))
}

fn starts_cases(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(INPUT) || text.starts_with(TARGET)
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

/// The site's own judge may take more than the saved answer, and only the statement tells of that.
pub struct Statement {
    /// Without blanks and markup, since lines are broken anywhere and words are in bold.
    letters: String,
}

impl Statement {
    /// It lies in `question.md`, or at the top of the solution.
    pub fn read(root: &Path) -> Self {
        let mut whole = String::new();
        for entry in folder::list(root).unwrap_or_default() {
            if entry.name == "question.md" || entry.name.to_lowercase().starts_with("solution.") {
                let text = text::read(&entry.path, SIZE_LIMIT).unwrap_or_default();
                whole.extend([text.split("@lc code=").next().unwrap_or_default(), "."]);
            }
        }
        Self::of(&whole)
    }

    fn of(text: &str) -> Self {
        Self { letters: pattern!(r"</?[a-z]+>|[\s*/#]").replace_all(text, "").into_owned() }
    }

    /// One sentence must speak both of the result and of a free order. Many a task lets its steps come in any order.
    pub fn allows_any_order(&self) -> bool {
        let result = pattern!("(?i)return|answer|output|返回|答案|输出");
        let free =
            pattern!("(?i)anyorder|order.*notmatter|任[意何]的?顺序|顺序.*(?:不限|不重要|无关)|不考虑.*顺序");
        let mut sentences = self.letters.split(['.', '。', ':', '：']);
        sentences.any(|sentence| result.is_match(sentence) && free.is_match(sentence))
    }

    pub fn allows_several_answers(&self) -> bool {
        let english = pattern!(
            r"(?i)(?:return|find)any|anyofthem|also(?:be)?(?:accepted|valid|correct)|another(?:valid|accepted)"
        );
        let chinese =
            pattern!("(?:返回|找出)(?:其中)?任[意何]一[个种]|被视为正确|另一个正确|多种正确|也都?是可行的解");
        english.is_match(&self.letters) || chinese.is_match(&self.letters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_said_of_the_result_frees_its_order() {
        for (statement, is_free) in [
            ("List the odd ones. They may be\n// returned in **any** order.", true),
            ("Give your answer in <strong>any order</strong>.", true),
            ("The order of the output does not matter.", true),
            ("返回所有奇数，顺序不限。", true),
            ("按 **任意顺序**，返回这些奇数。", true),
            ("You may shuffle the cards in any order. Return the top three.", false),
            ("Output: [1,2]\nExplanation: the jobs are done in any order.", false),
            ("把卡片按任意顺序排列。返回前三张。", false),
        ] {
            assert_eq!(Statement::of(statement).allows_any_order(), is_free, "{statement}");
        }
    }
}
