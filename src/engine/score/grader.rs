//! The graders of legacy ICPC packages: the default one, and the protocol of a package's own.

use super::total::{RunGrader, Subtotal};
use crate::problem::{Grader, GraderFlags, VerdictMode};
use crate::results::Verdict::{self, Ac, Mle, Ole, Re, Tle, Wa};
use crate::support::text::escape_line;

pub fn grade(grader: &Grader, members: &[Subtotal], run: RunGrader<'_>) -> Result<Subtotal, String> {
    let (source, args) = match grader {
        _ if members.is_empty() => return Ok(Subtotal { verdict: Ac, score: 0.0 }),
        Grader::Default(flags) => return Ok(by_default(flags, members)),
        Grader::Custom { source, args } => (source, args),
    };
    let lines = members.iter().map(|member| format!("{} {}\n", code(member.verdict), member.score));
    let reply = run(source, args, &lines.collect::<String>())?;
    let read = || {
        let [word, score] = reply.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
        // A member's own verdict is more exact than the code for it.
        let mut verdicts = members.iter().map(|member| member.verdict).chain([Ac, Wa, Tle, Re]);
        let verdict = verdicts.find(|&verdict| code(verdict) == word)?;
        Some(Subtotal { verdict, score: score.parse().ok().filter(|score: &f64| score.is_finite())? })
    };
    read().ok_or_else(|| {
        let start = &reply[..reply.floor_char_boundary(80)];
        format!("the grader printed `{}`, not a verdict and a score", escape_line(start.trim()))
    })
}

/// Graders know only four verdicts.
fn code(verdict: Verdict) -> &'static str {
    match verdict {
        Ac => "AC",
        Tle => "TLE",
        Re | Mle => "RTE",
        _ => "WA",
    }
}

fn by_default(flags: &GraderFlags, members: &[Subtotal]) -> Subtotal {
    let members = if flags.ignore_sample { &members[members.len() - 1..] } else { members };
    let has = |verdict: &Verdict| members.iter().any(|member| member.verdict == *verdict);
    let failure = match flags.verdict {
        _ if flags.accept_if_any_accepted && has(&Ac) => None,
        VerdictMode::AlwaysAccept => None,
        VerdictMode::FirstError => members.iter().map(|member| member.verdict).find(|&verdict| verdict != Ac),
        VerdictMode::WorstError => [Re, Mle, Tle, Ole, Wa].into_iter().find(has),
    };
    let scores: Vec<f64> = members.iter().map(|member| member.score).collect();
    Subtotal { verdict: failure.unwrap_or(Ac), score: flags.score.combine(&scores) }
}
