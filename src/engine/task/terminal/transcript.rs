//! Cuts what a program printed into turns, and makes from them the output that is judged.

use bstr::ByteSlice;

use crate::problem::config::Prompts;
use crate::runner::Wait;
use crate::support::text::pattern;

pub struct Transcript {
    turns: Vec<Turn>,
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

/// What becomes of the line that stands at a wait. After the test's last line that is in doubt: it may be a prompt, or
/// a result with no line end from a program that then keeps its window open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Dropped,
    /// What standard output got is kept.
    Printed,
    /// All is kept, with the echo.
    Shown,
}

impl Transcript {
    /// The first `own_lines` of `typed` are the test's.
    pub fn new(printed: &[u8], waits: &[Wait], typed: &[&[u8]], own_lines: usize) -> Self {
        let mut turns = Vec::new();
        let mut start = 0;
        for (index, wait) in waits.iter().enumerate().take_while(|(_, wait)| wait.printed <= printed.len()) {
            let end = wait.printed.max(start);
            let line = typed.get(index).copied();
            turns.push(Turn::new(&printed[start..end], &wait.on_stderr, line, index >= own_lines));
            // A line editor echoes the line itself, and ends it as no program's own `print` does.
            let echo = [line.unwrap_or_default(), b"\r\n"].concat();
            start = end + if wait.is_raw && printed[end..].starts_with(&echo) { echo.len() } else { 0 };
        }
        Self { turns, rest: printed[start..].to_vec() }
    }

    pub fn outlasts_input(&self) -> bool {
        self.closing().is_some()
    }

    pub fn asks_for_enter(&self) -> bool {
        self.closing().is_some_and(|turn| is_call_for_enter(&turn.whole_prompt()))
    }

    /// The likeliest comes first.
    pub fn readings(&self, prompts: Prompts) -> &'static [Reading] {
        use Reading::{Dropped, Printed, Shown};
        let Some(closing) = self.closing() else { return &[Dropped] };
        let is_repeated = self.turns.iter().any(|turn| !turn.is_closing && turn.prompt == closing.prompt);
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

    pub fn output(&self, prompts: Prompts, closing: Reading) -> Vec<u8> {
        self.join(if prompts == Prompts::Echo { Reading::Shown } else { Reading::Dropped }, closing)
    }

    /// What a person would have seen.
    pub fn as_seen(&self) -> Vec<u8> {
        self.join(Reading::Shown, Reading::Shown)
    }

    /// All of standard output.
    pub fn printed(&self) -> Vec<u8> {
        self.join(Reading::Printed, Reading::Printed)
    }

    fn closing(&self) -> Option<&Turn> {
        self.turns.iter().find(|turn| turn.is_closing)
    }

    fn join(&self, usual: Reading, closing: Reading) -> Vec<u8> {
        let mut text = Vec::new();
        for turn in &self.turns {
            text.extend(&turn.lines);
            match if turn.is_closing { closing } else { usual } {
                Reading::Dropped => {}
                Reading::Printed => text.extend(&turn.prompt),
                Reading::Shown => text.extend(turn.whole_prompt().iter().chain(&turn.typed)),
            }
        }
        text.extend(&self.rest);
        text
    }
}

impl Turn {
    fn new(printed: &[u8], on_stderr: &[u8], typed: Option<&[u8]>, is_closing: bool) -> Self {
        let start_of_last_line = |text: &[u8]| text.rfind_byte(b'\n').map_or(0, |end| end + 1);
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

    fn whole_prompt(&self) -> Vec<u8> {
        [&self.prompt[..], &self.prompt_on_stderr].concat()
    }
}

fn is_call_for_enter(text: &[u8]) -> bool {
    let end = &text[text.len().saturating_sub(200)..];
    pattern!(r"(?i)\b(press|hit)\b.*\b(enter|return|key)\b").is_match(&end.to_str_lossy())
}
