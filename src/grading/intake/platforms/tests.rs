//! The names that platforms give to files, whole and mangled.

use super::NAMINGS;

fn read(entry: &str) -> Option<String> {
    let (platform, label) = NAMINGS
        .iter()
        .find_map(|naming| Some((naming.platform(), naming.readings(entry).into_iter().next()?)))?;
    let time = label.time.map(|time| time.to_string()).unwrap_or_default();
    let late = if label.late { "late" } else { "" };
    Some(format!("{platform:?}|{}|{}|{}|{late}{time}", label.id, label.name, label.file))
}

const NAMES: [(&str, &str); 25] = [
    ("cs101_5_501_9001_a.py", "Canvas|501|cs101_5|a.py|"),
    ("lab_2_5_501_9001_1_a.py", "Canvas|501|lab_2_5|1_a.py|"),
    ("作业_jd_尝试_2027-03-01-14-05-59_a.py", "Blackboard|作业_jd||a.py|2027-03-01T14:05:59"),
    ("HW_j_d_intento_2027-03-01-14-05-59.txt", "Blackboard|HW_j_d|||2027-03-01T14:05:59"),
    ("1-2 - Jane Doe- Mar 1, 2027 205 PM - a.py", "Brightspace|1|Jane Doe|a.py|2027-03-01T14:05:00"),
    ("1-2 - Jo Doe-Roe- Mar 1, 2027 205 PM", "Brightspace|1|Jo Doe-Roe||2027-03-01T14:05:00"),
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
    ("1-2 - Jane Doe - Mar 1, 2027 205 PM - a - b.py", "Brightspace|1|Jane Doe|a - b.py|2027-03-01T14:05:00"),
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
        for label in NAMINGS.iter().flat_map(|naming| naming.readings(&entry)) {
            assert!(!label.id.is_empty() && label.prefix.contains(label.id), "{entry:?}");
            assert!(entry.starts_with(label.prefix) && entry.ends_with(label.file), "{entry:?}");
        }
    }
}
