//! Archives the JDK's classes that most programs load, in the form in which the JVM maps them at once.
//!
//! The JDK's own archive lacks `Scanner`, `Formatter` and much else. `Sample.java` shows which classes to add.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::{Build, QuickStart, Saving, starts};
use crate::build::Purpose;
use crate::build::compiler::Reuse;
use crate::build::job::Job;
use crate::build::key::BuildKey;
use crate::build::program::environment;
use crate::language::Shortcut;
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::file::head;
use crate::support::units::{Limits, Size};

const ARCHIVE: &str = "classes.jsa";
const LIST: &str = "classes.lst";
const SAVING: &str = "saving.json";

/// Making it takes about as long as it saves in this many tests.
const LEAST_RUNS: usize = 40;

const FLAGS: [&str; 6] = [
    // A JVM that cannot use the archive goes on without, and must not say so on standard output.
    "-Xlog:cds*=off",
    // Mapped at the address that it was made for, it needs no patching.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
    // The JIT would compile much that runs only during the start. Hot code still gets there within milliseconds.
    "-XX:Tier3InvocationThreshold=2000",
    "-XX:Tier3MinInvocationThreshold=1000",
    "-XX:Tier3CompileThreshold=15000",
];

#[derive(Default)]
pub struct ClassArchives {
    /// The tests that have had to go without one.
    runs: AtomicUsize,
    /// One job makes it, while the others go on without.
    is_begun: AtomicBool,
}

/// Gives the folder that the program must see.
pub fn add(build: &Build, quick: &mut QuickStart) -> Option<PathBuf> {
    if !build.may_take(Shortcut::ClassArchive) || !starts(&quick.program.command, "java") {
        return None;
    }
    let state = &build.builder.shortcuts.class_archives;
    let mut sample = Project::new(&build.project.language);
    sample.add_main("Sample.java".into(), include_str!("Sample.java").into());
    let key = BuildKey { command: &sample.language.run, ..BuildKey::new(&sample.bundle, build.tools) }.name();
    let folder = build.builder.cache.find(&key).or_else(|| {
        let runs = state.runs.fetch_add(build.runs(), Ordering::Relaxed) + build.runs();
        let is_due = runs >= LEAST_RUNS && !state.is_begun.swap(true, Ordering::Relaxed);
        is_due.then(|| make(build, &sample, &key))?
    })?;
    quick.saving = serde_json::from_slice(&fs::read(folder.join(SAVING)).ok()?).ok()?;
    quick.program.command.splice(1..1, flags_to_use(&folder));
    Some(folder)
}

fn flags_to_use(folder: &Path) -> Vec<String> {
    let archive = format!("-XX:SharedArchiveFile={}", folder.join(ARCHIVE).display());
    [archive].into_iter().chain(FLAGS.map(String::from)).collect()
}

/// The archive is kept only if the sample says the same with it as without.
fn make(build: &Build, sample: &Project, key: &str) -> Option<PathBuf> {
    let builder = build.builder;
    let sample = builder.compile(sample, Purpose::of_tool(&builder.interrupt), Reuse::Builds).ok()?;
    let language = &build.project.language;
    let limits = Limits { memory: Size::mib(512), ..language.compile_limits };
    let run = |job: Job, files: &Bundle| {
        let finished = job.run(&*builder.runner, files, &builder.interrupt);
        finished.inspect_err(|error| log::debug!("there will be no class archive: {error:?}")).ok()
    };
    let run_sample = |flags: &[String], files: &Bundle| {
        let command = [&sample.command[..1], flags, &sample.command[1..]].concat();
        run(Job::new(command, sample.env.clone(), limits, sample.view.clone()), files)
    };
    let mut files = Bundle::default();

    let plain = run_sample(&[format!("-XX:DumpLoadedClassList={LIST}")], &files)?;
    let list = head(&plain.open(LIST).ok()??, usize::MAX);
    files.files.insert(LIST.into(), jdk_classes(&String::from_utf8_lossy(&list)).into());

    let dump = [
        sample.command[0].clone(),
        "-Xshare:dump".into(),
        "-Xmx128m".into(),
        format!("-XX:ExtraSharedClassListFile={LIST}"),
        format!("-XX:SharedArchiveFile={ARCHIVE}"),
    ];
    let env = environment(Some(language), build.tools);
    let dumped = run(Job::new(dump.into(), env, language.compile_limits, sample.view.clone()), &files)?;
    files.files.insert(ARCHIVE.into(), head(&dumped.open(ARCHIVE).ok()??, usize::MAX));

    let insist = [&flags_to_use(Path::new(""))[..], &["-Xshare:on".into()]].concat();
    let quick = run_sample(&insist, &files)?;
    if quick.outcome.stderr != plain.outcome.stderr {
        log::debug!("there will be no class archive: it changes what the sample prints");
        return None;
    }
    let saving = Saving::between(&plain.outcome, &quick.outcome);
    files.files.insert(SAVING.into(), serde_json::to_vec(&saving).ok()?);
    builder.cache.store(key, |draft| files.write(draft)).ok()
}

/// Without the sample's own classes, and without the numbers that would clash with those of the JDK's list.
fn jdk_classes(list: &str) -> String {
    let lines = list.lines().filter(|line| !line.contains("Sample"));
    lines.flat_map(|line| [line.split_once(" id: ").map_or(line, |(class, _)| class), "\n"]).collect()
}
