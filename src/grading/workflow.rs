//! The steps of a grading: try the problems, take in the download, judge the submissions, and give the gradebook.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::gradebook::{AttemptRule, Gradebook, GradingSettings, OutFolder, Shard, Shards};
use super::intake::Git;
use super::journal::{Journal, Reuse};
use super::preflight::CheckedProblem;
use super::{
    Change, Grades, Intake, LatePenalty, Marks, MarksFolder, PendingClass, Pick, Sheet, sheet_settings,
};
use crate::diagnose::fix::FixSettings;
use crate::engine::{Engine, Event, Listener, Options, Submission};
use crate::problem::{Problem, TimeLimit};
use crate::results::{Judgement, Note, Outcome};
use crate::submission::Given;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::file::RealPath;
use crate::support::units::show_time;

/// What the teacher asks for.
pub struct Request<'a> {
    pub problems: &'a [Problem],
    pub download: &'a Path,
    pub out: &'a Path,
    pub sheet: Option<&'a Path>,
    pub column: Option<String>,
    pub points: Option<f64>,
    pub due: Option<Timestamp>,
    pub late: Option<LatePenalty>,
    pub grace_seconds: u32,
    pub attempt: AttemptRule,
    /// The teacher's own: files, or folders of them.
    pub marks: Vec<PathBuf>,
    pub picks: Vec<Pick>,
    pub shard: Option<Shard>,
    /// Whether to run every test again, whatever results are saved.
    pub fresh: bool,
    pub fixes: Option<FixSettings>,
    /// The further files and folders that programs may read.
    pub exposed: Vec<PathBuf>,
}

impl Request<'_> {
    /// What programs must not read, and what `out` must not overwrite.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = self.teachers_files();
        inputs.push(self.download.to_owned());
        inputs
    }

    /// The teacher's marks without the markers', which are read in any case.
    fn own_marks(&self) -> Vec<PathBuf> {
        let markers = MarksFolder::of(self.out).path().real().ok();
        let is_markers = |path: &PathBuf| {
            let real = path.real().unwrap_or_default();
            markers.as_ref().is_some_and(|folder| real == *folder || real.parent() == Some(folder))
        };
        self.marks.iter().filter(|path| !is_markers(path)).cloned().collect()
    }

    /// `digest` is that of the teacher's own marks.
    fn settings(&self, marks: &Marks, digest: String) -> GradingSettings {
        let exposed = self.exposed.iter().filter_map(|path| path.file_name());
        let zone = super::local_zone().filter(|_| self.due.is_some() || marks.has_deadline());
        GradingSettings {
            time_zone: zone.and_then(|zone| Some(zone.iana_name()?.to_owned())),
            due: self.due,
            late: self.late,
            grace_seconds: self.grace_seconds,
            attempt: self.attempt,
            marks: (!self.own_marks().is_empty()).then_some(digest),
            picks: self.picks.iter().map(Pick::to_string).collect(),
            exposed: exposed.map(|name| name.to_string_lossy().into_owned()).collect(),
        }
    }

    fn teachers_files(&self) -> Vec<PathBuf> {
        let roots = self.problems.iter().map(|problem| problem.root.as_path());
        roots.chain(self.sheet).map(Path::to_owned).chain(self.own_marks()).collect()
    }
}

/// A class whose submissions are ready to be judged.
pub struct Grading<'a> {
    class: PendingClass,
    folder: OutFolder,
    journal: Journal,
    problems: Vec<CheckedProblem<'a>>,
    has_deadline: bool,
    fixes: Option<FixSettings>,
    marks_version: String,
    /// One for each that waits in the class.
    submissions: Vec<Submission<'a>>,
}

/// A class with all its results, of which the reports have yet to be written.
pub struct Graded {
    pub book: Gradebook,
    pub folder: OutFolder,
    pub reuse: Reuse,
    /// That of the markers' files which the gradebook holds, unless it has yet to take them.
    marks_version: Option<String>,
}

impl<'a> Grading<'a> {
    /// Nothing is written until the problems, the sheet and the form of the marks are known to be sound.
    pub fn prepare(request: Request<'a>, engine: &mut Engine, warn: &dyn Fn(&Diagnostic)) -> Result<Self> {
        let mut problems = Vec::new();
        for problem in request.problems {
            let checked = CheckedProblem::new(engine, problem, warn)?;
            if request.shard.is_some() && matches!(problem.limits.time, TimeLimit::Derived { .. }) {
                warn(&limit_may_differ(&checked));
            }
            problems.push(checked);
        }
        let assignments: Vec<_> = problems.iter().map(|checked| checked.assignment.clone()).collect();
        let (sheet, warnings) =
            sheet_settings(request.sheet, request.column.clone(), request.points, &assignments)?;
        warnings.iter().for_each(warn);
        let (mut marks, warnings) = Marks::read_all(&request.own_marks(), &assignments)?;
        warnings.iter().for_each(warn);
        let digest = marks.digest();
        let markers = MarksFolder::of(request.out);
        let marks_version = markers.version();
        let (more, warnings) = markers.read(&assignments)?;
        warnings.iter().for_each(warn);
        marks.rows.extend(more.rows);
        let has_deadline = request.due.is_some() || marks.has_deadline();
        if request.attempt == AttemptRule::OnTime && !has_deadline {
            return Err(Diagnostic::new("--attempt on-time needs a deadline").help("give one with --due"));
        }
        if has_deadline && let Some((sheet, path)) = Sheet::of(&sheet, &assignments)?.zip(request.sheet) {
            sheet.check_times().map_err(|error| error.at(path))?;
        }

        let copies = marks.copies();
        let folder = OutFolder::claim(request.out, request.inputs().iter().chain(&copies))?;
        engine.hidden = engine.hidden.and(copies.iter().map(PathBuf::as_path).chain([folder.path()]));
        folder.begin()?;
        let reader = &engine.builder.reader;
        let mut requirements = Vec::new();
        for problem in request.problems {
            requirements.push((
                &problem.requirements,
                Given::load(&problem.requirements, &engine.languages, reader)?,
            ));
        }
        let intake = Intake {
            problems: assignments,
            languages: &engine.languages,
            reader,
            git: Git::find(engine),
            requirements,
            sheet,
            settings: request.settings(&marks, digest),
            marks,
            ignored: request.teachers_files(),
            picks: request.picks.clone(),
            shard: request.shard,
        };
        let (mut class, warnings) = intake.read(request.download, folder.path())?;
        warnings.iter().for_each(warn);
        class.book.isolation = engine.runner.isolation().level.to_string();

        let journal = Journal::open(&folder.journal(), request.fresh)?;
        let mut submissions = Vec::new();
        for next in &class.waiting {
            submissions.push(Submission {
                resolution: Some(next.resolution.clone()),
                ..problems[next.problem].submission(next.source.clone())
            });
        }
        Ok(Self {
            class,
            folder,
            journal,
            problems,
            has_deadline,
            fixes: request.fixes,
            marks_version,
            submissions,
        })
    }

    /// Whether anybody's work can be late by the clock.
    pub fn has_deadline(&self) -> bool {
        self.has_deadline
    }

    pub fn submissions(&self) -> &[Submission<'a>] {
        &self.submissions
    }

    /// Results are saved as they come, so after an error the same request carries on from them.
    pub fn judge(mut self, engine: &Engine, listen: Listener) -> Result<Graded> {
        let options = Options {
            diagnosis: Some(crate::diagnose::briefly),
            store: Some(&self.journal),
            ..Options::default()
        };
        let mut told = HashSet::new();
        engine.stream(&self.submissions, &options, &mut |event| match event {
            Event::Judged(index, mut judgement) => {
                if let Some(cause) = why_unbuilt(&judgement)
                    && told.insert(cause.to_owned())
                {
                    listen(Event::Warning(&Diagnostic::new(cause)));
                }
                let doubt = self.problems[self.class.waiting[index].problem].doubt_about(engine, &judgement);
                judgement.notes.extend(doubt);
                if let Some(what) =
                    super::lacking::find(&judgement, &self.class.waiting[index].resolution.chosen)
                {
                    *judgement = judgement.held(&Note::MachineLacks { what });
                }
                self.class.record(index, *judgement);
            }
            other => listen(other),
        })?;
        if let Some(settings) = self.fixes {
            super::fixes::find(&mut self.class, &self.submissions, settings, &self.journal, engine, listen)?;
        }
        let reuse = self.journal.close()?;
        let graded = Graded::new(self.class.into_gradebook(), self.folder, reuse, engine);
        Ok(Graded { marks_version: Some(self.marks_version), ..graded })
    }
}

impl Graded {
    fn new(mut book: Gradebook, folder: OutFolder, reuse: Reuse, engine: &Engine) -> Self {
        super::copies::find(&mut book, folder.path(), engine);
        let earlier = folder.earlier.iter().flat_map(|earlier| &earlier.students);
        let earlier: HashMap<&str, _> = earlier.map(|student| (student.id.as_str(), student)).collect();
        for student in &mut book.students {
            if let Some(earlier) = earlier.get(student.id.as_str()) {
                student.compare_with(earlier);
            }
        }
        Self { book, folder, reuse, marks_version: None }
    }

    /// Joins the shards that lie in these folders.
    pub fn from_shards(folders: &[PathBuf], out: &Path, engine: &Engine) -> Result<Self> {
        let shards = Shards::load(folders)?;
        let folder = OutFolder::claim(out, folders)?;
        folder.begin()?;
        Ok(Self::new(shards.merge(folder.path())?, folder, Reuse::default(), engine))
    }

    /// Takes in what markers have given since their files were read. Tells whether there was anything.
    pub fn catch_up(&mut self) -> Result<bool> {
        let markers = MarksFolder::of(self.folder.path());
        let version = Some(markers.version());
        if version == self.marks_version {
            return Ok(false);
        }
        self.book.take_marks(&markers.read(&self.book.problems)?.0)?;
        self.marks_version = version;
        Ok(true)
    }

    /// The totals among `grades` that differ from those of the last grading in the same folder.
    pub fn changes(&self, grades: &Grades) -> Vec<Change> {
        // An earlier sheet that cannot be read any more must not keep the class from being graded again.
        let earlier = self.folder.earlier.as_ref().and_then(|book| Grades::of(book).ok());
        earlier.map_or_else(Vec::new, |earlier| grades.changes_since(&earlier))
    }
}

fn limit_may_differ(checked: &CheckedProblem) -> Diagnostic {
    let limit = show_time(checked.time_limit);
    Diagnostic::new(format!("`{}` takes its time limit, {limit}, from this machine", checked.problem.name))
        .help("give every shard the same --time-limit, or they may not merge")
}

/// A fault of the machine's such as a missing compiler, which the teacher should hear of at once.
fn why_unbuilt(judgement: &Judgement) -> Option<&str> {
    let is_unbuilt = judgement.outcome() == Outcome::JudgeError && judgement.tests.is_empty();
    judgement.message.as_deref().filter(|_| is_unbuilt)
}
