//! Packages of Polygon, the system behind Codeforces.

#[cfg(test)]
mod tests;
mod testset;
mod xml;

use std::path::Path;

use xml::Element;

use super::{Layers, unknown_label, unsupported};
use crate::language::{Files, Source};
use crate::problem::config::{Settings, written};
use crate::problem::{Awards, Checker, ExpectedVerdict, JurySolution, Parts, Protocol, Task, folder};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::{self, escape_line};
use crate::support::units::{self, Size};

const FILE_NAME: &str = "problem.xml";
/// Larger than other configuration, since it lists every test.
const SIZE_LIMIT: Size = Size::mib(16);

pub fn is_package(folder: &Path) -> bool {
    folder.join(FILE_NAME).is_file()
}

/// The problem's name in that of a download, such as `two-sum-7$linux`.
pub fn short_name(download: &str) -> &str {
    let revised = download.strip_suffix("$linux").or(download.strip_suffix("$windows"));
    revised.and_then(|name| name.rsplit_once('-')).map_or(download, |(name, _)| name)
}

pub fn load(root: &Path, layers: Layers<'_>) -> Result<Parts> {
    let file = root.join(FILE_NAME);
    let text = text::read(&file, SIZE_LIMIT)?;
    let document = roxmltree::Document::parse(&text).map_err(|error| Diagnostic {
        position: Some((error.pos().row as usize, error.pos().col as usize)),
        ..Diagnostic::new(format!("cannot read this XML: {}", escape_line(error.to_string()))).at(&file)
    })?;
    let xml = Element { node: document.root_element(), file: &file };
    let judging = xml.need("judging")?;
    if judging.get("run-count").is_some_and(|count| count != "1") {
        return Err(judging.locate(unsupported("running a solution several times (`run-count`)")));
    }
    let main = judging.all("testset").into_iter().find(|testset| testset.get("name") == Some("tests"));
    let testset = main.map_or_else(|| judging.need("testset"), Ok)?;
    let settings = layers.around_package(&settings(judging, testset)?);
    let mut problem = Parts::new(root, &settings);
    read_programs(&mut problem, xml)?;
    let mut types = document.descendants().filter_map(|node| node.attribute("type"));
    problem.toolchain.prefers_cpp23 = types.any(|kind| kind.starts_with("cpp") && kind.ends_with("++23"));

    let flag = "treat-points-from-checker-as-percent";
    let is_percent = [judging, testset].iter().any(|element| element.get(flag) == Some("true"));
    let awards = if is_percent { Awards::Percent } else { Awards::Points };
    testset::read(&mut problem, testset, awards, settings.points.unwrap_or(100.0))?;
    let comparison = Settings {
        compare: settings.compare.or(Some(crate::problem::config::CompareMode::Tokens)),
        ..settings
    };
    let tells_group = checker_takes_group(root);
    for test in &mut problem.tests {
        test.comparison = comparison.comparison();
        if !tells_group {
            test.checker_args.clear();
        }
    }

    let in_english =
        |path| xml.all(path).into_iter().min_by_key(|element| element.get("language") != Some("english"));
    problem.title = in_english("names/name").and_then(|name| name.get("value")).map(String::from);
    let statement =
        in_english("statements/statement").and_then(|element| element.path(element.get("path")?).ok());
    problem.origin.statement = statement.filter(|path| path.exists());
    Ok(problem)
}

/// An older testlib would take `--group` for the name of a report, and fail.
fn checker_takes_group(root: &Path) -> bool {
    let header = text::read(&root.join("files/testlib.h"), SIZE_LIMIT);
    header
        .ok()
        .is_none_or(|header| !header.contains("registerTestlibCmd") || header.contains("checker.setGroup"))
}

fn settings(judging: Element<'_>, testset: Element<'_>) -> Result<Settings> {
    let (time, memory) = (testset.need("time-limit")?, testset.need("memory-limit")?);
    let file = |key| judging.parse(key, written::parse_file_name);
    Ok(Settings {
        time_limit: Some(
            units::parse_time_limit(&format!("{}ms", time.text())).map_err(|why| time.locate(why))?,
        ),
        memory_limit: Some(
            units::parse_memory_limit(&format!("{}B", memory.text())).map_err(|why| memory.locate(why))?,
        ),
        input_file: file("input-file")?.filter(|name| name != "stdin"),
        output_file: file("output-file")?.filter(|name| name != "stdout"),
        ..Settings::default()
    })
}

fn read_programs(problem: &mut Parts, xml: Element<'_>) -> Result<()> {
    let mut libraries = Vec::new();
    for resource in xml.all("files/resources/file") {
        if resource.all("assets/asset").iter().any(|asset| asset.get("name") == Some("solution")) {
            return Err(
                resource.locate(unsupported("a resource that is compiled with the solutions (a grader)"))
            );
        }
        let path = resource.path(resource.get("path").unwrap_or_default())?;
        if path.extension().is_some_and(|extension| extension == "h" || extension == "hpp") && path.is_file()
        {
            libraries.push(path);
        }
    }
    let tool = |asset: Element<'_>| {
        let mut files = source(asset)?;
        if asset.need("source")?.get("type").is_none_or(|kind| kind.starts_with("cpp")) {
            files.extras.clone_from(&libraries);
        }
        Ok(Source::Files(files))
    };
    let judge = |asset: Element<'_>| match asset.get("type") {
        None | Some("testlib") => Ok(Checker { source: tool(asset)?, protocol: Protocol::Testlib }),
        Some(other) => {
            Err(asset.locate(unsupported(&format!("a checker of the type `{}`", escape_line(other)))))
        }
    };
    problem.judging.checkers.extend(xml.first("assets/checker").map(judge).transpose()?);
    if let Some(interactor) = xml.first("assets/interactor") {
        problem.task = Task::Interactive(judge(interactor)?);
    }
    // Judging needs neither validators nor solutions, so one that is missing only concerns the author.
    for validator in [xml.all("assets/validators/validator"), xml.all("assets/validator")].concat() {
        match tool(validator) {
            Ok(source) => problem.jury.validators.push(source),
            Err(error) => problem.diagnostics.remarks.push(error),
        }
    }
    let mut solutions = xml.all("assets/solutions/solution");
    solutions.retain(|solution| !matches!(solution.get("tag"), Some("failed" | "do-not-run")));
    solutions.sort_by_key(|solution| solution.get("tag") != Some("main"));
    for solution in solutions {
        let files = match source(solution) {
            Ok(files) => files,
            Err(error) => {
                problem.diagnostics.remarks.push(error);
                continue;
            }
        };
        let tag = escape_line(solution.get("tag").unwrap_or_default());
        let name = format!("{tag}/{}", folder::name_of(&files.path));
        let filed = JurySolution::new(
            name,
            Source::Files(files),
            &tag,
            Vec::from_iter(ExpectedVerdict::of_label(&tag)),
        );
        problem.diagnostics.remarks.extend(filed.promises.is_empty().then(|| unknown_label(&filed)));
        problem.jury.solutions.push(filed);
    }
    Ok(())
}

fn source(asset: Element<'_>) -> Result<Files> {
    let source = asset.need("source")?;
    let relative = source.get("path").unwrap_or_default();
    let path = source.path(relative)?;
    if !path.is_file() {
        return Err(source.error(format!("the package has no file `{}`", escape_line(relative))));
    }
    let language = match source.get("type").unwrap_or_default() {
        "python.2" | "python.pypy2" => Some("python2"),
        // Only a solution is timed, so a checker need not wait for PyPy to be installed.
        kind if kind.starts_with("python.pypy3") && asset.get("tag").is_some() => Some("pypy"),
        _ => None,
    };
    Ok(Files { path, language: language.map(String::from), ..Files::default() })
}
