//! Cuts what a program printed into turns, and makes from them the output that is judged.

use super::questions::{Opening, Questions};
use crate::compare::without_escape_codes;
use crate::engine::task::farewell::{is_call_for_enter, start_of_last_line};
use crate::problem::config::Prompts;
use crate::runner::Wait;

pub struct Transcript {
    turns: Vec<Turn>,
    opening: Opening,
    /// What was printed after the last wait.
    rest: Vec<u8>,
}

/// What was printed up to one wait, and what was typed then.
struct Turn {
    lines: Vec<u8>,
    /// The unfinished line after them.
    prompt: Vec<u8>,
    prompt_on_stderr: Vec<u8>,
    /// With its line end. Empty for the end of the input.
    typed: Vec<u8>,
    /// Whether the test had no line left for it.
    is_closing: bool,
}

/// One way to tell the results on a screen from the talk around them.
#[derive(Clone, Copy)]
pub struct Reading {
    pub usual: Prompt,
    /// After the test's last line, what stands at a wait may be a prompt, or a result with no line end from a program
    /// that then keeps its window open.
    pub closing: Prompt,
    /// Whether the lines count that were printed before anything was typed.
    pub has_opening: bool,
    pub questions: Questions,
    /// A terminal starts no new line after Ctrl-D, so some programs do. None leaves that as it was printed.
    pub has_break_after_end: Option<bool>,
}

/// What becomes of the unfinished line that stands at a wait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prompt {
    Dropped,
    /// What standard output got is kept.
    Printed,
    /// All is kept, with the echo.
    Shown,
}

impl Reading {
    /// It keeps every finished line.
    pub fn plain(usual: Prompt, closing: Prompt) -> Self {
        Self { usual, closing, has_opening: true, questions: Questions::None, has_break_after_end: None }
    }
}

impl Transcript {
    /// The first `own_lines` of `typed` are the test's.
    pub fn new(printed: &[u8], waits: &[Wait], typed: &[&[u8]], own_lines: usize, keeps_codes: bool) -> Self {
        let seen =
            |text: &[u8]| if keeps_codes { text.to_vec() } else { without_escape_codes(text).to_vec() };
        let mut turns = Vec::new();
        let mut start = 0;
        for (index, wait) in waits.iter().enumerate().take_while(|(_, wait)| wait.printed <= printed.len()) {
            let end = wait.printed.max(start);
            let line = typed.get(index).copied();
            turns.push(Turn::new(
                &seen(&printed[start..end]),
                &seen(&wait.on_stderr),
                line,
                index >= own_lines,
            ));
            // A line editor echoes the line itself, and ends it as no program's own `print` does.
            let echo = [line.unwrap_or_default(), b"\r\n"].concat();
            start = end + if wait.is_raw && printed[end..].starts_with(&echo) { echo.len() } else { 0 };
        }
        let first = turns.first().filter(|turn| !turn.is_closing);
        let opening = first
            .map(|turn| Opening::new(&turn.lines, turn.has_prompt(), &turn.prompt_on_stderr))
            .unwrap_or_default();
        Self { turns, opening, rest: seen(&printed[start..]) }
    }

    pub fn outlasts_input(&self) -> bool {
        self.closing().is_some()
    }

    pub fn asks_for_enter(&self) -> bool {
        self.closing().is_some_and(|turn| is_call_for_enter(&turn.whole_prompt()))
    }

    /// What may become of the closing prompt. The likeliest comes first.
    pub fn closings(&self, prompts: Prompts) -> &'static [Prompt] {
        use Prompt::{Dropped, Printed, Shown};
        let Some(closing) = self.closing() else { return &[Dropped] };
        let is_repeated = self.own_turns().any(|turn| turn.prompt == closing.prompt);
        let asks = matches!(closing.prompt.trim_ascii_end(), [] | [.., b':' | b'?' | b'>']);
        match prompts {
            Prompts::Ignore if is_repeated || asks || is_call_for_enter(&closing.prompt) => {
                &[Dropped, Printed]
            }
            Prompts::Ignore => &[Printed, Dropped],
            Prompts::Echo if self.asks_for_enter() => &[Dropped, Printed, Shown],
            Prompts::Echo => &[Shown, Dropped, Printed],
        }
    }

    /// What a person would have seen.
    pub fn as_seen(&self) -> Vec<u8> {
        self.output(Reading::plain(Prompt::Shown, Prompt::Shown))
    }

    /// The lines that were printed before anything was typed.
    pub fn opening(&self) -> &[u8] {
        self.own_turns().next().map_or(b"", |turn| &turn.lines)
    }

    /// Each prompt, with the line of the test that was typed at it.
    pub fn exchanges(&self) -> impl Iterator<Item = (Vec<u8>, &[u8])> {
        self.own_turns().map(|turn| (turn.whole_prompt(), &turn.typed[..]))
    }

    pub fn output(&self, reading: Reading) -> Vec<u8> {
        let mut text = Vec::new();
        let mut line_break = None;
        for (index, turn) in self.turns.iter().enumerate() {
            if index > 0 || turn.is_closing || reading.has_opening {
                // A program may well end with a result, and then wait without a word.
                let is_guess = turn.is_closing && reading.questions == Questions::Habitual;
                let questions = if is_guess { Questions::Evident } else { reading.questions };
                push(&mut text, self.opening.results(&turn.lines, turn.has_prompt(), questions), line_break);
            }
            match if turn.is_closing { reading.closing } else { reading.usual } {
                Prompt::Dropped => {}
                Prompt::Printed => text.extend(&turn.prompt),
                Prompt::Shown => text.extend(turn.whole_prompt().iter().chain(&turn.typed)),
            }
            line_break = reading.has_break_after_end.filter(|_| turn.typed.is_empty());
        }
        push(&mut text, &self.rest, line_break);
        text
    }

    fn own_turns(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().take_while(|turn| !turn.is_closing)
    }

    fn closing(&self) -> Option<&Turn> {
        self.turns.iter().find(|turn| turn.is_closing)
    }
}

/// `line_break` says whether `more` is to start with one, whatever it does.
fn push(text: &mut Vec<u8>, more: &[u8], line_break: Option<bool>) {
    let bare = more.strip_prefix(b"\n").unwrap_or(more);
    match line_break {
        None => text.extend(more),
        Some(false) => text.extend(bare),
        Some(true) => text.extend(b"\n".iter().chain(bare)),
    }
}

impl Turn {
    fn new(printed: &[u8], on_stderr: &[u8], typed: Option<&[u8]>, is_closing: bool) -> Self {
        let unfinished = start_of_last_line(printed);
        let last_with_text = start_of_last_line(printed.trim_ascii_end());
        // "Press Enter to exit" is known by its words, so it may have a line of its own.
        let is_farewell = is_closing && is_call_for_enter(&printed[last_with_text..]);
        let (lines, prompt) = printed.split_at(if is_farewell { last_with_text } else { unfinished });
        // Beside a prompt on standard output, a finished line on standard error is a remark.
        let is_remark = on_stderr.ends_with(b"\n") && !prompt.is_empty();
        Self {
            lines: lines.to_vec(),
            prompt: prompt.to_vec(),
            prompt_on_stderr: if is_remark { Vec::new() } else { on_stderr.to_vec() },
            typed: typed.map(|line| [line, b"\n"].concat()).unwrap_or_default(),
            is_closing,
        }
    }

    /// A bare `> ` asks nothing, so the question is the line before it.
    fn has_prompt(&self) -> bool {
        self.whole_prompt().iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    }

    fn whole_prompt(&self) -> Vec<u8> {
        [&self.prompt[..], &self.prompt_on_stderr].concat()
    }
}
