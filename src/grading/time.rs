//! Dates and times as people, spreadsheets and platforms write them.

use jiff::civil::{Date, Time};
use jiff::{Timestamp, tz::TimeZone};

use super::name::words;
use crate::support::text::pattern;

const USAGE: &str = "write it as 2027-03-01, \"2027-03-01 17:00\" or 2027-03-01T17:00+01:00";
const AMBIGUOUS: &str = "either number could be the month; put the year first, as in 2027-03-01";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// A time with no offset is local, and a date alone means the end of that day.
pub fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Ok(time) = text.replace(" UTC", "Z").parse() {
        return Ok(time);
    }
    let clock = pattern!(
        r"(?i)^(?<date>.+?)[T, ]+(?<hour>\d\d?):(?<minute>\d\d)(:(?<second>\d\d)(\.\d+)?)? ?((?<half>[ap])\.?m\.?)?$"
    );
    let local = match clock.captures(&text) {
        Some(parts) => date(&parts["date"])?.to_datetime(time_of_day(&parts).ok_or(USAGE)?),
        None => date(&text)?.to_datetime(Time::MAX),
    };
    TimeZone::system().to_timestamp(local).map_err(|_| USAGE)
}

fn time_of_day(parts: &regex::Captures) -> Option<Time> {
    let number = |name| parts.name(name).map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok());
    let hour = match parts.name("half") {
        None => number("hour")?,
        Some(half) if half.as_str().eq_ignore_ascii_case("a") => number("hour")? % 12,
        Some(_) => number("hour")? % 12 + 12,
    };
    Time::new(hour, number("minute")?, number("second")?, 0).ok()
}

fn date(text: &str) -> Result<Date, &'static str> {
    if let Ok(date) = text.parse() {
        return Ok(date);
    }
    let words = words(text);
    let named_month = (1..).zip(MONTHS).find(|(_, month)| words.iter().any(|word| word.starts_with(month)));
    let numbers: Vec<i16> =
        words.iter().filter_map(|word| word.trim_end_matches(char::is_alphabetic).parse().ok()).collect();
    let (year, month, day) = match (named_month, &numbers[..]) {
        (Some((month, _)), &[year @ (1000..), day] | &[day, year]) => (year, month, day),
        (None, &[year @ (1000..), month, day]) => (year, month, day),
        // Nobody who writes dots puts the month first.
        (None, &[day, month, year]) if text.contains('.') || day > 12 || day == month => (year, month, day),
        (None, &[month, day @ (13..), year]) => (year, month, day),
        (None, [_, _, _]) => return Err(AMBIGUOUS),
        _ => return Err(USAGE),
    };
    let year = if year < 100 { year + 2000 } else { year };
    let small = |number: i16| i8::try_from(number).map_err(|_| USAGE);
    Date::new(year, small(month)?, small(day)?).map_err(|_| USAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_time_is_read_in_every_spelling() {
        let meant = TimeZone::system().to_timestamp(jiff::civil::datetime(2027, 3, 15, 17, 5, 0, 0)).unwrap();
        for text in [
            "2027-03-15 17:05",
            "2027-03-15T17:05:00",
            "2027/3/15 17:05",
            "15.03.2027 17:05",
            "15/03/2027 17:05",
            "3/15/27 5:05 p.m.",
            "15-Mar-27 17:05",
            "Monday, 15 March 2027, 5:05 PM",
            "Monday, March 15, 2027, 5:05\u{202f}PM",
        ] {
            assert_eq!(parse_time(text), Ok(meant), "{text}");
        }
        assert_eq!(parse_time("2027-03-15 17:05:00 UTC"), parse_time("2027-03-15T18:05+01:00"));
        assert!(parse_time("March 15, 2027").unwrap() > parse_time("2027-03-15 23:59:59").unwrap());
    }

    #[test]
    fn no_time_is_guessed() {
        assert_eq!(parse_time("3/5/2027 17:00"), Err(AMBIGUOUS));
        for text in ["", "-", "Friday", "46451", "2027-02-30", "2027-03-01 25:00", "1 March 2027 17:00 PST"] {
            assert_eq!(parse_time(text), Err(USAGE), "{text}");
        }
    }
}
