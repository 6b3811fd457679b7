//! Fetches a page over HTTP, with retries and a cache. Proxies come from the usual variables.

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use itertools::Itertools;
use ptxgen_isa_model::Version;
use reqwest::{Client, StatusCode, header};

use crate::PageError;
use crate::text::{self, MAX_PAGE_BYTES};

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
        url: &'a str,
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
    Network(#[from] reqwest::Error),
    #[error(transparent)]
    Page(#[from] PageError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What went wrong at each address.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(|(url, failure)| format!("{url}: {failure}")).join("\n"))]
pub struct DownloadError(pub Vec<(String, Failure)>);

impl Failure {
    fn is_passing(&self) -> bool {
        match self {
            Self::Status { status, .. } => {
                status.is_server_error()
                    || [StatusCode::TOO_MANY_REQUESTS, StatusCode::REQUEST_TIMEOUT].contains(status)
            }
            Self::Network(error) => !error.is_builder() && !error.is_redirect(),
            Self::Page(error) => matches!(error, PageError::CutShort),
            Self::Io(_) => false,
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

impl Downloader<'_> {
    /// The first of `urls` that serves the whole manual of `version`, and its text.
    pub fn fetch(
        &self,
        urls: &[String],
        version: Version,
    ) -> Result<(String, String), DownloadError> {
        let cached = urls.iter().filter(|_| !self.refresh).find_map(|url| {
            let bytes = std::fs::read(self.cache_file(url)?).ok()?;
            Some((url.clone(), text::decode(&bytes, version).ok()?))
        });
        if let Some((url, page)) = cached {
            (self.report)(Event::Cached { url: &url });
            return Ok((url, page));
        }
        let mut failures = Vec::new();
        for url in urls {
            match self.with_retries(url, version) {
                Ok(page) => {
                    self.keep(url, &page);
                    return Ok((url.clone(), page));
                }
                Err(failure) => failures.push((url.clone(), failure)),
            }
        }
        Err(DownloadError(failures))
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
        let attempt = || {
            Ok::<_, Failure>(text::decode(
                &runtime.block_on(self.get(&client, url))?,
                version,
            )?)
        };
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
                url,
                bytes: body.len() as u64,
                total,
            });
        }
        Ok(body)
    }

    fn cache_file(&self, url: &str) -> Option<PathBuf> {
        let name = ptxgen_isa_model::short_digest(url, 12);
        Some(self.cache.as_ref()?.join(format!("{name}.html")))
    }

    /// The cache only saves time, so a failure to fill it is no error.
    fn keep(&self, url: &str, page: &str) -> Option<()> {
        let path = self.cache_file(url)?;
        std::fs::create_dir_all(path.parent()?).ok()?;
        let mut file = ptxgen_temporary::file_beside(&path).ok()?;
        file.write_all(page.as_bytes()).ok()?;
        file.persist(path).ok().map(drop)
    }
}
