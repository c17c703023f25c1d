//! How a program starts when the assignment says how it is built or run.

use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::job::JobError;
use super::program::WorkingFile;
use super::{Assignment, Builder, Program};
use crate::submission::Project;
use crate::support::path::normalised;

use crate::support::file::head;
use crate::support::system::SYSTEM;
use crate::support::text::{escape_line, pattern};
use crate::support::{archive, digest};

/// The most files of a build that are linked into a working folder.
const MAX_LINKS: usize = 2000;

impl Builder {
    /// `program` starts as its language would have it. A refusal says what the build did not make.
    pub(super) fn start_as_asked(
        &self,
        mut program: Program,
        project: &Project,
        assignment: Assignment,
    ) -> Result<Program, JobError> {
        let requirements = assignment.requirements;
        if requirements.build.is_none() && requirements.run.is_none() {
            return Ok(program);
        }
        let build = Built::new(&program.folder, project);
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (first, arguments) = requirements.run.as_deref().and_then(<[_]>::split_first).unzip();
        let mut linked = build.executables.clone();
        let start = match (requirements.interpreter(), first) {
            (Some(name), _) => {
                linked.clone_from(&build.files);
                vec![text(&self.program_on_path(name)?.program)]
            }
            (None, Some(path)) if build.files.contains(&normalised(path.as_ref())) => {
                vec![text(&build.folder.join(normalised(path.as_ref())))]
            }
            // A Makefile that was written on Windows makes `add.exe`.
            (None, Some(path)) if build.executables.contains(&normalised(format!("{path}.exe").as_ref())) => {
                vec![text(&build.folder.join(normalised(format!("{path}.exe").as_ref())))]
            }
            (None, Some(path)) if requirements.build.is_some() => return Err(build.lacks(path)),
            (None, None) if project.language.is_native() => {
                vec![text(&build.folder.join(build.only_program(assignment.program_name)?))]
            }
            // The language's compiler calls the program what it likes.
            (None, _) => program.command.clone(),
        };
        program.command = [&start, arguments.unwrap_or_default()].concat();
        let own_words = program.command.iter().map(|word| word.replace(&text(&program.folder), ""));
        program.key = digest::of(&(&program.key, Vec::from_iter(own_words)));

        linked.retain(|name| !project.data.contains_key(name));
        let is_linked =
            |word: &&String| linked.iter().take(MAX_LINKS).any(|name| *name == normalised(word.as_ref()));
        program.called = first.filter(|word| word.contains('/')).filter(is_linked).cloned();
        let link = |name: &PathBuf| WorkingFile {
            name: name.clone(),
            original: project.build_folder.join(name),
            is_copy: false,
        };
        program.working_files.extend(linked.iter().take(MAX_LINKS).map(link));
        // A program looks for its shared libraries where they were built, and that folder is gone.
        let libraries = build.files.iter().filter(|name| is_shared_library(name));
        let folders: Vec<String> =
            libraries.map(|name| text(&build.folder.join(name).with_file_name(""))).collect();
        if !folders.is_empty() {
            program.env.push(("LD_LIBRARY_PATH".into(), folders.join(":")));
        }
        Ok(program)
    }
}

/// What lies in the folder where the build ran. The names start there.
struct Built {
    folder: PathBuf,
    files: Vec<PathBuf>,
    /// Those that the build made, and that can be run.
    executables: Vec<PathBuf>,
}

impl Built {
    fn new(build: &Path, project: &Project) -> Self {
        let folder = build.join(&project.build_folder);
        let is_wanted =
            |name: &std::ffi::OsStr| !archive::is_ignored(name) && !name.as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(&folder).min_depth(1).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| is_wanted(entry.file_name())).flatten();
        let paths = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        let files: Vec<PathBuf> =
            paths.filter_map(|path| Some(path.strip_prefix(&folder).ok()?.into())).collect();
        let is_new_program = |name: &&PathBuf| {
            let start = File::open(folder.join(name)).map(|file| head(&file, 8)).unwrap_or_default();
            let is_part = name.extension() == Some("o".as_ref()) || is_shared_library(name);
            let is_new = !project.bundle.holds(&project.build_folder.join(name));
            (SYSTEM.is_executable(&start) || start.starts_with(b"#!")) && is_new && !is_part
        };
        let executables = files.iter().filter(is_new_program).cloned().collect();
        Self { folder, files, executables }
    }

    /// With no `run`, the program is the one named after the problem, or else the only one.
    fn only_program(&self, name: &str) -> Result<&Path, JobError> {
        let named = self
            .executables
            .iter()
            .find(|program| program.ends_with(name) || program.ends_with(format!("{name}.exe")));
        let only = self.executables.first().filter(|_| self.executables.len() == 1);
        named.or(only).map(PathBuf::as_path).ok_or_else(|| self.lacks(&format!("./{name}")))
    }

    fn lacks(&self, wanted: &str) -> JobError {
        let name = |program: &PathBuf| escape_line(&*program.to_string_lossy());
        let made: Vec<String> = self.executables.iter().take(8).map(name).collect();
        let made = if made.is_empty() { "no program".to_owned() } else { made.join(", ") };
        JobError::Refused(format!("the build did not make {wanted}, which is what is run: it made {made}"))
    }
}

fn is_shared_library(name: &Path) -> bool {
    pattern!(r"\.(so(\.\d+)*|dylib|dll)$").is_match(&name.to_string_lossy())
}
