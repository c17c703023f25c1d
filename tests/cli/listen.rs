//! `judge listen`, on a port that it chose itself.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use serde_json::{Value, json};

use crate::needs;
use crate::support::*;
use crate::watch::Running;

struct Listener {
    judge: Running,
    port: u16,
}

impl Listener {
    fn start(place: &Place, flags: &str) -> Self {
        let judge = Running::start(place, &format!("listen --port 0 {flags}"));
        let told = judge.until("listening");
        let port = told.split_once("127.0.0.1:").unwrap().1.split(' ').next().unwrap().parse().unwrap();
        Self { judge, port }
    }

    fn open(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    fn post(&self, headers: &str, body: &Value) -> u16 {
        let body = body.to_string();
        status(
            self.open(&format!("POST / HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())),
        )
    }
}

fn status(mut stream: TcpStream) -> u16 {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply.split(' ').nth(1).unwrap().parse().unwrap()
}

fn task(name: &str, more: Value) -> Value {
    let mut task = json!({
        "name": name, "group": "Round 1", "url": "https://example.org/a", "timeLimit": 1500, "memoryLimit": 64,
        "tests": [{"input": "1 2\n", "output": "3\n"}], "input": {"type": "stdin"}, "output": {"type": "stdout"},
    });
    task.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    task
}

fn names(place: &Place, folder: &str) -> Vec<String> {
    let entries = place.path(folder).read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_contest_becomes_problems_that_can_be_judged() {
    needs!("unix");
    let place = Place::new();
    let listener = Listener::start(place.file("judge.toml", ""), "--once");
    let batch = json!({"id": "x", "size": 3});
    let (input, output) =
        (json!({"type": "file", "fileName": "b.in"}), json!({"type": "file", "fileName": "b.out"}));
    for (headers, task) in [
        (
            "Host: localhost:1\r\nOrigin: chrome-extension://abc\r\n",
            task("A. \"Sum\"", json!({"batch": batch})),
        ),
        (
            "Origin: moz-extension://abc\r\n",
            task("B", json!({"batch": batch, "input": input, "output": output})),
        ),
        ("", task("C", json!({"batch": batch, "interactive": true}))),
    ] {
        assert_eq!(listener.post(headers, &task), 200);
    }
    listener.judge.until("interactive");
    assert_eq!(listener.judge.exit_code(), Some(0));
    assert!(
        place
            .read("problems/a-sum/problem.toml")
            .contains("time_limit = \"1500ms\"\nmemory_limit = \"64MiB\"")
    );
    assert_verdict(&place.solve("a_sum.sh", "read a b; echo $((a + b))", ""), "AC");
    assert_verdict(&place.solve("b.sh", "read a b < b.in; echo $((a + b)) > b.out", ""), "AC");
    assert_eq!(names(&place, "problems/c"), ["dialogue-1.md", "problem.toml"]);
}

#[test]
fn names_are_safe_and_nothing_is_overwritten() {
    needs!("unix");
    let place = Place::new();
    let listener = Listener::start(place.file("mine/notes", ""), "");
    let file = json!({"input": {"type": "file", "fileName": "../x"}, "timeLimit": -1});
    for task in
        [task("../../Up", file), task("..", json!({})), task("Mine", json!({})), task("Сумма\n\0", json!({}))]
    {
        assert_eq!(listener.post("", &task), 200);
    }
    place.file("mine-2/tests/sample/1.out", "edited");
    assert_eq!(listener.post("", &task("Mine", json!({}))), 200);
    assert_eq!(listener.post("", &task("Mine", json!({"url": "https://example.org/b"}))), 200);
    assert_eq!(names(&place, ""), ["mine", "mine-2", "mine-3", "problem", "up", "сумма"]);
    assert_eq!(place.read("mine-2/tests/sample/1.out"), "edited");
    assert_verdict(&place.solve("up.sh", "read a b; echo $((a + b))", ""), "AC");
    assert_eq!(listener.judge.interrupt(), Some(130));
}

#[test]
fn pages_and_faulty_requests_are_refused() {
    let place = Place::new();
    let listener = Listener::start(&place, "");
    let stalled = listener.open("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\n{");
    for header in
        ["Origin: https://example.org", "origin: null", "Origin: http://localhost", "Host: example.org"]
    {
        assert_eq!(listener.post(&format!("{header}\r\n"), &task("A", json!({}))), 403, "{header}");
    }
    assert_eq!(listener.post("", &json!({"name": "A"})), 400);
    for (request, refusal) in [
        ("GET / HTTP/1.1\r\n\r\n", 405),
        ("POST / HTTP/1.1\r\n\r\n", 411),
        ("POST / HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", 413),
        (&format!("POST /{}", "a".repeat(20_000)), 400),
    ] {
        assert_eq!(status(listener.open(request)), refusal);
    }
    assert!(names(&place, "").is_empty());
    assert_eq!(listener.post("", &task("A", json!({}))), 200);
    assert_eq!(status(stalled), 408);
    place.judge(&format!("listen --port {}", listener.port)).exits(2).says("--port");
}

#[test]
fn a_template_starts_a_solution_and_a_letter_finds_its_problem() {
    needs!("unix");
    let place = Place::new();
    let sum = "read a b; echo $((a + b))";
    let listener = Listener::start(place.file("../start.sh", sum), "--template ../start.sh");
    assert_eq!(listener.post("", &task("A. Sum", json!({}))), 200);
    assert_eq!(listener.post("", &task("B. Other", json!({"tests": [{"input": "", "output": "x"}]}))), 200);
    place.file("a.sh", sum).judge("run a.sh a-sum/solution.sh").exits(0);
    place.file("a-sum/solution.sh", "mine");
    assert_eq!(listener.post("", &task("A. Sum", json!({}))), 200);
    assert_eq!(place.read("a-sum/solution.sh"), "mine");
    place.judge("listen --port 0 --template absent.cpp").exits(2).says("absent.cpp");
}
