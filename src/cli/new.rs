//! `judge new`

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::add::announce;
use super::{Status, open_session, output};
use crate::authoring::scaffold::{self, TEMPLATES, Template};
use crate::language::{Languages, Tool};
use crate::session::Session;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Args)]
pub struct New {
    /// The name of its folder
    name: String,
    /// Of its solutions, validator and generator: python, cpp, c, java or rust [default: the first that is installed]
    #[arg(short, long)]
    language: Option<String>,
    /// Start from the example of this kind, in place of a problem that adds two numbers
    #[arg(short, long, value_parser = PossibleValuesParser::new(scaffold::kinds()))]
    kind: Option<String>,
}

impl New {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let session = open_session(interrupt)?;
        let home = home_of_problems(&session);
        let (root, what) = match &self.kind {
            Some(kind) => (
                scaffold::example(&home, &self.name, kind, self.language.as_deref())?,
                "it is a working example",
            ),
            None => (
                scaffold::problem(&home, &self.name, self.template(&session.languages()?)?)?,
                "it adds two numbers",
            ),
        };
        announce("Wrote", &root)?;
        output::note(&format!("{what}; make it yours, then run `judge verify -p {}`", self.name));
        Ok(Status::Passed)
    }

    fn template(&self, languages: &Languages) -> Result<&'static Template> {
        let is_installed = |template: &&Template| {
            languages
                .named(template.language)
                .is_ok_and(|it| it.tools().all(|it| Tool::on_path(it).is_some()))
        };
        let wanted = |name: &str| {
            let name = languages.for_extension(name).map_or(name, |language| &language.name);
            TEMPLATES.iter().find(|template| template.language == name).ok_or_else(|| {
                let error = Diagnostic::new(format!("there are no templates in `{name}`"));
                error.suggest(name, TEMPLATES.iter().map(|template| template.language))
            })
        };
        let template = match &self.language {
            Some(name) => wanted(&name.to_lowercase())?,
            None => TEMPLATES.iter().find(is_installed).unwrap_or(&TEMPLATES[0]),
        };
        if !is_installed(&template) {
            let help = languages.named(template.language)?.install.clone();
            return Err(Diagnostic {
                help,
                ..Diagnostic::new(format!("{} is not installed", template.language))
            });
        }
        Ok(template)
    }
}

/// The workspace's folder of problems, or with no workspace the current folder.
pub fn home_of_problems(session: &Session) -> PathBuf {
    session.workspace.root.as_ref().map_or(&session.here, |_| &session.workspace.problems).clone()
}
