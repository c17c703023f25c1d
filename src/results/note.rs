//! What there is to say about a submission or a grade, beside its verdict.
//!
//! A note holds facts. `report/note.rs` puts it into words, and nothing reads those words again. To add one, add a
//! variant here, name it in [`Note::weight`], and word it there.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Verdict;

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
    /// A sentence of the resolver, the build or the engine that has no variant of its own.
    Sentence(Weight, String),

    // Which of the student's files were judged.
    TookChosen { file: String },
    TookEarlierAttempt { problem: String },
    TookLatestAttempt { attempts: usize },
    TookOutOfFolder { folder: String },
    TookCorrectedCopy { problem: String },
    ReplacedByCopy { file: String },
    LeftOut { files: Vec<String> },
    JudgedWithout { file: String, why: String },
    NamedAfterNoProblem { file: String },

    // Why a submission is held for the teacher.
    Ambiguous { candidates: Vec<String>, student: String },
    NoFileNamed { problem: String, candidates: Vec<String>, student: String },
    Unreadable { file: String, why: String },
    NotSource { file: String },
    FailsOnThisSystem { verdict: Verdict, why: Box<Note> },
    WorkMayBeTheirs { handed_in_as: String },
    TeamsUnknown,

    // Whose the work is, and when it came.
    IdOfAnother { in_download: String, in_sheet: String, trusted: Trusted },
    NotInSheet,
    AloneInTeam { team: String },
    TeamsLatestUnknown,
    TimeUnknown,
    LateByUnknownTime,

    // What makes a result suspect.
    CheckerAcceptsGarbage { problem: String },
    ReferenceOverLimit { problem: String, verdict: Verdict },
    NarrowMiss { problem: String },
    MissingLibrary { problem: String, library: String },
    SandboxRefused { problem: String, hint: String },
    OutsideWorkingFolder { problem: String },
    PrintsNothing { problem: String },
    OnlyRulesEarn { problem: String },
    SetUp(SharedFailure),

    // The marks and the sheet. With no problem, a note is about the total.
    NotJudged { problem: String, verdict: Verdict, message: Option<String> },
    NoManualPoints { problem: String, item: String },
    EarlierDeadline,
    AboveMaximum { problem: Option<String>, points: f64, max: f64 },
    AddHasNoEffect { problem: Option<String> },
    Excused,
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
            Saved(weight, _) | Sentence(weight, _) => *weight,
            SetUp(_) => Weight::SetUp,
            NotJudged { .. } | NoManualPoints { .. } => Weight::NoScore,
            SheetReplaced { .. } => Weight::Replaced,
            TookChosen { .. }
            | TookEarlierAttempt { .. }
            | TookLatestAttempt { .. }
            | TookOutOfFolder { .. }
            | TookCorrectedCopy { .. }
            | ReplacedByCopy { .. }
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

    pub fn sentences(repairs: &[String], warnings: &[String]) -> Vec<Self> {
        let repairs = repairs.iter().map(|text| Self::Sentence(Weight::Listed, text.clone()));
        repairs.chain(warnings.iter().map(|text| Self::Sentence(Weight::Doubt, text.clone()))).collect()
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
