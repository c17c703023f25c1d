//! Starts one program. The child borrows the launcher's memory until it calls `exec`, as with `vfork`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::time::Instant;

use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, Signal, getrlimit, prlimit, setrlimit};

use super::folder::WorkFolder;
use super::privileges::User;
use super::warm::Shield;
use super::{Result, Step, landlock};
use crate::runner::RunSpec;

pub const MAX_OPEN_FILES: u64 = 1024;

pub struct Plan<'a> {
    pub spec: &'a RunSpec,
    pub stdio: [BorrowedFd<'a>; 3],
    pub root: Option<&'a CStr>,
    pub folder: &'a WorkFolder,
    pub ruleset: Option<BorrowedFd<'a>>,
    /// Only for a warm process.
    pub shield: Option<&'a Shield>,
    pub user: &'a User,
    pub lend_reading: bool,
    pub max_tasks: u64,
}

pub struct Child {
    pub pid: i32,
    /// Readable once the process has ended.
    pub pidfd: OwnedFd,
    pub started: Instant,
}

/// The confinement that each program adds, in order. It must not allocate, lock or unwind.
fn confine(plan: &Plan) -> std::result::Result<(), (&'static str, Errno)> {
    let step = |name, result: rustix::io::Result<()>| result.map_err(|errno| (name, errno));
    step("start a process group", rustix::process::setpgid(None, None))?;
    step("connect standard input", rustix::stdio::dup2_stdin(plan.stdio[0]))?;
    step("connect standard output", rustix::stdio::dup2_stdout(plan.stdio[1]))?;
    step("connect standard error", rustix::stdio::dup2_stderr(plan.stdio[2]))?;
    step("enter the view", plan.root.map_or(Ok(()), rustix::process::chroot))?;
    step("enter the working folder", rustix::process::fchdir(plan.folder))?;
    step("enter the start folder", rustix::process::chdir(RunSpec::START_FOLDERS[plan.spec.depth]))?;
    step("give up privileges", plan.user.assume(plan.lend_reading))?;
    step("set limits", set_limits(plan))?;
    step("follow the launcher", rustix::process::set_parent_process_death_signal(Some(Signal::KILL)))?;
    step("shield the warm process", plan.shield.map_or(Ok(()), Shield::raise))?;
    step("apply Landlock", plan.ruleset.map_or(Ok(()), landlock::restrict_self))
}

/// Time and memory are enforced by watching. These are what watching cannot do, and backstops.
fn set_limits(plan: &Plan) -> rustix::io::Result<()> {
    // The stack is watched as memory, so its hard limit stays: raising it is a common idiom for deep recursion.
    let maximum = getrlimit(Resource::Stack).maximum;
    let stack = plan.spec.stack.0.min(maximum.unwrap_or(u64::MAX));
    prlimit(None, Resource::Stack, Rlimit { current: Some(stack), maximum })?;
    let values = [
        (Resource::Fsize, plan.spec.largest_file().0.saturating_add(1)),
        (Resource::Cpu, plan.spec.longest_cpu().as_secs().saturating_add(3)),
        (Resource::Nproc, plan.max_tasks),
        (Resource::Nofile, MAX_OPEN_FILES),
        // With a limit of 0 the kernel would still pipe a core dump to a crash reporter. With 1 it does not.
        (Resource::Core, 1),
    ];
    for (resource, value) in values {
        let set = |value| setrlimit(resource, Rlimit { current: value, maximum: value });
        // If the inherited hard limit is lower, the judge finds out whether that mattered.
        set(Some(value)).or_else(|_| set(getrlimit(resource).maximum))?;
    }
    Ok(())
}

/// What the launcher gives its child, and where the child leaves the step that failed.
struct Handover<'a> {
    plan: &'a Plan<'a>,
    argv: &'a [*const c_char],
    env: &'a [*const c_char],
    confined: std::result::Result<(), (&'static str, Errno)>,
    started: rustix::io::Result<()>,
}

extern "C" fn child_main(handover: *mut c_void) -> c_int {
    // SAFETY: `spawn` passes its own `Handover`, and is suspended until this process execs or ends.
    let handover = unsafe { &mut *handover.cast::<Handover>() };
    handover.confined = confine(handover.plan);
    if handover.confined.is_ok() {
        // SAFETY: both lists end in null, and point at strings that `spawn` keeps alive.
        let result = unsafe { libc::execve(handover.argv[0], handover.argv.as_ptr(), handover.env.as_ptr()) };
        handover.started = checked(result.into());
    }
    127
}

pub fn spawn(plan: &Plan) -> Result<Child> {
    let argv = plan.spec.argv.iter().map(|word| CString::new(word.as_bytes()));
    let argv = argv.collect::<std::result::Result<Vec<_>, _>>().step("pass the arguments")?;
    let env = environment(plan)?;
    let argv_list = pointers(&argv);
    let env_list = pointers(&env);
    let mut handover = Handover { plan, argv: &argv_list, env: &env_list, confined: Ok(()), started: Ok(()) };

    let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
    let mut pidfd: c_int = -1;
    let started = Instant::now();
    // SAFETY: the child has a stack of its own, and this thread sleeps for as long as it uses our memory.
    let pid = unsafe {
        let top = stack.as_mut_ptr_range().end.cast();
        libc::clone(child_main, top, flags, (&raw mut handover).cast(), &raw mut pidfd)
    };
    checked(pid.into()).step("start a process")?;
    // SAFETY: the kernel has just made this descriptor for us.
    let child = Child { pid, pidfd: unsafe { OwnedFd::from_raw_fd(pidfd) }, started };
    if let Err((step, errno)) = handover.confined {
        return Err(errno).step(step);
    }
    if let Err(errno) = handover.started {
        return Err(errno).step(&format!("start {:?}", argv.first().cloned().unwrap_or_default()));
    }
    Ok(child)
}

/// The list that `execve` takes, which ends in null.
fn pointers(words: &[CString]) -> Vec<*const c_char> {
    words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect()
}

fn environment(plan: &Plan) -> Result<Vec<CString>> {
    let entry = |(name, value)| CString::new(format!("{name}={value}")).step("pass the environment");
    plan.spec.environment(plan.folder.inside()).into_iter().map(entry).collect()
}

/// Drops what the launcher inherited, and would hand on to every program: open files, signal settings and
/// soft limits.
pub fn forget_parent() {
    // SAFETY: nothing in this process owns a descriptor above 2 yet, or relies on a signal handler.
    unsafe {
        if libc::syscall(libc::SYS_close_range, 3u32, u32::MAX, 0u32) != 0 {
            for fd in 3..4096 {
                libc::close(fd);
            }
        }
        for signal in 1..=libc::SIGRTMAX() {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
        // The same addresses each time make a faulty program fail in the same way each time.
        libc::personality(libc::ADDR_NO_RANDOMIZE as _);
    }
    rustix::process::umask(0o022.into());
    for resource in
        [Resource::As, Resource::Cpu, Resource::Data, Resource::Fsize, Resource::Nofile, Resource::Nproc]
    {
        let maximum = getrlimit(resource).maximum;
        let _ = setrlimit(resource, Rlimit { current: maximum, maximum });
    }
}

/// A session of its own has no terminal, and does not get the terminal's Ctrl-C.
pub fn leave_terminal() -> Result<()> {
    rustix::process::setsid().map(drop).step("leave the terminal")
}

/// The result of a raw system call.
pub fn checked(result: libc::c_long) -> rustix::io::Result<()> {
    let errno = || Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO);
    if result < 0 { Err(errno()) } else { Ok(()) }
}
