//! Many variants of a C or C++ program in one build, since starting the compiler and linking are most of a build.
//!
//! Each function that a variant changes holds a copy of its body for that variant, and a variable of the environment
//! says which copy runs.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bench, Plan, Trial, Variant};
use crate::diagnose::fix::edits::Part;
use crate::submission::OwnFile;
use crate::support::text::pattern;
use crate::syntax::{DefinitionKind, Span, Structure, edited};

const VARIABLE: &str = "JUDGE_VARIANT";
/// It includes no header, whose names could clash with the student's.
const CHOOSER: &str = r#"
#pragma GCC optimize("O0")
#define JUDGE_QUOTED(x) #x
#define JUDGE_TEXT(x) JUDGE_QUOTED(x)
extern char *judge_getenv(const char *) __asm__(JUDGE_TEXT(__USER_LABEL_PREFIX__) "getenv");
static long judge_variant(void) {
    static long judge_number;
    const char *judge_digit = judge_number ? "" : judge_getenv("JUDGE_VARIANT");
    while (*judge_digit) judge_number = judge_number * 10 + *judge_digit++ - '0';
    return judge_number - 1;
}
"#;
/// How often a build is tried again without the variants that the compiler has named.
const MOST_BUILDS: usize = 4;

impl Bench<'_> {
    /// Whether the program compiles with its bodies copied, and still fails so.
    pub(super) fn native_sieve_works(&self, file: &OwnFile, base: &Structure, plan: &Plan) -> bool {
        let copies =
            BTreeMap::from_iter(bodies(base).into_iter().map(|body| (body.start, vec![(0, Vec::new())])));
        let probe = Plan { order: plan.order[..1].to_vec(), strict: 1 };
        let tried = self.with_build(self.variant(file, &joined(base, &copies)), |program| {
            self.run(&program.with_variable(VARIABLE, "1"), &probe)
        });
        matches!(&tried, Ok(trial @ Trial::Ran(_)) if !trial.passes(&probe))
    }

    pub(super) fn in_one_build(
        &self,
        file: &OwnFile,
        base: &Structure,
        variants: &[Variant],
        plan: &Plan,
    ) -> Vec<Trial> {
        let bodies = bodies(base);
        let body_of =
            |(span, _): &Part| bodies.iter().find(|body| body.start < span.start && span.end < body.end);
        let mut trials = vec![Trial::Lost; variants.len()];
        let mut waiting = BTreeSet::new();
        for (number, variant) in variants.iter().enumerate() {
            if variant.edit.parts.iter().all(|part| body_of(part).is_some()) {
                waiting.insert(number);
            } else {
                trials[number] = self.plainly(file, &variant.text, plan);
            }
        }

        for _ in 0..MOST_BUILDS {
            let mut copies = Copies::new();
            for &number in &waiting {
                for part in &variants[number].edit.parts {
                    let own = copies.entry(body_of(part).map_or(0, |body| body.start)).or_default();
                    match own.last_mut() {
                        Some((last, parts)) if *last == number => parts.push(part.clone()),
                        _ => own.push((number, vec![part.clone()])),
                    }
                }
            }
            let built = self.with_build(self.variant(file, &joined(base, &copies)), |program| {
                for &number in waiting.iter().take_while(|_| !self.cancel.is_cancelled()) {
                    trials[number] =
                        self.run(&program.with_variable(VARIABLE, &(number + 1).to_string()), plan);
                }
            });
            let Err(Trial::Refused(message)) = built else { break };
            let named = pattern!(r"(?m)^judge_variant_(\d+):.*(?:error|undefined)").captures_iter(&message);
            let refused: BTreeSet<usize> = named.filter_map(|found| found[1].parse().ok()).collect();
            log::debug!(
                "the compiler refuses the variants {refused:?}: {}",
                message.lines().nth(1).unwrap_or_default()
            );
            if waiting.is_disjoint(&refused) {
                break;
            }
            for number in waiting.extract_if(.., |number| refused.contains(number)) {
                trials[number] = Trial::Refused(String::new());
            }
        }
        trials
    }
}

/// By where a body starts: the numbers of the variants that change it, each with its parts.
type Copies = BTreeMap<usize, Vec<(usize, Vec<Part>)>>;

fn bodies(base: &Structure) -> Vec<Span> {
    let functions = base.outline.definitions.iter().filter(|it| it.kind == DefinitionKind::Function);
    functions.filter_map(|function| function.body.clone()).collect()
}

fn joined(base: &Structure, copies: &Copies) -> String {
    let outline = &base.outline;
    let first = outline.definitions.first().map_or(0, |definition| definition.span.start);
    // A precompiled header is used only if nothing comes before it.
    let includes = outline.imports.iter().map(|import| base.line_end(import.span.end));
    let top = includes.filter(|&end| end < first).min().unwrap_or(0);
    let mut edits = vec![(top..top, CHOOSER.to_owned())];
    for body in bodies(base) {
        let Some(copies) = copies.get(&body.start) else { continue };
        let original = outline.at(&body);
        let mut text = "{ switch (judge_variant()) {".to_owned();
        for (number, parts) in copies {
            let shifted =
                parts.iter().map(|(span, new)| (span.start - body.start..span.end - body.start, new.clone()));
            let copy = edited(original.as_bytes(), shifted.collect());
            // The marker names the variant in an error, and its 3 keeps the compiler from warning.
            text += &format!(
                "\n# 1 \"judge_variant_{number}\" 3\ncase {number}: {} break;",
                String::from_utf8_lossy(&copy)
            );
        }
        edits.push((body, format!("{text}\n# 1 \"judge_base\" 3\ndefault: {original} }} }}")));
    }
    String::from_utf8_lossy(&edited(base.source().as_bytes(), edits)).into_owned()
}
