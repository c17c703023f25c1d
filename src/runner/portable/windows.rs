//! A run on Windows: a job object, which no process can leave, and which ends with its last handle.

use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::Storage::FileSystem::GetDiskFreeSpaceExW;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_VM_READ,
};

use super::Usage;
use crate::runner::{Ending, MAX_TASKS, RunSpec};
use crate::support::units::Size;

/// Above the limit that watching enforces, so that going over that is seen.
const MOST_PROCESSES: usize = 2 * MAX_TASKS as usize;

/// A job limits the memory that is asked for, and runtimes ask for far more than they use.
const UNUSED_MEMORY: Size = Size::mib(4096);

/// Windows counts time in these.
const TICK: Duration = Duration::from_nanos(100);

/// How long killed processes have to let go of their files.
const PATIENCE: Duration = Duration::from_secs(2);

/// The system's libraries and Microsoft's tools find their way by these.
const INHERITED: [&str; 8] = [
    "SystemRoot",
    "SystemDrive",
    "ComSpec",
    "PATHEXT",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "JAVA_HOME",
];

#[link(name = "ntdll")]
unsafe extern "system" {
    /// The documented call takes the first thread's handle, which the standard library keeps to itself.
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub struct ProcessTree {
    job: OwnedHandle,
    first: Child,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room for all.
#[repr(C)]
struct Members {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_PROCESSES],
}

impl ProcessTree {
    pub fn start(mut command: Command, spec: &RunSpec) -> io::Result<Self> {
        let job = limited_job(spec)?;
        // SAFETY: the call takes only a number. Children inherit the mode, and open no dialog for a missing DLL.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        // It must be in the job before it can start another. In a group of its own, it does not get Ctrl-C.
        let first = command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP).spawn()?;
        let tree = Self { job, first };
        let process = tree.first.as_raw_handle();
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(tree.job.as_raw_handle(), process) })?;
        // SAFETY: the handle is open.
        match unsafe { NtResumeProcess(process) } {
            0.. => Ok(tree),
            status => Err(io::Error::other(format!("it cannot be resumed: status {status:#X}"))),
        }
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.first.try_wait(), Ok(None))
    }

    pub fn usage(&self) -> Usage {
        let mut members = Members { assigned: 0, listed: 0, ids: [0; MOST_PROCESSES] };
        // SAFETY: this is the struct of that class.
        unsafe { self.query(JobObjectBasicProcessIdList, &mut members) };
        let now: Usage =
            members.ids.iter().take(members.listed as usize).map(|&id| of_process(id as u32)).sum();
        let accounts = self.accounts();
        let ticks = (accounts.TotalUserTime + accounts.TotalKernelTime) as u64;
        let peak = Size(memory_of(self.first.as_raw_handle()).PeakWorkingSetSize as u64);
        Usage {
            cpu: Duration::from_nanos(ticks * TICK.as_nanos() as u64),
            memory: now.memory.max(peak),
            ..now
        }
    }

    /// Kills what is left of it. Gives the first process's ending, and what they all have used.
    pub fn end(&mut self) -> io::Result<(Ending, Usage)> {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
        // This one may have failed to join the job.
        let _ = self.first.kill();
        let code = self.first.wait()?.code().unwrap_or(1);
        let killed = Instant::now();
        while self.accounts().ActiveProcesses > 0 && killed.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok((Ending::on_windows(code), self.usage()))
    }

    fn accounts(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut accounts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: this is the struct of that class.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut accounts) };
        accounts
    }

    /// # Safety
    /// `T` must be the struct that belongs to `class`.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let job = self.job.as_raw_handle();
        // SAFETY: the call is told the size of what it fills.
        unsafe {
            QueryInformationJobObject(
                job,
                class,
                (&raw mut *answer).cast(),
                size_of::<T>() as u32,
                null_mut(),
            )
        };
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// Time and memory are enforced by watching, so these limits are backstops.
fn limited_job(spec: &RunSpec) -> io::Result<OwnedHandle> {
    // SAFETY: the call gives a new handle, or null.
    let job = owned(unsafe { CreateJobObjectW(null(), null()) })?;
    let time = spec.longest_cpu().saturating_add(Duration::from_secs(3));
    let limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
        BasicLimitInformation: JOBOBJECT_BASIC_LIMIT_INFORMATION {
            LimitFlags: JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
                | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
                | JOB_OBJECT_LIMIT_JOB_TIME
                | JOB_OBJECT_LIMIT_JOB_MEMORY
                | JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
            PerJobUserTimeLimit: (time.as_nanos() / TICK.as_nanos()).try_into().unwrap_or(i64::MAX),
            ActiveProcessLimit: MOST_PROCESSES as u32,
            ..Default::default()
        },
        JobMemoryLimit: spec.limits.memory.0.saturating_add(UNUSED_MEMORY.0).try_into().unwrap_or(usize::MAX),
        ..Default::default()
    };
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: this is the struct of that class, with its size.
    checked(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size)
    })?;
    Ok(job)
}

/// Without its time, which the job adds up.
fn of_process(id: u32) -> Usage {
    // SAFETY: the call gives a new handle, or null.
    let process = owned(unsafe { OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, 0, id) });
    let memory = process.map_or(0, |process| memory_of(process.as_raw_handle()).WorkingSetSize);
    Usage { memory: Size(memory as u64), tasks: 1, ..Usage::default() }
}

fn memory_of(process: HANDLE) -> PROCESS_MEMORY_COUNTERS {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    // SAFETY: the call is told the size of what it fills, and checks the handle.
    unsafe { K32GetProcessMemoryInfo(process, &raw mut counters, size_of_val(&counters) as u32) };
    counters
}

fn owned(new: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: each caller has just been given the handle, and keeps no copy.
    unsafe { HandleOrNull::from_raw_handle(new) }.try_into().map_err(|_| io::Error::last_os_error())
}

fn checked(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// What programs need here beyond the usual variables.
pub fn environment(folder: &Path) -> Vec<(&'static str, OsString)> {
    let inherited = INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    inherited.chain(["TEMP", "TMP", "USERPROFILE"].map(|name| (name, folder.into()))).collect()
}

/// How much more fits on the disk that holds `folder`.
pub fn room(folder: &Path) -> Option<Size> {
    let name: Vec<u16> = folder.as_os_str().encode_wide().chain([0]).collect();
    let mut free = 0;
    // SAFETY: the name ends in a zero, and the call writes only to `free`.
    checked(unsafe { GetDiskFreeSpaceExW(name.as_ptr(), &raw mut free, null_mut(), null_mut()) }).ok()?;
    Some(Size(free))
}
