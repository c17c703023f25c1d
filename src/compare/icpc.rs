//! The flags of the default output validator of ICPC packages.

use super::{Comparison, Mode, number};
use crate::support::text::escape_line;

/// The comparison that these flags ask for, or why they are not valid.
pub fn icpc_flags(flags: &[String]) -> Result<Comparison, String> {
    let mut ignore_case = true;
    let mut space_sensitive = false;
    let mut absolute = None;
    let mut relative = None;
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        match flag.as_str() {
            "case_sensitive" => ignore_case = false,
            "space_change_sensitive" => space_sensitive = true,
            "float_absolute_tolerance" => set(flag, flags.next(), [&mut absolute])?,
            "float_relative_tolerance" => set(flag, flags.next(), [&mut relative])?,
            "float_tolerance" => set(flag, flags.next(), [&mut absolute, &mut relative])?,
            _ => {
                return Err(format!(
                    "the default validator has no flag `{}`; it takes case_sensitive, space_change_sensitive, \
                     float_tolerance, float_absolute_tolerance and float_relative_tolerance",
                    escape_line(flag)
                ));
            }
        }
    }
    Ok(Comparison { mode: Mode::Icpc { space_sensitive, absolute, relative }, ignore_case })
}

fn set<const N: usize>(
    flag: &str,
    value: Option<&String>,
    slots: [&mut Option<f64>; N],
) -> Result<(), String> {
    let value = value.and_then(|value| number(value.as_bytes())).filter(|&value| value >= 0.0);
    let value =
        value.ok_or_else(|| format!("`{flag}` must be followed by a number, 0 or more, like 1e-6"))?;
    for slot in slots {
        if slot.replace(value).is_some() {
            return Err(format!("`{flag}` sets a tolerance that an earlier flag has set; keep one of them"));
        }
    }
    Ok(())
}
