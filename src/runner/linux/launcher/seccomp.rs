//! The system calls that a program may make. Any other fails with `ENOSYS`, as on a kernel that lacks it.
//!
//! The filter is installed once, on the launcher, and inherited: compiling it for each run would cost more
//! than a tiny test does. Left out on purpose: datagram sockets, `memfd_create`, tracing, `pidfd_*`, `io_uring`,
//! keys, extended attributes, file handles, `inotify`, new namespaces, and `clone3` and `openat2`, whose arguments
//! a filter cannot read.

use std::collections::BTreeMap;

use libc::*;
use rustix::process::Resource;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::supervisor::Supervisor;
use super::{Result, Step};
use crate::runner::{Level, stack_ceiling};

#[rustfmt::skip]
const ORDINARY: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_lseek, SYS_openat, SYS_close, SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_splice,
    SYS_tee, SYS_copy_file_range, SYS_fsync, SYS_fdatasync, SYS_flock, SYS_truncate, SYS_ftruncate, SYS_readahead,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat,
    SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_renameat2,
    SYS_linkat, SYS_symlinkat, SYS_umask, SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,

    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock,
    SYS_munlock, SYS_membarrier, SYS_get_mempolicy, SYS_pkey_alloc, SYS_pkey_free, SYS_pkey_mprotect,
    SYS_mlock2, SYS_mlockall, SYS_munlockall,

    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_personality, SYS_setsid, SYS_getsid, SYS_getpgid, SYS_getpid, SYS_getppid,
    SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups,
    SYS_setresuid, SYS_setresgid, SYS_setuid, SYS_setgid, SYS_capget, SYS_getrusage, SYS_getpriority,
    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getattr,
    SYS_sched_get_priority_min, SYS_sched_get_priority_max, SYS_getcpu, SYS_uname, SYS_sysinfo, SYS_getrandom,
    SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
    SYS_setreuid, SYS_setregid, SYS_sched_rr_get_interval,

    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigpending,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4, SYS_restart_syscall,

    SYS_clock_gettime, SYS_clock_getres, SYS_clock_nanosleep, SYS_nanosleep, SYS_gettimeofday, SYS_times,
    SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime, SYS_timer_getoverrun,
    SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime,

    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_eventfd2,
    SYS_sendmsg, SYS_recvmsg, SYS_sendto, SYS_recvfrom, SYS_shutdown, SYS_getsockname, SYS_getpeername,
    SYS_getsockopt, SYS_listen, SYS_accept, SYS_accept4,
];

/// Older spellings of the calls above, of which each architecture has its own share.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const OLDER: &[c_long] = &[
    SYS_open, SYS_creat, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_getdents, SYS_mkdir, SYS_rmdir,
    SYS_mknod, SYS_unlink, SYS_rename, SYS_renameat, SYS_link, SYS_symlink, SYS_chmod, SYS_dup2, SYS_pipe,
    SYS_sendfile, SYS_fadvise64, SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_getpgrp, SYS_getrlimit, SYS_setrlimit,
    SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_eventfd, SYS_signalfd, SYS_alarm, SYS_pause, SYS_time,
    SYS_chown, SYS_lchown,
];
/// `renameat`, `sendfile`, `getrlimit`, `setrlimit` and `fadvise64`. The `libc` crate does not name them all here.
#[cfg(target_arch = "aarch64")]
const OLDER: &[c_long] = &[38, 71, 163, 164, 223];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const OLDER: &[c_long] = &[];

/// The first argument is the target of a signal.
pub const SIGNALS: [c_long; 5] =
    [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];

/// The first argument is the process to change, or 0 for the caller.
pub const TUNING: [c_long; 5] =
    [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr];

/// For the launcher. A program lacks the capabilities that these need.
const MOUNTING: [c_long; 4] = [SYS_mount, SYS_umount2, SYS_mount_setattr, SYS_chroot];

/// The ways into System V IPC and message queues, whose objects would outlive a run and escape its memory limit.
pub const SYSTEM_V: [c_long; 4] = [SYS_shmget, SYS_semget, SYS_msgget, SYS_mq_open];

/// These fail as on a file system that lacks them, which their callers expect, unlike `ENOSYS`. `fallocate` could
/// take any amount of disk for standard output, or fill one between two looks; the C library writes instead.
#[rustfmt::skip]
const UNSUPPORTED: [c_long; 7] = [
    SYS_fallocate, SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
];

/// Not `F_SETOWN` or `F_SETLEASE`, which signal and stall other processes.
#[rustfmt::skip]
const FCNTLS: [c_int; 13] = [
    F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW, F_OFD_GETLK,
    F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ,
];

/// The only terminal that a program can have is its run's own. It may set the modes of that one, but not type on it
/// (`TIOCSTI`) or change its line discipline.
#[rustfmt::skip]
const IOCTLS: [Ioctl; 15] = [
    FIONREAD, FIONBIO, FIOCLEX, FIONCLEX, TIOCGWINSZ, TCGETS, TCSETS, TCSETSW, TCSETSF, TCGETS2, TCSETS2, TCSETSW2,
    TCSETSF2, TCFLSH, TCSBRK,
];

const NEW_NAMESPACES: c_int =
    CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;

pub fn allow_ordinary_calls(level: Level, supervisor: Option<&Supervisor>) -> Result<()> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let launcher = std::process::id();
    let mut calls = Calls::default();
    calls.always(ORDINARY.iter().chain(OLDER));
    if level == Level::Namespaces {
        calls.always(&MOUNTING);
    }
    // Either of the launcher's threads would lead to its limits and its signal handlers.
    let second_thread = supervisor.map_or(launcher, |supervisor| supervisor.thread_id);
    for call in TUNING.into_iter().chain(SIGNALS) {
        calls.when(call, &[(0, Ne, launcher), (0, Ne, second_thread)]);
    }
    calls.when(SYS_setpriority, &[(0, Eq, PRIO_PROCESS), (1, Ne, launcher), (1, Ne, second_thread)]);
    if supervisor.is_some() {
        calls.when(SYS_socket, &[(0, Eq, AF_UNIX as u32), (1, MaskedEq(0xf), SOCK_STREAM as u32)]);
        calls.when(SYS_setsockopt, &[(1, Eq, SOL_SOCKET as u32), (2, Eq, SO_REUSEADDR as u32)]);
        // A refusal here would come before the supervisor's word on these.
        calls.when(SYS_socket, &[(0, Ne, AF_UNIX as u32)]);
        calls.always([SYS_bind, SYS_connect, SYS_pidfd_open].iter().chain(&SYSTEM_V));
    }
    calls.when(SYS_setpgid, &[(1, Ne, launcher)]);
    calls.when(SYS_clone, &[(0, MaskedEq(NEW_NAMESPACES as u64), 0)]);
    calls.when(SYS_prctl, &[(0, Ne, PR_SET_DUMPABLE as u32)]);
    // A connected pair, for event loops. A datagram socket could still be aimed at a path.
    for kind in [SOCK_STREAM, SOCK_SEQPACKET] {
        calls.when(SYS_socketpair, &[(0, Eq, AF_UNIX as u32), (1, MaskedEq(0xf), kind as u32)]);
    }
    for command in FCNTLS {
        calls.when(SYS_fcntl, &[(1, Eq, command as u32)]);
    }
    for request in IOCTLS {
        calls.when(SYS_ioctl, &[(1, Eq, request as u32)]);
    }
    let mut unsupported = Calls::default();
    unsupported.always(&UNSUPPORTED);
    // Where two filters refuse a call the later one gives the error, so the first must let the second be added.
    calls.when(SYS_seccomp, &[(0, Eq, SECCOMP_SET_MODE_FILTER), (1, Eq, 0)]);
    install(&calls.compile(SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32))?)?;
    install(&unsupported.compile(SeccompAction::Errno(EOPNOTSUPP as u32), SeccompAction::Allow)?)?;
    keep_terminals_blocking()?;
    if stack_ceiling().is_some() {
        ignore_changes_to_the_stack_limit()?;
    }
    Ok(())
}

/// Node opens its terminal again without blocking, where it can see its name, and `readFileSync` then fails. It leaves
/// alone one that answers this request, so that the verdict is the same at both levels.
fn keep_terminals_blocking() -> Result<()> {
    let mut requests = Calls::default();
    requests.when(SYS_ioctl, &[(1, SeccompCmpOp::Eq, TIOCGPTN as u32)]);
    install(&requests.compile(SeccompAction::Errno(0), SeccompAction::Allow)?)
}

/// Programs ask for an unlimited stack as a precaution, and must not fail just because we inherited a limit.
fn ignore_changes_to_the_stack_limit() -> Result<()> {
    use SeccompCmpOp::{Eq, Ne};
    let mut changes = Calls::default();
    // A call that also wants the old limit is let through. That is how the launcher sets it.
    changes.when(SYS_prlimit64, &[(1, Eq, Resource::Stack as u32), (2, Ne, 0), (3, Eq, 0)]);
    install(&changes.compile(SeccompAction::Errno(0), SeccompAction::Allow)?)
}

fn install(filter: &BpfProgram) -> Result<()> {
    seccompiler::apply_filter(filter).step("install the seccomp filter")?;
    log::debug!("installed a seccomp filter of {} instructions", filter.len());
    Ok(())
}

/// A set of calls, each with the alternative conditions under which it matches.
#[derive(Default)]
pub struct Calls(BTreeMap<c_long, Vec<Vec<Condition>>>);

/// An argument's index, and how its low 32 bits must compare with a value.
type Condition = (u8, SeccompCmpOp, u32);

impl Calls {
    pub fn always<'a>(&mut self, calls: impl IntoIterator<Item = &'a c_long>) {
        self.0.extend(calls.into_iter().map(|&call| (call, Vec::new())));
    }

    pub fn when(&mut self, call: c_long, all: &[Condition]) {
        self.0.entry(call).or_default().push(all.to_vec());
    }

    pub fn compile(self, matched: SeccompAction, otherwise: SeccompAction) -> Result<BpfProgram> {
        use seccompiler::BackendError;
        type Built<T> = std::result::Result<T, BackendError>;
        let condition = |(index, op, value): Condition| {
            SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value.into())
        };
        let rule =
            |all: Vec<Condition>| SeccompRule::new(all.into_iter().map(condition).collect::<Built<_>>()?);
        let rules =
            |(call, any): (c_long, Vec<_>)| Ok((call, any.into_iter().map(rule).collect::<Built<_>>()?));
        let build = || -> Built<BpfProgram> {
            let rules = self.0.into_iter().map(rules).collect::<Built<_>>()?;
            SeccompFilter::new(rules, otherwise, matched, std::env::consts::ARCH.try_into()?)?.try_into()
        };
        build().step("build the seccomp filter")
    }
}
