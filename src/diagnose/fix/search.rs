//! Tries the cheapest edit first, and builds on one that helps without mending everything.

use std::collections::{HashMap, HashSet};

use super::bench::{Bench, Outcome, Sieve, Trial, Variant};
use super::edits::{self, Clues, Edit, EditKind};
use super::{Fixer, MOST_LINES, Patient, Searched, diff, files_to_edit, proof};
use crate::build::marked_part;
use crate::submission::OwnFile;
use crate::support::Cancel;
use crate::support::diagnostic::Result;
use crate::syntax::Structure;

/// Beyond this penalty, a line of search has gone astray.
const MOST_PENALTY: f32 = 6.0;
/// So many bytes of an output are held against the answer, to tell whether it has come closer.
const COMPARED_BYTES: usize = 400;

/// A version of one file, whose edits are being tried.
struct Base {
    /// An index into the files.
    file: usize,
    text: String,
    /// Added to the cost of each of its edits.
    penalty: f32,
    state: State,
    /// With the edits that are left, the cheapest last. They are made when its turn first comes.
    work: Option<(Structure, Vec<Edit>)>,
    sieve: Option<Sieve>,
    batches: usize,
}

#[derive(Clone)]
enum State {
    /// It does not compile, in these words.
    Refused(String),
    /// It passes these tests, and does `outcome` on the `probe`, which each variant meets first.
    Fails { passed: Vec<usize>, probe: usize, outcome: Outcome },
}

struct Search<'a> {
    fixer: &'a Fixer<'a>,
    patient: Patient<'a>,
    bench: Bench<'a>,
    files: Vec<OwnFile>,
    jobs: usize,
    cancel: &'a Cancel,
    bases: Vec<Base>,
    /// The digests of all the versions that have been tried.
    seen: HashSet<blake3::Hash>,
    /// By a digest of how they fare, how many bases fare so.
    alike: HashMap<blake3::Hash, usize>,
}

pub fn run(
    fixer: &Fixer,
    patient: Patient,
    jobs: usize,
    cancel: &Cancel,
    observe: &dyn Fn(usize),
) -> Result<Searched> {
    let files = files_to_edit(patient.project);
    let bench = Bench::new(fixer, patient, cancel);
    let (bases, seen, alike) = Default::default();
    let mut search = Search { fixer, patient, bench, files, jobs, cancel, bases, seen, alike };
    search.begin();
    let mut searched = Searched::default();
    while searched.fix.is_none()
        && !cancel.is_cancelled()
        && let Some(base) = search.next_base()
    {
        search.try_batch(base, &mut searched)?;
        observe(searched.tried);
    }
    Ok(searched)
}

impl Search<'_> {
    fn begin(&mut self) {
        let Some(first) = self.files.first() else { return };
        let Some(state) =
            State::after(None, self.bench.plainly(first, &first.text, &self.bench.first_plan()))
        else {
            return;
        };
        for (file, own) in self.files.iter().enumerate() {
            self.seen.insert(digest_of_code(&own.text));
            let text = own.text.to_string();
            self.bases.push(Base::new(file, text, 0.0, state.clone()));
        }
    }

    fn next_base(&self) -> Option<usize> {
        let costs =
            self.bases.iter().enumerate().filter_map(|(index, base)| Some((index, base.next_cost()?)));
        costs.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(index, _)| index)
    }

    fn try_batch(&mut self, index: usize, searched: &mut Searched) -> Result<()> {
        let Some((code, mut edits)) = self.bases[index].work.take() else {
            self.bases[index].work = Some(self.edits_of(&self.bases[index]));
            return Ok(());
        };
        let base = &self.bases[index];
        let file = self.files[base.file].clone();
        let plan = match &base.state {
            State::Refused(_) => self.bench.first_plan(),
            State::Fails { passed, probe, .. } => self.bench.plan(*probe, passed),
        };
        let sieve = base.sieve.unwrap_or_else(|| self.bench.sieve(&file, &code, &plan));
        let size = sieve.batch_size(base.batches);
        let variants = self.take_variants(&file, &code, &mut edits, size * self.jobs);
        let shares: Vec<&[Variant]> = variants.chunks(variants.len().div_ceil(self.jobs).max(1)).collect();
        let trials = self
            .fixer
            .prepared
            .engine
            .each(&shares, |share| self.bench.trials(sieve, &file, &code, share, &plan));
        log::debug!("{} variants of base {index} were tried by {sieve:?}", variants.len());

        for (variant, trial) in variants.into_iter().zip(trials.into_iter().flatten()) {
            searched.tried += usize::from(!matches!(trial, Trial::Lost));
            if !trial.passes(&plan) {
                self.build_on(index, variant, trial);
            } else if searched.fix.is_none() {
                searched.fix = proof::smallest(self.fixer, self.patient, &file, variant.text, self.cancel)?;
            }
        }
        self.bases[index].work = Some((code, edits));
        self.bases[index].sieve = Some(sieve);
        self.bases[index].batches += 1;
        Ok(())
    }

    fn edits_of(&self, base: &Base) -> (Structure, Vec<Edit>) {
        let language = &self.patient.project.language;
        let Some(code) = self.fixer.read(language, &base.text) else {
            return (Structure::empty(), Vec::new());
        };
        let mut edits = match &base.state {
            State::Refused(message) => edits::for_compile_error(&code, message),
            State::Fails { probe, outcome, .. } => {
                let hints = self.patient.judgement.tests.iter().filter_map(|test| test.hint.as_ref());
                let line = hints.filter_map(|hint| hint.line).next().map(|line| line as usize);
                let (output, answer) = match outcome {
                    Outcome::Wrong(output) => (output.as_str(), self.bench.answer(*probe)),
                    _ => ("", ""),
                };
                edits::for_failure(&code, &Clues { output, answer, line }, &self.fixer.fragments(language))
            }
        };
        log::debug!("a base with a penalty of {} has {} edits", base.penalty, edits.len());
        edits.reverse();
        (code, edits)
    }

    /// The next edits that make something new, and that could be reported.
    fn take_variants(
        &mut self,
        file: &OwnFile,
        code: &Structure,
        edits: &mut Vec<Edit>,
        count: usize,
    ) -> Vec<Variant> {
        let mut variants = Vec::new();
        while variants.len() < count
            && let Some(edit) = edits.pop()
        {
            let text = edit.apply(code.source());
            if self.seen.insert(digest_of_code(&text)) {
                let hunks = diff::hunks(&file.text, &text);
                if diff::lines_touched(&hunks) <= MOST_LINES && !self.fixer.inputs().are_singled_out(&hunks) {
                    variants.push(Variant { edit, text });
                }
            }
        }
        variants
    }

    /// Makes a base of a variant that still fails, if it has come closer.
    fn build_on(&mut self, parent: usize, Variant { edit, text }: Variant, trial: Trial) {
        let parent = &self.bases[parent];
        let Some(state) = State::after(Some(&parent.state), trial) else { return };
        let Some(gain) = self.gain(&parent.state, &state, &edit) else { return };
        // Many edits help in one way, and after the first of them the others are seldom the right one.
        let earlier = self.alike.entry(state.digest()).or_default();
        let penalty = parent.penalty + (1.0 + 0.4 * edit.cost - 2.5 * gain).max(0.1) + 0.8 * *earlier as f32;
        *earlier += 1;
        if penalty <= MOST_PENALTY {
            self.bases.push(Base::new(parent.file, text, penalty, state));
        }
    }

    /// From 0 to 1, how much of what was wrong an edit has mended. None if it is no step forward.
    fn gain(&self, before: &State, after: &State, edit: &Edit) -> Option<f32> {
        use State::{Fails, Refused};
        match (before, after) {
            (Refused(old), Refused(new)) => {
                (edits::line_of_error(new) > edits::line_of_error(old)).then_some(0.3)
            }
            (Refused(_), Fails { .. }) => Some(1.0),
            (Fails { .. }, Refused(_)) => None,
            (Fails { passed: old, .. }, Fails { passed: new, .. })
                if old.iter().any(|test| !new.contains(test)) =>
            {
                None
            }
            (Fails { passed: old, .. }, Fails { passed: new, .. }) if new.len() > old.len() => {
                Some((new.len() - old.len()) as f32 / (self.bench.tests() - old.len()) as f32)
            }
            (Fails { outcome: old, probe, .. }, Fails { outcome: new, .. }) => match (old, new, edit.kind) {
                (_, _, EditKind::Sure) => Some(if old == new { 0.0 } else { 0.4 }),
                (Outcome::Wrong(old), Outcome::Wrong(new), EditKind::Wording) => {
                    let [old, new] = [old, new].map(|output| distance(output, self.bench.answer(*probe)));
                    (new < old).then(|| 0.3 + 0.3 * (old - new) as f32 / old as f32)
                }
                (Outcome::Broken, Outcome::Wrong(_), _) if edit.cost < 3.0 => Some(0.0),
                _ => None,
            },
        }
    }
}

impl Base {
    fn new(file: usize, text: String, penalty: f32, state: State) -> Self {
        Self { file, text, penalty, state, work: None, sieve: None, batches: 0 }
    }

    fn next_cost(&self) -> Option<f32> {
        match &self.work {
            None => Some(self.penalty + 1.0),
            Some((_, edits)) => Some(self.penalty + edits.last()?.cost),
        }
    }
}

impl State {
    /// None if the trial shows no failure. A test that it did not run is taken to go as it did `before`.
    fn after(before: Option<&Self>, trial: Trial) -> Option<Self> {
        let outcomes = match trial {
            Trial::Lost => return None,
            Trial::Refused(message) => return Some(Self::Refused(message)),
            Trial::Ran(outcomes) => outcomes,
        };
        let mut passed = match before {
            Some(Self::Fails { passed, .. }) => passed.clone(),
            _ => Vec::new(),
        };
        passed.retain(|test| outcomes.iter().all(|(ran, _)| ran != test));
        passed
            .extend(outcomes.iter().filter(|(_, outcome)| *outcome == Outcome::Passed).map(|(test, _)| test));
        passed.sort_unstable();
        // A wrong output says more than a crash, and comes sooner than a time-out.
        let failures = outcomes.into_iter().filter(|(_, outcome)| *outcome != Outcome::Passed);
        let (probe, outcome) = failures.min_by_key(|(_, outcome)| *outcome == Outcome::Broken)?;
        Some(Self::Fails { passed, probe, outcome })
    }

    fn digest(&self) -> blake3::Hash {
        blake3::hash(
            match self {
                Self::Refused(message) => format!("{:?}", edits::line_of_error(message)),
                Self::Fails { passed, outcome, .. } => format!("{passed:?} {outcome:?}"),
            }
            .as_bytes(),
        )
    }
}

/// An edit outside the part that is judged makes nothing new.
fn digest_of_code(text: &str) -> blake3::Hash {
    blake3::hash(marked_part(text.as_bytes()).as_deref().unwrap_or(text.as_bytes()))
}

fn distance(output: &str, answer: &str) -> usize {
    let [output, answer] =
        [output, answer].map(|text| text[..text.floor_char_boundary(COMPARED_BYTES)].trim_end());
    strsim::levenshtein(output, answer)
}
