//! `syntax_server.py` in place of the Python that checks a main file's syntax.

use super::StandIn;
use crate::build::job::Job;
use crate::build::shortcut::{Build, starts};

pub fn stand_in<'a>(build: &Build<'a>, plain: &'a Job) -> Option<StandIn<'a>> {
    let is_built_in = starts(&plain.command, "python") && !build.project.language.has_custom_compile;
    is_built_in.then(|| StandIn {
        command: [&plain.command[0], "-I", "-S"].map(String::from).into(),
        server: ("syntax_server.py", include_str!("syntax_server.py")),
        env: plain.env.iter().filter(|(name, _)| name != "PYTHONPATH").cloned().collect(),
        arguments: Vec::new(),
        sources: vec![build.project.compiled_main()],
        waits_for: 4,
    })
}
