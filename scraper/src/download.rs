//! Fetches a page over HTTP, with retries and a cache. Proxies come from the usual variables.
//!
//! An address may hold a password or a token. Only the request has it whole: events, errors, results
//! and the cache have its [`public_origin`].

use std::collections::VecDeque;
use std::error::Error;
use std::fmt;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use ptxgen_isa_model::{Release, Version, public_origin};
use reqwest::{Client, StatusCode, header};

use crate::limits::MAX_PAGE_BYTES;
use crate::{PageError, address, history, page, text};

const TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A server that trickles is given up on after this many timeouts in all.
const TIMEOUTS_PER_TRY: u32 = 20;

pub struct Downloader<'a> {
    /// The folder that keeps whole manuals. One that cannot be written is passed over.
    pub cache: Option<PathBuf>,
    /// Whether to fetch even a page that the cache has.
    pub refresh: bool,
    /// The longest wait for a connection, or for more of the page.
    pub timeout: Duration,
    pub report: &'a dyn Fn(Event<'_>),
}

#[derive(Debug)]
pub enum Event<'a> {
    Cached {
        url: &'a str,
    },
    Received {
        bytes: u64,
        total: Option<u64>,
    },
    Retrying {
        failure: &'a Failure,
        pause: Duration,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the server answered {status}")]
    Status {
        status: StatusCode,
        retry_after: Option<Duration>,
    },
    #[error("{}", causes(.0))]
    Network(reqwest::Error),
    /// The page is the manual of another version, whose release history may lead to the right one.
    #[error("{}", PageError::OtherVersion { found: *found, wanted: *wanted })]
    OtherManual {
        found: Version,
        wanted: Version,
        history: Vec<Release>,
    },
    #[error(transparent)]
    Page(#[from] PageError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What went wrong at each address.
#[derive(Debug, thiserror::Error)]
pub struct DownloadError(pub Vec<(String, Failure)>);

/// A line for each run of addresses that failed alike.
impl fmt::Display for DownloadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.0.chunk_by(|a, b| a.1.to_string() == b.1.to_string());
        let lines = runs.map(|run| {
            let (url, failure) = &run[0];
            match run.len() - 1 {
                0 => format!("{url}: {failure}"),
                more => format!("{url} and {more} more: {failure}"),
            }
        });
        write!(f, "{}", lines.format("\n"))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        Self::Network(error.without_url())
    }
}

impl Failure {
    fn is_passing(&self) -> bool {
        match self {
            Self::Status { status, .. } => {
                status.is_server_error()
                    || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(status)
            }
            Self::Network(error) => !error.is_builder() && !error.is_redirect(),
            Self::Page(error) => matches!(error, PageError::CutShort),
            Self::OtherManual { .. } | Self::Io(_) => false,
        }
    }
}

fn causes(error: &reqwest::Error) -> String {
    let chain = std::iter::successors(error.source(), |&cause| cause.source());
    if error.is_timeout() {
        "the server timed out".to_owned()
    } else {
        chain.last().unwrap_or(error).to_string()
    }
}

fn decode(bytes: &[u8], wanted: Version) -> Result<String, Failure> {
    match text::decode(bytes, wanted) {
        Err(PageError::OtherVersion { found, .. }) => {
            let other = text::decode(bytes, found).ok();
            let history = other.and_then(|text| history::history(&page::sections(&text)));
            Err(Failure::OtherManual {
                found,
                wanted,
                history: history.map(|it| it.releases).unwrap_or_default(),
            })
        }
        decoded => Ok(decoded?),
    }
}

impl Downloader<'_> {
    /// The whole manual of `version` at `url`: its public address, and its text. It is not cached,
    /// since an address that a user names may serve another page tomorrow.
    pub fn fetch(&self, url: &str, version: Version) -> Result<(String, String), DownloadError> {
        match self.with_retries(url, version) {
            Ok(page) => Ok((public_origin(url), page)),
            Err(failure) => Err(DownloadError(vec![(public_origin(url), failure)])),
        }
    }

    /// The whole manual of `version` from the cache, or from the first address under `site` that has it.
    ///
    /// `history` says which toolkits' archives to try. The history in a newer manual that the site
    /// serves adds to it.
    pub fn find(
        &self,
        site: &str,
        version: Version,
        history: &[Release],
    ) -> Result<(String, String), DownloadError> {
        let mut urls = VecDeque::from(address::published(site, version, history));
        if let Some(found) = self.cached(urls.make_contiguous(), version) {
            return Ok(found);
        }
        let (mut tried, mut failures) = (Vec::new(), Vec::new());
        while let Some(url) = urls.pop_front() {
            if tried.contains(&url) {
                continue;
            }
            let failure = match self.with_retries(&url, version) {
                Ok(page) => {
                    self.keep(&url, &page);
                    return Ok((public_origin(&url), page));
                }
                Err(failure) => failure,
            };
            match &failure {
                Failure::OtherManual { found, history, .. } if *found > version => {
                    let named = address::published(site, version, history);
                    if let Some(found) = self.cached(&named, version) {
                        return Ok(found);
                    }
                    urls = named.into_iter().chain(urls).collect();
                }
                // A site that is down would fail at every other address too, and slowly.
                Failure::Status { .. } | Failure::Network(_) if failure.is_passing() => {
                    urls.clear()
                }
                _ => {}
            }
            failures.push((public_origin(&url), failure));
            tried.push(url);
        }
        Err(DownloadError(failures))
    }

    fn cached(&self, urls: &[String], version: Version) -> Option<(String, String)> {
        if self.refresh {
            return None;
        }
        let (url, page) = urls.iter().find_map(|url| {
            let bytes = std::fs::read(self.cache_file(url)?).ok()?;
            Some((public_origin(url), text::decode(&bytes, version).ok()?))
        })?;
        (self.report)(Event::Cached { url: &url });
        Some((url, page))
    }

    fn with_retries(&self, url: &str, version: Version) -> Result<String, Failure> {
        // It fails only when a provider is in place already.
        #[allow(
            deprecated,
            reason = "ring has no post-quantum ciphers, but needs no CMake; the page is public"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let client = Client::builder()
            .user_agent(concat!("ptxgen/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(self.timeout)
            .read_timeout(self.timeout)
            .timeout(self.timeout.saturating_mul(TIMEOUTS_PER_TRY))
            .build()?;
        let attempt = || decode(&runtime.block_on(self.get(&client, url))?, version);
        for retry in 0..TRIES - 1 {
            let failure = match attempt() {
                Err(failure) if failure.is_passing() => failure,
                settled => return settled,
            };
            let asked = if let Failure::Status { retry_after, .. } = failure {
                retry_after
            } else {
                None
            };
            let pause = asked
                .unwrap_or(FIRST_PAUSE * 2u32.pow(retry))
                .min(LONGEST_PAUSE);
            (self.report)(Event::Retrying {
                failure: &failure,
                pause,
            });
            std::thread::sleep(pause);
        }
        attempt()
    }

    async fn get(&self, client: &Client, url: &str) -> Result<Vec<u8>, Failure> {
        let mut response = client.get(url).send().await?;
        if !response.status().is_success() {
            let seconds = response
                .headers()
                .get(header::RETRY_AFTER)
                .and_then(|value| value.to_str().ok()?.parse().ok());
            return Err(Failure::Status {
                status: response.status(),
                retry_after: seconds.map(Duration::from_secs),
            });
        }
        let total = response.content_length();
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_PAGE_BYTES {
                return Err(PageError::TooLarge.into());
            }
            (self.report)(Event::Received {
                bytes: body.len() as u64,
                total,
            });
        }
        Ok(body)
    }

    fn cache_file(&self, url: &str) -> Option<PathBuf> {
        let name = ptxgen_isa_model::short_digest(public_origin(url), 12);
        Some(self.cache.as_ref()?.join(format!("{name}.html")))
    }

    /// The cache only saves time, so a failure to fill it is no error.
    fn keep(&self, url: &str, page: &str) -> Option<()> {
        let path = self.cache_file(url)?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        let staged = ptxgen_files::Staged::new(&path, page.as_bytes()).ok()?;
        staged.replace().ok()
    }
}
