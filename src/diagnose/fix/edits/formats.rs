//! The types of variables, and the formats of `scanf` and `printf` that must agree with them.

use super::{EditKind, Edits, Part};
use crate::support::text::pattern;
use crate::syntax::{Grammar, TokenKind, Tokens, Variable};

/// A declaration's first token, and the type that it is to have.
type Retyped<'a> = Option<(usize, &'a str)>;

/// A call of `scanf` or `printf`.
struct Call {
    is_read: bool,
    /// The token of its format's text.
    format: usize,
    values: Vec<Tokens>,
}

impl Edits<'_> {
    pub(super) fn mend_formats(&mut self) {
        let code = self.code;
        let calls: Vec<Call> = (0..code.count()).filter_map(|token| self.call_at(token)).collect();
        for call in &calls {
            let parts = [self.addresses(call), self.conversions(call, None)].concat();
            if !parts.is_empty() {
                self.add(0.5, parts).of_kind(EditKind::Sure).in_family("format");
            }
            if call.is_read {
                self.loosen(call);
            } else {
                self.supply_value(call);
            }
        }

        let mut declarations: Vec<&Variable> = code.variables.iter().collect();
        declarations.dedup_by_key(|variable| variable.kind.start);
        for kind in declarations.into_iter().map(|variable| variable.kind.clone()) {
            let long = if code.grammar == Grammar::Java { "long" } else { "long long" };
            let others = match code.text(kind.clone()) {
                "int" => vec![long, "double"],
                "float" => vec!["double", "int"],
                "double" => vec!["float", long],
                "char" => vec!["int", "unsigned char"],
                "short" => vec!["int"],
                _ => continue,
            };
            for other in others {
                let mut parts = vec![(code.span(kind.clone()), other.to_owned())];
                for call in calls.iter().filter(|_| code.grammar != Grammar::Java) {
                    parts.extend(self.conversions(call, Some((kind.start, other))));
                }
                self.add(3.3, parts);
            }
        }
    }

    fn call_at(&self, token: usize) -> Option<Call> {
        let code = self.code;
        let is_call = matches!(code.word(token), "scanf" | "printf") && code.is(token + 3, TokenKind::Text);
        let values = is_call.then(|| code.arguments(token + 1).into_iter().skip(1).collect())?;
        Some(Call { is_read: code.word(token) == "scanf", format: token + 3, values })
    }

    /// The variable, if the value is a plain one or an element of an array, with or without its `&`.
    fn scalar(&self, value: &Tokens) -> Option<&Variable> {
        let code = self.code;
        let name = value.start + usize::from(code.word(value.start) == "&");
        let variable = code.variable_at(name)?;
        let indices: Vec<usize> = code.outermost(name + 1..value.end).collect();
        (indices.len() == variable.rank && indices.iter().all(|&open| code.word(open) == "["))
            .then_some(variable)
    }

    /// An `&` that `scanf` lacks, or that `printf` should.
    fn addresses(&self, call: &Call) -> Vec<Part> {
        let code = self.code;
        let mut parts = Vec::new();
        for value in &call.values {
            let is_member = value.clone().any(|token| matches!(code.word(token), "." | "->"))
                && !code.outline.word(call.format).contains("%s");
            let has_sign = code.word(value.start) == "&";
            if call.is_read && !has_sign && (self.scalar(value).is_some() || is_member) {
                parts.push((code.span(value.start..value.start), "&".to_owned()));
            } else if !call.is_read && has_sign {
                parts.push((code.span(value.start..value.start + 1), String::new()));
            }
        }
        parts
    }

    /// What makes each conversion fit its variable's type.
    fn conversions(&self, call: &Call, retyped: Retyped) -> Vec<Part> {
        let code = self.code;
        let start = code.span(call.format..call.format).start;
        let found = pattern!(r"%[-+ #0-9.]*([hlL]*[a-zA-Z])").captures_iter(code.outline.word(call.format));
        let mut parts = Vec::new();
        for (conversion, value) in found.filter_map(|found| found.get(1)).zip(&call.values) {
            let Some(variable) = self.scalar(value) else { continue };
            let kind = match retyped {
                Some((declaration, kind)) if declaration == variable.kind.start => kind,
                Some(_) => continue,
                None => code.text(variable.kind.clone()),
            };
            let fitting: &[&str] = match (kind, call.is_read) {
                ("int", true) => &["d", "i", "u", "x"],
                ("int", false) => &["d", "i", "u", "x", "X", "o", "c"],
                ("long" | "long int", _) => &["ld", "lld", "li"],
                ("long long" | "long long int", _) => &["lld", "ld", "lli"],
                ("float", true) => &["f", "g", "e"],
                ("double", true) => &["lf", "lg", "le"],
                ("float" | "double", false) => &["f", "lf", "g", "e"],
                ("char", true) => &["c"],
                _ => continue,
            };
            if !fitting.contains(&conversion.as_str()) {
                parts.push((start + conversion.start()..start + conversion.end(), fitting[0].to_owned()));
            }
        }
        parts
    }

    /// A format for reading should ask for nothing between its values, and skip the line end before a character.
    fn loosen(&mut self, call: &Call) {
        let code = self.code;
        let (format, own) = (code.outline.word(call.format), call.format..call.format + 1);
        let conversions = pattern!(r"%\d*[hlL]*[a-zA-Z]");
        let bare = pattern!(r"%\d*\.\d+").replace_all(format, "%");
        let plain = Vec::from_iter(conversions.find_iter(&bare).map(|found| found.as_str())).join(" ");
        if plain.replace(' ', "") != format.replace(' ', "").replace("\\n", "") && !format.contains('[') {
            self.replace(1.2, own.clone(), plain).of_kind(EditKind::Sure).in_family("plain format");
        }
        if format.contains("%c") {
            self.replace(2.2, own.clone(), format.replace("%c", " %c")).in_family("skip blanks");
        }
        if code.source().contains("%c") || code.source().contains("get") {
            self.replace(3.0, own, format!("{format} "));
        }
    }

    /// A conversion with no value, or a variable's name in quotes where its value was meant.
    fn supply_value(&mut self, call: &Call) {
        let code = self.code;
        let format = code.outline.word(call.format);
        let close = code.after(call.format - 2) - 1;
        let lacks_value = format.replace("%%", "").matches('%').count() > call.values.len();
        for variable in code.visible(call.format).into_iter().filter(|variable| variable.rank == 0) {
            let name = code.name(variable);
            let value = (code.span(close..close), format!(", {name}"));
            if lacks_value {
                self.add(1.2, vec![value]);
            } else if call.values.is_empty()
                && format.trim_end_matches("\\n").trim().eq_ignore_ascii_case(name)
            {
                let (_, rest) = format.trim_start().split_at(name.len());
                let text = (code.span(call.format..call.format + 1), format!("%d{rest}"));
                self.add(1.5, vec![text, value]).in_family(format!("value of {name}"));
            }
        }
    }
}
