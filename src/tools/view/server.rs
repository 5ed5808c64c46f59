//! Listens on this machine alone, and answers only the page that knows the secret in its address.

use std::net::{Ipv4Addr, TcpListener, TcpStream};

use super::Invocation;
use super::http::{PageRequest, Reply};
use super::routes::PageRoutes;
use crate::{Error, Result};

/// The page loads nothing from elsewhere, and runs no script that a name or a comment might hold.
const HEADERS: [&str; 4] = [
    "Content-Security-Policy: default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Referrer-Policy: same-origin",
    "X-Content-Type-Options: nosniff",
    "Cache-Control: no-store",
];

pub struct Server {
    listener: TcpListener,
    port: u16,
    secret: String,
    routes: PageRoutes,
}

impl Server {
    /// Port 0 is any that is free.
    pub fn bind(port: u16, invocation: Invocation) -> Result<Self> {
        let failed = |cause| Error::new(format!("cannot listen on port {port}: {cause}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret)
            .map_err(|cause| Error::new(format!("cannot make a secret: {cause}")))?;
        Ok(Self {
            port: listener.local_addr().map_err(failed)?.port(),
            listener,
            secret: format!("{:032x}", u128::from_le_bytes(secret)),
            routes: PageRoutes::new(invocation),
        })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    /// Runs until the program is stopped.
    pub fn serve(&self) {
        std::thread::scope(|scope| {
            for stream in self.listener.incoming().flatten() {
                // A thread for each, since one waits for changes and a later picture stops an earlier one.
                // A page that has gone away needs no answer, so a failure is no matter.
                let _ =
                    std::thread::Builder::new().spawn_scoped(scope, move || self.answer(&stream));
            }
        });
    }

    fn answer(&self, stream: &TcpStream) -> std::io::Result<()> {
        let request = PageRequest::read(stream)?;
        let reply = match (self.admitted(&request), request.method.as_str()) {
            (None, _) => Reply::refusal(403, "open the address that `rumple view` printed"),
            (Some(name), "GET") => self.routes.get(name),
            (Some(name), "POST") => self.routes.post(name, &request.body),
            _ => Reply::refusal(405, "the request is not understood"),
        };
        reply.send(&HEADERS, stream)
    }

    /// What is asked for, if the request may ask. Another site can point its own name at this machine, but its
    /// requests then carry that name as their host.
    fn admitted<'a>(&self, request: &'a PageRequest) -> Option<&'a str> {
        let is_own = |host: &str| is_own_host(host, self.port);
        let is_own_origin = |origin: &str| origin.strip_prefix("http://").is_some_and(is_own);
        let is_from_the_page = request.header("Host").is_some_and(is_own)
            && request.header("Origin").is_none_or(is_own_origin);
        let path = request.path.split('?').next()?;
        let (secret, name) = path.strip_prefix('/')?.split_once('/')?;
        (is_from_the_page && self.is_secret(secret)).then_some(name)
    }

    /// It takes as long however much of a guess is right.
    fn is_secret(&self, guess: &str) -> bool {
        let differences = guess
            .bytes()
            .zip(self.secret.bytes())
            .fold(0, |all, (a, b)| all | (a ^ b));
        guess.len() == self.secret.len() && differences == 0
    }
}

/// A browser leaves out port 80.
fn is_own_host(host: &str, port: u16) -> bool {
    let (name, given) = host.split_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].contains(&name) && given == port.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_with_no_port_is_at_port_80() {
        assert!(is_own_host("127.0.0.1", 80) && is_own_host("localhost:80", 80));
        assert!(!is_own_host("127.0.0.1", 8000) && !is_own_host("other.test", 80));
    }
}
