//! `judge run`: finding tests, the kinds of solution, and exit codes.

use crate::support::*;

#[test]
fn an_empty_folder_gets_the_bundled_problems() {
    let ran = Place::new().judge("--format json").exits(0).says("bundled");
    assert_eq!(ran.verdicts(), ["AC", "AC"]);
}
