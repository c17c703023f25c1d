//! The statement, under the name by which the contest system looks for it.

use std::path::{Component, Path, PathBuf};

use regex::Captures;

use super::{Export, System, legal_name};
use crate::support::archive::ZipMember;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, pattern};
use crate::support::units::Size;

const SIZE_LIMIT: Size = Size::mib(16);

impl Export<'_> {
    pub(super) fn add_statement(&mut self) -> Result<()> {
        let Some(path) = &self.problem.origin.statement else {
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
        let body = self.add_images(&body, path, folder);
        self.add_text(format!("{folder}/problem.en.md"), body);
        Ok(())
    }

    /// Gives the Markdown with its links led to the copies, whose names the format must allow.
    fn add_images(&mut self, markdown: &str, statement: &Path, folder: &str) -> String {
        let mut count = 0;
        let relink = |found: &Captures| {
            let link = &found["link"];
            let Some(image) = linked_file(statement, link) else {
                let warning = format!("the package lacks the image `{}`", text::escape_line(link));
                let help = "put it in the statement's folder, and link to it there";
                self.warn(Diagnostic::new(warning).at(statement).help(help));
                return found[0].to_owned();
            };
            count += 1;
            let name =
                format!("{count}-{}", legal_name(&image.file_name().unwrap_or_default().to_string_lossy()));
            self.package.add(ZipMember::file(format!("{folder}/{name}"), &image));
            format!("{}{name}", &found["start"])
        };
        pattern!(r"(?P<start>!\[[^\]]*\]\(\s*)(?P<link><[^>]*>|[^)\s]+)")
            .replace_all(markdown, relink)
            .into_owned()
    }
}

/// Only a file in or under the statement's folder.
fn linked_file(statement: &Path, link: &str) -> Option<PathBuf> {
    let name = percent_decoded(link.trim_matches(['<', '>']));
    let is_inside =
        Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    Some(statement.with_file_name(name)).filter(|path| is_inside && path.is_file())
}

fn percent_decoded(link: &str) -> String {
    let decode = |escapes: &Captures| {
        let bytes = escapes[0].split('%').filter_map(|digits| u8::from_str_radix(digits, 16).ok());
        String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
    };
    pattern!("(%[0-9A-Fa-f]{2})+").replace_all(link, decode).into_owned()
}

/// The legacy format knows only LaTeX, so the text is set as it stands.
fn as_latex(title: &str, text: &str) -> String {
    let title = title.replace(['\\', '^', '~'], " ");
    let title = pattern!(r"[#$%&_{}]").replace_all(&title, r"\$0");
    let text = text.trim_end().replace(r"\end{verbatim}", r"\end {verbatim}");
    format!("\\problemname{{{title}}}\n\n\\begin{{verbatim}}\n{text}\n\\end{{verbatim}}\n")
}
