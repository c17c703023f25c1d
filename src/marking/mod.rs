//! The marking page's other half: a graded folder that is open for one marker, and the server in front of it.
//!
//! The files are all the state that there is. Other markers and a new grading change them at any time, so the desk
//! watches them, and no lock is held for longer than one write.

mod desk;
mod server;

pub use desk::Desk;
pub use server::serve;
