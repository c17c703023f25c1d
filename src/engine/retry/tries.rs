//! A failure must not come from how a submission was saved, nor from our guess at which file is the program.
//!
//! So a submission that fails is tried again with its repairs, which can only help, and then with each of the other
//! files that might have been meant, which can only take its score away. Points must not come from cutting the
//! problem's driver short either, so a submission that could have done so is tried without that.

use std::sync::Arc;

use crate::build::Program;
use crate::results::{HintKind, Judgement, Note, Verdict};
use crate::submission::{Project, Resolution, Shape};
use crate::syntax::Reader;

/// How one project fared.
pub struct Tried {
    pub judgement: Judgement,
    /// None if it did not compile.
    pub program: Option<Arc<Program>>,
    /// As it was built. None for a ready program.
    pub project: Option<Arc<Project>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Try {
    #[default]
    AsGiven,
    Repaired,
    /// Under a driver: with no way to end the process before the driver does.
    WithoutExits,
    Alternative,
}

#[derive(Default)]
pub struct Tries {
    resolution: Option<Arc<Resolution>>,
    /// The try that counts so far.
    kept: Option<Tried>,
    under_way: Try,
    alternatives: Vec<Judgement>,
    /// Why a failure may be our doing.
    doubts: Vec<Note>,
}

impl Tries {
    /// With no resolution, it is a ready program, which gets one try.
    pub fn new(resolution: Option<Arc<Resolution>>) -> Self {
        Self { resolution, ..Self::default() }
    }

    pub fn is_first(&self) -> bool {
        self.kept.is_none()
    }

    /// Takes the result of a try, and gives the project to try next, if there is one.
    pub fn record(&mut self, tried: Tried, reader: &Reader) -> Option<Project> {
        let last = self.under_way;
        self.keep(tried);
        let kept = self.kept.as_ref()?;
        let project = kept.project.as_ref()?;
        let judgement = &kept.judgement;
        // A project that did not compile has had its repairs from the build.
        let has_failed = judgement.verdict.is_failure() && kept.program.is_some();
        if last == Try::AsGiven
            && has_failed
            && let Some(repaired) = project.repaired(reader)
        {
            self.under_way = Try::Repaired;
            self.doubts.clone_from(&repaired.doubts);
            return Some(repaired);
        }
        let is_driven = project.shape == Shape::Driven && passed(judgement) > 0;
        if matches!(last, Try::AsGiven | Try::Repaired)
            && is_driven
            && let Some(patient) = project.without_exits(reader)
        {
            self.under_way = Try::WithoutExits;
            return Some(patient);
        }
        self.under_way = Try::Alternative;
        let (_, next) = self.resolution.as_ref()?.alternatives.get(self.alternatives.len())?;
        (judgement.score.is_some() && judgement.verdict != Verdict::Ac).then(|| next.clone())
    }

    fn keep(&mut self, tried: Tried) {
        let Some(kept) = &mut self.kept else {
            self.doubts.extend(tried.project.iter().flat_map(|project| project.doubts.clone()));
            self.kept = Some(tried);
            return;
        };
        match self.under_way {
            Try::Repaired if helps(&tried.judgement, &kept.judgement) => *kept = tried,
            Try::WithoutExits if tried.program.is_some() && cuts_short(&kept.judgement, &tried.judgement) => {
                // With none of what the driver calls, it is plainly a whole program. Otherwise the exit may be meant.
                let lacks_job = kept.project.as_ref().is_some_and(|project| project.lacks_job);
                kept.judgement = if lacks_job {
                    tried.judgement
                } else {
                    kept.judgement.clone().held(&Note::EndsBeforeDriver)
                };
            }
            Try::Alternative => self.alternatives.push(tried.judgement),
            _ => {}
        }
    }

    /// What stands once nothing is left to try. `matters` tells whether a doubt may have cost the judgement points.
    pub fn conclude(self, matters: impl Fn(&Note, &Judgement) -> bool) -> Tried {
        let Tried { mut judgement, program, project } = self.kept.expect("a try has been recorded");
        if let Some(resolution) = &self.resolution {
            judgement.notes.splice(..0, resolution.notes.iter().cloned());
            let names = resolution.alternatives.iter().map(|(name, _)| name);
            judgement = weigh(judgement, names.zip(&self.alternatives).collect());
        }
        if judgement.verdict.is_failure()
            && let Some(doubt) = self.doubts.into_iter().find(|doubt| matters(doubt, &judgement))
        {
            let reason = Note::FailsInDoubt { verdict: judgement.verdict, why: Box::new(doubt) };
            judgement = judgement.held(&reason);
        }
        Tried { judgement, program, project }
    }
}

fn passed(judgement: &Judgement) -> usize {
    judgement.tests.iter().filter(|test| !test.rule && test.verdict == Verdict::Ac).count()
}

/// Whether a test that passed as given fails once the driver gets to its end, unless it asks for an exit code.
fn cuts_short(given: &Judgement, without_exits: &Judgement) -> bool {
    let mut pairs = given.tests.iter().zip(&without_exits.tests);
    pairs.any(|(given, patient)| {
        let wants_exit = patient.hint.as_ref().is_some_and(|hint| hint.kind == HintKind::ExitCode);
        given.verdict == Verdict::Ac && patient.verdict.is_failure() && !given.rule && !wants_exit
    })
}

/// Whether the repaired project got further. If it could not be judged, it is not known what the submission earns.
fn helps(repaired: &Judgement, given: &Judgement) -> bool {
    let merit = |judgement: &Judgement| {
        // To pass over a cell's error is no progress in itself.
        let has_failed_to_run = matches!(judgement.verdict, Verdict::Re | Verdict::Ce)
            || judgement.notes.contains(&Note::WentOnAfterCell);
        (judgement.score, passed(judgement), !has_failed_to_run)
    };
    repaired.verdict == Verdict::Je || merit(repaired) > merit(given)
}

/// Taking the best would reward handing in many tries, so points stand, and the teacher is told of a better choice.
/// A zero stands only if no other choice earns anything.
fn weigh(mut guess: Judgement, others: Vec<(&String, &Judgement)>) -> Judgement {
    if earns_points(&guess) {
        if let Some((file, _)) = others.iter().find(|(_, other)| other.score > guess.score) {
            guess.notes.push(Note::OtherFileEarnsMore { file: file.to_string() });
        }
        return guess;
    }
    if let Some((_, unjudged)) =
        others.iter().find(|(_, other)| other.verdict == Verdict::Je && !other.tests.is_empty())
    {
        return Judgement { verdict: Verdict::Je, score: None, message: unjudged.message.clone(), ..guess };
    }
    match others.iter().find(|(_, other)| earns_points(other)) {
        Some((file, _)) => guess.held(&Note::OnlyOtherFileEarns { file: file.to_string() }),
        None => guess,
    }
}

/// Even the wrong file may keep a rule, so points that only rules gave say nothing.
fn earns_points(judgement: &Judgement) -> bool {
    let (rules, others): (Vec<_>, Vec<_>) = judgement.tests.iter().partition(|test| test.rule);
    judgement.score > Some(0.0) && (rules.is_empty() || others.iter().any(|test| test.score > 0.0))
}
