//! `judge grade`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use jiff::Timestamp;

use super::flags::{Isolation, MachineFlags, PlainFormat, ProblemFlags};
use super::problems::status_of_problems;
use super::progress::Progress;
use super::{Status, open_session, output};
use crate::engine::Engine;
use crate::grading::gradebook::{RESULTS, Shard};
use crate::grading::{self, Graded, Grades, Grading, LatePenalty, Pick, Request};
use crate::problem::Problem;
use crate::report;
use crate::results::{Results, SCHEMA};
use crate::runner::Level;
use crate::session::Session;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};

const EXAMPLES: &str = "\
Examples:
  judge grade submissions.zip -p homework --out graded
  judge grade submissions.zip -p homework --out graded --sheet gradebook.csv --pick 1234=final.py
  judge grade submissions.zip -p homework --out graded --due 2027-03-01 --late 10%/day --marks marks.csv

The same command carries on after an interruption, and after a change it reruns only what that affects.
Exit codes: 0 every student was graded, whatever they scored; 2 not every student was; 130 interrupted";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Grade {
    /// A platform's download, or a folder, zip or tar.gz with a file or folder for each student
    submissions: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    /// The platform's grade sheet, as CSV: it serves as the roster, and a copy is filled in
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// The sheet's column to fill in, or to add
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// What a full score is worth [default: the sheet's maximum, or the problems' points]
    #[arg(long, value_name = "N", value_parser = crate::support::units::parse_points)]
    points: Option<f64>,
    /// Mark later work as late, as 2027-03-01, "2027-03-01 17:00" or 2027-03-01T17:00+01:00
    #[arg(long, value_name = "TIME", value_parser = grading::parse_time)]
    due: Option<Timestamp>,
    /// Take this share of the maximum for each day or hour begun after --due, such as 10%/day
    #[arg(long, value_name = "PENALTY")]
    late: Option<LatePenalty>,
    /// Count work as on time if it comes within this time after --due, such as 15m
    #[arg(long, value_name = "TIME", value_parser = grading::parse_grace)]
    grace: Option<u32>,
    /// Your CSV of extensions, points, comments, corrected copies and teams; it is read, and never written
    #[arg(long, value_name = "FILE")]
    marks: Option<PathBuf>,
    /// Which of a student's files to judge, where that is ambiguous [repeatable]
    #[arg(long = "pick", value_name = "STUDENT=FILE")]
    picks: Vec<Pick>,
    /// Run every test again, whatever results are saved
    #[arg(long)]
    fresh: bool,
    /// Grade only part K of N, counted from 1; `judge merge` joins the parts
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    problems: ProblemFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

/// Where a class's results go.
#[derive(Args)]
pub struct OutputFlags {
    /// The folder for grades, feedback and the report: a new one, or that of an earlier grading
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: PlainFormat,
}

impl Grade {
    pub fn execute(&self, interrupt: &Cancel) -> Result<Status> {
        self.submissions.metadata().context("open the submissions", &self.submissions)?;
        let session = open_session(interrupt)?;
        let (mut problems, status) = self.problems.all(&session)?;
        if status != Status::Passed {
            return Ok(status);
        }
        let inputs = self.request(&session, &problems).inputs();
        let mut engine = session.engine(self.machine.settings(), &mut problems, &inputs)?;
        self.check_isolation(&engine)?;
        if status_of_problems(&problems) != Status::Passed {
            return Ok(Status::Trouble);
        }
        let grading = Grading::prepare(self.request(&session, &problems), &mut engine, &output::warn);
        if grading.is_err() && self.output.format == PlainFormat::Json {
            // A script that reads the results still gets a document, in which nobody has a grade.
            let isolation = engine.runner.isolation().level.to_string();
            output::print(report::json(&Results { schema: SCHEMA, isolation, results: Vec::new() }))?;
        }
        let grading = grading?;
        if grading.has_deadline() {
            output::note(&report::class::time_zone(self.due));
        }

        let progress = Progress::new(grading.submissions());
        let graded = grading.judge(&engine, &mut |event| progress.listen(event));
        drop(progress);
        let graded = graded.inspect_err(|_| {
            output::note("the results so far are saved, and the same command carries on from them");
        })?;
        if graded.reuse.reused > 0 {
            output::note(&format!("saved results: {} reused, {} new", graded.reuse.reused, graded.reuse.new));
        }
        self.output.publish(&graded)
    }

    fn request<'a>(&'a self, session: &Session, problems: &'a [Problem]) -> Request<'a> {
        Request {
            problems,
            download: &self.submissions,
            out: &self.output.out,
            sheet: self.sheet.as_deref(),
            column: self.column.clone(),
            points: self.points,
            due: self.due,
            late: self.late,
            grace_seconds: self.grace.unwrap_or(0),
            marks: self.marks.as_deref(),
            picks: self.picks.clone(),
            shard: self.shard,
            fresh: self.fresh,
            exposed: [&self.machine.expose[..], &session.workspace.expose].concat(),
        }
    }

    /// A class is other people's code, so falling back to no confinement is not ours to decide.
    fn check_isolation(&self, engine: &Engine) -> Result<()> {
        if engine.runner.isolation().level != Level::Limits || self.machine.isolation == Isolation::Limits {
            return Ok(());
        }
        let error = Diagnostic::new("students' programs cannot be confined on this machine");
        Err(error.help(
            "see `judge doctor`, or use WSL 2 or a container; on a throwaway machine, or for programs that you \
             trust, add `--isolation limits`",
        ))
    }
}

impl OutputFlags {
    /// Writes the sheets and the reports, and shows the class.
    pub fn publish(&self, graded: &Graded) -> Result<Status> {
        let grades = Grades::of(&graded.book)?;
        let written = report::class::write(&grades, &self.out)?;
        graded.folder.finish(&graded.book)?;
        let changes = report::class::changes(&graded.changes(&grades));
        match self.format {
            PlainFormat::Table => output::print(report::class::table(&grades) + &changes)?,
            PlainFormat::Json => {
                print_file(&self.out.join(RESULTS))?;
                for remark in [report::class::set_up_warning(&grades), changes] {
                    if !remark.is_empty() {
                        output::note(console::strip_ansi_codes(&remark).trim());
                    }
                }
            }
        }
        written.warnings.iter().for_each(output::warn);
        output::note(&format!(
            "{} holds report.html, {} and feedback/",
            self.out.display(),
            written.names.join(", ")
        ));
        if grades.sheet.is_some() {
            output::note(&format!(
                "{RESULTS} holds a copy of your whole sheet, so keep it as private as that"
            ));
        }
        if let Some(order) = report::class::upload_order(&grades) {
            output::note(order);
        }
        match grades.count(|grade| grade.is_unscored()) {
            0 => Ok(Status::Passed),
            unscored => {
                Err(Diagnostic::new(format!("no score for {unscored} of {} students", grades.students.len()))
                    .help("mend what report.html lists under \"To look into\", then grade again"))
            }
        }
    }
}

/// Piece by piece, since a large class's results would not fit in memory twice.
fn print_file(path: &Path) -> Result<()> {
    let mut file = File::open(path).context("read the results", path)?;
    let mut piece = vec![0; 1 << 16];
    while let length @ 1.. = file.read(&mut piece).context("read the results", path)? {
        output::print(&piece[..length])?;
    }
    Ok(())
}
