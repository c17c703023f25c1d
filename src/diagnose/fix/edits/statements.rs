//! Edits of whole statements: one too many, one too few, one in the wrong place or in the wrong block.

use super::places::{Gap, SEQUELS, gaps, lifted, removal};
use super::{EditKind, Edits};
use crate::syntax::{Grammar, StatementKind, TokenKind, is_among};

/// A statement is moved past so many others at most, unless it only enters or leaves a block.
const FARTHEST_MOVE: usize = 5;

impl Edits<'_> {
    pub(super) fn change_statements(&mut self) {
        let code = self.code;
        let gaps = gaps(code);
        for (index, statement) in code.statements.iter().enumerate() {
            let is_code = code.is_python()
                || (statement.parent.is_some() && code.function_at(statement.tokens.start).is_some());
            let is_definition = is_among("def class import from", code.lead(index));
            if statement.kind == StatementKind::Mark || !is_code || is_definition {
                continue;
            }
            if code.text(code.extent(index)).lines().count() <= super::super::MOST_LINES {
                self.remove(index);
                self.relocate(index, &gaps);
            }
            match statement.kind {
                StatementKind::Header if !code.is_python() => self.mend_block(index),
                StatementKind::Simple => self.complete(index, &gaps),
                _ => {}
            }
        }
        for gap in gaps.iter().filter(|gap| gap.ends_block) {
            self.leave_early(gap);
        }
        if !code.is_python() {
            self.initialise();
            for gap in gaps.iter().filter(|gap| gap.starts_block(code)) {
                self.add_base_case(gap);
            }
        }
    }

    pub(super) fn prints(&self, statement: usize) -> bool {
        is_among("print printf puts putchar cout System std", self.code.lead(statement))
    }

    fn declares(&self, statement: usize) -> bool {
        let tokens = &self.code.statements[statement].tokens;
        !self.code.is_python()
            && self.code.variables.iter().any(|variable| variable.kind.start == tokens.start)
    }

    fn remove(&mut self, statement: usize) {
        let code = self.code;
        if self.prints(statement) {
            self.add(1.6, vec![removal(code, statement)]).of_kind(EditKind::Wording);
        } else if !self.declares(statement) && code.lead(statement) != ";" {
            let is_simple = code.statements[statement].kind == StatementKind::Simple;
            self.add(if is_simple { 3.6 } else { 3.9 }, vec![removal(code, statement)]);
        }
    }

    fn relocate(&mut self, statement: usize, gaps: &[Gap]) {
        let code = self.code;
        let own = &code.statements[statement];
        let is_sequel = is_among(SEQUELS, code.lead(statement));
        if (is_sequel && !code.is_python()) || code.lead(statement) == ";" {
            return;
        }
        let (text, taken_out) = (lifted(code, statement), removal(code, statement));
        let function = code.function_at(own.tokens.start);
        let mut used: Vec<_> = code.extent(statement).filter_map(|token| code.variable_at(token)).collect();
        used.retain(|variable| !code.is_python() && variable.token < own.tokens.start);
        for gap in gaps.iter().filter(|gap| code.function_at(gap.token) == function) {
            if used.iter().any(|variable| !variable.scope.contains(&gap.token)) {
                continue;
            }
            let is_inside = gap.parent.is_some_and(|parent| (statement..own.end).contains(&parent));
            let passed = statement.saturating_sub(gap.next) + gap.next.saturating_sub(own.end);
            let borders = |header: usize| gap.next == header || gap.next == code.statements[header].end;
            let enters_loop = gap.starts_block(code) && gap.is_in_loop(code) && gap.next > statement;
            let cost = match passed {
                _ if is_inside || (passed == 0 && gap.parent == own.parent) => continue,
                // In Python this is a matter of indentation alone.
                0 if code.is_python() => 2.0,
                _ if is_sequel => continue,
                _ if code.ancestors(statement).take(3).any(borders) || enters_loop => 3.9,
                0..=FARTHEST_MOVE => 3.9 + 0.25 * passed as f32,
                _ => continue,
            };
            // A declaration that comes later leaves its variable unknown on the way.
            if !self.declares(statement) || (enters_loop && text.contains('=')) {
                self.add(cost, vec![taken_out.clone(), gap.fill(&text)]);
            }
        }
    }

    /// A stray semicolon, and braces or an `else` that are missing.
    fn mend_block(&mut self, header: usize) {
        let code = self.code;
        let own = &code.statements[header];
        let ends_do = code.lead(header) == "while" && code.before(own.tokens.start) == "}";
        if code.lead(header + 1) == ";" {
            let kind = if ends_do { EditKind::Guess } else { EditKind::Sure };
            self.replace(0.8, own.tokens.end..own.tokens.end + 1, "")
                .of_kind(kind)
                .in_family("stray semicolon");
        } else if code.lead(header + 1) != "{" {
            let mut last = own.end;
            for cost in [3.0, 3.6, 4.2] {
                let Some(next) = code.statements.get(last).filter(|next| next.kind != StatementKind::Mark)
                else {
                    break;
                };
                let [open, close] =
                    [own.tokens.clone(), code.extent(last)].map(|tokens| code.span(tokens).end);
                self.add(cost, vec![(open..open, " {".to_owned()), (close..close, " }".to_owned())]);
                last = next.end;
            }
        }
        if code.lead(header) != "if" {
            return;
        }
        if let Some(next) = code.statements.get(own.end)
            && next.kind != StatementKind::Mark
            && code.lead(own.end) != "else"
        {
            self.replace(2.8, next.tokens.start..next.tokens.start, "else ").in_family("else");
        }
        if code.before(own.tokens.start) == "else" {
            self.replace(4.0, own.tokens.start - 1..own.tokens.start + 1, "if");
            if code.lead(own.end) != "else" {
                self.replace(3.8, own.tokens.clone(), "");
            }
        }
    }

    /// A result that is dropped, an assignment the wrong way round, a way out that is missing, and a start value
    /// that a loop should set again.
    fn complete(&mut self, statement: usize, gaps: &[Gap]) {
        let code = self.code;
        let own = &code.statements[statement];
        let first = own.tokens.start;
        let mut functions =
            code.outline.definitions.iter().map(|definition| code.outline.at(&definition.name));
        if code.word(first + 1) == "(" && functions.any(|name| name == code.word(first)) {
            self.replace(2.0, first..first, "return ").in_family("return the call");
        }

        if let [target, value] = &code.split(own.tokens.clone(), "= ;")[..]
            && code.variable_at(value.start).is_some()
            && code.outermost(value.start + 1..value.end).all(|token| code.word(token) == "[")
            && !self.declares(statement)
        {
            self.exchange(3.0, target.clone(), value.clone());
        }

        let is_sole_body = own.parent.is_some_and(|parent| parent + 1 == statement) && !code.is_python();
        if is_sole_body && self.prints(statement) {
            self.wrap(
                3.8,
                own.tokens.clone(),
                "{ ",
                if code.grammar == Grammar::Java { " return; }" } else { " return 0; }" },
            );
        }
        if is_sole_body
            && code.ancestors(statement).skip(1).any(|outer| is_among("for while", code.lead(outer)))
        {
            self.wrap(4.2, own.tokens.clone(), "{ ", " break; }");
        }

        let end = if code.is_python() { "" } else { ";" };
        for token in code.outermost(own.tokens.clone()).filter(|&token| code.word(token + 1) == "=") {
            let is_constant = is_among("0 1 0.0 true false True False", code.word(token + 2))
                && (token + 3 == own.tokens.end || is_among(", ;", code.word(token + 3)));
            let Some(variable) = code.variable_at(token).filter(|_| is_constant) else { continue };
            let reset = format!("{} = {}{end}", code.word(token), code.word(token + 2));
            for gap in gaps.iter().filter(|gap| gap.next > statement && variable.scope.contains(&gap.token)) {
                if gap.starts_block(code)
                    && gap.parent.is_some_and(|it| is_among("for while do", code.lead(it)))
                {
                    self.add(3.2, vec![gap.fill(&reset)]);
                } else if is_among("for while", code.lead(gap.next)) {
                    self.add(4.4, vec![gap.fill(&reset)]);
                }
            }
        }
    }

    fn leave_early(&mut self, gap: &Gap) {
        let code = self.code;
        let is_branch = gap.parent.is_some_and(|parent| is_among("if elif else", code.lead(parent)));
        if !is_branch || is_among("return break continue", code.lead(gap.next - 1)) {
            return;
        }
        if gap.is_in_loop(code) {
            self.add(3.4, vec![gap.fill(if code.is_python() { "break" } else { "break;" })]);
        }
        if self.prints(gap.next - 1) && !code.is_python() {
            self.add(
                3.8,
                vec![gap.fill(if code.grammar == Grammar::Java { "return;" } else { "return 0;" })],
            );
        }
    }

    /// At the start of a function of one number.
    fn add_base_case(&mut self, start: &Gap) {
        let code = self.code;
        let Some(header) = start.parent.map(|parent| code.statements[parent].tokens.clone()) else { return };
        let own = code.variables.iter().filter(|it| it.is_parameter && header.contains(&it.token));
        let [parameter] = own.collect::<Vec<_>>()[..] else { return };
        if parameter.rank > 0 || header.clone().any(|token| code.word(token) == "void") {
            return;
        }
        let results = if code.grammar == Grammar::Java { &["0", "1", "false"][..] } else { &["0", "1"] };
        for bound in ["1", "0"] {
            for result in results {
                let guard = format!("if ({} <= {bound}) return {result};", code.name(parameter));
                self.add(2.7, vec![start.fill(&guard)]);
            }
        }
    }

    fn initialise(&mut self) {
        let code = self.code;
        for variable in code.variables.iter().filter(|variable| code.is_unset(variable)) {
            let end = code.span(variable.token..code.after_declarator(variable)).end;
            let is_suspect = code.may_be_read_unset(variable);
            if variable.rank == 0 && is_suspect && code.is(variable.kind.end - 1, TokenKind::Keyword) {
                self.splice(1.0, end..end, " = 0").of_kind(EditKind::Sure).in_family("unset");
                self.splice(1.8, end..end, " = 1");
            } else if code.word(variable.token + 1) == "[" && code.is(variable.token + 2, TokenKind::Number) {
                self.splice(if is_suspect { 1.5 } else { 3.2 }, end..end, " = {0}").in_family("unset array");
            }
        }
    }
}
