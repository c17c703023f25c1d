//! `CompileServer.java` in place of `javac`.

use std::path::Path;

use super::StandIn;
use crate::build::job::Job;
use crate::build::shortcut::{Build, starts};
use crate::support::file::RealPath;

/// A source that needs more is left to the plain command.
const HEAP: &str = "-Xmx192m";

/// The server is run from its source, by the JVM that belongs to this `javac`, with the same flags.
pub fn stand_in<'a>(build: &Build<'a>, plain: &'a Job) -> Option<StandIn<'a>> {
    if !starts(&plain.command, "javac") || could_run_code(build, plain) {
        return None;
    }
    let java = Path::new(&plain.command[0]).real().ok()?.with_file_name("java");
    let mut command = vec![java.to_str()?.to_owned()];
    let mut arguments = vec!["-classpath", class_path(plain)];
    for word in &plain.command[1..] {
        match word.strip_prefix("-J") {
            Some(flag) => command.push(flag.to_owned()),
            None => arguments.push(word),
        }
    }
    command.push(HEAP.into());
    let names = build.project.bundle.files.keys().map(|name| name.as_path());
    Some(StandIn {
        command,
        server: ("CompileServer.java", include_str!("CompileServer.java")),
        env: plain.env.iter().filter(|(name, _)| name != "CLASSPATH").cloned().collect(),
        arguments,
        sources: names
            .filter(|name| {
                name.extension().is_some_and(|extension| extension == "java" || extension == "class")
            })
            .collect(),
        waits_for: 1,
    })
}

/// `javac` runs the processors and plug-ins that a jar declares, so it may have only the system's within reach.
fn could_run_code(build: &Build, plain: &Job) -> bool {
    let project = build.project;
    let mut options = plain.command.iter().skip(1).filter(|word| !word.ends_with(".java"));
    !plain.command.iter().any(|word| word == "-proc:none")
        || options.any(|option| option.contains(['/', '@']) || option.starts_with("-Xplugin"))
        || class_path(plain)
            .split(':')
            .any(|entry| entry.starts_with('/') && !entry.starts_with("/usr/share/java/"))
        || project
            .bundle
            .files
            .keys()
            .any(|name| name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")))
}

fn class_path(plain: &Job) -> &str {
    plain.env.iter().find(|(name, _)| name == "CLASSPATH").map_or(".", |(_, path)| path)
}
