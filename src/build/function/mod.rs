//! Solutions that are a method and not a program: finds the method, and adds a driver that calls it.
//!
//! Each driver is a fixed file in its language, and a few lines made for the signature. It reads the arguments as
//! [`arguments`] does, sends whatever the method prints to standard error, and prints the result in the problem's
//! [`Notation`]. No line of the solution moves, so messages and traces keep their numbers.

mod arguments;
mod cpp;
mod java;
mod method;
mod notation;
mod python;
mod rust;
mod signature;

pub use self::arguments::check_arguments;
use self::method::SourceFile;
pub use self::notation::Notation;
pub use self::signature::{Scalar, Signature, Type};
use crate::results::Form;
use crate::submission::Project;
use crate::support::diagnostic::Result;
use crate::syntax::Reader;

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
    function: Function<'a>,
    sources: Vec<SourceFile>,
    reader: &'a Reader,
}

impl Call<'_> {
    /// As literals for the driver's source.
    fn notation(&self) -> Result<String> {
        Ok((self.function.notation)()?.literals())
    }
}

/// Settles the project's form. Only a function depends on how the tests are written.
pub fn adapt(project: &mut Project, function: Function, reader: &Reader) -> Result<()> {
    project.form = Some(Form::Program);
    // Each adds its driver if it finds the method, and says whether it did.
    let drive = match project.language.name.as_str() {
        "cpp" => cpp::drive,
        "java" => java::drive,
        "python" | "pypy" => python::drive,
        "rust" => rust::drive,
        _ => return Ok(()),
    };
    let mut call = Call { signature: function.signature, function, sources: Vec::new(), reader };
    for name in &project.sources {
        call.sources.push(SourceFile { name: name.clone(), outline: project.outline(name, reader)? });
    }
    if drive(project, &call)? {
        project.form = Some(Form::Function);
    }
    Ok(())
}

/// Adds a driver that is a file of its own, and starts the program there.
fn add_driver(project: &mut Project, extension: &str, text: String) {
    project.add_main(format!("{DRIVER}.{extension}").into(), text);
}
