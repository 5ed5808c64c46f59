//! Listens on this machine alone, and answers only the page that knows the secret in its address.

use std::io::Read;
use std::net::Ipv4Addr;

use tiny_http::{Header, Method, Request, Response};

use super::Invocation;
use super::model::Reader;
use super::routes::{Reply, Routes};
use crate::{Error, Result};

const MOST_REQUEST_BYTES: u64 = 1 << 20;
/// The page loads nothing from elsewhere, and runs no script that a name or a comment might hold.
const HEADERS: [(&str, &str); 4] = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

pub struct Server {
    http: tiny_http::Server,
    port: u16,
    secret: String,
    routes: Routes,
}

impl Server {
    /// Port 0 is any that is free.
    pub fn bind(port: u16, invocation: Invocation, read: Reader) -> Result<Self> {
        let http = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|cause| Error::new(format!("cannot listen on port {port}: {cause}")))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|cause| Error::new(format!("cannot make a secret: {cause}")))?;
        Ok(Self {
            port: http
                .server_addr()
                .to_ip()
                .map_or(port, |address| address.port()),
            http,
            secret: format!("{:032x}", u128::from_le_bytes(secret)),
            routes: Routes::new(invocation, read),
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Runs until the program is stopped.
    pub fn serve(&self) {
        std::thread::scope(|scope| {
            for request in self.http.incoming_requests() {
                match self.admitted(&request) {
                    // A thread for each, since one waits for changes and a later picture stops an earlier one.
                    Some(name) => {
                        _ = std::thread::Builder::new()
                            .spawn_scoped(scope, move || self.answer(request, &name))
                    }
                    None => send(
                        request,
                        Reply::refusal(403, "open the address that `rumple view` printed"),
                    ),
                }
            }
        });
    }

    /// What is asked for, if the request may ask. Another site can point its own name at this machine, but its
    /// requests then carry that name as their host.
    fn admitted(&self, request: &Request) -> Option<String> {
        let header = |name| {
            request
                .headers()
                .iter()
                .find(|header| header.field.equiv(name))
                .map(|header| header.value.as_str())
        };
        let is_own = |host: &str| {
            ["127.0.0.1", "localhost"]
                .iter()
                .any(|name| host == format!("{name}:{}", self.port))
        };
        let is_from_the_page = header("Origin")
            .is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_own));
        let (secret, name) = request.url().strip_prefix('/')?.split_once('/')?;
        (header("Host").is_some_and(is_own) && is_from_the_page && self.is_secret(secret))
            .then(|| name.to_owned())
    }

    /// It takes as long however much of a guess is right.
    fn is_secret(&self, guess: &str) -> bool {
        let differences = guess
            .bytes()
            .zip(self.secret.bytes())
            .fold(0, |all, (a, b)| all | (a ^ b));
        guess.len() == self.secret.len() && differences == 0
    }

    fn answer(&self, mut request: Request, name: &str) {
        let mut body = Vec::new();
        let read = request
            .as_reader()
            .take(MOST_REQUEST_BYTES)
            .read_to_end(&mut body);
        let reply = match request.method() {
            Method::Get => self.routes.get(name),
            Method::Post if read.is_ok() => self.routes.post(name, &body),
            _ => Reply::refusal(400, "the request is not understood"),
        };
        send(request, reply);
    }
}

/// A page that has gone away needs no answer, so a failure is no matter.
fn send(request: Request, Reply { status, kind, body }: Reply) {
    let mut response = Response::from_data(body)
        .with_status_code(status)
        .with_chunked_threshold(usize::MAX);
    for (name, value) in HEADERS.into_iter().chain([("Content-Type", kind)]) {
        Header::from_bytes(name, value)
            .into_iter()
            .for_each(|header| response.add_header(header));
    }
    let _ = request.respond(response);
}
