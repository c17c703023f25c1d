//! Notes and errors in a teacher's words, with no flags in them. The script shows what stands in backticks as code.

use crate::results::{Note, Verdict};
use crate::support::diagnostic::Diagnostic;
use crate::support::text::{escape_line, escape_text, pattern};
use crate::support::units::show_points;

/// The terminal's words for what the page calls otherwise.
const RENAMED: [(&str, &str); 6] = [
    (" --marks", " the marks"),
    (" --due", " the class's deadline"),
    (" the --sheet", " the grade sheet"),
    (" the --out folder", " the graded folder"),
    ("a grading with --fresh", "running its tests afresh"),
    ("run the same command again", "try again"),
];

pub fn note(note: &Note) -> String {
    match note {
        Note::PenaltyUnknown => {
            "no total, as the work may be late and it is not known by how much; give the days late".to_owned()
        }
        Note::AboveMaximum { problem, points, max } => {
            let what = problem.as_deref().unwrap_or("the total");
            format!(
                "a bonus takes {what} above its maximum: {} of {}",
                show_points(*points),
                show_points(*max)
            )
        }
        Note::AddHasNoEffect { .. } => {
            "the points are set outright, so the adjustment has no effect".to_owned()
        }
        _ => plain(&escape_line(note.to_string())),
    }
}

/// Saved results keep only a note's words, which were written for the terminal.
pub fn plain(text: &str) -> String {
    let without_pick = pattern!(r"; [^;]*--pick.*").replace_all(text, "; say which file is meant");
    let verdict = |found: &regex::Captures| {
        let verdict = serde_json::from_value::<Verdict>(found[1].into());
        format!("gets “{}”", verdict.map_or("another verdict", Verdict::meaning))
    };
    let mut text =
        pattern!(r"gets (WA|TLE|MLE|OLE|RE|CE)\b").replace_all(&without_pick, verdict).into_owned();
    for (terminal, page) in RENAMED {
        text = text.replace(terminal, page);
    }
    text
}

/// The cause of an error, and the way out.
pub fn explained(error: &Diagnostic) -> String {
    let cause = pattern!(r" \(os error \d+\)").replace(&error.message, "");
    let parts = [Some(&*cause), error.help.as_deref()];
    plain(&escape_text(Vec::from_iter(parts.into_iter().flatten()).join("; ")))
}

/// The same with the file and the line, for an error that has to be mended there.
pub fn located(error: &Diagnostic) -> String {
    let file = error.path.as_deref().map(crate::support::path::file_name).unwrap_or_default();
    let line = error.position.map(|(line, _)| format!(", line {line}")).unwrap_or_default();
    format!("{}{line}: {}", escape_line(file), explained(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_note_names_a_flag_or_a_code() {
        let names = || vec!["a.py".to_owned(), "b.py".to_owned()];
        let other = Note::OtherFileEarnsMore { file: "b.py".into() };
        for written in [
            Note::Ambiguous { candidates: names(), student: "O'Neil".into() },
            Note::NoFileNamed { problem: "sum".into(), candidates: names(), student: "1".into() },
            Note::OnlyOtherFileEarns { file: "b.py".into() },
            Note::FailsInDoubt { verdict: Verdict::Wa, why: Box::new(other) },
            Note::UnmatchedWork { handed_in_as: "x".into() },
            Note::NarrowMiss { problem: "sum".into() },
            Note::TeamsUnknown,
            Note::EarlierDeadline,
        ] {
            let shown = note(&written);
            assert!(!shown.contains("--") && !shown.contains("WA"), "{shown}");
        }
    }
}
