//! A low score must not come from our own guess at which file is the program, so the other files are tried too.

use super::secrets::Secrets;
use super::{Engine, Submission};
use crate::language::Source;
use crate::results::{Judgement, Note, Verdict, Weight};
use crate::submission::Resolver;
use crate::support::text::escape_line;

/// The most other choices that are tried for one submission.
const MAX_CHOICES: usize = 4;

/// The submission with each other file that might have been meant, named after that file. None if it is accepted.
pub fn other_choices<'a>(
    engine: &Engine,
    submission: &Submission<'a>,
    judgement: &Judgement,
) -> Vec<Submission<'a>> {
    let Source::Files(files) = &submission.source else { return Vec::new() };
    if judgement.score.is_none() || judgement.verdict == Verdict::Ac {
        return Vec::new();
    }
    let secrets = Secrets::new(engine, submission.problem);
    let is_secret = secrets.kept_from(&submission.source);
    let requirements = &submission.problem.requirements;
    let resolver = Resolver {
        languages: &engine.languages,
        requirements,
        secrecy: Some(&is_secret),
        reach: engine.builder.reach,
    };
    let choices = resolver.other_choices(files).into_iter().take(MAX_CHOICES);
    choices
        .map(|choice| Submission {
            name: choice.entry.clone().unwrap_or_default(),
            source: Source::Files(choice),
            ..submission.clone()
        })
        .collect()
}

/// Taking the best would reward handing in many tries, so points stand, and the teacher is told of a better choice.
pub fn settle(mut guess: Judgement, others: &[Judgement]) -> Judgement {
    if !earns_points(&guess) {
        return settle_zero(guess, others);
    }
    if let Some(better) = others.iter().find(|other| other.score > guess.score) {
        let better = escape_line(&better.submission);
        let text = format!("{better} earns more than the file that seemed to be meant");
        guess.notes.push(Note::Sentence(Weight::Doubt, text));
    }
    guess
}

/// A zero stands only if no other choice earns anything.
fn settle_zero(zero: Judgement, others: &[Judgement]) -> Judgement {
    if let Some(unjudged) =
        others.iter().find(|other| other.verdict == Verdict::Je && !other.tests.is_empty())
    {
        return Judgement { verdict: Verdict::Je, score: None, message: unjudged.message.clone(), ..zero };
    }
    let Some(better) = others.iter().find(|other| earns_points(other)) else { return zero };
    let message = format!(
        "ambiguous, as the file that seemed to be meant earns nothing and {} earns points; \
         hand in only one of them, or choose with `judge grade --pick`",
        escape_line(&better.submission)
    );
    zero.held(&Note::Sentence(Weight::Doubt, message))
}

/// Even the wrong file may keep a rule, so points that only rules gave say nothing.
fn earns_points(judgement: &Judgement) -> bool {
    let (rules, others): (Vec<_>, Vec<_>) = judgement.tests.iter().partition(|test| test.rule);
    judgement.score > Some(0.0) && (rules.is_empty() || others.iter().any(|test| test.score > 0.0))
}
