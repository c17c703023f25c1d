//! The statement, under the name by which the contest system looks for it.

use std::path::{Component, Path};

use super::{Export, System};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, pattern};
use crate::support::units::Size;

const SIZE_LIMIT: Size = Size::mib(16);

impl Export<'_> {
    pub(super) fn add_statement(&mut self) -> Result<()> {
        let Some(path) = &self.problem.statement else {
            self.warn(
                Diagnostic::new("the package has no statement").help("write one, such as statement.md"),
            );
            return Ok(());
        };
        let folder = if self.terms.is_legacy { "problem_statement" } else { "statement" };
        if path.is_dir() {
            return self.package.add_path(folder, path);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_for_domjudge = self.terms.system == System::Domjudge;
        if ["pdf", "html", "tex"].contains(&extension.as_str()) {
            self.package.add_path(&format!("{folder}/problem.en.{extension}"), path)?;
            if is_for_domjudge && extension == "tex" {
                let warning = Diagnostic::new("DOMjudge does not show LaTeX").at(path);
                self.warn(warning.help("make statement.pdf from it"));
            } else if is_for_domjudge {
                self.package.add_path(&format!("problem.{extension}"), path)?;
            }
            return Ok(());
        }

        let whole = text::read(path, SIZE_LIMIT)?.replace("\r\n", "\n");
        // The package's name for the problem becomes the heading.
        let body = pattern!(r"\A\s*# .*\s*").replace(&whole, "");
        if is_for_domjudge {
            self.add_text("problem.txt", whole.as_str());
        }
        if self.terms.is_legacy {
            self.add_text(format!("{folder}/problem.en.tex"), as_latex(self.title(), &body));
            return Ok(());
        }
        self.add_text(format!("{folder}/problem.en.md"), body.as_bytes());
        for image in pattern!(r"!\[[^\]]*\]\(([^)\s]+)").captures_iter(&body) {
            if Path::new(&image[1]).components().all(|part| matches!(part, Component::Normal(_))) {
                self.package.add_path(&format!("{folder}/{}", &image[1]), &path.with_file_name(&image[1]))?;
            }
        }
        Ok(())
    }
}

/// The legacy format knows only LaTeX, so the text is set as it stands.
fn as_latex(title: &str, text: &str) -> String {
    let title = title.replace(['\\', '^', '~'], " ");
    let title = pattern!(r"[#$%&_{}]").replace_all(&title, r"\$0");
    let text = text.trim_end().replace(r"\end{verbatim}", r"\end {verbatim}");
    format!("\\problemname{{{title}}}\n\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n")
}
