//! Short statements and conditions of right programs, with the student's variables in place of their own.

use std::collections::{BTreeMap, BTreeSet};

use super::Edits;
use super::places::{Gap, SEQUELS, gaps};
use crate::syntax::{StatementKind, Structure, TokenKind, Tokens, Variable, is_among};

/// In tokens.
const LONGEST: usize = 32;
const MOST_HOLES: usize = 4;
/// Of a class's fragments the commonest are kept. Each statement is compared with those, and takes its nearest.
const MOST_FRAGMENTS: usize = 400;
const NEAREST: usize = 8;
const MOST_INSERTED: usize = 40;
/// How many ways to fill a fragment's holes are tried.
const MOST_FILLINGS: usize = 24;

#[derive(Default)]
pub struct Fragments(Vec<(Fragment, usize)>);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Fragment {
    role: Role,
    /// The function that it is from.
    function: String,
    /// Its tokens, with `$0`, `$1` and so on for its variables.
    words: Vec<String>,
    holes: Vec<Hole>,
    /// The functions of its own program that it calls.
    calls: Vec<String>,
    /// What stands before each of its words.
    spacing: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Statement,
    Condition,
    /// The header of a `for`.
    Loop,
    /// An `if` with one short statement.
    Guard,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hole {
    rank: usize,
    /// Its place among its function's parameters.
    parameter: Option<usize>,
}

impl Fragments {
    /// A fragment is left out if one of its numbers or strings `is_barred`.
    pub fn of(programs: &[Structure], is_barred: &dyn Fn(&str) -> bool) -> Self {
        let mut counts: BTreeMap<_, (Fragment, usize)> = BTreeMap::new();
        for code in programs {
            for (role, tokens) in pieces(code) {
                let is_literal =
                    |&token: &usize| code.is(token, TokenKind::Number) || code.is(token, TokenKind::Text);
                if tokens.clone().filter(is_literal).any(|token| is_barred(code.outline.word(token))) {
                    continue;
                }
                let (fragment, _) = Fragment::new(code, role, tokens);
                if fragment.words.len() <= LONGEST && fragment.holes.len() <= MOST_HOLES {
                    let key = Fragment { spacing: Vec::new(), ..fragment.clone() };
                    counts.entry(key).or_insert((fragment, 0)).1 += 1;
                }
            }
        }
        let mut fragments: Vec<_> = counts.into_values().collect();
        fragments.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        fragments.truncate(MOST_FRAGMENTS);
        Self(fragments)
    }
}

/// The parts of a program that can be lent or replaced.
fn pieces(code: &Structure) -> Vec<(Role, Tokens)> {
    let mut pieces = Vec::new();
    for (index, statement) in code.statements.iter().enumerate() {
        let tokens = statement.tokens.clone();
        let declares = !code.is_python() && code.variables.iter().any(|it| tokens.contains(&it.kind.start));
        let is_code = code.is_python() || code.function_at(tokens.start).is_some();
        let is_comment =
            code.lead(index).ends_with(['"', '\'']) || code.outline.tokens[tokens.start].is_preamble;
        pieces.extend(code.condition(index).map(|condition| (Role::Condition, condition)));
        if statement.kind == StatementKind::Simple && is_code && !declares && !is_comment {
            pieces.push((Role::Statement, tokens));
        } else if code.lead(index) == "for" && !declares {
            pieces.push((Role::Loop, tokens));
        } else if code.lead(index) == "if" && statement.end <= index + if code.is_python() { 2 } else { 4 } {
            pieces.push((Role::Guard, code.extent(index)));
        }
    }
    pieces
}

impl Fragment {
    /// Also gives the variables that stood in its holes.
    fn new(code: &Structure, role: Role, tokens: Tokens) -> (Self, Vec<&Variable>) {
        let function = code.function_at(tokens.start).map(|index| &code.outline.definitions[index]);
        let function = function.map_or("", |function| code.outline.at(&function.name)).to_owned();
        let mut own = Self {
            role,
            function,
            words: Vec::new(),
            holes: Vec::new(),
            calls: Vec::new(),
            spacing: Vec::new(),
        };
        let mut variables: Vec<&Variable> = Vec::new();
        for token in tokens.clone() {
            let mut word = code.outline.word(token).to_owned();
            if let Some(variable) = code.variable_at(token) {
                let known = variables.iter().position(|known| known.token == variable.token);
                word = format!("${}", known.unwrap_or(variables.len()));
                if known.is_none() {
                    variables.push(variable);
                    own.holes.push(Hole { rank: variable.rank, parameter: place_of(code, variable) });
                }
            } else if code.is(token, TokenKind::Name) && defines(code, &word) {
                own.calls.push(word.clone());
            }
            let is_apart =
                token > tokens.start && code.span(token - 1..token).end < code.span(token..token).start;
            own.spacing.push(if is_apart { " " } else { "" }.to_owned());
            own.words.push(word);
        }
        (own, variables)
    }

    fn filled(&self, names: &[&str]) -> String {
        let mut text = String::new();
        for (spacing, word) in self.spacing.iter().zip(&self.words) {
            let hole = word.strip_prefix('$').and_then(|number| names.get(number.parse::<usize>().ok()?));
            text += spacing;
            text += hole.unwrap_or(&word.as_str());
        }
        text
    }

    /// From 0 to 1, whatever the variables.
    fn likeness(&self, other: &Self) -> f32 {
        let [own, other] = [self, other].map(|fragment| {
            Vec::from_iter(fragment.words.iter().map(|word| if word.starts_with('$') { "$" } else { word }))
        });
        1.0 - strsim::generic_levenshtein(&own, &other) as f32 / own.len().max(other.len()).max(1) as f32
    }
}

fn place_of(code: &Structure, variable: &Variable) -> Option<usize> {
    let parameters =
        code.variables.iter().filter(|other| other.is_parameter && other.scope.end == variable.scope.end);
    parameters.map(|other| other.token).position(|token| token == variable.token)
}

fn defines(code: &Structure, name: &str) -> bool {
    code.outline.definitions.iter().any(|definition| code.outline.at(&definition.name) == name)
}

impl<'a> Edits<'a> {
    pub(super) fn borrow(&mut self, Fragments(fragments): &Fragments) {
        let code = self.code;
        let usable =
            fragments.iter().filter(|(fragment, _)| fragment.calls.iter().all(|name| defines(code, name)));
        let usable: Vec<&Fragment> = usable.map(|(fragment, _)| fragment).collect();
        let mut present = BTreeSet::new();
        for (role, tokens) in pieces(code).into_iter().filter(|(_, tokens)| tokens.len() <= 2 * LONGEST) {
            let (own, variables) = Fragment::new(code, role, tokens.clone());
            if role != Role::Guard {
                self.borrow_in_place(&own, &variables, tokens, &usable);
            }
            present.insert((own.function, own.words));
        }

        let gaps = gaps(code);
        let mut absent = usable;
        absent.retain(|it| matches!(it.role, Role::Statement | Role::Guard));
        absent.retain(|it| {
            it.words[0] == "return" || !present.contains(&(it.function.clone(), it.words.clone()))
        });
        for (rank, fragment) in absent.into_iter().take(MOST_INSERTED).enumerate() {
            for gap in &gaps {
                self.insert_borrowed(fragment, gap, 5.0 + rank as f32 / 20.0);
            }
        }
    }

    fn borrow_in_place(
        &mut self,
        own: &Fragment,
        variables: &[&Variable],
        tokens: Tokens,
        usable: &[&Fragment],
    ) {
        let code = self.code;
        let mut nearest = Vec::new();
        for &fragment in usable.iter().filter(|it| it.role == own.role && self.suits(it, tokens.start)) {
            if (fragment.words[0] == "return") == (own.words[0] == "return") {
                nearest.push((fragment.likeness(own), fragment));
            }
        }
        nearest.sort_by(|one, other| other.0.total_cmp(&one.0));
        let old = code.text(tokens.clone());
        // A result that drops all that the function has worked out would mend nothing, and only replace it.
        let locals: Vec<&str> =
            variables.iter().filter(|it| !it.is_parameter).map(|it| code.name(it)).collect();
        for (likeness, fragment) in nearest.into_iter().take(NEAREST) {
            for names in self.fillings(fragment, tokens.end - 1, variables) {
                let is_long = fragment.words.len() > 6 && fragment.words[0] == "return";
                if is_long && !locals.is_empty() && !locals.iter().any(|local| names.contains(local)) {
                    continue;
                }
                let text = fragment.filled(&names);
                let closeness = strsim::normalized_levenshtein(old, &text) as f32;
                let cost = 7.0 - 1.5 * likeness - 2.5 * closeness;
                if own.role == Role::Condition && fragment.words.len() <= 8 {
                    for joint in if code.is_python() { ["and", "or"] } else { ["&&", "||"] } {
                        self.replace(6.2, tokens.clone(), format!("{old} {joint} {text}"));
                    }
                }
                self.replace(cost, tokens.clone(), text);
            }
        }
    }

    fn insert_borrowed(&mut self, fragment: &Fragment, gap: &Gap, cost: f32) {
        let code = self.code;
        let is_outermost = gap.parent.is_none_or(|parent| code.statements[parent].parent.is_none());
        let is_dead = is_among("return break continue", code.lead(gap.next.saturating_sub(1)))
            && code.statements[gap.next.saturating_sub(1)].parent == gap.parent;
        // A `return` before the end would leave the student's own code dead.
        let is_early =
            fragment.words[0] == "return" && !(gap.ends_block && is_outermost && fragment.words.len() <= 8);
        if is_dead || is_early || is_among(SEQUELS, &fragment.words[0]) || !self.suits(fragment, gap.token) {
            return;
        }
        let is_likely = is_outermost && (fragment.role != Role::Guard || gap.starts_block(code));
        let fillings = self.fillings(fragment, gap.token, &[]);
        let cost = cost + (fillings.len() as f32).ln() / 3.0 - if is_likely { 0.7 } else { 0.0 };
        for names in fillings.iter().take(MOST_FILLINGS / 3) {
            self.add(cost, vec![gap.fill(&fragment.filled(names))]);
        }
    }

    /// Where both programs have a function of one name, it lends only to its namesake.
    fn suits(&self, fragment: &Fragment, token: usize) -> bool {
        let code = self.code;
        let function = code.function_at(token).map(|index| &code.outline.definitions[index]);
        let name = function.map_or("", |function| code.outline.at(&function.name));
        name == fragment.function || fragment.function == "main" || !defines(code, &fragment.function)
    }

    /// The ways to give each hole a variable of its own. The `preferred` come first, and a parameter keeps its place.
    fn fillings(&self, fragment: &Fragment, token: usize, preferred: &[&Variable]) -> Vec<Vec<&'a str>> {
        let code = self.code;
        let mut visible = code.visible(token);
        visible
            .sort_by_key(|it| preferred.iter().position(|own| own.token == it.token).unwrap_or(usize::MAX));
        let keeps_places = code.is_python() && defines(code, &fragment.function);
        let mut fillings: Vec<(usize, Vec<&str>)> = vec![(0, Vec::new())];
        for hole in &fragment.holes {
            let mut longer = Vec::new();
            for (order, variable) in visible.iter().enumerate().filter(|(_, it)| it.rank == hole.rank) {
                if keeps_places
                    && hole.parameter.is_some()
                    && variable.is_parameter
                    && place_of(code, variable) != hole.parameter
                {
                    continue;
                }
                let is_misfit = keeps_places && hole.parameter.is_some() != variable.is_parameter;
                let distance = order.min(preferred.len() + order / 3) + 4 * usize::from(is_misfit);
                for (sum, names) in fillings.iter().filter(|(_, names)| !names.contains(&code.name(variable)))
                {
                    longer.push((sum + distance, [&names[..], &[code.name(variable)]].concat()));
                }
            }
            longer.sort_by_key(|(sum, _)| *sum);
            longer.truncate(MOST_FILLINGS);
            fillings = longer;
        }
        fillings.into_iter().map(|(_, names)| names).collect()
    }
}
