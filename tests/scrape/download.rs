//! Against a server on loopback, which also stands in for a proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::{fails, ptxgen, succeeds};

const PAGE_PATH: &str = "/archive/13.1.0/parallel-thread-execution/index.html";

struct Server {
    url: String,
    /// What each request asked for.
    asked: Arc<Mutex<Vec<String>>>,
}

/// Gives each answer to one connection, and then closes its port. An empty answer stalls.
fn serve(answers: Vec<String>) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = Server {
        url: format!("http://{}", listener.local_addr().unwrap()),
        asked: Arc::default(),
    };
    let asked = server.asked.clone();
    std::thread::spawn(move || {
        let mut stalled = Vec::new();
        for answer in answers {
            let (mut stream, _) = listener.accept().unwrap();
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            asked
                .lock()
                .unwrap()
                .push(head[0].split(' ').nth(1).unwrap().to_owned());
            stream.write_all(answer.as_bytes()).unwrap();
            if answer.is_empty() {
                stalled.push(stream);
            }
        }
    });
    server
}

fn answer(status: &str, headers: &str, body: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn manual(version: &str) -> String {
    answer("200 OK", "", &page(version, STIR))
}

fn scrape(folder: &TempDir, version: &str, server: &Server) -> Command {
    let mut command = ptxgen(folder.path());
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command
        .env("PTXGEN_CACHE", folder.path().join("cache"))
        .env("PTXGEN_DOCS_URL", &server.url);
    command.args(["scrape", "--isa", version]);
    command
}

#[test]
fn a_page_is_fetched_once_and_then_comes_from_the_cache() {
    let (folder, server) = (tempdir().unwrap(), serve(vec![manual("9.1"); 3]));
    succeeds(&mut scrape(&folder, "9.1", &server));
    succeeds(&mut scrape(&folder, "9.1", &server));
    assert_eq!(*server.asked.lock().unwrap(), [PAGE_PATH]);
    succeeds(scrape(&folder, "9.1", &server).arg("--refresh"));
    for cached in std::fs::read_dir(folder.path().join("cache/manuals")).unwrap() {
        std::fs::write(cached.unwrap().path(), "damaged").unwrap();
    }
    succeeds(&mut scrape(&folder, "9.1", &server));
    assert_eq!(server.asked.lock().unwrap().len(), 3);
}

#[test]
fn passing_faults_are_tried_again() {
    let cut = manual("9.1")[..500].to_owned();
    let busy = answer("429 Too Many Requests", "Retry-After: 0\r\n", "");
    let moved = answer("302 Found", "Location: /moved\r\n", "");
    for faults in [
        vec![answer("500 Oops", "", ""), busy, cut],
        vec![String::new()],
        vec![moved],
    ] {
        let count = faults.len() + 1;
        let server = serve([faults, vec![manual("9.1")]].concat());
        succeeds(scrape(&tempdir().unwrap(), "9.1", &server).args(["--timeout", "5"]));
        assert_eq!(server.asked.lock().unwrap().len(), count);
    }
}

#[test]
fn the_next_address_is_tried_when_one_has_another_version() {
    let server = serve(vec![manual("9.9"), manual("9.8")]);
    succeeds(&mut scrape(&tempdir().unwrap(), "9.8", &server));
    let expected = [
        "/parallel-thread-execution/index.html",
        "/archive/13.8.0/parallel-thread-execution/index.html",
    ];
    assert_eq!(*server.asked.lock().unwrap(), expected);
}

#[test]
fn a_failed_download_says_how_to_use_a_saved_page() {
    for (status, tries) in [("404 Not Found", 1), ("503 Service Unavailable", 4)] {
        let (folder, server) = (tempdir().unwrap(), serve(vec![answer(status, "", ""); 5]));
        let error = fails(&mut scrape(&folder, "9.1", &server));
        assert!(
            error.contains(status) && error.contains(PAGE_PATH) && error.contains("--from FILE"),
            "{error}"
        );
        assert_eq!(server.asked.lock().unwrap().len(), tries);
        assert!(!folder.path().join("ptxgen.db").exists());
    }
}

#[test]
fn a_proxy_is_asked_for_the_address_in_from() {
    let (origin, proxy) = (
        serve(vec![answer("404 Not Found", "", "")]),
        serve(vec![manual("9.1")]),
    );
    let url = format!("{}/saved.html", origin.url);
    succeeds(
        scrape(&tempdir().unwrap(), "9.1", &origin)
            .args(["--from", &url])
            .env("HTTP_PROXY", &proxy.url),
    );
    assert_eq!(*proxy.asked.lock().unwrap(), [url]);
    assert!(origin.asked.lock().unwrap().is_empty());
}
