//! Compiles the common parts of Go's standard library once. From Go 1.20 on, they come only as source.

use std::path::PathBuf;

use super::home_cache::HomeCache;
use super::{Build, starts};
use crate::build::job::Job;
use crate::language::Shortcut;
use crate::support::text::pattern;

/// Any other package is compiled with the program that needs it.
const PACKAGES: &str = "bufio bytes cmp container/heap container/list errors fmt io log maps math math/big math/bits \
                        math/rand os slices sort strconv strings time unicode";

/// Gives the folder that the compiler must see.
pub fn add(build: &Build, job: &mut Job) -> Option<PathBuf> {
    if !build.may_take(Shortcut::GoCache) || !starts(&job.command, "go") {
        return None;
    }
    // Unlike `go build`, this passes over a package that an older Go lacks.
    let words = [job.command[0].as_str(), "list", "-e", "-export"].into_iter().chain(PACKAGES.split(' '));
    let cache = HomeCache::of(build, words.map(String::from).collect())?;
    // Go must be able to add to its cache, so the build gets a folder of links. It rewrites the files at the top.
    let entries = cache.files.iter().filter(|name| name.iter().count() > 3);
    job.links.extend(entries.map(|name| (name.clone(), cache.folder.join(name))));
    Some(cache.folder.clone())
}

/// A fault that Go finds at a place in a source is none of the cache's. The plain command would take long to agree.
pub fn blames_source(said: &str) -> bool {
    pattern!(r"\A# command-line-arguments\n(?:\S+\.go:\d+:\d+: .*\n(?:\t.*\n)*)+\z").is_match(said)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_errors_with_a_place_are_believed() {
        let placed =
            "# command-line-arguments\n./a.go:4:2: too few values\n\thave ()\n./a.go:9:1: undefined: x\n";
        assert!(blames_source(placed));
        assert!(!blames_source(&format!("{placed}go: failed to trim cache\n")));
        assert!(!blames_source("# command-line-arguments\nlink: cannot open file\n"));
    }
}
