//! `judge grade`

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use jiff::Timestamp;

use super::flags::{Isolation, MachineFlags, PlainFormat, ProblemFlags};
use super::progress::Progress;
use super::{Status, open_session, output};
use crate::engine::{Engine, Event, Options};
use crate::grading::gradebook::{Folder, Gradebook, RESULTS, Shard};
use crate::grading::{self, Intake, Journal, Pick, Ready};
use crate::problem::TimeLimit;
use crate::report;
use crate::results::Verdict;
use crate::runner::Level;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::units::show_time;

const EXAMPLES: &str = "\
Examples:
  judge grade submissions.zip -p homework --out graded
  judge grade submissions.zip -p homework --out graded --sheet gradebook.csv --pick 1234=final.py

The same command carries on after an interruption, and after a change it reruns only what that affects.
Exit codes: 0 every student was graded, whatever they scored; 2 not every student was; 130 interrupted";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Grade {
    /// A platform's download, or a folder, zip or tar.gz with a file or folder for each student
    submissions: PathBuf,
    #[command(flatten)]
    outcome: Outcome,
    /// The platform's grade sheet, as CSV: it serves as the roster, and a copy is filled in
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    /// The sheet's column to fill in, or to add
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// What a full score is worth [default: the sheet's maximum, or the problems' points]
    #[arg(long, value_name = "N")]
    points: Option<f64>,
    /// Mark later work as late, such as 2027-03-01 or "2027-03-01 17:00"
    #[arg(long, value_name = "TIME", value_parser = grading::parse_due)]
    due: Option<Timestamp>,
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
pub struct Outcome {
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
        let (problems, status) = self.problems.all(&session)?;
        if status != Status::Passed {
            return Ok(status);
        }
        let roots = problems.iter().map(|problem| &problem.root);
        let teachers: Vec<PathBuf> = roots.chain(&self.sheet).cloned().collect();
        let inputs = [&teachers[..], std::slice::from_ref(&self.submissions)].concat();
        let mut engine = session.engine(self.machine.settings(), &problems, &inputs)?;
        self.check_isolation(&engine)?;
        let ready = problems.iter().map(|it| Ready::new(&engine, it)).collect::<Result<Vec<_>>>()?;
        ready.iter().for_each(|it| self.mention_derived_limit(it));
        let assignments: Vec<_> = ready.iter().map(|it| it.assignment.clone()).collect();
        let (sheet, warnings) =
            grading::sheet_settings(self.sheet.as_deref(), self.column.clone(), self.points, &assignments)?;
        warnings.iter().for_each(output::warn);

        let folder = Folder::claim(&self.outcome.out, &inputs)?;
        engine.hidden.push(folder.path().canonicalize().context("use the --out folder", folder.path())?);
        folder.begin()?;
        let intake = Intake {
            problems: assignments,
            language_of: &|it| Some(engine.languages.for_extension(it)?.name.clone()),
            sheet,
            due: self.due,
            picks: self.picks.clone(),
            shard: self.shard,
            ignored: teachers,
        };
        let (mut book, warnings) = intake.read(&self.submissions, folder.path())?;
        warnings.iter().for_each(output::warn);
        book.isolation = engine.runner.isolation().level.to_string();

        let exposed = self.machine.expose.iter().chain(&session.workspace.expose);
        let journal = Journal::open(&folder.journal(), grading::terms(&engine, exposed), self.fresh)?;
        judge(&engine, &ready, &mut book, &folder, &journal).inspect_err(|_| {
            output::note("the results so far are saved, and the same command carries on from them");
        })?;
        let tally = journal.close()?;
        if tally.reused > 0 {
            output::note(&format!("saved results: {} reused, {} new", tally.reused, tally.new));
        }
        self.outcome.publish(&book, &folder)
    }

    /// A class is other people's code, so falling back to no confinement is not ours to decide.
    fn check_isolation(&self, engine: &Engine) -> Result<()> {
        if engine.runner.isolation().level != Level::Limits || self.machine.isolation == Isolation::Limits {
            return Ok(());
        }
        let error = Diagnostic::new("students' programs cannot be confined on this machine");
        Err(error.help("see `judge doctor`; in a throwaway container or machine, add `--isolation limits`"))
    }

    fn mention_derived_limit(&self, ready: &Ready) {
        if self.shard.is_some() && matches!(ready.problem.time_limit, TimeLimit::Derived { .. }) {
            let (name, limit) = (&ready.problem.name, show_time(ready.time_limit));
            let warning =
                Diagnostic::new(format!("`{name}` takes its time limit, {limit}, from this machine"));
            output::warn(&warning.help("give every shard the same --time-limit, or they may not merge"));
        }
    }
}

fn judge(
    engine: &Engine,
    ready: &[Ready],
    book: &mut Gradebook,
    out: &Folder,
    saved: &Journal,
) -> Result<()> {
    let jobs = book.jobs(out.path());
    let submissions: Vec<_> =
        jobs.iter().map(|job| ready[job.problem].submission(job.source.clone())).collect();
    let options = Options { explain: true, store: Some(saved), ..Options::default() };
    let (progress, mut told) = (Progress::new(&submissions), HashSet::new());
    engine.stream(&submissions, &options, &mut |event| match event {
        Event::Judged(index, judgement) => {
            // Such as a missing compiler, which is worth knowing at once, and once.
            let is_unbuilt = judgement.verdict == Verdict::Je && judgement.tests.is_empty();
            if let Some(cause) = judgement.message.clone().filter(|it| is_unbuilt && told.insert(it.clone()))
            {
                progress.listen(Event::Warning(&Diagnostic::new(cause)));
            }
            book.record(jobs[index].slot, *judgement);
        }
        other => progress.listen(other),
    })
}

impl Outcome {
    /// Writes the sheets and the reports, and shows the class.
    pub fn publish(&self, book: &Gradebook, folder: &Folder) -> Result<Status> {
        let sheets = grading::write_sheets(book, folder.path())?;
        report::class::write(book, folder.path())?;
        folder.finish(book)?;
        let changes = folder.earlier.as_ref().map(|earlier| book.changes_since(earlier)).unwrap_or_default();
        let changes = report::class::changes(&changes);
        match self.format {
            PlainFormat::Table => output::print(report::class::table(book) + &changes)?,
            PlainFormat::Json => {
                print_file(&folder.path().join(RESULTS))?;
                if !changes.is_empty() {
                    output::note(console::strip_ansi_codes(&changes).trim());
                }
            }
        }
        output::note(&format!(
            "{} holds report.html, {} and feedback/",
            self.out.display(),
            sheets.join(", ")
        ));
        if book.is_complete() {
            return Ok(Status::Passed);
        }
        let unscored = book.rows().filter(|row| row.total().is_none()).count();
        let error = Diagnostic::new(format!("no score for {unscored} of {} students", book.students.len()));
        Err(error.help("mend what report.html lists under \"To look into\", then grade again"))
    }
}

/// Piece by piece, since a large class's results would not fit in memory twice.
fn print_file(path: &Path) -> Result<()> {
    let (mut file, mut piece) = (File::open(path).context("read the results", path)?, vec![0; 1 << 16]);
    while let length @ 1.. = file.read(&mut piece).context("read the results", path)? {
        output::print(&piece[..length])?;
    }
    Ok(())
}
