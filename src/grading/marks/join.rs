//! Joins rows from several files. What two files both say counts once, and no two rows may disagree.

use super::{Mark, Marks};
use crate::support::diagnostic::{Diagnostic, Result, shorten};
use crate::support::text::escape_line;

impl Marks {
    /// The items of the rubric: those that are `known`, and then those that these marks define.
    pub fn rubric(&self, known: Vec<Mark>) -> Result<Vec<Mark>> {
        let mut items = known;
        for row in self.rows.iter().filter(|row| row.student.is_empty()) {
            match items.iter().find(|item| item.rubric == row.rubric) {
                None => items.push(row.clone()),
                Some(item) if item.content() != row.content() => {
                    let error = format!("{} defines this item of the rubric otherwise", item.seen_from(row));
                    return Err(row.fault(error).help("keep the one that counts, or rename one of them"));
                }
                Some(item) if item.path == row.path => return Err(repeated(row, item)),
                Some(_) => {}
            }
        }
        Ok(items)
    }
}

impl Mark {
    /// The row as the student with this id holds it. An item of the rubric brings its problem with it.
    pub(super) fn for_student(&self, id: &str, rubric: &[Mark]) -> Result<Self> {
        let mut mark = Self { student: id.to_owned(), ..self.clone() };
        let Some(name) = &self.rubric else { return Ok(mark) };
        let Some(item) = rubric.iter().find(|item| item.rubric == self.rubric) else {
            let error = self.fault(format!("the rubric has no item `{}`", escape_line(name)));
            return Err(error.help("define it in a row with no student, by its `add` and `comment`"));
        };
        if differ(item.problem.as_ref(), self.problem.as_ref()) {
            let error = format!("{} makes this an item of another problem", item.seen_from(self));
            return Err(self.fault(error).help("leave `problem` empty here"));
        }
        mark.problem = mark.problem.or(item.problem.clone());
        Ok(mark)
    }

    /// Whether the two say the same. A column of the teacher's own tells them apart only if both have it.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.others.iter().all(|(title, cell)| !differ(Some(cell), other.others.get(title)))
            && self.content() == other.content()
    }

    /// Where this row stands, in an error that points at another.
    fn seen_from(&self, other: &Self) -> String {
        if self.path == other.path {
            format!("line {}", self.line)
        } else if self.source.is_empty() {
            // Results of 0.2 do not name the file.
            format!("line {} of the marks that the folder was graded with", self.line)
        } else {
            format!("{}:{}", shorten(&self.file_path()).display(), self.line)
        }
    }

    /// The first column in which two rows of one student disagree.
    fn clash_with(&self, other: &Self) -> Option<&str> {
        let is_same_problem = self.problem == other.problem;
        let may_be_same_problem = is_same_problem || self.problem.is_none() || other.problem.is_none();
        let is_set_and_excused =
            (self.excused && other.set.is_some()) || (self.set.is_some() && other.excused);
        let mut clashes = vec![
            ("team", differ(self.team.as_ref(), other.team.as_ref())),
            ("due", is_same_problem && differ(self.due, other.due)),
            ("handed_in", is_same_problem && differ(self.handed_in, other.handed_in)),
            ("days_late", is_same_problem && differ(self.days_late, other.days_late)),
            ("set", is_same_problem && (differ(self.set, other.set) || is_set_and_excused)),
            ("use", is_same_problem && differ(self.file.as_ref(), other.file.as_ref())),
        ];
        for (name, points) in &self.manual {
            clashes.push((name, may_be_same_problem && differ(Some(points), other.manual.get(name))));
        }
        clashes.into_iter().find_map(|(column, clash)| clash.then_some(column))
    }
}

/// Adds `rows` to the `marks` that one student has already.
pub fn join(marks: &mut Vec<Mark>, rows: Vec<Mark>) -> Result<()> {
    for (index, row) in rows.iter().enumerate() {
        let is_twin =
            |other: &&Mark| other.path == row.path && other.others == row.others && other.repeats(row);
        if let Some(twin) = rows[..index].iter().find(is_twin).filter(|_| !row.is_blank()) {
            return Err(repeated(row, twin));
        }
        for other in marks.iter() {
            if let Some(column) = row.clash_with(other) {
                let error = format!("{} gives this student another `{column}`", other.seen_from(row));
                return Err(row.fault(error).help("keep the one that counts"));
            }
        }
        if !marks.iter().any(|other| other.path != row.path && other.repeats(row)) {
            marks.push(row.clone());
        }
    }
    Ok(())
}

fn repeated(row: &Mark, earlier: &Mark) -> Diagnostic {
    row.fault(format!("this row is the same as line {}", earlier.line))
        .help("delete one of them; if both are meant, give them different comments")
}

fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}
