//! As much of HTTP as the extension needs: one POST for each connection, from this machine only.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Task;
use crate::support::Cancel;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::units::Size;

const HEAD_BYTES: usize = 16 << 10;
const BODY: Size = Size::mib(16);
/// For a whole request, however it trickles in.
const PATIENCE: Duration = Duration::from_secs(5);
const CONNECTIONS: usize = 32;
const TICK: Duration = Duration::from_millis(20);
const EXTENSIONS: [&str; 3] = ["chrome-extension://", "moz-extension://", "safari-web-extension://"];

pub struct Server {
    listener: TcpListener,
    pub port: u16,
}

/// An HTTP status, and its cause.
type Refusal = (&'static str, String);

impl Server {
    /// Port 0 takes any that is free.
    pub fn bind(port: u16) -> Result<Self> {
        let bind = || -> io::Result<Self> {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            Ok(Self { port: listener.local_addr()?.port(), listener })
        };
        bind().map_err(|error| {
            Diagnostic::new(format!("cannot listen on port {port}: {error}")).help(
                "the extension also sends to 1327, 4244, 6174, 10042, 10045 and 27121: try one with --port",
            )
        })
    }

    /// Hands over each task, or the reason why a request was refused. `take` tells whether it took the task.
    pub fn serve(&self, cancel: &Cancel, take: &(dyn Fn(Result<Task>) -> bool + Sync)) {
        let open = &AtomicUsize::new(0);
        std::thread::scope(|scope| {
            while !cancel.is_cancelled() {
                match (open.load(Relaxed) < CONNECTIONS).then(|| self.listener.accept()) {
                    Some(Ok((stream, _))) => {
                        open.fetch_add(1, Relaxed);
                        let work = move || {
                            answer(Connection { stream, cancel, deadline: Instant::now() + PATIENCE }, take);
                            open.fetch_sub(1, Relaxed);
                        };
                        if std::thread::Builder::new().spawn_scoped(scope, work).is_err() {
                            open.fetch_sub(1, Relaxed);
                        }
                    }
                    _ => std::thread::sleep(TICK),
                }
            }
        });
    }
}

fn answer(mut connection: Connection, take: &dyn Fn(Result<Task>) -> bool) {
    let parse = |body: Vec<u8>| Task::parse(&body).map_err(|error| ("400 Bad Request", error.message));
    let status = match connection.body().transpose().map(|body| body.and_then(parse)) {
        None => return,
        Some(Ok(task)) => ["500 Internal Server Error", "200 OK"][usize::from(take(Ok(task)))],
        Some(Err((status, cause))) => {
            take(Err(Diagnostic::new(format!("refused a request: {cause}"))));
            status
        }
    };
    let reply = format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
    let _ = connection
        .stream
        .write_all(reply.as_bytes())
        .and_then(|()| connection.stream.shutdown(Shutdown::Write));
    // Closing with data unread would reset the connection, and lose the reply.
    while connection.read_more(&mut Vec::new()).is_ok() {}
}

struct Connection<'a> {
    stream: TcpStream,
    cancel: &'a Cancel,
    deadline: Instant,
}

impl Connection<'_> {
    /// None if nothing at all was sent: browsers open connections in case they need them.
    fn body(&mut self) -> Result<Option<Vec<u8>>, Refusal> {
        let mut bytes = Vec::new();
        if self.read_more(&mut bytes).is_err() {
            return Ok(None);
        }
        let (start, length) = loop {
            let mut headers = [httparse::EMPTY_HEADER; 64];
            let mut request = httparse::Request::new(&mut headers);
            match request.parse(&bytes) {
                Ok(httparse::Status::Complete(start)) => break (start, admit(&request)?),
                Ok(httparse::Status::Partial) if bytes.len() <= HEAD_BYTES => self.read_more(&mut bytes)?,
                _ => return Err(("400 Bad Request", "it is not HTTP, or its head is too long".into())),
            }
        };
        while bytes.len() < start + length {
            self.read_more(&mut bytes)?;
        }
        Ok(Some(bytes[start..start + length].to_vec()))
    }

    fn read_more(&mut self, bytes: &mut Vec<u8>) -> Result<(), Refusal> {
        let mut buffer = [0; HEAD_BYTES];
        while Instant::now() < self.deadline && !self.cancel.is_cancelled() {
            match self.stream.set_read_timeout(Some(TICK)).and_then(|()| self.stream.read(&mut buffer)) {
                Ok(count @ 1..) => {
                    bytes.extend(&buffer[..count]);
                    return Ok(());
                }
                Err(error)
                    if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                _ => return Err(("400 Bad Request", "it was cut short".into())),
            }
        }
        Err(("408 Request Timeout", format!("it took over {PATIENCE:?}")))
    }
}

/// Gives the length of the body of a request that may be read.
///
/// Any web page can post to this port, but its browser says so in `Origin`. A page that has had its own name
/// resolve to this machine shows in `Host` too.
fn admit(request: &httparse::Request) -> Result<usize, Refusal> {
    let values = |name: &'static str| {
        let headers = request.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
        headers.map(|header| String::from_utf8_lossy(header.value).trim().to_lowercase())
    };
    let is_local = |host: &String| matches!(host.split(':').next(), Some("localhost" | "127.0.0.1"));
    let page = values("origin").find(|origin| !EXTENSIONS.iter().any(|it| origin.starts_with(it)));
    if let Some(page) = page.or_else(|| values("host").find(|host| !is_local(host))) {
        return Err(("403 Forbidden", format!("it comes from a web page, {page:.80}")));
    } else if request.method != Some("POST") {
        return Err(("405 Method Not Allowed", "it is not a POST".into()));
    }
    match values("content-length").next().and_then(|length| length.parse::<u64>().ok()) {
        None => Err(("411 Length Required", "it does not give its length".into())),
        Some(length) if length > BODY.0 => {
            Err(("413 Content Too Large", format!("it is larger than {BODY}")))
        }
        Some(length) => Ok(length as usize),
    }
}
