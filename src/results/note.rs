//! What there is to say about a submission or a grade, beside its verdict.
//!
//! A note holds facts. `report/note.rs` puts it into words, and nothing reads those words again. To add one, add a
//! variant here, name it in [`Note::weight`], and word it there.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Verdict;
use crate::support::units::Size;

/// How much a note asks of the teacher. The most urgent comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Weight {
    /// The problem or the machine is probably at fault.
    SetUp,
    /// The student has no score until the teacher acts.
    NoScore,
    /// The score stands, but may be wrong.
    Doubt,
    /// The sheet held another grade.
    Replaced,
    /// It is only listed, as a repair is.
    Listed,
}

/// Who may read a note. The teacher reads them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Teacher,
    Student,
}

#[derive(Clone, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Note {
    /// A note from saved results, which keep only its words.
    Saved(Weight, String),
    

    // Which of the student's files were judged.
    TookChosen { file: String },
    TookEarlierAttempt { problem: String },
    TookLatestAttempt { attempts: usize },
    TookByDeadline { problem: String, is_on_time: bool },
    TookOutOfFolder { folder: String },
    TookCorrectedCopy { problem: String },
    ReplacedByCopy { file: String },
    LeftOut { files: Vec<String> },
    JudgedWithout { file: String, why: String },
    NamedAfterNoProblem { files: Vec<String> },
    TookFile { file: String, others: Vec<String> },
    TookNamesake { file: String, other: String },
    MarkedBeforeChange { problem: String },
    OtherFileEarnsMore { file: String },
    Unpacked { archive: String },
    TookCodeCells { notebook: String },
    WentOnWithout { files: Vec<String> },
    CompiledWithout { files: Vec<String> },
    CompiledWith { files: Vec<String> },
    NameTaken { file: String },
    TooMuchData { file: String, files: usize, size: Size },
    NoDriver { language: String, drivers: Vec<String> },

    // What was changed in them.
    Renamed { from: String, to: String },
    RenamedForDriver { from: String, to: String },
    RemovedByteOrderMark { file: String },
    ConvertedLineEnds { file: String },
    Converted { file: String, encoding: String },
    MovedClasses { from: String, to: String },
    ChangedImport { file: String, from: String, to: String },
    MadeMainReturn { file: String },
    RanFromCopy,
    WentOnAfterCell,
    RanAsModule { module: String },
    DidWithout { file: String, what: String },

    // Why a failure may be our doing.
    NameNotKept { system: String, name: String },
    Unread { file: String, why: String },
    GuessedEncoding { file: String },
    PathOutOfReach { file: String, path: String },

    // Why a submission is held for the teacher.
    Ambiguous { candidates: Vec<String>, student: String },
    NoFileNamed { problem: String, candidates: Vec<String>, student: String },
    Unreadable { file: String, why: String },
    NotSource { file: String },
    FailsInDoubt { verdict: Verdict, why: Box<Note> },
    OnlyOtherFileEarns { file: String },
    EndsBeforeDriver,
    MachineLacks { what: String },
    WorkMayBeTheirs { handed_in_as: String },
    UnmatchedWork { handed_in_as: String },
    StrayFile { file: String },
    TeamsUnknown,

    // Whose the work is, and when it came.
    IdOfAnother { in_download: String, in_sheet: String, trusted: Trusted },
    NotInSheet,
    AloneInTeam { team: String },
    TeamsLatestUnknown,
    TimeUnknown,
    LateByUnknownTime,
    PenaltyUnknown,

    // What makes a result suspect.
    
    ReferenceOverLimit { problem: String, verdict: Verdict },
    NarrowMiss { problem: String },
    MayBeTheProgram { file: String },
    MissingLibrary { problem: String, library: String },
    SandboxRefused { problem: String, hint: String },
    PassesByLuck { problem: String, hint: String },
    OutsideWorkingFolder,
    SetUp(SharedFailure),

    // The marks and the sheet. With no problem, a note is about the total.
    NotJudged { problem: String, verdict: Verdict, message: Option<String> },
    NoManualPoints { problem: String, item: String },
    EarlierDeadline,
    AboveMaximum { problem: Option<String>, points: f64, max: f64 },
    AddHasNoEffect { problem: Option<String> },
    Excused,
    ExcuseInPlatform,
    SheetKeeps { cell: String },
    SheetReplaced { cell: String, points: f64 },
}

/// What decided a match, where a student's id and name lead to different rows of the sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trusted {
    Id,
    Name,
    Neither,
}

/// A failure that so many students share that the problem or the machine is probably at fault.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedFailure {
    pub problem: String,
    pub cause: SharedCause,
    pub failed: usize,
    /// How many submissions have a score.
    pub out_of: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SharedCause {
    MissingLibrary(String),
    Crash(String),
    CompileError(String),
    /// The right answer is among prompts or labels.
    ExtraText,
    /// The students fail in different ways, but none passes a test.
    NothingPasses,
}

impl Note {
    /// Saved results have one list for repairs and one for doubts. So a note that goes into them must be `Listed` or
    /// a `Doubt`, or merged shards would show it otherwise than one run does.
    pub fn weight(&self) -> Weight {
        use Note::*;
        match self {
            Saved(weight, _) => *weight,
            SetUp(_) => Weight::SetUp,
            NotJudged { .. } | NoManualPoints { .. } | PenaltyUnknown => Weight::NoScore,
            SheetReplaced { .. } => Weight::Replaced,
            TookChosen { .. }
            | TookEarlierAttempt { .. }
            | TookLatestAttempt { .. }
            | TookByDeadline { .. }
            | TookOutOfFolder { .. }
            | TookCorrectedCopy { .. }
            | ReplacedByCopy { .. }
            | TookFile { .. }
            | Unpacked { .. }
            | TookCodeCells { .. }
            | WentOnWithout { .. }
            | CompiledWithout { .. }
            | CompiledWith { .. }
            | Renamed { .. }
            | RenamedForDriver { .. }
            | RemovedByteOrderMark { .. }
            | ConvertedLineEnds { .. }
            | Converted { .. }
            | MovedClasses { .. }
            | ChangedImport { .. }
            | MadeMainReturn { .. }
            | RanFromCopy
            | WentOnAfterCell
            | RanAsModule { .. }
            | DidWithout { .. }
            | LeftOut { .. } => Weight::Listed,
            // A note that nobody has weighed reaches the teacher, and never a student.
            _ => Weight::Doubt,
        }
    }

    pub fn needs_a_look(&self) -> bool {
        self.weight() != Weight::Listed
    }

    /// Students are told what was done to their files. A doubt may name another student or a secret test.
    pub fn audience(&self) -> Audience {
        if self.needs_a_look() { Audience::Teacher } else { Audience::Student }
    }
}

/// Notes as a judgement's JSON holds them.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SavedNotes {
    /// What was changed or guessed to make it build. In a class's results these are the student's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<String>,
    /// What a teacher should look into. In a class's results these are the student's notes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl SavedNotes {
    pub fn of(notes: &[Note]) -> Self {
        let mut saved = Self::default();
        for note in notes {
            let list = if note.needs_a_look() { &mut saved.warnings } else { &mut saved.repairs };
            list.push(note.to_string());
        }
        saved
    }

    pub fn open(self) -> Vec<Note> {
        let repairs = self.repairs.into_iter().map(|text| Note::Saved(Weight::Listed, text));
        repairs.chain(self.warnings.into_iter().map(|text| Note::Saved(Weight::Doubt, text))).collect()
    }

    pub(super) fn write<S: Serializer>(notes: &[Note], serializer: S) -> Result<S::Ok, S::Error> {
        Self::of(notes).serialize(serializer)
    }

    pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Note>, D::Error> {
        Self::deserialize(deserializer).map(Self::open)
    }
}
