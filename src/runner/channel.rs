//! The pipes between a solution and an interactor, and the threads of ours that read them.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use super::Speaker;
use super::readers::Readers;
use crate::support::diagnostic::{Diagnostic, Result};

/// How much of what each side says is recorded.
const RECORD_BYTES: usize = 8 << 10;

type Record = Vec<(Speaker, Vec<u8>)>;

/// Makes the channels of one dialogue.
pub struct Switchboard {
    /// Present if what is said is to be kept.
    record: Option<Arc<Mutex<Record>>>,
    readers: Readers,
}

/// The way from one side to the other.
pub struct Channel {
    pub inlet: PipeWriter,
    pub outlet: PipeReader,
    /// Whether the thread that records holds bytes that are in neither pipe.
    relaying: Arc<AtomicBool>,
}

impl Switchboard {
    pub fn new(records: bool) -> Self {
        Self { record: records.then(Arc::default), readers: Readers::new() }
    }

    /// To be recorded, it runs through a thread of ours.
    pub fn channel(&self, speaker: Speaker) -> Result<Channel> {
        let relaying = Arc::<AtomicBool>::default();
        let (from, inlet) = io::pipe().map_err(broken)?;
        let Some(record) = self.record.clone() else {
            return Ok(Channel { inlet, outlet: from, relaying });
        };
        let (outlet, to) = io::pipe().map_err(broken)?;
        let busy = relaying.clone();
        self.readers.start(move || relay(from, to, &busy, &record, speaker)).map_err(broken)?;
        Ok(Channel { inlet, outlet, relaying })
    }

    /// Reads on behalf of the side that has ended, so that the other neither blocks nor dies of a broken pipe.
    pub fn discard(&self, mut outlet: PipeReader) -> Result<()> {
        self.readers.start(move || drop(io::copy(&mut outlet, &mut io::sink()))).map_err(broken)
    }

    /// What was said, in order. The channels must have been dropped.
    pub fn into_record(self) -> Record {
        self.readers.wait();
        self.record.and_then(|record| Some(std::mem::take(&mut *record.lock().ok()?))).unwrap_or_default()
    }
}

impl Channel {
    /// Looks in the order in which bytes travel, so that none can slip past.
    pub fn is_unread(&self) -> bool {
        pipe::holds_bytes(&self.inlet) || self.relaying.load(SeqCst) || pipe::holds_bytes(&self.outlet)
    }
}

fn relay(
    mut from: PipeReader,
    mut to: PipeWriter,
    busy: &AtomicBool,
    record: &Mutex<Record>,
    speaker: Speaker,
) {
    let mut buffer = [0; 8192];
    let mut room = RECORD_BYTES;
    loop {
        busy.store(pipe::await_bytes(&from), SeqCst);
        let Ok(count @ 1..) = from.read(&mut buffer) else { break };
        let kept = count.min(room);
        if kept > 0
            && let Ok(mut record) = record.lock()
        {
            record.push((speaker, buffer[..kept].to_vec()));
            room -= kept;
        }
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
        busy.store(false, SeqCst);
    }
}

fn broken(error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot connect the interactor: {error}"))
}

#[cfg(unix)]
mod pipe {
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, poll};

    pub fn holds_bytes(end: impl AsFd) -> bool {
        rustix::io::ioctl_fionread(end).is_ok_and(|count| count > 0)
    }

    /// Whether the next read will not have to wait.
    pub fn await_bytes(outlet: impl AsFd) -> bool {
        rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&outlet, PollFlags::IN)], None)).is_ok()
    }
}

/// A look into a pipe would wait here for as long as a program is reading it.
#[cfg(windows)]
mod pipe {
    pub fn holds_bytes<End>(_: End) -> bool {
        false
    }

    pub fn await_bytes<End>(_: End) -> bool {
        false
    }
}
