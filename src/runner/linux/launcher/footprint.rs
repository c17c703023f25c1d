//! Keeps the launcher small, because the peak memory that the kernel reports for a child starts at its parent's.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::Write;

/// Newer kernels map a file up to 2 MiB at a time, but never across two mappings, so ours are cut this fine.
/// Unoptimised code is more scattered, and needs finer cuts to stay as small.
const PIECE: usize = if cfg!(debug_assertions) { 16 << 10 } else { 64 << 10 };

/// Written to `/proc/self/clear_refs`, this sets the peak resident size to the present one.
const RESET_PEAK: &[u8] = b"5";

/// Every run needs this much of the heap, so giving it back would only cost time.
#[cfg(target_env = "gnu")]
const KEPT_HEAP: usize = 256 << 10;

pub struct Footprint {
    clear_refs: Option<File>,
    /// Whether the code that starting up has touched is still resident.
    holds_startup_code: bool,
}

impl Footprint {
    /// While the launcher may still open its own part of `/proc`.
    pub fn new() -> Self {
        let clear_refs = File::options().write(true).open("/proc/self/clear_refs").ok();
        Self { clear_refs, holds_startup_code: true }
    }

    /// Gives back what earlier work has needed, and forgets the peak so far. Otherwise a program that is costly
    /// to measure or to clean up after would raise the figure of every later one.
    pub fn shrink(&mut self) {
        #[cfg(target_env = "gnu")]
        // SAFETY: the call only releases memory that is free.
        unsafe {
            libc::malloc_trim(KEPT_HEAP)
        };
        if std::mem::take(&mut self.holds_startup_code) {
            // SAFETY: the callback has the signature that the C library expects, and uses no data pointer.
            unsafe { libc::dl_iterate_phdr(Some(release), std::ptr::null_mut()) };
        }
        if let Some(clear_refs) = &mut self.clear_refs {
            let _ = clear_refs.write_all(RESET_PEAK);
        }
    }
}

unsafe extern "C" fn release(object: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
    // SAFETY: the C library passes a valid description of a loaded object.
    let object = unsafe { &*object };
    // SAFETY: the description gives the place and the number of the object's segments.
    let segments = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
    let base = object.dlpi_addr;
    for segment in segments {
        if segment.p_type != libc::PT_LOAD || segment.p_flags & libc::PF_W != 0 {
            continue;
        }
        let start = ((base + segment.p_vaddr) as usize).next_multiple_of(PIECE);
        let end = (base + segment.p_vaddr + segment.p_memsz) as usize / PIECE * PIECE;
        // SAFETY: these pages were never written, so they come back from the file as they were.
        let advise = |at: usize, length, advice| unsafe { libc::madvise(at as *mut c_void, length, advice) };
        // Any advice that differs from its neighbours' makes a piece a mapping of its own.
        for piece in (start..end).step_by(2 * PIECE) {
            advise(piece, PIECE, libc::MADV_RANDOM);
        }
        advise(start, end.saturating_sub(start), libc::MADV_DONTNEED);
    }
    0
}
