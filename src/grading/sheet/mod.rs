//! The teacher's grade sheet, which serves as the roster, and of which a copy is filled in.

mod fill;
mod form;
mod roster;
mod table;

use std::fs;
use std::path::Path;

use crate::grading::gradebook::{Assignment, Original, SheetSettings};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::text::decode;
use crate::support::units::Size;
pub use form::Sheet;
pub use roster::{Standing, enrol};
pub use table::row as csv_row;

const MAX_SHEET: Size = Size::mib(32);

/// Checks `--sheet`, `--column` and `--points`, and gives warnings too.
pub fn sheet_settings(
    sheet: Option<&Path>,
    column: Option<String>,
    points: Option<f64>,
    problems: &[Assignment],
) -> Result<(SheetSettings, Vec<Diagnostic>)> {
    if points.is_some_and(|points| !(points > 0.0 && points.is_finite())) {
        return Err(
            Diagnostic::new("--points must be above 0").help("give what a full score is worth, such as 10")
        );
    }
    let settings = SheetSettings { column, points, original: sheet.map(read).transpose()? };
    let place = |diagnostic: Diagnostic| Diagnostic { path: sheet.map(Path::to_owned), ..diagnostic };
    let mut warnings = Vec::new();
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

fn read(path: &Path) -> Result<Original> {
    let file = path.metadata().context("read the sheet", path)?;
    let refusal = |what: &str| Diagnostic::new(what).at(path).help("save or export the sheet as CSV");
    if !file.is_file() || file.len() > MAX_SHEET.0 {
        return Err(refusal(&format!("a sheet must be a regular file of at most {MAX_SHEET}")));
    }
    let bytes = fs::read(path).context("read the sheet", path)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(refusal("this is a spreadsheet's own format, not CSV"));
    }
    let decoded = decode(&bytes);
    let text = decoded.text.trim_start_matches('\u{feff}').to_owned();
    Ok(Original { text, encoding: decoded.encoding.name().to_owned(), has_bom: decoded.has_bom })
}
