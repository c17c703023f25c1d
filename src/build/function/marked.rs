//! The part of a file that an editor sends to LeetCode, between `@lc code=start` or `begin` and `@lc code=end`.

use bstr::ByteSlice;

const MARK: &str = "@lc code=";

/// The source with its other lines emptied, if it marks a part.
pub fn marked_part(source: &[u8]) -> Option<Vec<u8>> {
    source.find(MARK)?;
    let mut part = Vec::new();
    let mut is_inside = false;
    let mut has_start = false;
    for line in source.lines() {
        match mark(line) {
            Some(b"start" | b"begin") => (is_inside, has_start) = (true, true),
            Some(b"end") => is_inside = false,
            _ if is_inside => part.extend(line),
            _ => {}
        }
        part.push(b'\n');
    }
    has_start.then_some(part)
}

/// The word after the mark, on a line that is a comment and nothing else.
fn mark(line: &[u8]) -> Option<&[u8]> {
    let (before, after) = line.split_once_str(MARK)?;
    let is_comment = matches!(before.trim_ascii(), b"#" | b"//" | b"/*");
    after.split(|byte| !byte.is_ascii_alphabetic()).next().filter(|_| is_comment)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marked_lines_keep_their_numbers() {
        let source = b"import x\n# @lc code=begin\na\n  // @lc code=end\nmain\n//@lc code=start\nb";
        assert_eq!(marked_part(source).unwrap(), b"\n\na\n\n\n\nb\n");
        assert_eq!(marked_part(b"print('# @lc code=begin')"), None);
    }
}
