//! Solutions that are a method or a class, and not a program: finds what to call, and adds a driver that calls it.
//!
//! Each driver is a fixed file in its language, and a few lines made for the signature. It supplies what LeetCode
//! does, reads the arguments as [`arguments`] does, sends whatever the solution prints to standard error, and prints
//! the result in the problem's [`Notation`]. No line of the solution moves, so messages and traces keep their numbers.

mod arguments;
mod calls;
mod cases;
mod class;
mod cpp;
mod infer;
mod java;
mod marked;
mod notation;
mod python;
mod rust;
mod signature;

use std::path::Path;

use bstr::ByteSlice;

use self::calls::Callee;
pub use self::cases::Cases;
use self::class::{Class, Member, SourceFile};
pub use self::marked::marked_part;
use self::notation::Notation;
pub use self::signature::{Method, Scalar, Signature, Type};
use super::Builder;
use super::job::JobError;
use crate::compare::Values;
use crate::language::Language;
use crate::results::Form;
use crate::submission::{Project, mend_text};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::read_bytes;
use crate::support::units::Size;
use crate::syntax::{Grammar, Reader};

/// What the files of drivers are called.
const DRIVER: &str = "judge_driver";

/// What a problem lets a solution define instead of being a program.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// With none, it is read from the solution.
    pub signature: Option<&'a Signature>,
    pub cases: &'a Cases<'a>,
}

/// What a driver is written for.
struct Call<'a> {
    class: &'a Class<'a>,
    target: Target<'a>,
    /// As literals for the driver's source.
    notation: String,
    sources: &'a [SourceFile],
    reader: &'a Reader,
}

#[derive(Clone)]
enum Target<'a> {
    /// As the tests call it, and as the solution declares it.
    Method(Method, Member<'a>),
    /// The constructor comes first.
    Calls(Vec<Callee>),
}

impl Function<'_> {
    /// Whether a driver is likely to be added to the source at this path.
    pub(super) fn expects(&self, source: &Path) -> bool {
        self.signature.is_some() || source_text(source).is_some_and(|text| marked_part(&text).is_some())
    }
}

impl Builder {
    /// The signature that a problem's reference shows, unless that is a program.
    pub fn signature_of(&self, reference: &Path, cases: &Cases) -> Result<Option<Signature>> {
        let Some((language, text)) = self.languages.for_file(reference).zip(source_text(reference)) else {
            return Ok(None);
        };
        let signature = read_signature(&text, language, cases, &self.reader);
        signature.map_err(|error| Diagnostic { path: error.path.clone().or(Some(reference.into())), ..error })
    }
}

pub(super) fn is_marked(project: &Project) -> bool {
    marked_part(project.bundle.bytes(&project.lead)).is_some()
}

/// The project with only the marked part of each source that has one.
pub(super) fn judged_part(project: &Project) -> Project {
    let mut project = project.clone();
    for name in &project.sources {
        if let Some(part) = marked_part(project.bundle.bytes(name)) {
            project.bundle.files.insert(name.clone(), part);
        }
    }
    project
}

/// The project with its form settled, in each way that is worth compiling. Only a function depends on how the tests
/// are written.
pub(super) fn adapt(
    project: &Project,
    function: Function,
    reader: &Reader,
) -> Result<Vec<Project>, JobError> {
    let language = &project.language;
    let mut program = project.clone();
    program.form = function.signature.map(|_| Form::Program);
    let signature = match function.signature {
        Some(signature) => Some(signature.clone()),
        None => read_signature(project.bundle.bytes(&project.lead), language, function.cases, reader)?,
    };
    let (Some(signature), Some(grammar)) = (signature, grammar_of(language)) else {
        return Ok(vec![program]);
    };

    let mut project = judged_part(project);
    let mut sources = Vec::new();
    for name in &project.sources {
        sources.push(SourceFile::new(name.clone(), grammar, project.outline(name, reader)?));
    }
    let found = match grammar {
        Grammar::Rust => rust::find(&sources, &project.entry, &signature),
        _ => class::find(&sources, &signature),
    };
    let Some((class, member)) = found else { return Ok(vec![program]) };

    let (targets, notation) = match signature.method.as_ref().zip(member) {
        Some((method, member)) => {
            let notation = function.cases.notation(method)?;
            project.values = notation.values(method.result());
            (vec![Target::Method(member.completing(method), member)], notation)
        }
        None => {
            project.values = Some(Values { has_doubles: true, is_array: false });
            (targets_of_calls(&class, function.cases)?, function.cases.notation_of(Type::ANY))
        }
    };
    project.form = Some(Form::Function);
    let mut driven = Vec::new();
    for target in targets {
        let call = Call { class: &class, target, notation: notation.literals(), sources: &sources, reader };
        match grammar {
            Grammar::Cpp => driven.extend(cpp::drive(project.clone(), &call)?),
            Grammar::Java => driven.push(java::drive(project.clone(), &call)),
            Grammar::Rust => driven.push(rust::drive(project.clone(), &call)?),
            _ => driven.push(python::drive(project.clone(), &call)),
        }
    }
    Ok(driven)
}

/// A helper may only look as if a driver could call it, so there is a second try without those that no test calls.
fn targets_of_calls<'a>(class: &Class, cases: &Cases) -> Result<Vec<Target<'a>>, JobError> {
    let called = calls::called(class, cases)?;
    let others = calls::others(class, &called);
    let mut targets = Vec::new();
    if !others.is_empty() {
        targets.push(Target::Calls([called.clone(), others].concat()));
    }
    targets.push(Target::Calls(called));
    Ok(targets)
}

/// The languages that have a driver.
fn grammar_of(language: &Language) -> Option<Grammar> {
    language
        .dialect
        .grammar
        .filter(|it| matches!(it, Grammar::Cpp | Grammar::Java | Grammar::Python | Grammar::Rust))
}

fn read_signature(
    text: &[u8],
    language: &Language,
    cases: &Cases,
    reader: &Reader,
) -> Result<Option<Signature>> {
    let part = marked_part(text);
    // Most sources are programs, and are spared a second parse.
    let names = [Some(infer::SOLUTION), cases.class_called()];
    if part.is_none() && !names.into_iter().flatten().any(|name| text.contains_str(name)) {
        return Ok(None);
    }
    let grammar = match grammar_of(language) {
        Some(grammar) => grammar,
        None if part.is_none() => return Ok(None),
        None => {
            let error = Diagnostic::new(format!("a function in {} is not supported", language.name));
            return Err(error.help("functions are judged in Python, C++, Java and Rust"));
        }
    };
    let Ok(outline) = reader.outline(&language.dialect, part.as_deref().unwrap_or(text)) else {
        return Ok(None);
    };
    let whole = part.is_some().then(|| text.to_str_lossy());
    infer::signature(
        &SourceFile::new(Default::default(), grammar, outline),
        whole.as_deref(),
        language,
        cases,
    )
}

fn source_text(path: &Path) -> Option<Vec<u8>> {
    let mut text = read_bytes(path, Size::mib(2)).ok()?;
    mend_text(&mut text, "");
    Some(text)
}

impl Call<'_> {
    /// Each method that the driver calls, with the name that a test has for it.
    fn callees(&self) -> Vec<Callee> {
        match &self.target {
            Target::Method(method, _) => vec![Callee { called: method.name.clone(), method: method.clone() }],
            Target::Calls(callees) => callees.clone(),
        }
    }

    /// Whether the solution names one of the site's classes, and leaves it to the site to define it.
    fn needs(&self, project: &Project, class: &str) -> bool {
        let is_named = self.sources.iter().any(|source| source.outline.words().contains(class));
        let is_defined = |name: &std::path::PathBuf| {
            let outline = project.outline(name, self.reader).unwrap_or_default();
            outline.exports().contains(class)
        };
        is_named && !project.code_files().iter().any(is_defined)
    }
}
