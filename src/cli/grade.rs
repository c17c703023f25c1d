//! `judge grade`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgMatches, Args, FromArgMatches};
use jiff::Timestamp;

use super::flags::{MachineFlags, PlainFormat, ProblemFlags};
use super::problems::status_of_problems;
use super::progress::Progress;
use super::remembered::Remembered;
use super::{Status, output};
use crate::diagnose::fix::DEFAULT_BUDGET;
use crate::grading::gradebook::{AttemptRule, Gradebook, RESULTS, Shard};
use crate::grading::{self, Graded, Grades, Grading, LatePenalty, Pick, Request};
use crate::problem::Problem;
use crate::report;
use crate::results::{Results, SCHEMA};
use crate::session::Session;
use crate::support::Cancel;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::units::parse_time_limit;

const EXAMPLES: &str = "\
Examples:
  judge grade submissions.zip -p homework --out graded
  judge grade submissions.zip -p homework --out graded --sheet gradebook.csv --pick 1234=final.py
  judge grade submissions.zip -p homework --out graded --due 2027-03-01 --late 10%/day --marks marks.csv
  judge grade --out graded

The folder remembers its grading in grading.toml: a flag replaces its setting, and one that is left out keeps it.
A grading carries on after an interruption, and after a change it reruns only what that affects.
Exit codes: 0 every student was graded, whatever they scored; 2 not every student was; 130 interrupted";

/// The command line as it was typed, of which the folder's `grading.toml` may complete the settings.
pub struct Grade {
    typed: ArgMatches,
    flags: Flags,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
struct Flags {
    #[command(flatten)]
    output: OutputFlags,
    /// Run every test again, whatever results are saved
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    settings: Settings,
}

/// What a folder remembers.
#[derive(Args)]
struct Settings {
    /// A platform's download, or a folder, zip or tar.gz with a file or folder for each student
    submissions: Option<PathBuf>,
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
    /// Which of a student's attempts or commits counts
    #[arg(long, value_name = "WHICH", default_value = "latest")]
    attempt: AttemptRule,
    /// Your CSV of extensions, points, comments and teams, or a folder of them; never written [repeatable]
    #[arg(long, value_name = "PATH")]
    marks: Vec<PathBuf>,
    /// Which of a student's files to judge, where that is ambiguous [repeatable]
    #[arg(long = "pick", value_name = "STUDENT=FILE")]
    picks: Vec<Pick>,
    /// Search for a small edit that mends each failing submission; no grade changes
    #[arg(long)]
    fixes: bool,
    /// How long each of those searches may take
    #[arg(long, value_name = "TIME", default_value = DEFAULT_BUDGET, value_parser = parse_time_limit)]
    fix_budget: Duration,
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

impl Args for Grade {
    fn augment_args(command: clap::Command) -> clap::Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Flags::augment_args_for_update(command)
    }
}

impl FromArgMatches for Grade {
    fn from_arg_matches(typed: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { typed: typed.clone(), flags: Flags::from_arg_matches(typed)? })
    }

    fn update_from_arg_matches(&mut self, typed: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(typed).map(|grade| *self = grade)
    }
}

impl Grade {
    pub fn execute(self, interrupt: &Cancel) -> Result<Status> {
        let mut remembered = Remembered::load(&self.flags.output.out)?;
        remembered.update(&self.typed);
        if let Some(zone) = remembered.time_zone().filter(|zone| !grading::use_zone(zone)) {
            let error = remembered.fault(format!("there is no time zone `{zone}`"));
            return Err(error.help("give one such as Europe/Paris"));
        }
        let mut settings = Settings::of(&remembered)?;
        settings.machine.jobs = self.flags.settings.machine.jobs;
        settings.machine.isolation = self.flags.settings.machine.isolation;
        Flags { settings, ..self.flags }.execute(remembered, interrupt)
    }
}

impl Settings {
    fn of(remembered: &Remembered) -> Result<Self> {
        let command = Self::augment_args(clap::Command::new("grade").no_binary_name(true));
        let parsed = command.try_get_matches_from(remembered.arguments()?);
        parsed.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            remembered.fault(cause).help("mend its line, or delete it")
        })
    }
}

impl Flags {
    fn execute(&self, remembered: Remembered, interrupt: &Cancel) -> Result<Status> {
        let Some(download) = &self.settings.submissions else {
            let error = Diagnostic::new("no submissions are named, and this folder remembers none");
            return Err(error
                .at(&self.output.out)
                .help("name them, as in `judge grade class.zip -p homework --out graded`"));
        };
        download.metadata().context("open the submissions", download)?;
        self.check_marks_are_known(&remembered)?;
        for line in remembered.summary() {
            output::note(&line);
        }
        let here = remembered.workspace().real().context("find the current folder", ".")?;
        let session = Session::open_in(here, interrupt, output::warn, |fault| _ = output::error(fault))?;
        let (mut problems, status) = self.settings.problems.all(&session)?;
        if status != Status::Passed {
            return Ok(status);
        }
        let inputs = self.request(download, &session, &problems).inputs();
        let mut engine = session.engine(self.settings.machine.settings(), &mut problems, &inputs)?;
        self.settings.machine.ensure_confined(&engine)?;
        if status_of_problems(&problems) != Status::Passed {
            return Ok(Status::Trouble);
        }
        let grading =
            Grading::prepare(self.request(download, &session, &problems), &mut engine, &output::warn);
        if grading.is_err() && self.output.format == PlainFormat::Json {
            // A script that reads the results still gets a document, in which nobody has a grade.
            let isolation = engine.runner.isolation().level.to_string();
            output::print(report::json(&Results { schema: SCHEMA, isolation, results: Vec::new() }))?;
        }
        let grading = grading?;
        remembered.save(&session, grading::zone_name().filter(|_| grading.has_deadline()))?;
        if grading.has_deadline() {
            output::note(&report::class::time_zone(self.settings.due));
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
        self.output.publish(graded)
    }

    fn request<'a>(&'a self, download: &'a Path, session: &Session, problems: &'a [Problem]) -> Request<'a> {
        let settings = &self.settings;
        Request {
            problems,
            download,
            out: &self.output.out,
            sheet: settings.sheet.as_deref(),
            column: settings.column.clone(),
            points: settings.points,
            due: settings.due,
            late: settings.late,
            grace_seconds: settings.grace.unwrap_or(0),
            attempt: settings.attempt,
            marks: settings.marks.clone(),
            picks: settings.picks.clone(),
            shard: settings.shard,
            fresh: self.fresh,
            fixes: settings.fixes.then(|| super::fix::settings(settings.fix_budget)),
            exposed: [&settings.machine.expose[..], &session.workspace.expose].concat(),
        }
    }

    /// A folder that an earlier release graded, or that lost its `grading.toml`, does not know where its marks are.
    fn check_marks_are_known(&self, remembered: &Remembered) -> Result<()> {
        let had_marks = || Gradebook::load(&self.output.out).is_ok_and(|book| book.settings.marks.is_some());
        if self.settings.marks.is_empty() && !remembered.exists() && had_marks() {
            let error = Diagnostic::new("this folder was graded with marks, which would now be left out");
            return Err(error
                .at(&self.output.out)
                .help("give them with --marks, or grade into another folder"));
        }
        Ok(())
    }
}

impl OutputFlags {
    /// Writes the sheets and the reports, and shows the class.
    pub fn publish(&self, mut graded: Graded) -> Result<Status> {
        graded.catch_up()?;
        let mut written = report::class::write(&Grades::of(&graded.book)?, &self.out)?;
        // Markers may have gone on meanwhile. What they give after this, their own pages write.
        if graded.catch_up()? {
            let again = report::class::write(&Grades::of(&graded.book)?, &self.out)?;
            written.warnings.retain(|warning| !again.warnings.contains(warning));
            written.warnings.extend(again.warnings);
        }
        graded.folder.finish(&graded.book)?;
        let grades = Grades::of(&graded.book)?;
        let changes = report::class::changes(&graded.changes(&grades));
        match self.format {
            PlainFormat::Table => {
                output::print(report::on_terminal(|| report::class::table(&grades)) + &changes)?
            }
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
        output::note(&format!("`judge mark {}` opens the class for reading and marking", self.out.display()));
        match grades.count(|grade| grade.is_unscored()) {
            0 => Ok(Status::Passed),
            unscored => {
                Err(Diagnostic::new(format!("no score for {unscored} of {} students", grades.students.len()))
                    .help("give the points in `judge mark`, or mend what it lists under \"To look into\" and grade again"))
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
