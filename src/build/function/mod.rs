//! Solutions that are a method and not a program: finds the method, and adds a driver that calls it.
//!
//! Each driver is a fixed file in its language, and a few lines made for the signature. It reads the arguments as
//! [`arguments`] does, sends whatever the method prints to standard error, and prints the result in the problem's
//! [`Notation`]. No line of the solution moves, so messages and traces keep their numbers.

mod arguments;
mod cpp;
mod java;
mod notation;
mod outline;
mod python;
mod rust;
mod signature;

pub use self::arguments::check_arguments;
pub use self::notation::Notation;
pub use self::signature::{Scalar, Signature, Type};
use super::project::Project;
use crate::results::Form;
use crate::support::diagnostic::Result;

/// What the files of drivers are called.
const DRIVER: &str = "judge_driver";

/// The method that a problem lets a solution define.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub signature: &'a Signature,
    /// Asked only once a solution turns out to define the method. It fails if the tests do not suit a driver.
    pub notation: &'a dyn Fn() -> Result<Notation>,
}

/// What a driver is written for.
struct Call<'a> {
    signature: &'a Signature,
    notation: Notation,
}

/// Adds a driver to a project, once a language has found the method in it.
type Drive = Box<dyn FnOnce(&mut Project, &Call)>;

/// Settles the project's form. Only a function depends on how the tests are written.
pub fn adapt(project: &mut Project, function: Function) -> Result<()> {
    let signature = function.signature;
    let find = match project.language.name.as_str() {
        "cpp" => cpp::find,
        "java" => java::find,
        "python" | "pypy" => python::find,
        "rust" => rust::find,
        _ => |_: &Project, _: &Signature| None,
    };
    let drive = find(project, signature);
    project.form = Some(if drive.is_some() { Form::Function } else { Form::Program });
    if let Some(drive) = drive {
        drive(project, &Call { signature, notation: (function.notation)()? });
    }
    Ok(())
}

/// Adds a driver that is a file of its own, and starts the program there.
fn add_driver(project: &mut Project, extension: &str, text: String) {
    project.add_main(format!("{DRIVER}.{extension}").into(), text);
}
