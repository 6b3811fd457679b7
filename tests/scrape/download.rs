//! Against a server on loopback, which also stands in for a proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::{Arc, Mutex};

use tempfile::{TempDir, tempdir};

use crate::page::{STIR, page};
use crate::support::{fails, files_in, ptxgen, succeeds};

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
    assert_eq!(archives_asked(&server), ["current", "13.8.9"]);
}

/// The release in each address that was asked for.
fn archives_asked(server: &Server) -> Vec<String> {
    let archive = |path: &String| match path.strip_prefix("/archive/") {
        Some(rest) => rest.split('/').next().unwrap().to_owned(),
        None => "current".to_owned(),
    };
    server.asked.lock().unwrap().iter().map(archive).collect()
}

fn not_found(count: usize) -> Vec<String> {
    vec![answer("404 Not Found", "", ""); count]
}

fn patches(toolkit: &str) -> Vec<String> {
    let numbered = (0..10).rev().map(|patch| format!("{toolkit}.{patch}"));
    numbered.chain([toolkit.to_owned()]).collect()
}

#[test]
fn the_patch_releases_of_each_toolkit_in_the_history_are_tried_newest_first() {
    let current = || vec!["current".to_owned()];
    for (version, expected) in [
        ("9.5", [current(), patches("13.5")].concat()),
        ("8.6", [patches("12.7"), current()].concat()),
        (
            "8.5",
            [patches("12.6"), patches("12.5"), current()].concat(),
        ),
        ("6.5", [patches("10.2"), current()].concat()),
    ] {
        let server = serve(not_found(30));
        fails(&mut scrape(&tempdir().unwrap(), version, &server));
        assert_eq!(archives_asked(&server), expected);
    }
    let (folder, server) = (
        tempdir().unwrap(),
        serve([not_found(3), vec![manual("9.3")]].concat()),
    );
    succeeds(&mut scrape(&folder, "9.3", &server));
    succeeds(&mut scrape(&folder, "9.3", &server));
    assert_eq!(
        archives_asked(&server),
        ["13.3.0", "13.3.9", "13.3.8", "13.3.7"]
    );
}

#[test]
fn the_history_in_the_current_page_names_a_toolkit_that_the_program_does_not_know() {
    let row = "<tr><td>PTX ISA 10.0</td><td>CUDA 14.2</td><td></td></tr></table>";
    let current = answer("200 OK", "", &page("10.1", STIR).replace("</table>", row));
    let server = serve([vec![current], not_found(1), vec![manual("10.0")]].concat());
    succeeds(&mut scrape(&tempdir().unwrap(), "10.0", &server));
    assert_eq!(archives_asked(&server), ["current", "14.2.9", "14.2.8"]);
}

#[test]
fn a_password_or_a_token_goes_to_the_server_and_nowhere_else() {
    let endless = vec![answer("302 Found", "Location: /again?token=s3cret\r\n", ""); 20];
    for (answers, flag, runs, works) in [
        (vec![manual("9.1")], "--from", 1, true),
        (vec![manual("9.1")], "--docs-url", 2, true),
        (
            vec![answer(
                "200 OK",
                "",
                &page("9.1", STIR).replace("CUDA Release", ""),
            )],
            "--from",
            1,
            false,
        ),
        (not_found(1), "--from", 1, false),
        (not_found(20), "--docs-url", 1, false),
        (endless, "--from", 1, false),
    ] {
        let (folder, server) = (tempdir().unwrap(), serve(answers));
        let secret = server.url.replace("//", "//user:s3cret@") + "/page?token=s3cret";
        let mut seen = Vec::new();
        for _ in 0..runs {
            let output = scrape(&folder, "9.1", &server)
                .args([flag, &secret])
                .output()
                .unwrap();
            assert_eq!(output.status.success(), works, "{output:?}");
            seen.extend([output.stdout, output.stderr]);
        }
        seen.extend(files_in(folder.path()).into_values());
        let seen = String::from_utf8_lossy(&seen.concat()).into_owned();
        assert!(seen.contains(&format!("{}/page", server.url)) && !seen.contains("s3cret"));
        assert!(server.asked.lock().unwrap()[0].ends_with("?token=s3cret"));
    }
}

#[test]
fn a_failed_download_says_how_to_use_a_saved_page() {
    for (status, tries) in [("404 Not Found", 12), ("503 Service Unavailable", 4)] {
        let (folder, server) = (tempdir().unwrap(), serve(vec![answer(status, "", ""); 20]));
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
