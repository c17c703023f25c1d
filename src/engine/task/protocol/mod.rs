//! The protocols of checkers and interactors: how each is called, and what its reply means.

mod testlib;
#[cfg(test)]
mod tests;

use bstr::ByteSlice;

use crate::problem::{Credit, Protocol};
use crate::runner::Ending;
use crate::support::text::escape_line;

/// The files in a checker's working folder.
pub const INPUT: &str = "input";
pub const OUTPUT: &str = "output";
pub const ANSWER: &str = "answer";
pub const FEEDBACK: &str = "feedback/";
/// In the feedback folder: the input of another pass, and the messages for the judges and for the team.
pub const NEXT_PASS: &str = "nextpass.in";
pub const JUDGE_MESSAGE: &str = "judgemessage.txt";
const TEAM_MESSAGE: &str = "teammessage.txt";

const MAX_MESSAGE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckerRole {
    Checker,
    Interactor,
    /// An interactor as CMS itself has them, which talks through two named pipes.
    Manager,
}

impl CheckerRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Checker => "checker",
            Self::Interactor | Self::Manager => "interactor",
        }
    }
}

pub fn arguments(protocol: Protocol, role: CheckerRole) -> &'static [&'static str] {
    match (protocol, role) {
        (Protocol::Testlib, _) => &[INPUT, OUTPUT, ANSWER],
        (Protocol::Icpc, _) => &[INPUT, ANSWER, FEEDBACK],
        (Protocol::Cms, CheckerRole::Checker) => &[INPUT, ANSWER, OUTPUT],
        (Protocol::Cms, CheckerRole::Interactor) => &[INPUT, ANSWER],
        (Protocol::Cms, CheckerRole::Manager) => &[],
    }
}

/// The files of the feedback folder that are part of a reply.
pub fn feedback_files(protocol: Protocol) -> &'static [&'static str] {
    match protocol {
        Protocol::Icpc => &["score.txt", "score_multiplier.txt", JUDGE_MESSAGE, TEAM_MESSAGE],
        Protocol::Testlib | Protocol::Cms => &[],
    }
}

/// All that a checker left behind.
pub struct Reply<'a> {
    pub ending: Ending,
    pub stdout: &'a [u8],
    pub stderr: &'a [u8],
    /// Those of its [`feedback_files`] that it wrote, by name.
    pub feedback: &'a [(&'a str, Vec<u8>)],
    /// Reads the output that it judged. An interactor has none.
    pub output: &'a dyn Fn() -> Vec<u8>,
}

impl Reply<'_> {
    pub fn file(&self, wanted: &str) -> Option<&[u8]> {
        self.feedback.iter().find(|(name, _)| *name == wanted).map(|(_, content)| content.as_slice())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckerResult {
    pub accepted: bool,
    pub credit: Option<Credit>,
    pub message: Option<String>,
    /// What a student is told in place of `message`.
    pub team_message: Option<String>,
}

/// An error completes "the checker ...", and is a judge error.
pub fn read(protocol: Protocol, role: CheckerRole, reply: &Reply) -> Result<CheckerResult, String> {
    let Ending::Exited(code) = reply.ending else { return Err(reply.ending.to_string()) };
    match protocol {
        Protocol::Testlib => testlib::read(code, reply),
        Protocol::Icpc => icpc(code, reply),
        Protocol::Cms if code != 0 => Err(reply.ending.to_string()),
        Protocol::Cms if role != CheckerRole::Interactor => cms(reply.stdout, reply.stderr),
        // An interactor's standard output is the dialogue.
        Protocol::Cms => cms(reply.stderr, reply.stderr.split_once_str("\n").unwrap_or_default().1),
    }
}

fn icpc(code: i32, reply: &Reply) -> Result<CheckerResult, String> {
    if code != 42 && code != 43 {
        return Err(format!("exited with code {code}, where the ICPC protocol wants 42 or 43"));
    }
    let credit = match (reply.file("score.txt"), reply.file("score_multiplier.txt")) {
        (Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
        (Some(points), None) => Some(Credit::Points(number(points)?)),
        (None, Some(share)) => Some(Credit::Share(number(share)?)),
        (None, None) => None,
    };
    let team_message = reply.file(TEAM_MESSAGE).and_then(message);
    let written = reply.file(JUDGE_MESSAGE).and_then(message).or(team_message.clone());
    let message = written.or_else(|| message(reply.stderr));
    Ok(CheckerResult { accepted: code == 42, credit, message, team_message })
}

fn cms(score: &[u8], said: &[u8]) -> Result<CheckerResult, String> {
    let share = number(score.lines().next().unwrap_or_default())?;
    let message = match said.lines().next().unwrap_or_default().trim_ascii() {
        b"translate:success" => message(b"output is correct"),
        b"translate:wrong" => message(b"output is not correct"),
        b"translate:partial" => message(b"output is partially correct"),
        line => message(line),
    };
    Ok(CheckerResult {
        accepted: share > 0.0,
        credit: Some(Credit::Share(share)),
        message,
        team_message: None,
    })
}

pub fn number(text: &[u8]) -> Result<f64, String> {
    let parsed = text.trim_ascii().to_str().ok().and_then(|text| text.parse::<f64>().ok());
    let nonsense = || format!("gave `{}` where a score belongs", message(text).unwrap_or_default());
    parsed.filter(|number| number.is_finite()).ok_or_else(nonsense)
}

/// One short line that is safe to show.
fn message(text: &[u8]) -> Option<String> {
    let lines: Vec<_> = text[..text.len().min(MAX_MESSAGE)]
        .lines()
        .map(<[u8]>::trim_ascii)
        .filter(|it| !it.is_empty())
        .collect();
    let cut = if text.len() > MAX_MESSAGE { "..." } else { "" };
    (!lines.is_empty()).then(|| escape_line(lines.join(&b" / "[..])) + cut)
}
