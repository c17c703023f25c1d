//! Matches the authors of a download with the students of the sheet.

use std::collections::{HashMap, HashSet};

use super::form::{Member, Sheet};
use crate::grading::gradebook::{Assignment, Platform, SheetSettings, Student};
use crate::grading::layout::Author;
use crate::grading::name::{safe, squash, words};
use crate::support::diagnostic::{Diagnostic, Result};

/// Somebody who gets a row.
pub struct Standing {
    pub student: Student,
    /// With no attempts, for one who handed in nothing.
    pub author: Author,
    /// Why it is not certain that they handed in nothing.
    pub doubt: Option<String>,
}

/// Everybody who is in the download, in the sheet or in both.
pub fn enrol(
    settings: &SheetSettings,
    problems: &[Assignment],
    platform: Platform,
    authors: Vec<Author>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Standing>> {
    let standing = |author: Author| {
        let (id, name, feedback_file) =
            (author.id.clone(), author.name.clone(), author.feedback_file.clone());
        Standing {
            student: Student { id, name, feedback_file, late: author.late, ..Student::default() },
            author,
            doubt: None,
        }
    };
    let mut people: Vec<Standing> = authors.into_iter().map(standing).collect();
    let Some(form) = Sheet::of(settings, problems)? else { return Ok(people) };
    let by_own_id = platform == form.platform && matches!(platform, Platform::Canvas | Platform::Moodle);
    let owners = owners(&form, platform, by_own_id, &people);
    if owners.iter().all(Option::is_none) {
        let author = &people[0].student;
        let member = &form.members[0];
        return Err(Diagnostic::new(format!(
            "no submission matches anybody in the sheet: the first is by {:?} ({:?}), and the first row is {:?} ({:?})",
            author.name, author.id, member.name, member.key
        ))
        .help("check that the sheet and the download are of the same course and assignment"));
    }

    let mut rows_of = vec![0; people.len()];
    for &owner in owners.iter().flatten() {
        rows_of[owner] += 1;
    }
    // How many rows have an author whose name is nothing like their own.
    let mut unlike = 0;
    for (member, &owner) in form.members.iter().zip(&owners) {
        let Some(Standing { student, author, .. }) = owner.map(|at| &mut people[at]) else { continue };
        student.sheet_rows.push(member.key.clone());
        if let Some(items) = author.attempts.remove(&None) {
            author.attempts.insert(form.handed_in(member), items);
        }
        if member.name != member.key && !is_alike(&author.name, member) {
            unlike += 1;
        }
        if owner.is_some_and(|at| rows_of[at] == 1) && member.name != member.key {
            student.name.clone_from(&member.name);
        }
    }
    // Canvas files a team's work under the team's name and one member's id, and does not say who the others are.
    let is_teamwork = by_own_id && platform == Platform::Canvas && unlike * 2 > people.len();
    let mut strangers = Vec::new();
    for Standing { student, .. } in people.iter_mut().filter(|person| person.student.sheet_rows.is_empty()) {
        student.notes.push("matches nobody in the sheet for certain, so the grade is not in it".to_owned());
        strangers.push(student.name.clone());
    }
    if !strangers.is_empty() {
        let message =
            format!("not in the sheet: {}", crate::support::text::escape_line(strangers.join(", ")));
        warnings.push(Diagnostic::new(message).help("their grades are in grades.csv"));
    }
    let mut taken: HashSet<String> = people.iter().map(|person| person.student.id.clone()).collect();
    for (member, _) in form.members.iter().zip(&owners).filter(|(_, owner)| owner.is_none()) {
        let mut id = member.key.clone();
        while !taken.insert(id.clone()) {
            id += " (sheet)";
        }
        let stranger = strangers.iter().find(|stranger| !by_own_id && is_alike(stranger, member));
        let doubt = match stranger {
            Some(stranger) => {
                Some(format!("nothing matches this row for certain, but the work of {stranger} may"))
            }
            None => is_teamwork
                .then(|| "the download seems to be by teams, and names one member of each".to_owned()),
        };
        let (name, feedback_file, sheet_rows) =
            (member.name.clone(), format!("{}.txt", safe(&id)), vec![member.key.clone()]);
        let student = Student { id, name, feedback_file, sheet_rows, ..Student::default() };
        people.push(Standing { student, author: Author::default(), doubt });
    }
    Ok(people)
}

/// Finds members by their texts.
struct Index(HashMap<String, Vec<usize>>);

impl Index {
    fn of(form: &Sheet, texts: impl Fn(&Member) -> Vec<String>) -> Self {
        let mut rows: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, member) in form.members.iter().enumerate() {
            for text in texts(member) {
                rows.entry(text).or_default().push(at);
            }
        }
        rows.values_mut().for_each(Vec::dedup);
        Self(rows)
    }

    fn rows(&self, text: &str) -> &[usize] {
        self.0.get(text).map_or(&[], Vec::as_slice)
    }
}

/// The authors who fit one row of the sheet.
#[derive(Clone, Default)]
struct Claims {
    by_id: Vec<usize>,
    by_name: Vec<usize>,
}

impl Claims {
    /// An id outranks a name. Where two authors fit alike, the row is nobody's.
    fn owner(&self) -> Option<usize> {
        match (&self.by_id[..], &self.by_name[..]) {
            ([only], _) | ([], [only]) => Some(*only),
            _ => None,
        }
    }
}

/// For each member, the one author whose row it is.
fn owners(form: &Sheet, platform: Platform, by_own_id: bool, people: &[Standing]) -> Vec<Option<usize>> {
    let keys = Index::of(form, |member| vec![member.key.clone()]);
    let ids = Index::of(form, |member| {
        let users = member.ids.iter().filter_map(|id| Some(id.split_once('@')?.0));
        member.ids.iter().map(String::as_str).chain(users).map(str::to_lowercase).collect()
    });
    let (names, spelt) = (Index::of(form, |member| vec![member.name.clone()]), Index::of(form, spellings));
    let cells = Index::of(form, |member| {
        form.records[member.record].texts().take(form.column).skip(2).map(str::to_owned).collect()
    });
    // These platforms' numbers mean nothing in another's sheet.
    let is_internal = matches!(platform, Platform::Canvas | Platform::Moodle | Platform::Brightspace)
        && form.platform != Platform::Plain;

    let mut claims = vec![Claims::default(); form.members.len()];
    for (person, Standing { author, .. }) in people.iter().enumerate() {
        let own = [&author.id, &author.name].into_iter().skip(usize::from(is_internal));
        let known_as: Vec<String> = own.chain(&author.aliases).map(|text| text.to_lowercase()).collect();
        let mut by_id = if by_own_id {
            // A Moodle team's number is no participant's, but its name stands in its members' rows.
            let is_team = platform == Platform::Moodle && names.rows(&author.name).is_empty();
            let team = if is_team { cells.rows(&author.name) } else { &[] };
            if team.is_empty() { keys.rows(&author.id) } else { team }.to_vec()
        } else {
            known_as.iter().flat_map(|text| ids.rows(text)).copied().collect()
        };
        by_id.sort_unstable();
        by_id.dedup();
        if by_id.len() > 1 && !by_own_id && platform != Platform::Gradescope {
            by_id.clear();
        }
        for &at in &by_id {
            claims[at].by_id.push(person);
        }
        for name in known_as
            .iter()
            .map(|name| squash(name))
            .filter(|name| by_id.is_empty() && !by_own_id && !name.is_empty())
        {
            if let [at] = *spelt.rows(&name) {
                claims[at].by_name.push(person);
                claims[at].by_name.dedup();
            }
        }
    }
    claims.iter().map(Claims::owner).collect()
}

/// Whether a name holds a word of the member's.
fn is_alike(name: &str, member: &Member) -> bool {
    let name = squash(name);
    words(&member.name).iter().any(|word| word.len() > 2 && name.contains(word))
        || spellings(member).contains(&name)
}

/// A name, squashed, with its family name first or last.
fn spellings(member: &Member) -> Vec<String> {
    let words = words(&member.name);
    (0..words.len()).map(|at| words[at..].concat() + &words[..at].concat()).collect()
}
