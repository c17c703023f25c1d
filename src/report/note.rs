//! The words for every note. Whoever shows them escapes them, since they quote students' names and files.

use std::fmt::{self, Display, Formatter};

use crate::results::{Audience, Note, SharedCause, SharedFailure, Trusted};
use crate::support::system::{FOR_LINUX, SYSTEM};
use crate::support::text::escape_line;
use crate::support::units::show_points;

const MOST_CANDIDATES: usize = 6;
const MOST_LEFT_OUT: usize = 3;

/// The notes that are only listed.
pub fn repairs(notes: &[Note]) -> Vec<String> {
    notes.iter().filter(|note| !note.needs_a_look()).map(Note::to_string).collect()
}

/// The notes that the teacher should look into.
pub fn doubts(notes: &[Note]) -> Vec<String> {
    notes.iter().filter(|note| note.needs_a_look()).map(Note::to_string).collect()
}

/// A paragraph of what a student may be told. It is empty if there is nothing.
pub fn for_student(notes: &[Note]) -> String {
    let mut lines = String::new();
    for note in notes.iter().filter(|note| note.audience() == Audience::Student) {
        lines += &format!("  - {}\n", escape_line(note.to_string()));
    }
    if lines.is_empty() { lines } else { format!("Before grading, we:\n{lines}") }
}

impl Display for Note {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        use Note::*;
        match self {
            Saved(_, text) => f.write_str(text),

            TookChosen { file } => write!(f, "took {file}, as the teacher chose"),
            TookEarlierAttempt { problem } => {
                write!(f, "took {problem} from an earlier attempt: the latest has none")
            }
            TookLatestAttempt { attempts } => write!(f, "took the latest of {attempts} attempts"),
            TookByDeadline { problem, is_on_time: true } => {
                write!(f, "took {problem} as it was at the deadline, without the later work")
            }
            TookByDeadline { problem, is_on_time: false } => {
                write!(f, "took {problem} as it first came after the deadline, without the later work")
            }
            TookOutOfFolder { folder } => write!(f, "took the files out of {folder}/"),
            TookCorrectedCopy { problem } => write!(f, "took a corrected copy of {problem}"),
            ReplacedByCopy { file } => write!(f, "put a corrected copy in place of {file}"),
            LeftOut { files } if files.len() <= MOST_LEFT_OUT => write!(f, "left out {}", files.join(", ")),
            LeftOut { files } => {
                let (named, more) = files.split_at(MOST_LEFT_OUT);
                write!(f, "left out {} and {} more", named.join(", "), more.len())
            }
            JudgedWithout { file, why } => write!(f, "judged without {file}: {why}"),
            NamedAfterNoProblem { files } => {
                write!(
                    f,
                    "{} {} named after no problem",
                    listed(files),
                    if files.len() == 1 { "is" } else { "are" }
                )
            }
            TookFile { file, others } => {
                write!(f, "took {file} for the program, and not {}", others.join(" or "))
            }
            TookNamesake { file, other } => {
                write!(f, "took {file}, but {other} has the same name and other code")
            }
            MarkedBeforeChange { problem } => {
                write!(
                    f,
                    "their work on {problem} has changed since it was marked, so points and comments may not fit"
                )
            }
            OtherFileEarnsMore { file } => {
                write!(
                    f,
                    "{file} earns more than the file that seemed to be meant; say which counts with `--pick`"
                )
            }
            Unpacked { archive } => write!(f, "unpacked {archive}"),
            TookCodeCells { notebook } => write!(f, "took the code cells of {notebook}"),
            WentOnWithout { files } => {
                write!(f, "went on without {}, which the assignment asks for", files.join(", "))
            }
            CompiledWithout { files } => {
                write!(f, "compiled without {}, which the program does not use", files.join(", "))
            }
            CompiledWith { files } => write!(f, "compiled with {} too", files.join(", ")),
            NameTaken { file } => write!(f, "judged without {file}: another file has its name"),
            TooMuchData { file, files, size } => write!(
                f,
                "judged without {file} and any larger files: data may take {files} files and {size} at most"
            ),
            NoDriver { language, drivers } => write!(
                f,
                "judged as a whole program: it is in {language}, and the problem has a driver only for {}",
                drivers.join(" and ")
            ),

            Renamed { from, to } => write!(f, "renamed {from} to {to}"),
            RenamedForDriver { from, to } => {
                write!(f, "renamed {from} to {to}, where the problem's files look for it")
            }
            RemovedByteOrderMark { file } => write!(f, "removed the byte-order mark of {file}"),
            ConvertedLineEnds { file } => write!(f, "converted the line ends of {file}"),
            Converted { file, encoding } => write!(f, "converted {file} from {encoding} to UTF-8"),
            MovedClasses { from, to } if to.is_empty() => {
                write!(f, "took the classes out of the package {from}, as the tests expect none")
            }
            MovedClasses { to, .. } => {
                write!(f, "put the classes in the package {to}, where the tests look for them")
            }
            ChangedImport { file, from, to } => write!(f, "changed \"{from}\" to \"{to}\" in {file}"),
            WentOnAfterCell => f.write_str("went on after a cell that failed"),
            RanFromCopy => f.write_str("ran it from a copy, so that it can write beside its source"),
            RanAsModule { module } => write!(f, "ran it as the module {module}"),
            EndsBeforeDriver => {
                f.write_str("it passes only by ending the program before the problem's driver has finished")
            }
            MachineLacks { what } => write!(
                f,
                "it needs {}, which was not handed in and is not installed here; install it and grade again, or set the points in the marks",
                escape_line(what)
            ),
            MadeMainReturn { file } => write!(f, "made `void main` return 0 in {file}"),
            DidWithout { file, what } => {
                write!(f, "did without `{what}` in {file}, which this machine lacks")
            }

            NameNotKept { system, name } => {
                write!(f, "{system} cannot keep the name `{name}`, which the program may need; {FOR_LINUX}")
            }
            Unread { file, why } => write!(f, "{file} could not be read: {why}"),
            GuessedEncoding { file } => {
                write!(f, "{file} is not UTF-8, so its letters had to be guessed; save it as UTF-8")
            }
            PathOutOfReach { file, path } => write!(
                f,
                "{file} names {path}, where no program can be given a file; name the file by itself"
            ),

            Ambiguous { candidates, student } => {
                let (any, pick) = (listed(candidates), pick_flag(student, "FILE"));
                write!(f, "ambiguous, as any of {any} could be meant; choose with {pick}")
            }
            NoFileNamed { problem, candidates, student } => {
                let (any, pick) = (listed(candidates), pick_flag(student, &format!("{problem}:FILE")));
                write!(f, "no file is named after it; if it is {any}, say so with {pick}")
            }
            Unreadable { file, why } => write!(f, "{}: {why}", escape_line(file)),
            NotSource { file } => write!(f, "{} is not a source file in a known language", escape_line(file)),
            FailsInDoubt { verdict, why } => {
                write!(f, "it gets {verdict} here, but {}", escape_line(why.to_string()))
            }
            OnlyOtherFileEarns { file } => write!(
                f,
                "ambiguous, as the file that seemed to be meant earns nothing and {} earns points; \
                 hand in only one of them, or choose with `judge grade --pick`",
                escape_line(file)
            ),
            WorkMayBeTheirs { handed_in_as } => {
                write!(f, "nothing matches this row for certain, but the work of {handed_in_as} may")
            }
            UnmatchedWork { handed_in_as } => write!(
                f,
                "nothing was found, but the work of {0} matches no row, and may be theirs; \
                 in --marks, give {0} the same `team` as its owner, or one of its own",
                escape_line(handed_in_as)
            ),
            StrayFile { file } => write!(
                f,
                "nothing was found, but {} is no student's, and may be theirs; \
                 name it as the others are named, or take it out",
                escape_line(file)
            ),
            TeamsUnknown => f.write_str(
                "the download seems to be by teams, and does not name all their members; \
                 give them in the column `team` of --marks",
            ),

            IdOfAnother { in_download, in_sheet, trusted } => {
                let outcome = match trusted {
                    Trusted::Id => "the id counts",
                    Trusted::Name => "the name counts",
                    Trusted::Neither => "they are not matched",
                };
                write!(f, "the id of {in_download} is that of {in_sheet} in the sheet, and {outcome}")
            }
            NotInSheet => f.write_str("matches nobody in the sheet for certain, so the grade is not in it"),
            AloneInTeam { team } => write!(f, "nobody else is in the team `{team}`"),
            TeamsLatestUnknown => {
                f.write_str("the download does not say which of the team's submissions is the latest")
            }
            TimeUnknown => {
                f.write_str("the time of handing in is not known, so the work is not marked as late")
            }
            PenaltyUnknown => f.write_str(
                "no total, as the work may be late, and its time is not known or may be that of a copy; \
                 give `days_late` or `handed_in` in the marks",
            ),
            LateByUnknownTime => {
                f.write_str("late, but the download does not say by how much, so no points are taken")
            }

            ReferenceOverLimit { problem, verdict } => {
                write!(f, "the reference of {problem} gets {verdict} too, so that limit may be too low")
            }
            NarrowMiss { problem } => write!(
                f,
                "only just over the time limit of {problem}, so a grading with --fresh may pass more tests"
            ),
            MayBeTheProgram { file } => {
                write!(f, "it prints nothing, and {file} may be the program; give it its extension")
            }
            MissingLibrary { problem, library } => {
                write!(f, "{problem}: the library `{library}` was not found")
            }
            SandboxRefused { problem, hint } => write!(f, "{problem}: {hint}"),
            PassesByLuck { problem, hint } => write!(f, "{problem}: a test is passed by luck: {hint}"),
            OutsideWorkingFolder => {
                f.write_str("the sandbox kept the program from a file outside its working folder")
            }
            SetUp(failure) => write!(f, "probably the set-up's fault, in {failure}"),

            NotJudged { problem, verdict, message } => {
                let first_line = message.as_deref().and_then(|message| message.lines().next());
                write!(f, "no score for {problem}: {}", first_line.unwrap_or(verdict.meaning()))
            }
            NoManualPoints { problem, item } => {
                write!(f, "no score for {problem}: the marks give no points for `{item}`")
            }
            EarlierDeadline => f.write_str("the marks give a deadline that is earlier than --due"),
            AboveMaximum { problem, points, max } => {
                let (points, max) = (show_points(*points), show_points(*max));
                write!(f, "the marks put {} above its maximum: {points} / {max}", or_total(problem))
            }
            AddHasNoEffect { problem } => {
                write!(f, "the marks set {}, so their `add` has no effect", or_total(problem))
            }
            Excused => f.write_str("the sheet has them excused, so they get no grade"),
            ExcuseInPlatform => {
                f.write_str("excused, which the platform's sheet cannot say; excuse them in the platform too")
            }
            SheetKeeps { cell } => write!(f, "nothing was handed in, so the sheet keeps its {cell}"),
            SheetReplaced { cell, points } => {
                write!(f, "the sheet's {cell} is replaced by {}", show_points(*points))
            }
        }
    }
}

impl Display for SharedFailure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {} of {} submissions ", self.problem, self.failed, self.out_of)?;
        match &self.cause {
            SharedCause::MissingLibrary(name) => write!(f, "need the library `{name}`, which was not found"),
            SharedCause::Crash(how) => write!(f, "crash alike: {how}"),
            SharedCause::CompileError(error) => write!(f, "get the same compile error: {error}"),
            SharedCause::ExtraText if !SYSTEM.has_prompts => f.write_str(
                "print the right answer among other text. In problem.toml, `compare = \"contains\"` allows that",
            ),
            SharedCause::ExtraText => f.write_str(
                "print the right answer among other text. In problem.toml, `prompts = \"ignore\"` allows prompts on \
                 the line where the input is typed, and `compare = \"contains\"` allows any other text",
            ),
            SharedCause::NothingPasses => f.write_str("pass no test"),
        }
    }
}

fn or_total(problem: &Option<String>) -> &str {
    problem.as_deref().unwrap_or("the total")
}

fn listed(candidates: &[String]) -> String {
    let names: Vec<String> = candidates.iter().take(MOST_CANDIDATES).map(escape_line).collect();
    names.join(", ") + if candidates.len() > names.len() { ", ..." } else { "" }
}

/// The flag as the teacher can paste it into their shell.
fn pick_flag(student: &str, file: &str) -> String {
    let word = format!("{}={file}", escape_line(student));
    let is_plain = student.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    format!("--pick {}", if is_plain { word } else { (SYSTEM.quote)(&word) })
}
