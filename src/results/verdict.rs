//! The verdicts and their names.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// Accepted.
    Ac,
    /// Wrong answer, or only partly right.
    Wa,
    /// Over the CPU or wall-clock limit.
    Tle,
    /// Over the memory limit.
    Mle,
    /// Over the output limit.
    Ole,
    /// Crashed, or exited with a code other than 0.
    Re,
    /// Did not compile.
    Ce,
    /// Could not be judged: not the submission's fault.
    Je,
    /// Not run.
    Skip,
    /// Nothing was handed in.
    Missing,
}

impl Verdict {
    pub fn code(self) -> &'static str {
        match self {
            Self::Ac => "AC",
            Self::Wa => "WA",
            Self::Tle => "TLE",
            Self::Mle => "MLE",
            Self::Ole => "OLE",
            Self::Re => "RE",
            Self::Ce => "CE",
            Self::Je => "JE",
            Self::Skip => "SKIP",
            Self::Missing => "MISSING",
        }
    }

    /// The verdict in words, for readers who do not know the codes.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Ac => "accepted",
            Self::Wa => "wrong answer",
            Self::Tle => "time limit exceeded",
            Self::Mle => "memory limit exceeded",
            Self::Ole => "output limit exceeded",
            Self::Re => "run-time error",
            Self::Ce => "compile error",
            Self::Je => "judge error",
            Self::Skip => "not run",
            Self::Missing => "nothing handed in",
        }
    }

    /// Whether the submission itself is at fault.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Wa | Self::Tle | Self::Mle | Self::Ole | Self::Re | Self::Ce)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
