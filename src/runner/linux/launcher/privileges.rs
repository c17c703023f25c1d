//! Makes sure that no program runs as root, or gains a privilege.

use rustix::process::{DumpableBehavior, Gid, Uid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::{Result, Step};
use crate::runner::Level;

pub const NOBODY: u32 = 65534;

/// Names the user that a launcher of root's becomes, when it must keep no capability at all.
pub const PLAIN_USER: &str = "JUDGE_PLAIN_USER";

fn plain_user() -> Option<u32> {
    std::env::var(PLAIN_USER).ok()?.parse().ok()
}

/// Whom programs run as, under root.
pub fn user_id() -> u32 {
    plain_user().unwrap_or(NOBODY)
}

/// Root with the power to become another user. Root of a namespace that maps only one user lacks it.
pub fn is_root() -> bool {
    let has_nobody =
        |map| id_ranges(map).iter().any(|&(first, count)| (first..first + count).contains(&NOBODY.into()));
    let can_switch =
        |sets: CapabilitySets| sets.effective.contains(CapabilitySet::SETUID | CapabilitySet::SETGID);
    rustix::process::geteuid().is_root()
        && thread::capabilities(None).is_ok_and(can_switch)
        && has_nobody("uid_map")
        && has_nobody("gid_map")
}

/// The first id and the count of each range in `uid_map` or `gid_map`.
pub fn id_ranges(map: &str) -> Vec<(u64, u64)> {
    // A kernel without user namespaces has no such file, and every id.
    let text = std::fs::read_to_string(format!("/proc/self/{map}")).unwrap_or("0 0 4294967295".into());
    let numbers: Vec<u64> = text.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    numbers.chunks_exact(3).map(|range| (range[0], range[2])).collect()
}

/// The change of user and capabilities that is left for each program to make.
pub struct User {
    /// The launcher is still root, because it has mounts to make.
    must_switch: bool,
    /// The capability that reads any file. The isolation confines it like any other access.
    reading: CapabilitySet,
}

pub fn give_up(root: bool, level: Level) -> Result<User> {
    let mut sets = thread::capabilities(None).step("read the capabilities")?;
    // Docker withholds the narrower of the two.
    let choices = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE];
    let may_lend = root && plain_user().is_none();
    let reading = choices.into_iter().find(|&choice| may_lend && sets.permitted.contains(choice));
    let user = User {
        must_switch: level == Level::Namespaces && root,
        reading: reading.unwrap_or(CapabilitySet::empty()),
    };
    if root {
        thread::set_thread_groups(&[]).step("leave root's groups")?;
        // This also makes `access` honour the capability. Without the right to set it, `setuid` still may keep it.
        thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)
            .or_else(|_| thread::set_keep_capabilities(true))
            .step("keep the right to read")?;
    }
    sets.inheritable = user.reading;
    if level != Level::Namespaces {
        // As the same user as its programs, the launcher needs no privilege to measure and to kill them.
        if root {
            become_user(user_id()).step("become an unprivileged user")?;
        }
        sets.effective = user.reading;
        sets.permitted = user.reading;
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable).step("hide the launcher")?;
    }
    thread::set_capabilities(None, sets).step("drop capabilities")?;
    thread::set_no_new_privs(true).step("forbid new privileges")?;
    log::debug!("gave up privileges; programs may be lent {:?}", user.reading);
    Ok(user)
}

fn become_user(id: u32) -> rustix::io::Result<()> {
    let uid = Uid::from_raw(id);
    let gid = Gid::from_raw(id);
    thread::set_thread_res_gid(gid, gid, gid)?;
    thread::set_thread_res_uid(uid, uid, uid)
}

impl User {
    pub fn can_lend_reading(&self) -> bool {
        !self.reading.is_empty()
    }

    /// For a child that is about to `exec`, which drops every capability that is not ambient.
    pub fn assume(&self, lend_reading: bool) -> rustix::io::Result<()> {
        if self.must_switch {
            become_user(NOBODY)?;
        }
        if lend_reading { thread::configure_capability_in_ambient_set(self.reading, true) } else { Ok(()) }
    }
}
