//! Dates and times. People type ISO, and each platform has its own form. Nothing else is read, so nothing is guessed.

use std::sync::OnceLock;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::support::text::pattern;

const USAGE: &str = "write it as 2027-03-01, \"2027-03-01 17:00\" or 2027-03-01T17:00+01:00";
const NO_ZONE: &str = "this machine's time zone cannot be found; give the time with its offset, as in \
                       2027-03-01T17:00+01:00, or set TZ to a zone such as Europe/Paris";
const CLOCKS_CHANGE: &str = "the clocks change at that time; give its offset, as in 2027-10-31T02:30+01:00";

/// Moodle's, after the weekday, in British and in American English, with either clock.
const MOODLE_FORMS: [&str; 4] =
    ["%d %B %Y, %I:%M %p", "%d %B %Y, %H:%M", "%B %d, %Y, %I:%M %p", "%B %d, %Y, %H:%M"];

/// The zone in which a folder was first graded, and its name.
static COURSE_ZONE: OnceLock<(String, TimeZone)> = OnceLock::new();

/// From here on this zone is the local one, whatever the machine's is. False if there is no such zone.
pub fn use_zone(name: &str) -> bool {
    let zone = TimeZone::get(name).or_else(|_| TimeZone::posix(name));
    zone.map(|zone| COURSE_ZONE.get_or_init(|| (name.to_owned(), zone))).is_ok()
}

/// The zone of each time that has no offset, if it is known.
pub fn local_zone() -> Option<TimeZone> {
    COURSE_ZONE.get().map(|(_, zone)| zone.clone()).or_else(|| TimeZone::try_system().ok())
}

/// What [`use_zone`] takes for the local zone.
pub fn zone_name() -> Option<String> {
    if let Some((name, _)) = COURSE_ZONE.get() {
        return Some(name.clone());
    }
    let rules = std::env::var("TZ").ok().filter(|rules| TimeZone::posix(rules).is_ok());
    local_zone()?.iana_name().map(str::to_owned).or(rules)
}

/// Reads a time that a person typed. Without an offset it is local, and a date alone means the end of that day.
pub fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    parse_in(text, local_zone())
}

fn parse_in(text: &str, zone: Option<TimeZone>) -> Result<Timestamp, &'static str> {
    let text = with_plain_spaces(text);
    let iso = pattern!(
        r"(?i)^\d{4}-\d\d-\d\d(?<clock>[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(?<offset>Z|[-+]\d\d(:?\d\d)?)?)?$"
    );
    let parts = iso.captures(&text).ok_or(USAGE)?;
    if parts.name("offset").is_some() {
        return text.parse().map_err(|_| USAGE);
    }
    if parts.name("clock").is_none() {
        let end = text.parse::<Date>().map_err(|_| USAGE)?.to_datetime(Time::MAX);
        return zone.ok_or(NO_ZONE)?.to_ambiguous_timestamp(end).later().map_err(|_| USAGE);
    }
    let time: DateTime = text.parse().map_err(|_| USAGE)?;
    zone.ok_or(NO_ZONE)?.to_ambiguous_timestamp(time).unambiguous().map_err(|_| CLOCKS_CHANGE)
}

/// Reads a cell of a sheet: a time as Moodle or GitHub Classroom writes it, or as the teacher typed it.
pub fn parse_cell(cell: &str) -> Result<Timestamp, &'static str> {
    let text = with_plain_spaces(cell);
    if let Some(github) = text.strip_suffix(" UTC") {
        return parse_time(&format!("{github}Z"));
    }
    let without_weekday = pattern!(r"^[A-Za-z]+day, ").replace(&text, "");
    match MOODLE_FORMS.iter().find_map(|form| DateTime::strptime(form, &*without_weekday).ok()) {
        // A year of two digits is no form of Moodle's.
        Some(time) if time.year() >= 1000 => {
            local_zone().ok_or(NO_ZONE)?.to_timestamp(time).map_err(|_| USAGE)
        }
        _ => parse_time(&text),
    }
}

fn with_plain_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_paris(text: &str) -> Result<String, &'static str> {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        parse_in(text, Some(paris)).map(|time| time.to_string())
    }

    #[test]
    fn iso_is_read_with_and_without_an_offset() {
        for text in
            ["2027-03-15 17:05", " 2027-03-15T17:05:00", "2027-03-15T16:05Z", "2027-03-15 11:05-05:00"]
        {
            assert_eq!(in_paris(text).as_deref(), Ok("2027-03-15T16:05:00Z"), "{text}");
        }
        assert_eq!(in_paris("2027-07-15").as_deref(), Ok("2027-07-15T21:59:59.999999999Z"));
    }

    #[test]
    fn no_time_is_guessed() {
        let free = ["", "Friday", "Dec 25, 5pm", "March 15, 2027", "15.03.2027", "3/5/2027 17:00", "46451"];
        let near =
            ["27-03-01", "20270301", "2027-02-30", "2027-03-01 5", "2027-03-01 25:00", "2027-03-01 05:00 PM"];
        for text in free.into_iter().chain(near) {
            assert_eq!(in_paris(text), Err(USAGE), "{text}");
        }
        for text in ["2027-03-28 02:30", "2027-10-31 02:30"] {
            assert_eq!(in_paris(text), Err(CLOCKS_CHANGE), "{text}");
        }
    }

    #[test]
    fn without_a_zone_a_time_needs_its_offset() {
        assert_eq!(["2027-03-01", "2027-03-01 17:00"].map(|text| parse_in(text, None)), [Err(NO_ZONE); 2]);
        assert!(parse_in("2027-03-01T17:00+01:00", None).is_ok());
    }

    #[test]
    fn a_sheet_may_use_its_platforms_form() {
        let meant = parse_time("2027-03-05 17:05").unwrap();
        for cell in [
            "Friday, 5 March 2027, 5:05 PM",
            "Friday, 5 March 2027, 17:05",
            "Friday, March 5, 2027, 5:05\u{202f}PM",
            "2027-03-05 17:05",
        ] {
            assert_eq!(parse_cell(cell), Ok(meant), "{cell}");
        }
        assert_eq!(parse_cell("2027-03-15 17:05:00 UTC"), parse_time("2027-03-15T18:05+01:00"));
        assert_eq!(["3/5/27 17:05", "5 March 27, 17:05"].map(parse_cell), [Err(USAGE); 2]);
    }
}
