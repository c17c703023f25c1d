//! The solutions that the author filed, with what their folders and `[expect]` promise.

use super::manifest::{Earnings, Manifest, SolutionPath};
use crate::problem::config::Document;
use crate::problem::format::{filed_solutions, unknown_label};
use crate::problem::{ExpectedVerdict, JurySolution, Parts};
use crate::support::diagnostic::{Diagnostic, Result};

pub fn read(problem: &mut Parts, manifest: &Manifest, file: &Document) -> Result<()> {
    let mut filed = filed_solutions(&problem.root.join("solutions"))?;
    for solution in &mut filed {
        solution.promises.extend(ExpectedVerdict::of_label(&solution.label));
    }
    for (SolutionPath(key), earnings) in &manifest.expect {
        let locate = |error| file.locate(error, &["expect", key]);
        let name = key.trim_start_matches("solutions/").trim_end_matches('/');
        let Some(index) = filed.iter().position(|solution| solution.name == name) else {
            let error = Diagnostic::new(format!("there is no solution `{name}` under solutions/"));
            return Err(locate(error.suggest(name, filed.iter().map(|solution| solution.name.as_str()))));
        };
        filed[index].promises.push(promise(earnings, manifest).map_err(locate)?);
    }
    for JurySolution { name, source, label, promises, .. } in filed {
        let solution = JurySolution::new(name, source, &label, promises);
        problem.diagnostics.remarks.extend(solution.promises.is_empty().then(|| unknown_label(&solution)));
        problem.jury.solutions.push(solution);
    }
    Ok(())
}

fn promise(earnings: &Earnings, manifest: &Manifest) -> Result<ExpectedVerdict> {
    let groups = || manifest.group.iter().map(|group| group.name.as_str());
    match earnings {
        Earnings::Score(score) => Ok(ExpectedVerdict::Score { low: *score, high: *score, group: None }),
        Earnings::Groups(names) => match names.iter().find(|name| !groups().any(|group| group == *name)) {
            Some(name) => {
                Err(Diagnostic::new(format!("there is no group named `{name}`")).suggest(name, groups()))
            }
            None => Ok(ExpectedVerdict::Groups(names.clone())),
        },
    }
}
