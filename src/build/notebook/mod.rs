//! Has a notebook's code cells run one by one, by `judge_notebook.py`. The real IPython runs what is not plain Python.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Builder;
use crate::language::Language;
use crate::submission::Project;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{decode, pattern};
use crate::syntax::{Marks, blanked};

pub const RUNNER: (&str, &str) = ("judge_notebook.py", include_str!("judge_notebook.py"));

/// What IPython may take to start, which is no test's time.
const START: Duration = Duration::from_secs(2);

/// An interpreter that has IPython, and the folder where that lies.
pub struct Ipython {
    pub language: Arc<Language>,
    pub packages: PathBuf,
}

impl Builder {
    /// Puts a file that runs its cells in the place of each notebook.
    pub(super) fn open_notebooks(&self, project: &mut Project) -> Result<()> {
        let mut scripts = Vec::new();
        for name in &project.notebooks {
            scripts.push((name.clone(), decode(project.bundle.bytes(name)).text.into_owned()));
        }
        let is_used = |name: &PathBuf| project.own_files.iter().any(|own| own.name == *name);
        let needs_it = scripts.iter().any(|(name, script)| is_used(name) && needs_ipython(script));
        let ipython = needs_it.then(|| self.ipython(&project.language)).transpose()?;
        let packages = ipython.as_ref().map_or("None".into(), |it| literal(&it.packages.to_string_lossy()));
        let goes_on = if project.goes_on_after_failure { "True" } else { "False" };
        for (name, script) in scripts {
            let start = format!(
                "__import__('judge_notebook').run(globals(), {}, {packages}, {goes_on})\n",
                literal(&script)
            );
            project.bundle.insert(name, start.into());
        }
        if !project.notebooks.is_empty() {
            project.bundle.insert(project.entry.with_file_name(RUNNER.0), RUNNER.1.into());
        }
        if let Some(ipython) = &ipython {
            project.language = ipython.language.clone();
            project.head_start = START;
        }
        Ok(())
    }

    pub(super) fn ipython(&self, language: &Language) -> Result<Ipython> {
        let (python, packages) = self.python_with(language, "IPython")?.ok_or_else(|| {
            Diagnostic::new("IPython is not installed, and the notebook needs it")
                .help("run `pip install ipython`, or on Debian `sudo apt install python3-ipython`")
        })?;
        Ok(Ipython { language: Arc::new(language.run_by(&python.program, Path::new(&packages))), packages })
    }
}

/// Whether a script has something that only IPython understands: a magic, a shell's line or one of its own names.
pub fn needs_ipython(script: &str) -> bool {
    let code = blanked(script, &Marks::of(&[["#", "\n"]], &[r#"""""#, "'''", "\"", "'"]));
    let sign = pattern!(
        r"(?mx) ^\s*(?:[\w,\ ]+=\s*)?(?:%%?[A-Za-z]|![^=]) | \? | ^>>> | \b(?:get_ipython|IPython)\b | (?:^|[^\w.])display\(
        | ^(?:cd|ls|pwd|cat|mkdir|rm|cp|mv|pip|conda|env|run|time|timeit|matplotlib|load_ext|whos?)(?:\ *$|\ +[^\s=(\[,+*<>])"
    );
    // IPython also takes a cell that is indented as a whole.
    sign.is_match(&code) || pattern!(r"(?m)^# Code cell \d+.*\n\s*?[ \t]+[^\s#]").is_match(script)
}

/// A string in JSON is one in Python too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_python_lacks_needs_ipython() {
        for cell in [
            "%time f()",
            "  !ls",
            "a = !ls",
            "len?",
            "cd -q .",
            "pwd",
            "display(1)",
            "get_ipython()",
            "  x = 1",
        ] {
            assert!(needs_ipython(&format!("# Code cell 1\n{cell}\n")), "{cell}");
        }
        for cell in [
            "a = (7\n % 4\n != 3)",
            "'''\n!x?'''",
            "time = 1",
            "run (2)",
            "me.display()",
            "if a:\n  b # why?",
        ] {
            assert!(!needs_ipython(&format!("# Code cell 1\n{cell}\n")), "{cell}");
        }
    }
}
