//! `judge mark` without a browser: whom it answers, and what it does to the files.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::browser::wait_until;
use crate::grade::{GRADE, class, grades};
use crate::needs;
use crate::support::*;

/// A running `judge mark`, which is killed when this is dropped.
pub struct Marking {
    process: Child,
    pub address: String,
}

impl Marking {
    pub fn start(place: &Place, folder: &str, marker: &str) -> Self {
        let mut command = place.command(&format!("mark {folder} --as {marker} --no-open"));
        let mut process = start_apart(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("http://127.0.0.1:"), "{line}");
        Self { process, address: line.trim().to_owned() }
    }

    /// Its host with the port, and its secret.
    fn parts(&self) -> (&str, &str) {
        self.address["http://".len()..].trim_end_matches('/').split_once('/').unwrap()
    }

    /// Gives the reply's status and body.
    fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(self.parts().0).unwrap();
        let length = body.len();
        let end = format!("Content-Length: {length}\r\nConnection: close\r\n\r\n{body}");
        stream.write_all(format!("{method} {path} HTTP/1.1\r\n{headers}\r\n{end}").as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        (reply["HTTP/1.1 ".len()..][..3].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn ask(&self, method: &str, route: &str, body: &str) -> (u16, String) {
        let (host, secret) = self.parts();
        self.send(method, &format!("/{secret}/{route}"), &format!("Host: {host}"), body)
    }

    fn get(&self, route: &str) -> Value {
        serde_json::from_str(&self.ask("GET", route, "").1).unwrap()
    }

    /// Fails with what the page would say.
    fn edit(&self, spot: Value, before: &str, after: &str) -> Result<(), String> {
        let edits = json!([{ "spot": spot, "before": before, "after": after }]);
        let (status, said) = self.ask("POST", "edits", &edits.to_string());
        if status == 200 { Ok(()) } else { Err(said) }
    }

    pub fn wait_for_reports(&self) {
        wait_until("the reports follow the marks", || self.get("class")["status"]["is_behind"] == false);
    }
}

impl Drop for Marking {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn spot(student: &str, field: &str) -> Value {
    json!({ "student": student, "field": field })
}

fn graded_pair() -> Place {
    let place = class(1, &[("al.sh", "echo 2"), ("bo.sh", "echo 2 # mine")]);
    place.file("mine.csv", "student,set\nbo,50\n").judge(&format!("{GRADE} --marks mine.csv")).exits(0);
    place
}

#[test]
fn only_a_local_page_with_the_secret_is_answered_and_no_file_is_served() {
    needs!("unix");
    let place = graded_pair();
    place.judge("mark class").exits(2).says("not a graded folder");
    place.judge("mark out --as ../mine").exits(2).says("cannot be the name");
    let marking = Marking::start(&place, "out", "ann");
    let (host, secret) = marking.parts();
    let edit = json!([{ "spot": spot("al", "add"), "before": "", "after": "-1" }]).to_string();
    for (path, headers) in [
        ("/edits".to_owned(), format!("Host: {host}")),
        (format!("/{}/edits", "0".repeat(32)), format!("Host: {host}")),
        (format!("/{secret}/edits"), "Host: example.org".to_owned()),
        (format!("/{secret}/edits"), "Host: localhost.example.org:80".to_owned()),
        (format!("/{secret}/edits"), format!("Host: {host}\r\nOrigin: http://example.org")),
    ] {
        assert_eq!(marking.send("POST", &path, &headers, &edit).0, 403, "{path} {headers}");
    }
    for route in ["results.json", "../mine.csv", "work?..%2F..%2Fmine.csv", "edits"] {
        assert_eq!(marking.ask("GET", route, "").0, 404, "{route}");
    }
    assert!(
        marking.ask("POST", "edits", "[{").1.contains("cannot be read") && !place.path("out/marks").exists()
    );

    let source = place.path("out/sources/double/al/al.sh");
    assert_eq!(marking.get("work?al")["problems"][0]["files"][0]["text"], "echo 2");
    std::fs::remove_file(&source).and_then(|()| symlink(place.path("mine.csv"), &source)).unwrap();
    assert_eq!(marking.get("work?al")["problems"][0]["files"][0]["text"], "");
}

#[test]
fn a_change_is_saved_whole_or_refused_with_its_reason() {
    needs!("linux");
    let place = graded_pair();
    let typed = "Week 3\nStudent;Add;due;seat\nal;-1,5;2030-01-01;A4\n";
    place.file("out/marks/Ann.csv", typed);
    let [ann, bob] = ["ann", "bob"].map(|name| Marking::start(&place, "out", name));
    for (spot, before, after, reason) in [
        (spot("al", "add"), "", "-2", "changed elsewhere"),
        (spot("al", "add"), "-1.5", "8.5.", "not a plain number"),
        (spot("al", "set"), "", "101", "out of 100"),
        (spot("bo", "set"), "", "60", "mine.csv:2 gives this student another"),
        (spot("cy", "comment"), "", "Hello", "fits no student"),
    ] {
        let said = ann.edit(spot, before, after).unwrap_err();
        assert!(said.contains(reason), "{said}");
    }
    // A file is written under this name first.
    symlink("/dev/full", place.path("out/marks/.Ann.csv.part")).unwrap();
    assert!(
        ann.edit(spot("al", "add"), "-1.5", "-2")
            .unwrap_err()
            .contains("No space left on device; free some space")
    );
    assert_eq!(ann.get("class")["class"]["students"][0]["total"]["points"], "98.5");
    assert_eq!(place.read("out/marks/Ann.csv"), typed);

    ann.edit(spot("al", "add"), "-1.5", "").unwrap();
    ann.edit(spot("al", "comment"), "", "=1+1; \"so\"\0").unwrap();
    ann.edit(spot("al", "add"), "", "-3").unwrap();
    assert!(bob.edit(spot("al", "add"), "", "-3,0").unwrap_err().contains("count only once"));
    let kept =
        "Week 3\nstudent;add;due;seat;comment\nal;;2030-01-01;A4;\nal;;;;\"'=1+1; \"\"so\"\"\"\nal;-3;;;\n";
    assert_eq!(place.read("out/marks/Ann.csv"), kept);

    // A slip in a file stops the marking until it is mended.
    place.file("out/marks/cy.csv", "student,add\nal,lots\n");
    assert!(bob.get("class")["status"]["bad_marks"].as_str().unwrap().starts_with("cy.csv, line 2"));
    assert!(bob.edit(spot("al", "add"), "", "-1").is_err());
    place.file("out/marks/cy.csv", "student,add\nal,-10\n");
    bob.edit(spot("al", "add"), "", "-1").unwrap();

    // Ctrl-C leaves the reports up to date.
    drop(ann);
    let mut bob = bob;
    interrupt(&bob.process);
    assert_eq!(bob.process.wait().unwrap().code(), Some(130));
    assert_eq!(grades(&place), ["al,al,100,86,100,,", "bo,bo,100,50,100,,"]);
    assert_eq!(place.read("mine.csv"), "student,set\nbo,50\n");
}

#[test]
fn a_copy_of_an_earlier_releases_folder_is_marked_with_the_marks_that_it_had() {
    let place = Place::new();
    place.copy("tests/fixtures/0.2/graded", "out");
    let before = (place.read("out/results.json"), grades(&place));
    let marking = Marking::start(&place, "out", "ann");
    let class = marking.get("class");
    assert_eq!(class["status"]["is_behind"], false);
    assert_eq!(place.read("out/results.json"), before.0);
    let row = class["class"]["students"].as_array().unwrap().iter().find(|row| row["id"] == "3").unwrap();
    assert_eq!(row["total"]["points"], "3");

    assert!(marking.edit(spot("3", "set"), "", "4").unwrap_err().contains("the folder was graded with"));
    marking.edit(spot("3", "comment"), "", "Shown in the lab").unwrap();
    marking.wait_for_reports();
    assert!(place.read("out/feedback/catcy_3_93_feedback.txt").contains("Shown in the lab"));
    assert!(place.read("out/feedback/1.txt").contains("=Très bien"));
    assert_eq!(
        place.read("out/canvas.csv").as_bytes(),
        std::fs::read(repository("tests/fixtures/0.2/graded/canvas.csv")).unwrap()
    );
}

#[test]
fn a_teams_member_has_the_teams_marks_once_in_a_folder_without_its_hidden_files() {
    needs!("unix");
    let place = class(1, &[("Red_9_assignsubmission_file/a.sh", "echo 2")]);
    let header = "Identifier,Full name,Group,Grade,Maximum grade";
    place.file(
        "sheet.csv",
        format!("{header}\nParticipant 1,Al Ant,Red,,100\nParticipant 2,Bo Bee,Red,,100\n"),
    );
    place.file("mine.csv", "student,add\nBo Bee,-20\n");
    place.judge(&format!("{GRADE} --sheet sheet.csv --marks mine.csv")).exits(0);
    std::fs::remove_dir_all(place.path("out/.grading")).unwrap();
    let marking = Marking::start(&place, "out", "ann");
    marking.edit(spot("9", "add"), "", "-5").unwrap();
    marking.wait_for_reports();
    let marked = grades(&place);
    assert_eq!(marked, ["2,Bo Bee,100,75,100,,", "9,Red,100,95,100,,"]);
    assert!(!place.path("out/grades.edited.csv").exists() && place.path("out/copies.csv").exists());
    place.judge("grade --out out").exits(0);
    assert_eq!(grades(&place), marked);
}
