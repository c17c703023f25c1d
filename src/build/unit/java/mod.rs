//! JUnit 4 and 5. The driver is compiled once, and the tests against each solution.

mod stubs;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::{Driver, Suite};
use crate::build::compiler::Reuse;
use crate::build::job::{Job, JobError};
use crate::build::key::BuildKey;
use crate::build::program::environment;
use crate::build::shortcut::Build;
use crate::build::{Builder, Program, Purpose, message};
use crate::language::{Language, Tool};
use crate::submission::Project;
use crate::submission::bundle::{Bundle, files_under};
use crate::submission::mend_text;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::{slashed, stamp};
use crate::support::system::SYSTEM;
use crate::support::text::{decode, pattern};

const CLASS_PATH: &str = "CLASSPATH";
const SYSTEM_JARS: &str = "/usr/share/java";

/// Where the compiler finds copies of the classes that the tests are compiled against.
const COPIES: &str = ".classes";

/// The compiler may stop at some errors before it comes to others.
const MOST_TRIES: usize = 8;

/// One generation of JUnit.
struct Generation {
    driver: &'static str,
    source: &'static str,
    /// Debian's package, and its jars. The first must be there.
    package: &'static str,
    jars: &'static [&'static str],
    /// How the name of a jar starts that brings its runner along.
    own_jars: &'static [&'static str],
}

const JUNIT_4: Generation = Generation {
    driver: "JudgeJUnit4",
    source: include_str!("JudgeJUnit4.java"),
    package: "junit4",
    jars: &["junit4", "hamcrest", "hamcrest-core", "assertj-core"],
    own_jars: &["junit-4", "junit4", "junit.jar", "junit-platform-console-standalone"],
};

const JUNIT_5: Generation = Generation {
    driver: "JudgeJUnit5",
    source: include_str!("JudgeJUnit5.java"),
    package: "junit5",
    jars: &[
        "junit-platform-launcher",
        "junit-platform-engine",
        "junit-platform-commons",
        "junit-jupiter-api",
        "junit-jupiter-engine",
        "junit-jupiter-params",
        "junit-vintage-engine",
        "opentest4j",
        "apiguardian-api",
        "univocity-parsers",
        "junit4",
        "hamcrest",
        "assertj-core",
    ],
    own_jars: &["junit-platform-launcher", "junit-platform-console-standalone"],
};

struct Compiler<'a> {
    builder: &'a Builder,
    language: &'a Arc<Language>,
    tools: Vec<Tool>,
    purpose: Purpose<'a>,
}

pub fn driver(
    builder: &Builder,
    language: &Arc<Language>,
    solution: &Program,
    suite: &Suite,
    purpose: Purpose,
) -> Result<Driver> {
    let compiler = Compiler { builder, language, tools: builder.tools(language)?, purpose };
    let (tests, targets) = arranged(builder, language, suite)?;
    let is_jupiter = tests.files.values().any(|source| source.contains_str("org.junit.jupiter"));
    let generation = if is_jupiter { &JUNIT_5 } else { &JUNIT_4 };
    let mut framework = generation.find(builder, suite)?;
    framework.push(compiler.driver(generation, &framework)?);

    let own = solution.env.iter().find(|(name, _)| name == CLASS_PATH).map(|(_, paths)| paths.as_str());
    let own: Vec<PathBuf> = own.unwrap_or_default().split(SYSTEM.list_separator).map(PathBuf::from).collect();
    let (folders, compile_errors) = compiler.tests(&tests, &targets, &[&framework[..], &own].concat())?;

    let mut command = compiler.words(&language.run, compiler.tools.last());
    command.retain(|word| word != "{class}");
    command.extend(["-ea".into(), generation.driver.into(), joined(&[&folders[..], &own].concat())]);
    command.extend(class_names(&folders)?);
    let data =
        suite.files.iter().filter(|file| file.name.extension().is_none_or(|extension| extension != "java"));
    let mut working_files = solution.working_files.clone();
    for file in data {
        working_files.push(file.working_file(builder)?);
    }
    let program = Program {
        command,
        working_files,
        env: compiler.env(&framework),
        view: compiler.view(&[framework, folders, own].concat()),
        ..solution.clone()
    };
    Ok(Driver { program, warm: None, steps: 0, compile_errors })
}

/// Those of both generations, as far as they are there.
pub fn jars(builder: &Builder, suite: &Suite) -> Vec<PathBuf> {
    [JUNIT_5, JUNIT_4].iter().flat_map(|generation| generation.find(builder, suite)).flatten().collect()
}

impl Generation {
    /// Its jars: the problem's own, or else the system's.
    fn find(&self, builder: &Builder, suite: &Suite) -> Result<Vec<PathBuf>> {
        let name = |jar: &PathBuf| jar.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if suite.libraries.iter().any(|jar| self.own_jars.iter().any(|start| name(jar).starts_with(start))) {
            // Where they lie, no program may read.
            let mut copies = Bundle::default();
            for jar in &suite.libraries {
                copies.add_file(name(jar), jar)?;
            }
            let folder = builder.store(&copies)?;
            return Ok(copies.files.keys().map(|name| folder.join(name)).collect());
        }
        let jars: Vec<PathBuf> =
            self.jars.iter().map(|name| Path::new(SYSTEM_JARS).join(format!("{name}.jar"))).collect();
        if !jars[0].is_file() {
            let error = Diagnostic::new("JUnit is not installed, and the unit tests need it");
            let help = format!(
                "put its jars in the problem's lib/, or on Debian run `sudo apt install {}`",
                self.package
            );
            return Err(error.help(help));
        }
        Ok(jars.into_iter().filter(|jar| jar.is_file()).collect())
    }
}

impl Compiler<'_> {
    /// Gives the folder of its classes.
    fn driver(&self, generation: &Generation, framework: &[PathBuf]) -> Result<PathBuf> {
        let main = PathBuf::from(format!("{}.java", generation.driver));
        let mut sources = Bundle::default();
        sources.insert("JudgeEvents.java".into(), include_str!("JudgeEvents.java").into());
        sources.insert(main.clone(), generation.source.into());
        self.compile(&sources, &[main], framework)?.map_err(|said| {
            let said = message::shortened(&said);
            Diagnostic::new(format!("the driver of JUnit does not compile:\n{said}"))
                .help("it needs JUnit 4.12 or later, or JUnit 5.7 or later")
        })
    }

    /// Gives the folders of their classes, and the errors of the files that have none.
    fn tests(&self, sources: &Bundle, targets: &[PathBuf], class_path: &[PathBuf]) -> Result<Compiled> {
        let together = self.compile_most(sources, targets, class_path)?;
        let stem = |target: &Path| target.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        match (together, targets) {
            (Ok(folder), _) => return Ok((vec![folder], Vec::new())),
            (Err(said), [only]) => return Ok((Vec::new(), vec![(stem(only), said)])),
            (Err(_), _) => {}
        }
        // A class that the solution lacks must cost only the files that need it.
        let mut folders = Vec::new();
        let mut errors = Vec::new();
        for target in targets {
            match self.compile_most(sources, std::slice::from_ref(target), class_path)? {
                Ok(folder) => folders.push(folder),
                Err(said) => errors.push((stem(target), said)),
            }
        }
        Ok((folders, errors))
    }

    /// Compiles them without the methods that do not compile.
    fn compile_most(
        &self,
        sources: &Bundle,
        targets: &[PathBuf],
        class_path: &[PathBuf],
    ) -> Result<Result<PathBuf, String>> {
        let mut sources = sources.clone();
        let mut first_refusal = None;
        for _ in 0..MOST_TRIES {
            let said = match self.compile(&sources, targets, class_path)? {
                Ok(folder) => return Ok(Ok(folder)),
                Err(said) => said,
            };
            first_refusal.get_or_insert_with(|| message::shortened(&said));
            let Some(fewer) = stubs::stubbed(&sources, &said, self.language, &self.builder.reader) else {
                break;
            };
            sources = fewer;
        }
        Ok(Err(first_refusal.unwrap_or_default()))
    }

    /// Compiles the targets and whatever other sources they use. The inner error is the compiler's refusal.
    fn compile(
        &self,
        sources: &Bundle,
        targets: &[PathBuf],
        class_path: &[PathBuf],
    ) -> Result<Result<PathBuf, String>> {
        let mut command = self.words(&self.language.compile, self.tools.first());
        command.retain(|word| word != "{sources}");
        // A class of the solution's must not take the place of a helper of the tests.
        command.extend(["-sourcepath", ".", "-Xprefer:source"].map(String::from));
        command.extend(targets.iter().map(|target| format!("./{}", target.display())));
        // With copies in its own folder, a compiler that serves the whole class needs to see nobody's build.
        let mut project = Project { bundle: sources.clone(), ..Project::new(self.language) };
        let class_path = &copy_classes(class_path, &mut project.bundle)?;
        let sources = &project.bundle;
        let env = self.env(class_path);
        let jars = class_path.iter().filter(|path| path.starts_with(SYSTEM_JARS));
        let exposed = jars.map(|jar| stamp(jar)).collect();
        let key =
            BuildKey { command: &command, env: &env, exposed, ..BuildKey::new(sources, &self.tools) }.name();
        if let Some(folder) = self.builder.cache.find(&key) {
            return Ok(Ok(folder));
        }
        let limits = self.language.compile_limits;
        let job = Job::new(command, env, limits, self.view(class_path));
        let needs = Vec::from_iter(
            self.tools.iter().flat_map(|tool| tool.needs.clone()).chain(self.language.exposed()),
        );
        let Self { builder, purpose, .. } = *self;
        let build = Build {
            builder,
            project: &project,
            purpose,
            reuse: Reuse::Builds,
            tools: &self.tools,
            needs: &needs,
        };
        let compiled =
            build.compile(&job).unwrap_or_else(|| job.run(&*builder.runner, sources, purpose.cancel));
        match compiled.and_then(|compiled| self.builder.keep(&key, &compiled, limits.output, None)) {
            Ok(folder) => Ok(Ok(folder)),
            Err(JobError::Refused(said)) => Ok(Err(said)),
            Err(JobError::OverLimit(limit)) => {
                Ok(Err(format!("compiling was stopped at its limit of {limit}")))
            }
            Err(JobError::Trouble(error)) => Err(error),
        }
    }

    /// One of the language's commands, with the place of its tool.
    fn words(&self, command: &[String], tool: Option<&Tool>) -> Vec<String> {
        let tool = tool.map(|tool| tool.program.to_string_lossy().into_owned());
        tool.into_iter().chain(command.iter().skip(1).cloned()).collect()
    }

    fn env(&self, class_path: &[PathBuf]) -> Vec<(String, String)> {
        let mut env = environment(Some(self.language), &self.tools);
        env.retain(|(name, _)| name != CLASS_PATH);
        env.push((CLASS_PATH.to_owned(), joined(class_path)));
        env
    }

    fn view(&self, class_path: &[PathBuf]) -> Arc<crate::runner::View> {
        let tools = self.tools.iter().flat_map(|tool| tool.needs.clone());
        // The user's own class path is theirs to expose.
        let ours = class_path.iter().filter(|path| path.starts_with(self.builder.cache.root())).cloned();
        self.builder.view(tools.chain(self.language.exposed()).chain(ours), self.purpose)
    }
}

/// The class path, with each folder in it replaced by a copy of its classes in `bundle`.
fn copy_classes(class_path: &[PathBuf], bundle: &mut Bundle) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for (number, entry) in class_path.iter().enumerate() {
        if !entry.is_dir() {
            entries.push(entry.clone());
            continue;
        }
        let copy = Path::new(COPIES).join(number.to_string());
        for (name, path) in files_under(entry, None)? {
            if name.extension().is_some_and(|extension| extension == "class") {
                bundle.add_file(copy.join(name), &path)?;
            }
        }
        entries.push(copy);
    }
    Ok(entries)
}

/// The folders of the classes that were made, and the stem and the error of each file that made none.
type Compiled = (Vec<PathBuf>, Vec<(String, String)>);

/// The suite's files where the compiler and the class loader look for them, and those of them that hold tests.
fn arranged(builder: &Builder, language: &Language, suite: &Suite) -> Result<(Bundle, Vec<PathBuf>)> {
    let mut bundle = Bundle::default();
    let mut targets = Vec::new();
    for file in &suite.files {
        let mut bytes = file.read()?;
        let mut name = file.name.clone();
        if name.extension().is_some_and(|extension| extension == "java") {
            mend_text(&mut bytes, "");
            // `javac` is told that its sources are UTF-8.
            bytes = decode(&bytes).text.into_owned().into();
            let outline = builder.reader.outline(&language.dialect, &bytes);
            let outline = outline.map_err(|why| Diagnostic::new(why.to_string()).at(&file.path))?;
            let package = outline.package().replace('.', "/");
            name = Path::new(&package).join(name.file_name().unwrap_or_default());
        } else if name.iter().any(|part| part == "resources") {
            name = name.iter().skip_while(|part| *part != "resources").skip(1).collect();
        }
        targets.extend(file.holds_tests.then(|| name.clone()));
        bundle.insert(name, bytes);
    }
    Ok((bundle, targets))
}

/// Of the classes in these folders that could hold tests, which anonymous ones cannot.
fn class_names(folders: &[PathBuf]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for folder in folders {
        for entry in WalkDir::new(folder) {
            let path = entry.context("read the build", folder)?.into_path();
            let name = slashed(path.strip_prefix(folder).unwrap_or(&path));
            let class = name.strip_suffix(".class");
            names.extend(
                class
                    .filter(|class| !class.starts_with(COPIES) && !pattern!(r"\$\d").is_match(class))
                    .map(|class| class.replace('/', ".")),
            );
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

fn joined(class_path: &[PathBuf]) -> String {
    class_path.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(SYSTEM.list_separator)
}
