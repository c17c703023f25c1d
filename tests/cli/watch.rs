//! `judge run --watch`, driven by real saves.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::needs;
use crate::support::*;

/// A `judge` that goes on running, with both of its streams read as one.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(place: &Place, arguments: &str) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let child = start_apart(place.command(arguments).stdout(writer.try_clone().unwrap()).stderr(writer));
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Self { child, lines }
    }

    /// All that it prints up to and including the next line that holds `text`.
    #[track_caller]
    pub fn until(&self, text: &str) -> String {
        let mut printed = String::new();
        while let Ok(line) = self.lines.recv_timeout(Duration::from_secs(60)) {
            printed += &format!("{line}\n");
            if line.contains(text) {
                return printed;
            }
        }
        panic!("no `{text}` in:\n{printed}");
    }

    pub fn interrupt(self) -> Option<i32> {
        interrupt(&self.child);
        self.exit_code()
    }

    pub fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn save_by_renaming(place: &Place, name: &str, content: &str) {
    std::fs::rename(place.file(".draft", content).path(".draft"), place.path(name)).unwrap();
}

#[test]
fn solutions_tests_and_settings_are_watched_and_ctrl_c_ends_it() {
    needs!("unix");
    let place = Place::with_test("", "a\n");
    let watch = Running::start(place.file("sol.sh", "echo b"), "run --watch sol.sh");
    watch.until("got b");
    for word in ["c", "d"] {
        save_by_renaming(&place, "sol.sh", &format!("echo {word}"));
        watch.until(&format!("got {word}"));
    }
    place.file("1.out", "d\n");
    watch.until("1 of 1 tests passed");
    place.file("more/2.in", "").file("more/2.out", "D\n");
    watch.until("1 of 2 tests passed");
    place.file("problem.toml", "ignore_cas = true");
    watch.until("unknown key");
    place.file("problem.toml", "ignore_case = true");
    watch.until("2 of 2 tests passed");
    assert_eq!(watch.interrupt(), Some(130));
}

#[test]
fn a_problem_that_starts_broken_is_watched() {
    needs!("unix");
    let place = Place::new();
    place.file("p/problem.toml", "=").file("p/1.in", "").file("p/1.out", "").file("sol.sh", "");
    let watch = Running::start(&place, "run --watch -p p sol.sh");
    watch.until("watching");
    place.file("p/problem.toml", "");
    watch.until("1 accepted");
    place.judge("run --watch -p nowhere sol.sh").exits(2);
}

#[test]
fn a_header_is_watched() {
    needs!("c");
    let place = Place::with_test("", "1");
    place.file("../src/sol.c", "#include <stdio.h>\n#include \"lib/n.h\"\nint main(void) { puts(N); }");
    let watch = Running::start(place.file("../src/lib/n.h", "#define N \"2\""), "run --watch ../src/sol.c");
    watch.until("got 2");
    place.file("../src/lib/n.h", "#define N \"1\"");
    watch.until("1 accepted");
}

#[test]
fn the_last_failure_runs_first() {
    needs!("unix");
    let place = Place::with_test("1\n", "1\n");
    place.file("2.in", "2\n").file("2.out", "2\n").file("sol.sh", "echo 1");
    let watch = Running::start(&place, "run --watch --fail-fast sol.sh");
    watch.until("expected 2, got 1");
    save_by_renaming(&place, "sol.sh", "echo 3");
    assert!(watch.until("got 3").contains("WA 2:"));
}

#[test]
fn a_run_that_is_out_of_date_is_cancelled() {
    needs!("unix");
    let place = Place::with_test("", "new\n");
    // The warning about the stray answer shows that a round has begun.
    place.file("9.out", "").file("sol.sh", "sleep 30; echo old");
    let watch = Running::start(&place, "run --watch --time-limit 60s sol.sh");
    watch.until("has no input");
    std::thread::sleep(Duration::from_millis(500));
    save_by_renaming(&place, "sol.sh", "echo new");
    assert!(watch.until("tests passed").contains("1 accepted"));
}

#[test]
fn an_unpacked_copy_that_goes_starts_no_new_round() {
    needs!("unix");
    let place = Place::new();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(place.path("p.zip")).unwrap());
    for name in ["1.in", "1.out"] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    }
    zip.finish().unwrap();
    let watch = Running::start(place.file("sol.sh", "echo a"), "run --watch -p p.zip sol.sh");
    watch.until("watching");
    save_by_renaming(&place, "sol.sh", "");
    watch.until("1 accepted");
    watch.until("watching");
    assert_eq!(watch.lines.recv_timeout(Duration::from_millis(500)).ok(), None);
}
