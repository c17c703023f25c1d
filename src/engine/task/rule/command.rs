//! `command`: a tool such as a style checker, run in the sandbox on the student's sources.

use std::path::PathBuf;

use crate::engine::{PreparedProblem, TestRun, evidence, verdict};
use crate::runner::{Content, Ending};
use crate::submission::ShellLine;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{empty_input, head, memory_file};
use crate::support::text::pattern;

/// How much of what it prints is read, in bytes.
const REPORT_BYTES: usize = 1 << 14;

/// How a shell says that it could not start a command.
const NOT_STARTED: [i32; 2] = [126, 127];

/// The working folder has none of the student's other files, such as settings that would turn the checks off.
pub fn objection(
    prepared: &PreparedProblem,
    line: &ShellLine,
    files: &[(PathBuf, PathBuf)],
    run: TestRun,
) -> Result<Option<String>> {
    let sources = &run.program.own_files;
    let purpose = prepared.purpose_of_submission(run.cancel);
    let tool = prepared.engine.builder.source_checker(line, run.program, purpose)?;
    let limits = prepared.tool_limits();
    let mut invocation = tool.invoke(&[""; 0], limits);
    for source in sources.iter() {
        invocation.place(&source.name, Content::Bytes(source.text.as_bytes()));
    }
    for (name, path) in files {
        // A reference or a template may have the name of the file that is to be checked.
        if sources.iter().any(|source| source.name == *name)
            && !line.takes_sources()
            && !line.starts_script(name)
        {
            continue;
        }
        let bytes = std::fs::read(path).context("read the rule's file", path)?;
        let script = String::from_utf8(bytes).ok().filter(|text| text.starts_with("#!"));
        let script = script.map(|text| Content::Script(text.replace("\r\n", "\n")));
        invocation.place(name, script.unwrap_or_else(|| Content::Copy(path.clone())));
    }
    let stdout = memory_file()?;
    let outcome =
        prepared.engine.runner.run(&invocation, &empty_input()?, Some(&stdout), run.cancel)?.outcome;
    if let Some(broken) = verdict::of_limits(&outcome, &limits) {
        return Err(Diagnostic::new(format!("the rule's command was stopped: {}", broken.reason())));
    } else if outcome.succeeded() {
        return Ok(None);
    }

    let said = [head(&stdout, REPORT_BYTES), outcome.stderr.clone()].concat();
    let text = String::from_utf8_lossy(&said);
    let names_a_source = sources.iter().any(|source| text.contains(&*source.name.to_string_lossy()));
    let is_own_failure = match outcome.ending {
        Ending::Exited(code) => NOT_STARTED.contains(&code) || (is_own_complaint(&text) && !names_a_source),
        Ending::Signalled(_) | Ending::Crashed(_) => true,
    };
    if is_own_failure {
        return Err(Diagnostic::new(evidence::with_stderr(
            format!("the rule's command {}", outcome.ending),
            &said,
        )));
    }
    let report = evidence::message(&String::from_utf8_lossy(&run.program.without_build_path(&said)));
    Ok(Some(if report.is_empty() { format!("the check {}", outcome.ending) } else { report }))
}

/// Whether a tool speaks of its own installation or its own arguments.
fn is_own_complaint(said: &str) -> bool {
    let signs = pattern!(
        r"(?im)^Traceback \(most|No module named|^usage:|^Exception in thread|Cannot find module|can't open file|(unrecognized|unknown|invalid|no such) option"
    );
    signs.is_match(said)
}
