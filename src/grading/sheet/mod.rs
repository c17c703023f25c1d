//! The teacher's grade sheet, which serves as the roster, and of which a copy is filled in.

mod fill;
mod form;
mod rows;

use std::path::Path;

use super::gradebook::{ProblemRecord, SheetSettings};
use super::table;
use crate::support::diagnostic::{Diagnostic, Result};
pub use fill::{Cell, Entered};
pub use form::Sheet;
pub use rows::SheetRow;

/// Checks `--sheet`, `--column` and `--points`, and gives warnings too.
pub fn sheet_settings(
    sheet: Option<&Path>,
    column: Option<String>,
    points: Option<f64>,
    problems: &[ProblemRecord],
) -> Result<(SheetSettings, Vec<Diagnostic>)> {
    if points.is_some_and(|points| !(points > 0.0 && points.is_finite())) {
        return Err(
            Diagnostic::new("--points must be above 0").help("give what a full score is worth, such as 10")
        );
    }
    let mut warnings = Vec::new();
    let original = sheet.map(|path| table::read(path, &mut warnings)).transpose()?;
    let settings = SheetSettings { column, points, original };
    let place = |diagnostic: Diagnostic| Diagnostic { path: sheet.map(Path::to_owned), ..diagnostic };
    if let Some(form) = Sheet::of(&settings, problems).map_err(place)? {
        if let Some(title) = &form.new_title {
            warnings.push(place(Diagnostic::new(format!(
                "the sheet has no column `{title}`, so its copy gets one"
            ))));
        }
        if form.new_title.is_none() && form.maximum.or(points).is_none() {
            let unscaled = Diagnostic::new("the sheet states no maximum, so grades are not scaled");
            warnings.push(place(unscaled.help("give one with --points")));
        }
        if let Some((maximum, points)) =
            form.maximum.zip(points).filter(|(maximum, points)| maximum != points)
        {
            warnings.push(place(Diagnostic::new(format!(
                "grades are scaled to {points}, but the sheet's maximum is {maximum}"
            ))));
        }
    }
    Ok((settings, warnings))
}
