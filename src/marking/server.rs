//! Serves a desk to a browser on this machine.
//!
//! Any program and any web page can reach a local port. So every address starts with a secret, and the `Host` must be
//! a local one, which it is not for a page that has had its own name resolve to this machine. No address names a file.

use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use oxhttp::Server;
use oxhttp::model::header::{HOST, ORIGIN};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use percent_encoding::percent_decode_str;

use super::Desk;
use crate::grading::Edit;
use crate::report::class::page;
use crate::support::diagnostic::{Diagnostic, Result, catch_panic};
use crate::support::units::Size;

const MOST_BODY: Size = Size::mib(8);
const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];
const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";

/// Serves on threads of its own until the process ends, and gives the page's address. Port 0 takes any that is free.
pub fn serve(desk: Arc<Desk>, port: u16) -> Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random)
        .map_err(|error| Diagnostic::new(format!("cannot make a secret: {error}")))?;
    let secret = format!("{:032x}", u128::from_le_bytes(random));
    let start = || -> io::Result<String> {
        // The server does not tell which port it was given, so a free one is found first.
        let place = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
        let address = format!("http://{place}/{secret}/");
        Server::new(move |request| answer(request, &desk, &secret)).bind(place).spawn()?;
        Ok(address)
    };
    start().map_err(|error| {
        Diagnostic::new(format!("cannot listen on port {port}: {error}"))
            .help("leave out --port to take any free one")
    })
}

fn answer(request: &mut Request<Body>, desk: &Desk, secret: &str) -> Response<Body> {
    let Some(route) = admitted(request, secret) else {
        return reply(
            StatusCode::FORBIDDEN,
            TEXT,
            "Open the whole address that `judge mark` has printed.".into(),
        );
    };
    match catch_panic(|| follow(&route, request, desk)).flatten() {
        Ok(response) => response,
        Err(error) => reply(StatusCode::CONFLICT, TEXT, page::explained(&error)),
    }
}

/// The path after the secret, if the request may be answered.
fn admitted(request: &Request<Body>, secret: &str) -> Option<String> {
    let host = request.headers().get(HOST)?.to_str().ok()?;
    // A tunnel may bring the page to another port.
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let is_local = ["127.0.0.1", "localhost", "[::1]"].contains(&name);
    let is_own_page = request.headers().get(ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"));
    let (given, route) = request.uri().path().strip_prefix('/')?.split_once('/')?;
    // Digests are compared in constant time.
    let has_secret = blake3::hash(given.as_bytes()) == blake3::hash(secret.as_bytes());
    (is_local && is_own_page && has_secret).then(|| route.to_owned())
}

fn follow(route: &str, request: &mut Request<Body>, desk: &Desk) -> Result<Response<Body>> {
    let found = match (request.method(), route) {
        (&Method::GET, "") => Some((HTML, page::for_marking(&desk.title()))),
        (&Method::GET, "class") => Some((JSON, desk.class()?)),
        (&Method::GET, "status") => Some((JSON, page::json(&desk.status()))),
        (&Method::GET, "work") => {
            let id = percent_decode_str(request.uri().query().unwrap_or_default()).decode_utf8_lossy();
            desk.work(&id).map(|work| (JSON, work))
        }
        (&Method::POST, "edits") => {
            let body = io::BufReader::new(request.body_mut().take(MOST_BODY.0));
            let edits: Vec<Edit> = serde_json::from_reader(body).map_err(|error| {
                Diagnostic::new(format!("the change is too large, or cannot be read: {error}"))
            })?;
            desk.edit(&edits)?;
            Some((JSON, desk.class()?))
        }
        _ => None,
    };
    Ok(match found {
        Some((kind, body)) => reply(StatusCode::OK, kind, body),
        None => reply(StatusCode::NOT_FOUND, TEXT, "There is no such page or student.".into()),
    })
}

fn reply(status: StatusCode, kind: &str, body: String) -> Response<Body> {
    let mut response = Response::builder().status(status).header("content-type", kind);
    for (name, value) in HEADERS {
        response = response.header(name, value);
    }
    response.body(body.into()).expect("the headers are valid")
}
