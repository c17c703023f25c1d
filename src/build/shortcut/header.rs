//! Precompiles `bits/stdc++.h`, which is most of the time that a contest solution takes to compile.
//!
//! Making it takes as long as three compiles, so it is made in the background, from the second compile on.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::JoinHandle;

use super::Build;
use crate::build::Builder;
use crate::build::job::Job;
use crate::build::key::BuildKey;
use crate::language::{Shortcut, Tool};
use crate::submission::Project;
use crate::submission::bundle::Bundle;
use crate::support::Cancel;
use crate::support::file::is_system_header;
use crate::support::units::Size;
use crate::syntax::Outline;

const HEADER: &str = "bits/stdc++.h";

/// GCC reads this one when it cannot use the precompiled form beside it, as at a second `#include`.
const FORWARD: &str = "#include_next <bits/stdc++.h>\n";

#[derive(Default)]
pub struct Headers(Mutex<State>);

#[derive(Default)]
struct State {
    /// The keys of the headers that no earlier run of `judge` wanted.
    first_wanted: HashSet<String>,
    /// The keys of those that are being made.
    begun: HashSet<String>,
    makers: Vec<Maker>,
}

/// A thread that precompiles the header.
struct Maker {
    thread: JoinHandle<()>,
    cancel: Cancel,
    /// A run that found the cache cold does not wait for it at the end.
    is_awaited: bool,
}

/// Gives the folder that the compiler must see.
pub fn add(build: &Build, job: &mut Job) -> Option<PathBuf> {
    if !build.may_take(Shortcut::PrecompiledHeader) {
        return None;
    }
    let folder = build.builder.shortcuts.headers.find(build.builder, job, build.project)?;
    job.command.push(format!("-I{}", folder.display()));
    Some(folder)
}

impl Headers {
    /// The folder to search first, if `project` can use the header and it is ready.
    fn find(&self, builder: &Builder, plain: &Job, project: &Project) -> Option<PathBuf> {
        let [unit] = project.sources.as_slice() else { return None };
        let is_shadowed =
            !project.search_path.is_empty() || (project.bundle.files.len() > 1 && shadows(&project.bundle));
        if is_shadowed || !starts_with_header(&project.outline(unit, &builder.reader).ok()?) {
            return None;
        }
        let mut job = plain.clone();
        let at = job.command.iter().position(|word| Path::new(word).ends_with(unit))?;
        job.command.splice(at..=at, ["-x", "c++-header", "header.h"].map(String::from));
        // With a flag for the linker, the compiler would try to link the header.
        job.command.retain(|word| !project.language.system_flags.contains(word));
        job.limits.output = Size::mib(1024);

        let mut bundle = Bundle::default();
        bundle.files.insert("header.h".into(), format!("#include <{HEADER}>\n").into());
        let compiler = [Tool::plain(job.command[0].as_ref())];
        let key =
            BuildKey { command: &job.command, env: &job.env, ..BuildKey::new(&bundle, &compiler) }.name();
        if let Some(folder) = builder.cache.find(&key) {
            return folder.join(HEADER).exists().then_some(folder);
        }

        let mut state = self.0.lock().ok()?;
        if builder.cache.recall::<bool>(&key).is_none() {
            builder.cache.remember(&key, &true);
            state.first_wanted.insert(key);
        } else if state.begun.insert(key.clone()) {
            let is_awaited = !state.first_wanted.contains(&key);
            state.makers.extend(Maker::start(builder, job, bundle, key, is_awaited));
        }
        None
    }
}

impl Maker {
    fn start(builder: &Builder, job: Job, bundle: Bundle, key: String, is_awaited: bool) -> Option<Self> {
        let runner = builder.runner.clone();
        let cache = builder.cache.clone();
        let cancel = builder.interrupt.child();
        let stop = cancel.clone();
        let make = move || {
            let compiled = job.run(&*runner, &bundle, &stop);
            if !stop.is_cancelled() {
                // A compiler that cannot make it leaves an empty entry, so that it is not tried again.
                let header = compiled.as_ref().ok().and_then(|compiled| compiled.open("program").ok()?);
                let _ = cache.store(&key, |draft| header.map_or(Ok(()), |header| install(header, draft)));
            }
        };
        let thread = std::thread::Builder::new().spawn(make).ok()?;
        Some(Self { thread, cancel, is_awaited })
    }
}

impl Builder {
    /// Whether dropping the builder will wait for the header.
    pub fn is_precompiling(&self) -> bool {
        let holds_up = |maker: &Maker| maker.is_awaited && !maker.thread.is_finished();
        self.shortcuts.headers.0.lock().is_ok_and(|state| state.makers.iter().any(holds_up))
    }
}

impl Drop for Headers {
    fn drop(&mut self) {
        let Ok(state) = self.0.get_mut() else { return };
        for maker in state.makers.drain(..) {
            if !maker.is_awaited {
                maker.cancel.cancel();
            }
            let _ = maker.thread.join();
        }
    }
}

fn install(mut product: File, folder: &Path) -> std::io::Result<()> {
    fs::create_dir(folder.join("bits"))?;
    fs::write(folder.join(HEADER), FORWARD)?;
    std::io::copy(&mut product, &mut File::create(folder.join(format!("{HEADER}.gch")))?).map(drop)
}

/// Only comments may come before it: a macro or a pragma could change what the header means.
fn starts_with_header(outline: &Outline) -> bool {
    outline.word(0).ends_with("include") && outline.word(1) == format!("<{HEADER}>")
}

/// Whether one of the files could stand in for a system header, the source's folder being searched first.
fn shadows(bundle: &Bundle) -> bool {
    let is_system =
        |name: &PathBuf| name.extension().is_none() || name.starts_with("bits") || is_system_header(name);
    bundle.files.keys().any(is_system)
}

#[cfg(test)]
mod tests {
    use crate::syntax::{Grammar, Reader};

    #[test]
    fn only_comments_may_come_first() {
        let starts_with_header =
            |source: &str| super::starts_with_header(&Reader::parsed(Grammar::Cpp, source));
        assert!(starts_with_header("// mine\n/* é */ # include <bits/stdc++.h> // all\n"));
        for source in ["#define _GLIBCXX_DEBUG\n", "#pragma GCC target(\"avx2\")\n", "// \\\n", "int x;"] {
            assert!(!starts_with_header(&format!("{source}#include <bits/stdc++.h>\n")), "{source}");
        }
    }
}
