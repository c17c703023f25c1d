//! `judge doctor`

use std::sync::Arc;

use clap::Args;
use console::{style, truncate_str};
use serde::Serialize;

use super::flags::{MachineFlags, PlainFormat};
use super::{Status, open_session, output};
use crate::build::Builder;
use crate::language::Language;
use crate::report::{self, paint, wrapped};
use crate::results::{SCHEMA, Verdict};
use crate::support::Cancel;
use crate::support::diagnostic::Result;

#[derive(Args)]
pub struct Doctor {
    /// Only these languages [default: all]
    #[arg(value_name = "LANGUAGE")]
    languages: Vec<String>,
    /// How to print the findings
    #[arg(long, default_value = "table")]
    format: PlainFormat,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Serialize)]
struct Findings {
    schema: u32,
    isolation: &'static str,
    protection: &'static str,
    /// The stronger levels.
    unavailable: Vec<Unavailable>,
    /// Whether programs keep root's right to traverse and read, to reach their toolchain or their build.
    keeps_read_capability: bool,
    jobs: usize,
    cache: String,
    languages: Vec<Health>,
}

#[derive(Serialize)]
struct Unavailable {
    isolation: &'static str,
    cause: String,
    remedy: &'static str,
}

#[derive(Serialize)]
struct Health {
    name: String,
    /// `ok`, `missing` or `broken`.
    status: &'static str,
    version: Option<String>,
    message: Option<String>,
}

impl Doctor {
    /// A language that is absent is no fault. One that is there and does not work is.
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        let engine = open_session(interrupt)?.bare_engine(self.machine.settings())?;
        let builder = &engine.builder;
        let sandbox = engine.runner.isolation();
        let named =
            self.languages.iter().map(|name| engine.languages.named(name)).collect::<Result<Vec<_>>>()?;
        let languages = if named.is_empty() { engine.languages.all().iter().collect() } else { named };
        let unavailable = sandbox.refusals.iter().map(|refusal| Unavailable {
            isolation: refusal.level.name(),
            cause: refusal.cause.clone(),
            remedy: refusal.remedy,
        });
        let findings = Findings {
            schema: SCHEMA,
            isolation: sandbox.level.name(),
            protection: sandbox.level.protection(),
            unavailable: unavailable.collect(),
            keeps_read_capability: languages.iter().any(|language| builder.lends_reading(language)),
            jobs: engine.jobs,
            cache: engine.cache.root().to_string_lossy().into(),
            languages: engine.each(&languages, |language| examine(builder, language)),
        };
        output::print(if self.format == PlainFormat::Json {
            report::json(&findings)
        } else {
            table(&findings)
        })?;
        Ok(if findings.languages.iter().any(|language| language.status == "broken") {
            Status::Failed
        } else {
            Status::Passed
        })
    }
}

fn examine(builder: &Builder, language: &Arc<Language>) -> Health {
    let is_installed = language.tools().all(|name| crate::language::Tool::on_path(name).is_some());
    let version = builder.tools(language).ok().and_then(|tools| tools.first()?.version());
    let (status, message) = match builder.self_test(language) {
        Ok(()) => ("ok", None),
        Err(error) if is_installed => ("broken", Some(error.to_string())),
        Err(error) => ("missing", error.help),
    };
    Health { name: language.name.clone(), status, version, message }
}

fn table(findings: &Findings) -> String {
    let line = |label: &str, text: &str| wrapped(&style(format!("{label:12}")).bold().to_string(), text, 12);
    let mut text = line("Isolation", &format!("{}: {}", findings.isolation, findings.protection));
    for level in &findings.unavailable {
        text += &line("", &format!("`{}` is not available: {}", level.isolation, level.cause));
        text += &line("", &format!("To get it: {}", level.remedy));
    }
    if findings.keeps_read_capability {
        let confined = if findings.isolation == "limits" {
            "Nothing confines it at this level"
        } else {
            "The sandbox confines it"
        };
        let kept = "Programs run as `nobody`, who cannot reach a toolchain or the cache, so they keep root's capability to traverse and read";
        text += &line("", &format!("{kept}. {confined}."));
    }
    text += &(line("Jobs", &findings.jobs.to_string()) + &line("Cache", &findings.cache) + "\n");
    for language in &findings.languages {
        let colour = match language.status {
            "ok" => Verdict::Ac,
            "missing" => Verdict::Skip,
            _ => Verdict::Wa,
        };
        let start = format!("{:12}{}", language.name, paint(colour, &format!("{:9}", language.status)));
        let version = truncate_str(language.version.as_deref().unwrap_or_default(), 58, "...");
        text += &wrapped(&start, language.message.as_deref().unwrap_or(&version), 21);
    }
    text
}
