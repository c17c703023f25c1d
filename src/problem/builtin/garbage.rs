//! Outputs that are right for no problem. Each has a built-in program that prints it.

/// Each with what it is called.
pub const GARBAGE: [(&str, &[u8]); 4] = [
    ("empty output", b""),
    ("random characters", b"q7#z &k!~ ]w{\n"),
    ("a huge negative number", b"-918273645546372819918273645\n"),
    ("bytes that are not UTF-8", b"\x80\xfe\xc3\n"),
];

/// The name of the program that prints it.
pub fn printer(what: &str) -> String {
    format!("garbage/{what}")
}

pub(super) fn printed_by(program: &str) -> Option<&'static [u8]> {
    GARBAGE.iter().find(|(what, _)| printer(what) == program).map(|&(_, bytes)| bytes)
}
