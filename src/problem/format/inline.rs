//! Problems that lie in no folder, since a request of `judge batch` holds them whole.

use std::path::Path;

use serde::Deserialize;

use crate::problem::config::Settings;
use crate::problem::{Parts, Problem, Task, Test, folder};
use crate::support::Data;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InlineTest {
    #[serde(default)]
    input: String,
    output: String,
}

impl Problem {
    /// Its tests are named by their numbers, from 1.
    pub fn of_tests(tests: Vec<InlineTest>, settings: &Settings) -> Result<Self> {
        if !(1..=folder::MAX_TESTS).contains(&tests.len()) {
            return Err(Diagnostic::new(format!("`tests` must have from 1 to {} tests", folder::MAX_TESTS)));
        }
        let tests = (1..).zip(tests).map(|(number, InlineTest { input, output }): (u32, _)| Test {
            name: number.to_string(),
            input: Data::in_memory(format!("the input of test {number}"), input.as_bytes()),
            answer: Some(Data::in_memory(format!("the output of test {number}"), output.as_bytes())),
            comparison: settings.comparison(),
            ..Test::default()
        });
        Ok(parts("tests", tests.collect(), settings).build())
    }

    /// Its one test is this code, which is run after the submission's.
    pub fn of_check(code: &str, settings: &Settings) -> Self {
        let test = Test {
            name: "check".into(),
            input: Data::in_memory("the check", code.as_bytes()),
            answer: Some(Data::in_memory("the check", b"")),
            ..Test::default()
        };
        Parts { task: Task::Check, ..parts("check", vec![test], settings) }.build()
    }
}

fn parts(name: &str, tests: Vec<Test>, settings: &Settings) -> Parts {
    // No file can lie under this root.
    let mut problem = Parts::new(&Path::new("\0").join(name), settings);
    problem.origin.shown_root = name.into();
    problem.origin.secrets.clear();
    problem.share_by_weight(tests, 100.0);
    problem
}
