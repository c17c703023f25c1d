//! The costly ways of looking at a run, which find the memory and the files that its resident size leaves out.
//!
//! A program decides how much there is to read. So each of these calls `meanwhile` often, which keeps the limits
//! checked and breaks off when the run is over.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::ops::ControlFlow::{self, Continue};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::folder::WorkFolder;
use super::tree::{Process, Stat, field_kib};
use crate::support::units::Size;

/// How much of the lists of mappings one survey reads. The most mappings that a process can have take 5 MiB,
/// unless their files have very long names.
const MAPS_ALLOWANCE: Size = Size::mib(32);

#[derive(Default)]
pub struct Survey {
    /// Whether any thread wanted a core.
    pub busy: bool,
    /// The longest that a thread has had to wait for a core, in all.
    pub queued: Duration,
    /// The extent of each piece of shared memory, by inode. It stays in use when it is in nobody's resident set.
    pub shared: HashMap<u64, u64>,
    /// The size of each file that has no name any more, by inode. Walking a folder on disk cannot find these.
    pub unnamed_files: HashMap<u64, u64>,
    /// Whether a process could not be examined.
    pub blind: bool,
    maps_read: u64,
}

impl Survey {
    pub fn take<B>(
        processes: &[Process],
        folder: &WorkFolder,
        meanwhile: &mut impl FnMut() -> ControlFlow<B>,
    ) -> ControlFlow<B, Self> {
        let mut survey = Self::default();
        for process in processes {
            for &thread in &process.threads {
                survey.add_thread(process.pid, thread);
                meanwhile()?;
            }
            survey.add_mappings(process, folder, meanwhile)?;
            if folder.is_on_disk() {
                survey.add_open_files(process, folder);
            }
        }
        Continue(survey)
    }

    /// Whether there were too many mappings to read them all.
    pub fn is_swamped(&self) -> bool {
        self.maps_read >= MAPS_ALLOWANCE.0
    }

    fn add_thread(&mut self, pid: i32, thread: i32) {
        let file = |name| format!("/proc/{pid}/task/{thread}/{name}");
        self.busy = self.busy || Stat::read(&file("stat")).is_some_and(|stat| stat.busy);
        let times = fs::read_to_string(file("schedstat")).unwrap_or_default();
        let queued = times.split(' ').nth(1).and_then(|nanoseconds| nanoseconds.parse().ok());
        self.queued = self.queued.max(Duration::from_nanos(queued.unwrap_or(0)));
    }

    fn add_mappings<B>(
        &mut self,
        process: &Process,
        folder: &WorkFolder,
        meanwhile: &mut impl FnMut() -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let maps = match File::open(process.file("maps")) {
            Ok(maps) => maps,
            Err(error) => {
                // A process that is ending is closed to us too, but has no memory left.
                let has_memory = || process.resident() > Size::kib(64);
                self.blind |= error.kind() == ErrorKind::PermissionDenied && has_memory();
                return Continue(());
            }
        };
        let in_folder = folder.inside().to_string_lossy();
        let mut maps = BufReader::new(maps.take(MAPS_ALLOWANCE.0.saturating_sub(self.maps_read)));
        let mut line = Vec::new();
        while let Ok(length @ 1..) = maps.read_until(b'\n', &mut line) {
            self.maps_read += length as u64;
            if let Some(mapping) = line.strip_suffix(b" (deleted)\n") {
                match Mapping::parse(&String::from_utf8_lossy(mapping)) {
                    Some(mapping) if mapping.path == "/dev/zero" => mapping.add_to(&mut self.shared),
                    Some(mapping) if folder.is_on_disk() && mapping.path.starts_with(&*in_folder) => {
                        mapping.add_to(&mut self.unnamed_files);
                    }
                    _ => {}
                }
            }
            line.clear();
            meanwhile()?;
        }
        Continue(())
    }

    fn add_open_files(&mut self, process: &Process, folder: &WorkFolder) {
        for descriptor in fs::read_dir(process.file("fd")).into_iter().flatten().flatten() {
            let link = descriptor.path();
            if fs::read_link(&link).is_ok_and(|path| path.starts_with(folder.inside()))
                && let Ok(meta) = fs::metadata(&link)
                && meta.nlink() == 0
            {
                self.unnamed_files.insert(meta.ino(), meta.len());
            }
        }
    }
}

/// A line of `/proc/PID/maps`.
struct Mapping<'a> {
    inode: u64,
    /// How far into its file it reaches.
    extent: u64,
    path: &'a str,
}

impl<'a> Mapping<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let fields: Vec<&str> = line.splitn(6, ' ').collect();
        let &[range, _, offset, _, inode, path] = fields.as_slice() else { return None };
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let (start, end) = range.split_once('-')?;
        let extent = hex(offset)?.saturating_add(hex(end)? - hex(start)?);
        Some(Self { inode: inode.parse().ok()?, extent, path: path.trim_start() })
    }

    fn add_to(&self, sizes: &mut HashMap<u64, u64>) {
        let size = sizes.entry(self.inode).or_default();
        *size = self.extent.max(*size);
    }
}

/// The resident memory of these processes, with pages that a fork shares counted once, and without shared memory.
pub fn proportional_size<B>(
    processes: &[Process],
    meanwhile: &mut impl FnMut() -> ControlFlow<B>,
) -> ControlFlow<B, Size> {
    let mut total = 0;
    for process in processes {
        let text = fs::read_to_string(process.file("smaps_rollup")).unwrap_or_default();
        let share = match field_kib(&text, "\nPss:") {
            Some(all) => Size::kib(all.saturating_sub(field_kib(&text, "\nPss_Shmem:").unwrap_or(0))),
            None => process.resident(),
        };
        total += share.0;
        meanwhile()?;
    }
    Continue(Size(total))
}
