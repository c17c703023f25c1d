//! Splits code into tokens by the marks of its comments and strings, where there is no grammar for it.

use super::{Marks, Outline, Span, Token, TokenKind};

/// The text with spaces for its comments and for what its strings say, for a text that is not quite a source.
pub fn blanked(text: &str, marks: &Marks) -> String {
    let mut outline = Outline { text: text.to_owned(), ..Outline::default() };
    lex(text, 0..text.len(), marks, &mut outline);
    outline.code()
}

/// Adds the tokens and the comments of this part of `text`.
pub fn lex(text: &str, part: Span, marks: &Marks, outline: &mut Outline) {
    let Some(text) = text.get(..part.end).filter(|text| text.is_char_boundary(part.start)) else { return };
    let mut lexer = Lexer { text, at: part.start, marks, outline, interrupted: Vec::new() };
    while lexer.at < text.len() {
        lexer.step();
    }
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    marks: &'a Marks,
    outline: &'a mut Outline,
    /// The strings around the code that is being read, each with the number of brackets that are open in it.
    interrupted: Vec<(&'a [String], usize)>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn step(&mut self) {
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or_default();
        if first.is_whitespace() {
            self.at += first.len_utf8();
        } else if let Some([open, close, ..]) = opened(&self.marks.comments, rest) {
            let inner = rest[open.len()..].find(close.as_str());
            let end = inner.map_or(self.text.len(), |inner| self.at + open.len() + inner + close.len());
            self.outline.comments.push(self.at..end);
            self.at = end;
        } else if let Some(string) = opened(&self.marks.strings, rest) {
            self.take(string[0].len(), TokenKind::Punctuation);
            self.read_string(string);
        } else if is_letter(first) {
            let length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len());
            self.take(length, if first.is_ascii_digit() { TokenKind::Number } else { TokenKind::Name });
        } else {
            self.take(first.len_utf8(), TokenKind::Punctuation);
            self.count_bracket(first);
        }
    }

    /// The bracket that closes the code inside a string leads back into that string.
    fn count_bracket(&mut self, sign: char) {
        let Some((string, depth)) = self.interrupted.last_mut() else { return };
        match sign {
            '(' | '[' | '{' => *depth += 1,
            ')' | ']' | '}' if *depth > 1 => *depth -= 1,
            ')' | ']' | '}' => {
                let string = *string;
                self.interrupted.pop();
                self.read_string(string);
            }
            _ => {}
        }
    }

    /// Reads on to the end of a string, or to the next code in it.
    fn read_string(&mut self, string: &'a [String]) {
        let close = string[1].as_str();
        let mut letters = self.rest().char_indices();
        while let Some((length, letter)) = letters.next() {
            let ahead = &self.rest()[length..];
            if ahead.starts_with(close) {
                self.take(length, TokenKind::Text);
                return self.take(close.len(), TokenKind::Punctuation);
            } else if let Some(mark) = string.get(2).filter(|mark| ahead.starts_with(mark.as_str())) {
                self.take(length, TokenKind::Text);
                self.take(mark.len(), TokenKind::Punctuation);
                return self.interrupted.push((string, 1));
            } else if letter == '\\' {
                letters.next();
            } else if letter == '\n' && close.len() == 1 {
                // A lone quote may be an apostrophe, and must not hide the code of the lines below it.
                return self.take(length, TokenKind::Text);
            }
        }
        self.take(self.rest().len(), TokenKind::Text);
    }

    fn take(&mut self, length: usize, kind: TokenKind) {
        if length > 0 {
            self.outline.tokens.push(Token { span: self.at..self.at + length, kind, is_preamble: false });
            self.at += length;
        }
    }
}

/// Of these comments or strings, the one with the longest opening mark that `text` starts with.
fn opened<'a>(kinds: &'a [Vec<String>], text: &str) -> Option<&'a [String]> {
    let fitting = kinds.iter().filter(|marks| marks.len() >= 2 && text.starts_with(marks[0].as_str()));
    fitting.max_by_key(|marks| marks[0].len()).map(Vec::as_slice)
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
