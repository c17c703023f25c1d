//! Reads limits as people write them. A value that is surely a slip is refused, with the way to insist on it.

use std::time::Duration;

use super::Size;
use super::number::{parse_number, refuse};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

const DAY: f64 = 86_400.0;
const KIB: f64 = 1024.0;
const MIB: f64 = KIB * KIB;
const GIB: f64 = MIB * KIB;

/// `2s`, `500ms`, `1min`, or a bare number of seconds.
pub fn parse_time_limit(text: &str) -> Result<Duration> {
    let usage = r#"write a time such as "2s" or "500ms""#;
    let (number, unit) = quantity(text, usage)?;
    let seconds = match unit.as_str() {
        "" if (100.0..=DAY).contains(&number) => return Err(bare(number, "s", "ms")),
        "" | "s" | "sec" | "secs" | "second" | "seconds" => number,
        "ms" | "msec" | "millisecond" | "milliseconds" => number / 1e3,
        "m" | "min" | "mins" | "minute" | "minutes" => number * 60.0,
        "h" | "hour" | "hours" => number * 3600.0,
        _ => return refuse(format!("`{}` is not a unit of time", escape_line(unit)), usage),
    };
    if seconds < 1e-3 {
        refuse("no program ends in under 1 ms", r#"for next to no limit, write a long one such as "1h""#)
    } else if seconds > DAY {
        refuse("a time limit is at most 24 hours", usage)
    } else {
        Ok(Duration::from_micros((seconds * 1e6).round() as u64))
    }
}

/// `256MiB`, `256 MB`, `1g`, or a bare number of MiB. Every unit is a power of 1024.
pub fn parse_size(text: &str) -> Result<Size> {
    let usage = r#"write a size such as "256MiB" or "1GiB""#;
    let (number, unit) = quantity(text, usage)?;
    let scale = match unit.as_str() {
        "" if (65_536.0..=GIB).contains(&number) => {
            return Err(bare(number, "MiB", if number >= 16.0 * MIB { "B" } else { "KiB" }));
        }
        "b" | "byte" | "bytes" => 1.0,
        "k" | "kb" | "kib" | "kilobytes" => KIB,
        "" | "m" | "mb" | "mib" | "megabytes" => MIB,
        "g" | "gb" | "gib" | "gigabytes" => GIB,
        _ => return refuse(format!("`{}` is not a unit of size", escape_line(unit)), usage),
    };
    let bytes = (number * scale).round();
    if bytes < 1.0 {
        refuse("nothing fits in 0 bytes", r#"for next to no limit, write a large one such as "64GiB""#)
    } else if bytes > GIB * MIB {
        refuse("that is more than any machine has", usage)
    } else {
        Ok(Size(bytes as u64))
    }
}

/// A size in which a program can run.
pub fn parse_memory_limit(text: &str) -> Result<Size> {
    let size = parse_size(text)?;
    let (number, unit) = quantity(text, "")?;
    if unit.is_empty() && (1.0..=4.0).contains(&number) {
        Err(bare(number, "MiB", "GiB"))
    } else if size < Size::mib(1) {
        refuse(format!("no program runs in {size}"), r#"write at least "1MiB", such as "256MiB""#)
    } else {
        Ok(size)
    }
}

/// `1e-6`, `0.001` or `5%`. Only a percentage may reach 1, where an output of 0 passes for any answer.
pub fn parse_tolerance(text: &str) -> Result<f64> {
    let usage = "write a tolerance such as 1e-6";
    let (number, unit) = quantity(text, usage)?;
    if unit == "%" {
        return Ok(number / 100.0);
    }
    // What follows the digits can only be an exponent: this is the one number that people write with one.
    let Ok(number) = format!("{number}{unit}").parse::<f64>() else {
        return refuse(format!("`{}` is not a number", escape_line(text)), usage);
    };
    if number < 1.0 {
        return Ok(number);
    }
    if number > 1e12 {
        return refuse("that tolerance accepts any number", usage);
    }
    let digits = if number < 20.0 { number } else { number.log10() }.round();
    let help = format!(r#"write 1e-{digits}, or "{}%" if you mean it"#, number * 100.0);
    refuse(format!("a tolerance of {number} accepts nearly any number"), help)
}

pub fn parse_points(text: &str) -> Result<f64> {
    let usage = "write points as a number, such as 100 or 7.5";
    match parse_number(text, usage)? {
        points @ 0.0..=1e9 => Ok(points),
        _ => refuse(format!("`{}` is not from 0 to a billion", text.trim()), usage),
    }
}

/// A number that is not negative, and its unit in lower case.
fn quantity(text: &str, usage: &str) -> Result<(f64, String)> {
    let text = text.trim();
    let unit_start = text.find(|sign: char| sign.is_alphabetic() || sign == '%');
    // A text that starts with a letter has no number, and is named whole in the error.
    let (digits, unit) = text.split_at(unit_start.filter(|&at| at > 0).unwrap_or(text.len()));
    let number = parse_number(digits, usage)?;
    if number < 0.0 {
        return refuse(format!("`{}` is negative", digits.trim()), usage);
    }
    Ok((number, unit.to_lowercase()))
}

/// For a number without a unit that makes no sense in the usual one.
fn bare(number: f64, usual: &str, likely: &str) -> Diagnostic {
    Diagnostic::new(format!("a bare {number} would be {number} {usual}"))
        .help(format!(r#"write "{number}{likely}", or "{number}{usual}" if you mean it"#))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_people_write_them() {
        for text in ["1.5", "1,5", " 1.5 S ", "1500ms", "1,5 seconds", "0.025min"] {
            assert_eq!(parse_time_limit(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["256", "256 MB", "256MiB", "256m", "0,25 GiB", "262144kb", "256\u{a0}megabytes"] {
            assert_eq!(parse_memory_limit(text), Ok(Size::mib(256)), "{text}");
        }
        for text in ["1e-3", "1,0E-03", "0,001", ".001", "0.1%"] {
            assert_eq!(parse_tolerance(text), Ok(0.001), "{text}");
        }
    }

    #[test]
    fn a_slip_is_refused_with_a_spelling_that_is_accepted() {
        let insisted = |error: Diagnostic| error.help.unwrap().rsplit('"').nth(1).unwrap().to_owned();
        let time = insisted(parse_time_limit("2000").unwrap_err());
        assert_eq!(parse_time_limit(&time), Ok(Duration::from_secs(2000)));
        let tolerance = parse_tolerance("1e6").unwrap_err();
        assert!(tolerance.to_string().contains("1e-6"), "{tolerance}");
        assert_eq!(parse_tolerance(&insisted(tolerance)), Ok(1e6));
        for (slip, meant) in [("0", 65_536), ("2", 2), ("262144", 262_144)] {
            let memory = insisted(parse_memory_limit(slip).unwrap_err());
            assert_eq!(parse_memory_limit(&memory), Ok(Size::mib(meant)));
        }
    }

    #[test]
    fn advice_never_leads_to_another_refusal() {
        let errors = [
            parse_time_limit("99999").unwrap_err(),
            parse_memory_limit(".9").unwrap_err(),
            parse_memory_limit("4294967296").unwrap_err(),
            parse_tolerance("999991099999599999").unwrap_err(),
        ];
        assert!(errors.iter().all(|error| !error.to_string().contains("if you mean it")), "{errors:?}");
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "",
            "s",
            "-1",
            "nan",
            "inf",
            "1e999",
            "1,000",
            "1.2.3",
            "8.",
            "1e3",
            "1 000",
            "1m30s",
            "2 parsecs",
            "٣",
            "1e",
        ] {
            assert!(parse_time_limit(text).is_err(), "{text}");
            assert!(parse_memory_limit(text).is_err(), "{text}");
            assert!(parse_tolerance(text).is_err(), "{text}");
            assert!(parse_points(text).is_err(), "{text}");
        }
    }
}
