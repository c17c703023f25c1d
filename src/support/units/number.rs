//! The one reader of the numbers that people type.

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{escape_line, pattern};

/// Far more than any limit or grade, and exact in an `f64`.
const MOST_DIGITS: usize = 15;
/// Word processors turn a hyphen into a minus sign or a dash.
const SIGNS: [char; 4] = ['+', '-', '\u{2212}', '\u{2013}'];

/// Digits, with an optional sign and at most one decimal point or comma: `7`, `-2.5`, `0,25` or `.5`.
///
/// All else is refused: thousands separators, exponents, and `1,000`, which is 1 to some and 1000 to others. The error
/// says what to write, which is `usage` unless the text itself shows better.
pub fn parse_number(text: &str, usage: &str) -> Result<f64> {
    let text = text.trim();
    let unsigned = text.strip_prefix(SIGNS).unwrap_or(text);
    let sign = if unsigned == text || text.starts_with('+') { "" } else { "-" };
    let (whole, fraction) = match unsigned.split_once(['.', ',']) {
        Some(("", fraction)) => ("0", fraction),
        Some(parts) => parts,
        None => (unsigned, "0"),
    };
    if !is_digits(whole) || !is_digits(fraction) {
        return refuse(format!("`{}` is not a plain number", escape_line(text)), usage);
    }
    if whole.len() > MOST_DIGITS {
        return refuse(format!("`{text}` is too large"), usage);
    }
    if text.contains(',') && could_be_thousands(text) {
        return Err(two_readings(text));
    }
    let number: f64 =
        format!("{sign}{whole}.{fraction}").parse().expect("digits around a point are a number");
    // Adding 0 turns -0 into 0.
    Ok(number + 0.0)
}

/// Like [`parse_number`], for a spreadsheet's cell. In some languages a spreadsheet writes 1000 as `1.000`.
pub fn parse_cell(text: &str, usage: &str) -> Result<f64> {
    let number = parse_number(text, usage)?;
    if could_be_thousands(text.trim()) { Err(two_readings(text.trim())) } else { Ok(number) }
}

/// A number as a platform or a spreadsheet exports it. It may also have an exponent, or thousands that cannot be
/// taken for decimals: `1.000E+01`, `1,000.00` or `1 000,5`.
pub fn parse_exported(text: &str) -> Option<f64> {
    let text = text.trim();
    let plain = if pattern!(r"^-?\d([.,]\d+)?[eE][-+]?\d\d?$").is_match(text) {
        text.replace(',', ".")
    } else if pattern!(r"^-?[1-9]\d{0,2}(,\d{3})+\.\d+$").is_match(text) {
        text.replace(',', "")
    } else if pattern!(r"^-?[1-9]\d{0,2}(\.\d{3})+,\d+$").is_match(text) {
        text.replace('.', "").replace(',', ".")
    } else if pattern!(r"^-?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d+)?$").is_match(text) {
        pattern!(r"[\s'’]").replace_all(text, "").replace(',', ".")
    } else {
        return parse_cell(text, "").ok();
    };
    plain.parse().ok()
}

pub(super) fn refuse<T>(cause: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(cause).help(help))
}

fn two_readings(number: &str) -> Diagnostic {
    let thousands = number.replace(['.', ','], "");
    let decimal = number.replace(',', ".");
    // With more or fewer than three decimals, it is clear.
    let decimal = match decimal.strip_suffix('0') {
        Some(_) => decimal.trim_end_matches('0').trim_end_matches('.').to_owned(),
        None => format!("{decimal}0"),
    };
    Diagnostic::new(format!("`{number}` can be read in two ways"))
        .help(format!("write {thousands} or {decimal}"))
}

/// Whether the point or comma may stand between thousands, as in `1.000` and `12,500`.
fn could_be_thousands(number: &str) -> bool {
    let number = number.trim_start_matches(SIGNS);
    let Some((whole, fraction)) = number.split_once(['.', ',']) else { return false };
    (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_number_has_a_decimal_point_or_comma() {
        for text in ["8.5", "8,5", " +8.50 ", "08,5000", "8.500"] {
            assert_eq!(parse_number(text, ""), Ok(8.5), "{text}");
        }
        for text in ["-0.125", "-0,125", "-.125", "\u{2212},125"] {
            assert_eq!(parse_number(text, ""), Ok(-0.125), "{text}");
        }
    }

    #[test]
    fn an_exported_number_is_read_where_it_is_clear() {
        for text in ["1.000E+03", "1,0e3", "1,000.00", "1.000,00", "1\u{a0}000,00", "1'000", "1000"] {
            assert_eq!(parse_exported(text), Some(1000.0), "{text}");
        }
        assert_eq!(["1,000", "1.000", "1,00.0", "8 5", "1e999"].map(parse_exported), [None; 5]);
    }

    #[test]
    fn all_else_is_refused_with_the_form_that_would_serve() {
        let slips = [
            "",
            ".",
            "-",
            "8.",
            "8.5.",
            "8..5",
            "8,5,",
            "8 5",
            "8'5",
            "1,234.5",
            "1.234,5",
            "1e3",
            "NaN",
            "inf",
            "--1",
            "+-1",
            "- 1",
            "(2)",
            "8/10",
            "80%",
            "0x10",
            "1_000",
            "٣",
            "1234567890123456",
        ];
        for text in slips {
            assert!(
                parse_number(text, "write 7.5").is_err_and(|it| it.help.unwrap() == "write 7.5"),
                "{text}"
            );
        }
        assert!(parse_number("1,250", "").unwrap_err().to_string().ends_with("write 1250 or 1.25"));
        assert!(parse_cell("-1.125", "").unwrap_err().to_string().ends_with("write -1125 or -1.1250"));
        assert_eq!(parse_cell("-1.1250", ""), Ok(-1.125));
    }
}
