//! A failure must not come from how a submission was saved, nor from our guess at which file is the program.
//!
//! So a submission that fails is tried again with its repairs, which can only help, and then with each of the other
//! files that might have been meant, which can only take its score away.

use std::sync::Arc;

use crate::build::Program;
use crate::results::{Judgement, Note, Verdict};
use crate::submission::{Project, Resolution};
use crate::syntax::Reader;

/// How one project fared.
pub struct Tried {
    pub judgement: Judgement,
    /// None if it did not compile.
    pub program: Option<Arc<Program>>,
}

#[derive(Default)]
pub struct Tries {
    resolution: Option<Arc<Resolution>>,
    /// The try that counts so far.
    kept: Option<Tried>,
    /// Whether the try that is under way is of the repaired project.
    is_repairing: bool,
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

    /// Takes the result of a try, with the project as it was built. Gives the project to try next, if there is one.
    pub fn record(&mut self, tried: Tried, project: Option<&Project>, reader: &Reader) -> Option<Project> {
        match &self.kept {
            None => {
                self.doubts.extend(project.iter().flat_map(|project| project.doubts.clone()));
                // A project that did not compile has had its repairs from the build.
                let has_failed = tried.judgement.verdict.is_failure() && tried.program.is_some();
                self.kept = Some(tried);
                if let Some(repaired) =
                    project.filter(|_| has_failed).and_then(|project| project.repaired(reader))
                {
                    self.is_repairing = true;
                    self.doubts.clone_from(&repaired.doubts);
                    return Some(repaired);
                }
            }
            Some(given) if self.is_repairing => {
                self.is_repairing = false;
                if helps(&tried.judgement, &given.judgement) {
                    self.kept = Some(tried);
                }
            }
            Some(_) => self.alternatives.push(tried.judgement),
        }
        let kept = &self.kept.as_ref()?.judgement;
        let (_, next) = self.resolution.as_ref()?.alternatives.get(self.alternatives.len())?;
        (kept.score.is_some() && kept.verdict != Verdict::Ac).then(|| next.clone())
    }

    /// What stands once nothing is left to try. `matters` tells whether a doubt may have cost the judgement points.
    pub fn conclude(self, matters: impl Fn(&Note, &Judgement) -> bool) -> Tried {
        let Tried { mut judgement, program } = self.kept.expect("a try has been recorded");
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
        Tried { judgement, program }
    }
}

/// Whether the repaired project got further. If it could not be judged, it is not known what the submission earns.
fn helps(repaired: &Judgement, given: &Judgement) -> bool {
    let merit = |judgement: &Judgement| {
        let passed = judgement.tests.iter().filter(|test| test.verdict == Verdict::Ac).count();
        (judgement.score, passed, !matches!(judgement.verdict, Verdict::Re | Verdict::Ce))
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
