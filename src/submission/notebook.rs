//! A Jupyter notebook as the script that its code cells make.
//!
//! A comment in the script numbers each cell, so that a reader sees where a line came from.

use serde::Deserialize;
use serde_json::Value;

use crate::support::text::{escape_line, pattern};
use crate::syntax::{Marks, blanked};

const CELL: &str = "# Code cell ";

/// The cell magics under which a cell is still run as Python, once.
const TRANSPARENT_MAGICS: [&str; 3] = ["time", "capture", "prun"];

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    /// A text, or a list of lines.
    #[serde(default)]
    source: Value,
}

/// The error completes a sentence about the file.
pub fn script(json: &[u8]) -> Result<String, String> {
    let notebook: Notebook = serde_json::from_slice(json)
        .map_err(|error| format!("it is not a notebook that can be read: {error}"))?;
    let kernel = notebook.metadata["kernelspec"]["language"].as_str().unwrap_or("python");
    if !kernel.to_lowercase().starts_with("python") {
        return Err(format!("it is a notebook in {}, and only Python ones are judged", escape_line(kernel)));
    }
    let mut cells = Vec::new();
    for (number, cell) in (1..).zip(notebook.cells.iter().filter(|cell| cell.cell_type == "code")) {
        let source = match &cell.source {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
            text => text.as_str().unwrap_or_default().to_owned(),
        };
        cells.push(format!("{CELL}{number}\n{}", without_magics(source.trim_end())));
    }
    let code = cells.join("\n\n");
    // Jupyter defines it, and a script must.
    let display =
        if pattern!(r"(?m)(^|[^\w.])display\(").is_match(&code) { "display = print\n\n\n" } else { "" };
    Ok(format!("{display}{code}"))
}

/// What only IPython understands becomes a comment, and every line keeps its place.
fn without_magics(cell: &str) -> String {
    let magic = pattern!(r"\A\s*%%(\w+)").captures(cell);
    if magic.is_some_and(|magic| !TRANSPARENT_MAGICS.contains(&&magic[1])) {
        return cell.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
    }
    let mut python = String::new();
    let mut open_brackets = 0;
    let mut is_continued = false;
    // A cell with magics is no Python yet, so no grammar can read it.
    let code = blanked(cell, &Marks::of(&[["#", "\n"]], &[r#"""""#, "'''", "\"", "'"]));
    for (line, bare) in cell.lines().zip(code.lines()) {
        let starts_statement = open_brackets <= 0 && !is_continued;
        let statement = line.trim_start();
        let indent = &line[..line.len() - statement.len()];
        let timed = statement.strip_prefix("%time ").filter(|_| starts_statement);
        let is_magic =
            pattern!(r"^\s*(?:[\w, ]+=\s*)?[%!]|^\s*\?|^\s*[\w.]+\?+\s*$|^pip3? install\s").is_match(bare);
        if starts_statement && is_magic && timed.is_none() {
            let filler = if indent.is_empty() { "" } else { "pass  " };
            python += &format!("{indent}{filler}# {statement}\n");
            continue;
        }
        python += &format!("{indent}{}\n", timed.map_or(statement, str::trim_start));
        open_brackets += bare.matches(['(', '[', '{']).count() as isize;
        open_brackets -= bare.matches([')', ']', '}']).count() as isize;
        is_continued = bare.ends_with('\\');
    }
    python
}

/// The code cell that a line of such a script lies in, and the line there. All are counted from 1.
pub fn cell_of(script: &str, line: usize) -> Option<(usize, usize)> {
    let numbered = (1..line).zip(script.lines());
    let cells = numbered.filter_map(|(at, text)| Some((text.strip_prefix(CELL)?.parse().ok()?, line - at)));
    cells.last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magics_go_and_what_only_looks_like_one_stays() {
        let python = "a = (7\n     % 4\n     != 3)\nb = \"\"\"\n!x\n%y\"\"\"\nc = 1 \\\n  % 2\nd = a != b\n";
        assert_eq!(without_magics(python), python);
        for (cell, expected) in [
            ("%matplotlib inline\n!echo don't (\nx = 1", "# %matplotlib inline\n# !echo don't (\nx = 1\n"),
            ("if x:\n  !ls\nlen?\nfound = !ls", "if x:\n  pass  # !ls\n# len?\n# found = !ls\n"),
            ("%%time\n%time y = f(\n1)", "# %%time\ny = f(\n1)\n"),
            ("%%bash\n\nls", "# %%bash\n#\n# ls\n"),
        ] {
            assert_eq!(without_magics(cell), expected);
        }
    }
}
