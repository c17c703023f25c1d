//! Reads forward through a file in bounded memory, and knows which line it is on.

use std::fs::File;
use std::io;

use crate::support::file::AtOffset;

use memchr::memchr_iter;

use super::Position;
use super::letters::is_space;

/// How far a cursor can step back, and the longest word that it shows whole.
pub const REACH: usize = 8 << 10;
/// Most tests are tiny, so the buffer starts small. Two at full size fit the processor's cache.
const FIRST_BUFFER: usize = 1 << 10;
pub const FULL_BUFFER: usize = 128 << 10;

/// Bytes that are read by position.
pub trait Source {
    /// Gives 0 only at the end.
    fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// At most `limit` bytes; fewer only at the end.
    fn read_range(&self, offset: u64, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let filled = bytes.len();
            bytes.resize(limit.min(filled + filled.clamp(FIRST_BUFFER, FULL_BUFFER)), 0);
            let count = self.read_from(offset + filled as u64, &mut bytes[filled..])?;
            bytes.truncate(filled + count);
            if count == 0 || bytes.len() == limit {
                return Ok(bytes);
            }
        }
    }
}

impl Source for File {
    fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.read_at(buffer, offset) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
        }
    }
}

impl Source for &[u8] {
    fn read_from(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        io::Read::read(&mut self.get(offset as usize..).unwrap_or_default(), buffer)
    }
}

/// A failed read looks like the end of the file until [`Cursor::finish`] reports it.
pub struct Cursor<'a> {
    source: &'a dyn Source,
    buffer: Vec<u8>,
    /// Where the buffer starts in the file.
    start: Position,
    position: usize,
    filled: usize,
    ended: Option<io::Result<()>>,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a dyn Source) -> Self {
        let start = Position { offset: 0, line: 1 };
        Self { source, buffer: vec![0; FIRST_BUFFER], start, position: 0, filled: 0, ended: None }
    }

    /// The bytes in hand: at least `wanted` (up to [`REACH`]), unless the file ends first.
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> &[u8] {
        while self.filled - self.position < wanted && self.read_more() {}
        &self.buffer[self.position..self.filled]
    }

    /// At least the last [`REACH`] bytes passed.
    pub fn behind(&self) -> &[u8] {
        &self.buffer[..self.position]
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        self.ahead(1).first().copied()
    }

    pub fn advance(&mut self, count: usize) {
        self.position += count;
    }

    pub fn step_back(&mut self, count: usize) {
        self.position -= count;
    }

    pub fn offset(&self) -> u64 {
        self.start.offset + self.position as u64
    }

    #[inline]
    pub fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&wanted) {
            self.position += self.ahead(1).iter().take_while(|&&byte| wanted(byte)).count();
        }
    }

    /// The word that began `back` bytes ago, unless it is [`REACH`] bytes long or more.
    #[inline]
    pub fn word(&mut self, back: usize) -> Option<&[u8]> {
        let mut length = 0;
        while back + length < REACH {
            let rest = &self.ahead(length + 1)[length..];
            let more = rest.iter().take(REACH).take_while(|&&byte| !is_space(byte)).count();
            length += more;
            if more < rest.len() || rest.is_empty() {
                break;
            }
        }
        (back + length < REACH).then(|| &self.buffer[self.position - back..self.position + length])
    }

    /// Passes the line's end too, but does not keep it.
    pub fn read_line(&mut self, line: &mut Vec<u8>) {
        line.clear();
        while let piece @ [_, ..] = self.ahead(1) {
            let end = memchr::memchr2(b'\n', b'\r', piece);
            let length = end.unwrap_or(piece.len());
            line.extend_from_slice(&piece[..length]);
            self.advance(length);
            if end.is_some() {
                let is_crlf = self.ahead(2).starts_with(b"\r\n");
                self.advance(if is_crlf { 2 } else { 1 });
                return;
            }
        }
    }

    /// Where the cursor stands, or the error that stopped it.
    pub fn finish(mut self) -> io::Result<Position> {
        self.peek();
        let place = self.place_of(self.position);
        self.ended.unwrap_or(Ok(())).map(|()| place)
    }

    fn place_of(&self, position: usize) -> Position {
        let text = &self.buffer[..self.filled];
        let passed = &self.buffer[..position];
        let lone_returns = memchr_iter(b'\r', passed).filter(|at| text.get(at + 1) != Some(&b'\n')).count();
        let line_ends = memchr_iter(b'\n', passed).count() + lone_returns;
        Position { offset: self.start.offset + position as u64, line: self.start.line + line_ends as u64 }
    }

    #[cold]
    fn read_more(&mut self) -> bool {
        if self.ended.is_some() {
            return false;
        }
        if self.filled == FULL_BUFFER {
            let dropped = self.position - REACH;
            self.start = self.place_of(dropped);
            self.buffer.copy_within(dropped.., 0);
            self.position -= dropped;
            self.filled -= dropped;
        } else if self.filled == self.buffer.len() {
            self.buffer.resize(FULL_BUFFER.min(self.filled * 16), 0);
        }
        match self.source.read_from(self.start.offset + self.filled as u64, &mut self.buffer[self.filled..]) {
            Ok(0) => self.ended = Some(Ok(())),
            Ok(count) => self.filled += count,
            Err(error) => self.ended = Some(Err(error)),
        }
        self.ended.is_none()
    }
}
