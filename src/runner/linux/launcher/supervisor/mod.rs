//! The seccomp supervisor decides the calls that a filter cannot judge from their numbers alone.
//!
//! It is a thread of the launcher, started before the filter and so outside it. A program can change a name
//! between our reading it and the kernel's. So a call is let through only if the sandbox would confine it whatever
//! it named. Any other is refused, or made by the supervisor on the program's behalf.

mod call;
mod files;
mod sockets;

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use libc::*;
use seccompiler::{SeccompAction, SeccompCmpOp};

use self::call::{Answer, Call, refusal};
use super::landlock::SCOPED_ABI;
use super::seccomp::{Calls, SIGNALS, SYSTEM_V, TUNING};
use super::{Result, Step, tree};
use crate::runner::Forbidden;

/// What confines the programs already. The supervisor makes up for what that leaves open.
pub enum Guard {
    Namespaces,
    Landlock { abi: i32, folder: PathBuf },
}

pub struct Supervisor {
    pub thread_id: u32,
    /// Locked while a call is being answered.
    refused: Arc<Mutex<Option<Forbidden>>>,
}

impl Supervisor {
    pub fn start(guard: Guard) -> Result<Self> {
        let calls = watched_calls(&guard);
        let refused = Arc::<Mutex<Option<Forbidden>>>::default();
        let record = refused.clone();
        let (send_id, receive_id) = mpsc::channel();
        let (send_listener, receive_listener) = mpsc::channel();
        let supervise = move || {
            let _ = send_id.send(rustix::thread::gettid().as_raw_pid() as u32);
            if let Ok(listener) = receive_listener.recv() {
                serve(&listener, &guard, &record);
            }
        };
        std::thread::Builder::new().spawn(supervise).step("start a thread")?;
        send_listener.send(install(calls)?).step("start a thread")?;
        let thread_id = receive_id.recv().step("start a thread")?;
        log::debug!("started the seccomp supervisor");
        Ok(Self { thread_id, refused })
    }

    /// What the run that has just ended was refused. This waits for an answer that is under way, so that nothing
    /// is done for one run during the next.
    pub fn end_run(&self) -> Option<Forbidden> {
        self.refused.lock().ok()?.take()
    }
}

fn watched_calls(guard: &Guard) -> Calls {
    use SeccompCmpOp::Ne;
    let mut calls = Calls::default();
    calls.when(SYS_socket, &[(0, Ne, AF_UNIX as u32)]);
    calls.always([SYS_bind, SYS_connect, SYS_pidfd_open].iter().chain(&SYSTEM_V));
    if let &Guard::Landlock { abi, .. } = guard {
        files::watch(&mut calls, abi);
        for call in TUNING {
            calls.when(call, &[(0, Ne, 0)]);
        }
        calls.when(SYS_setpriority, &[(1, Ne, 0)]);
        if abi < SCOPED_ABI {
            calls.always(&SIGNALS);
        }
    }
    calls
}

fn install(calls: Calls) -> Result<OwnedFd> {
    // seccompiler has no action that notifies, so another stands in for it.
    let mut filter = calls.compile(SeccompAction::Trace(0), SeccompAction::Allow)?;
    for step in filter.iter_mut().filter(|step| step.code == BPF_RET as u16 && step.k == SECCOMP_RET_TRACE) {
        step.k = SECCOMP_RET_USER_NOTIF;
    }
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr().cast() };
    // The first, from Linux 5.19 on, keeps a signal from restarting a call that we have already made.
    for flag in [SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0] {
        let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | flag;
        // SAFETY: `program` points at `filter`, whose steps have the kernel's layout.
        let listener = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) };
        if listener >= 0 {
            // SAFETY: the kernel has just made this descriptor for us.
            return Ok(unsafe { OwnedFd::from_raw_fd(listener as i32) });
        }
    }
    Err(io::Error::last_os_error()).step("listen to seccomp")
}

fn serve(listener: &OwnedFd, guard: &Guard, refused: &Mutex<Option<Forbidden>>) {
    call::answer_on_callers_core(listener);
    loop {
        let Ok(call) = Call::receive(listener) else { continue };
        let Ok(mut refused) = refused.lock() else { return };
        call.answer(decide(&call, guard, &mut refused));
    }
}

fn decide(call: &Call, guard: &Guard, refused: &mut Option<Forbidden>) -> io::Result<Answer> {
    let proceed_if = |allowed| if allowed { Ok(Answer::Proceed) } else { Err(refusal()) };
    let target = call.args[0] as i32;
    match call.number {
        _ if call.thread == std::process::id() => Ok(Answer::Proceed),
        libc::SYS_socket => sockets::refuse(call, refused),
        libc::SYS_bind => sockets::bind(call, guard),
        libc::SYS_connect => sockets::connect(call, guard),
        // Only the launcher needs it, for the copies of a warm process.
        libc::SYS_pidfd_open => Err(io::Error::from_raw_os_error(ENOSYS)),
        number if SYSTEM_V.contains(&number) => {
            *refused = Some(Forbidden::SystemV);
            Err(io::Error::from_raw_os_error(ENOSYS))
        }
        // A group is the run's own if its leader is. No program can join the launcher's.
        libc::SYS_kill => proceed_if(target == 0 || tree::contains(target.saturating_abs())),
        libc::SYS_setpriority => proceed_if(tree::contains(call.args[1] as i32)),
        number if SIGNALS.contains(&number) || TUNING.contains(&number) => proceed_if(tree::contains(target)),
        _ => match guard {
            Guard::Landlock { abi, folder } => files::decide(call, *abi, folder, refused),
            Guard::Namespaces => Err(refusal()),
        },
    }
}
