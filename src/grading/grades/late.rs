//! How late a student's work is, and what that costs.

use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::grading::gradebook::{GradingSettings, Student};
use crate::grading::local_zone;
use crate::support::text::pattern;
use crate::support::units::{parse_number, show_points};

/// Written `10%/day` or `2%/hour`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LatePenalty {
    /// Of the maximum, for each period begun.
    pub percent: f64,
    pub per: Period,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Period {
    Hour,
    Day,
}

/// How many periods have begun since a deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overdue {
    pub hours: u64,
    /// By the local clock, on which a day may have 23 or 25 hours.
    pub days: u64,
}

impl Overdue {
    fn between(due: Timestamp, time: Timestamp, zone: &TimeZone) -> Self {
        let begun =
            |time: SignedDuration, hours: f64| ((time.as_secs_f64() / (hours * 3600.0)).ceil() as u64).max(1);
        let on_clock = zone.to_datetime(time).duration_since(zone.to_datetime(due));
        Self { hours: begun(time.duration_since(due), 1.0), days: begun(on_clock, 24.0) }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Day { "day" } else { "hour" })
    }
}

impl LatePenalty {
    pub fn periods(self, overdue: Overdue) -> u64 {
        if self.per == Period::Day { overdue.days } else { overdue.hours }
    }

    /// The share of the maximum that is lost.
    pub fn share(self, overdue: Overdue) -> f64 {
        self.percent * self.periods(overdue) as f64 / 100.0
    }
}

impl FromStr for LatePenalty {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let usage = "write a share of up to 100% and a period, such as 10%/day or 2%/hour";
        let parts = pattern!(r"(?i)^ *([\d.,]+) *% */ *(day|d|hour|h) *$").captures(text).ok_or(usage)?;
        let percent = parse_number(&parts[1], usage).ok().filter(|&percent| percent <= 100.0).ok_or(usage)?;
        let per = if parts[2].starts_with(['d', 'D']) { Period::Day } else { Period::Hour };
        Ok(Self { percent, per })
    }
}

impl fmt::Display for LatePenalty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}% per {}", show_points(self.percent), self.per)
    }
}

/// Gives the seconds in `15m`, `1h 30m` or `2d`.
pub fn parse_grace(text: &str) -> Result<u32, &'static str> {
    let days_are_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
    let time = text.parse::<jiff::Span>().and_then(|span| span.to_duration(days_are_24_hours));
    let seconds = time.ok().and_then(|time| u32::try_from(time.as_secs()).ok());
    seconds.or((text == "0").then_some(0)).ok_or("write a time with its unit, such as 15m, 2h or 1d")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lateness {
    OnTime,
    /// Nothing shows whether the work came before its deadline.
    Unknown,
    /// The download calls the work late, but does not say by how much.
    Flagged,
    By(Overdue),
}

impl Lateness {
    /// Of a student's work for one problem. The days in the marks outrank every time.
    pub fn of(student: &Student, problem: &str, settings: &GradingSettings) -> Self {
        let marked = |problem| student.marks_for(problem).find_map(|mark| mark.days_late);
        match marked(Some(problem)).or(marked(None)).map(u64::from) {
            None => Self::by_time(student, problem, settings),
            Some(0) => Self::OnTime,
            Some(days) => Self::By(Overdue { hours: days * 24, days }),
        }
    }

    /// By the download and the deadline. A problem with no time of its own goes by the student's latest work.
    pub fn by_time(student: &Student, problem: &str, settings: &GradingSettings) -> Self {
        let own = student.handed_in.get_key_value(problem);
        let timed = own.or_else(|| student.handed_in.iter().max_by_key(|(_, time)| **time));
        let due = deadline(student, timed.map_or(problem, |(problem, _)| problem), settings);
        let (Some((_, &time)), Some(due)) = (timed, due) else {
            return match (student.late, student.is_time_in_doubt && due.is_some()) {
                (true, _) => Self::Flagged,
                (false, true) => Self::Unknown,
                (false, false) => Self::OnTime,
            };
        };
        if meets(time, due, settings) {
            // Copying makes a time later, and never earlier.
            return Self::OnTime;
        } else if student.is_time_in_doubt {
            return Self::Unknown;
        }
        let named = settings.time_zone.as_deref().and_then(|name| TimeZone::get(name).ok());
        Self::By(Overdue::between(due, minute_of(time), &named.or_else(local_zone).unwrap_or(TimeZone::UTC)))
    }

    pub fn is_late(self) -> bool {
        self > Self::Unknown
    }

    pub fn overdue(self) -> Option<Overdue> {
        match self {
            Self::By(overdue) => Some(overdue),
            _ => None,
        }
    }
}

/// Whether work that came at this time meets the deadline of any of those who share it.
pub fn is_in_time(time: Timestamp, members: &[Student], problem: &str, settings: &GradingSettings) -> bool {
    members
        .iter()
        .any(|member| deadline(member, problem, settings).is_none_or(|due| meets(time, due, settings)))
}

/// A deadline includes its minute.
fn meets(time: Timestamp, due: Timestamp, settings: &GradingSettings) -> bool {
    minute_of(time).duration_since(due) <= SignedDuration::from_secs(settings.grace_seconds.into())
}

fn minute_of(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second() - time.as_second().rem_euclid(60)).unwrap_or(time)
}

/// The marks outrank an extension that the platform has granted.
fn deadline(student: &Student, problem: &str, settings: &GradingSettings) -> Option<Timestamp> {
    let marked = |problem| student.marks_for(problem).find_map(|mark| mark.due);
    marked(Some(problem)).or(marked(None)).or(student.extension.max(settings.due))
}
