//! The names that learning platforms give to files and folders in a download.

use jiff::civil::DateTime;

use crate::grading::gradebook::Platform;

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

pub type Parser = for<'a> fn(&'a str) -> Option<Label<'a>>;

/// The strictest form comes first, since a student's own file name can look like anything.
pub const PARSERS: [(Platform, Parser); 4] = [
    (Platform::Moodle, moodle),
    (Platform::Blackboard, blackboard),
    (Platform::Brightspace, brightspace),
    (Platform::Canvas, canvas),
];

fn text<'a>(parts: &regex_lite::Captures<'a>, name: &str) -> &'a str {
    parts.name(name).map_or("", |part| part.as_str())
}

fn label<'a>(parts: &regex_lite::Captures<'a>) -> Label<'a> {
    let [id, name, file, prefix] = ["id", "name", "file", "prefix"].map(|name| text(parts, name));
    Label { id, name, file, prefix, late: parts.name("late").is_some(), time: None }
}

/// `doejane_LATE_1234_98765_Main.java`
fn canvas(entry: &str) -> Option<Label<'_>> {
    let anonymous =
        pattern!(r"(?s)^(?<prefix>(?<late>LATE_)?(?<name>anon_(?<id>[A-Za-z0-9]{5}))_\d+_)(?<file>.+)$");
    // A small number before two large ones ends a name such as `team_1`.
    let team = pattern!(r"(?s)^(?<prefix>(?<name>[^\d.]+_\d{1,2})_(?<id>\d{4,})_\d{4,}_)(?<file>.+)$");
    let usual = pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_\d+_)(?<file>.+)$");
    let typed =
        pattern!(r"^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)?_(?<id>\d+)_)(?<file>(text|link)\.html)$");
    let marked = pattern!(r"(?s)^(?<prefix>(?<name>[^.]*?)(?<late>_LATE|_late)_(?<id>\d+)_\d+_)(?<file>.+)$");
    // A mark that follows the two ids is part of the student's own file name.
    let marked = marked.captures(entry).filter(|parts| !usual.is_match(text(parts, "name")));
    let unmarked = || [team, usual, typed].iter().find_map(|form| form.captures(entry));
    Some(label(&anonymous.captures(entry).or(marked).or_else(unmarked)?))
}

/// `Jane Doe_123_assignsubmission_file`, as a folder or with `_Main.java` after it
fn moodle(entry: &str) -> Option<Label<'_>> {
    let form = pattern!(r"(?s)^(?<prefix>(?<name>.+?)_((?<id>\d*)_)?assignsubmission_[a-z]+_?)(?<file>.*)$");
    let label = label(&form.captures(entry)?);
    // The default team has no id.
    Some(Label { id: if label.id.is_empty() { label.name } else { label.id }, ..label })
}

/// `Homework 1_jdoe_attempt_2027-03-01-14-05-59_Main.java`. The id still holds the assignment's title.
fn blackboard(entry: &str) -> Option<Label<'_>> {
    let form = pattern!(r"(?s)^(?<prefix>(?<id>.+?)_attempt_(?<time>\d{4}(-\d\d){5}))(\.txt|_(?<file>.+))?$");
    let parts = form.captures(entry)?;
    Some(Label { time: DateTime::strptime("%Y-%m-%d-%H-%M-%S", text(&parts, "time")).ok(), ..label(&parts) })
}

/// `1234-567 - Jane Doe - Mar 1, 2027 205 PM`, as a folder or with ` - Main.java` after it
fn brightspace(entry: &str) -> Option<Label<'_>> {
    let form =
        pattern!(r"(?s)^(?<prefix>(?<id>\d+)-\d+ - (?<name>.+?) - (?<time>[^-]*\d{4}.*?))( - (?<file>.+))?$");
    let parts = form.captures(entry)?;
    let clock = pattern!(r"^([A-Za-z]{3})[a-z.]* (\d+), (\d{4}) (\d{1,2})[:_]?(\d\d)\D*([AP]M)$");
    let time = clock
        .captures(text(&parts, "time"))
        .and_then(|time| DateTime::strptime("%b %d %Y %I %M %p", time.extract::<6>().1.join(" ")).ok());
    Some(Label { time, ..label(&parts) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(entry: &str) -> Option<String> {
        let (platform, label) =
            PARSERS.iter().find_map(|(platform, parse)| Some((platform, parse(entry)?)))?;
        let time = label.time.map(|time| time.to_string()).unwrap_or_default();
        let late = if label.late { "late" } else { "" };
        Some(format!("{platform:?}|{}|{}|{}|{late}{time}", label.id, label.name, label.file))
    }

    const NAMES: [(&str, &str); 19] = [
        ("doejane_LATE_1234_98765_Main-1.java", "Canvas|1234|doejane|Main-1.java|late"),
        ("müller_late_12_98_1_2_a.py", "Canvas|12|müller|1_2_a.py|late"),
        ("doe_12_98_hw_LATE_1_2_a.py", "Canvas|12|doe|hw_LATE_1_2_a.py|"),
        ("doe_12_98_hw_1_2027_1234_a.py", "Canvas|12|doe|hw_1_2027_1234_a.py|"),
        ("team_1_1234_98765_a.py", "Canvas|1234|team_1|a.py|"),
        ("team_1_2_LATE_34_98_a.py", "Canvas|34|team_1_2|a.py|late"),
        ("LATE_anon_aB3dE_98_a.py", "Canvas|aB3dE|anon_aB3dE|a.py|late"),
        ("doe_LATE_12_link.html", "Canvas|12|doe|link.html|late"),
        ("Jane Doe_7_assignsubmission_file", "Moodle|7|Jane Doe||"),
        ("Jane Doe_7_assignsubmission_file_", "Moodle|7|Jane Doe||"),
        ("Jane Doe_7_assignsubmission_file__1_2_a.py", "Moodle|7|Jane Doe|_1_2_a.py|"),
        ("Default group_assignsubmission_file", "Moodle|Default group|Default group||"),
        ("HW_1_2_jd_attempt_2027-03-01-14-05-59_a.py", "Blackboard|HW_1_2_jd||a.py|2027-03-01T14:05:59"),
        ("HW_jd_attempt_2027-03-01-14-05-59.txt", "Blackboard|HW_jd|||2027-03-01T14:05:59"),
        ("HW_jd_attempt_2027-13-41-14-05-59_a.py", "Blackboard|HW_jd||a.py|"),
        (
            "1-2 - Jane Doe - Mar 1, 2027 205 PM - a - b.py",
            "Brightspace|1|Jane Doe|a - b.py|2027-03-01T14:05:00",
        ),
        ("1-2 - Jo Doe - Roe - Sept 11, 2027 12:05 AM", "Brightspace|1|Jo Doe - Roe||2027-09-11T00:05:00"),
        ("1-2 - Jane Doe - Mar 1, 2027 1205\u{202f}PM", "Brightspace|1|Jane Doe||2027-03-01T12:05:00"),
        ("1-2 - Jane Doe - 1 mars 2027 14h05 - a.py", "Brightspace|1|Jane Doe|a.py|"),
    ];

    #[test]
    fn each_platforms_names_are_read() {
        for (entry, expected) in NAMES {
            assert_eq!(read(entry).as_deref(), Some(expected), "{entry}");
        }
        assert_eq!(
            ["jane.py", "jane_1234.py", "hw_1_2", "_assignsubmission_file"].map(read),
            [const { None }; 4]
        );
    }

    #[test]
    fn a_mangled_name_still_gives_an_id_and_parts_of_itself() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["_", "-", " - ", "0", "99999999999999999999", "é", "\n", "_LATE", ".", "PM", "٣", ""];
        for _ in 0..1000 {
            let mut entry = NAMES[random.usize(..NAMES.len())].0.to_owned();
            for _ in 0..random.usize(1..4) {
                let start = entry.floor_char_boundary(random.usize(..=entry.len()));
                let end = entry.floor_char_boundary(start + random.usize(..9));
                entry.replace_range(start..end, pieces[random.usize(..pieces.len())]);
            }
            for label in PARSERS.iter().filter_map(|(_, parse)| parse(&entry)) {
                assert!(!label.id.is_empty() && label.prefix.contains(label.id), "{entry:?}");
                assert!(entry.starts_with(label.prefix) && entry.ends_with(label.file), "{entry:?}");
            }
        }
    }
}
