//! What a run fetches: each repository and each file once, however many entries name it.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use super::address::Address;
use crate::host::download::download;
use crate::host::git::Wanted;
use crate::host::{cache, files};
use crate::text::{Code, Report, Result, display_path, without_credentials};

/// A remote repository's files, on this machine.
pub struct Checkout {
    pub top: PathBuf,
    pub repository: String,
    pub reference: String,
}

#[derive(Default)]
pub struct Remotes {
    is_offline: bool,
    repositories: Memo<Wanted, Arc<Checkout>>,
    downloads: Memo<String, Vec<u8>>,
    /// Those that are ready.
    checkouts: RwLock<Vec<Arc<Checkout>>>,
}

impl Remotes {
    pub fn new(is_offline: bool) -> Remotes {
        Remotes { is_offline, ..Remotes::default() }
    }

    pub fn checkout(&self, address: &Address) -> Result<Arc<Checkout>> {
        let Wanted { url, reference, .. } = &address.wanted;
        self.repositories.get(address.wanted.clone(), || {
            let may_be_old = self.is_offline || address.wanted.is_pinned();
            let top = match address.wanted.cached().filter(|_| may_be_old) {
                Some(top) => top,
                None if self.is_offline => return Err(not_cached(url)),
                None => fetch(address)?,
            };
            let checkout =
                Arc::new(Checkout { top, repository: url.clone(), reference: reference.clone() });
            self.checkouts.write().unwrap_or_else(PoisonError::into_inner).push(checkout.clone());
            Ok(checkout)
        })
    }

    pub fn file(&self, url: &str) -> Result<Vec<u8>> {
        self.downloads.get(url.to_owned(), || {
            let kept = cache::entry("downloads", url);
            if self.is_offline {
                return kept.and_then(|it| files::read_bytes(&it)).map_err(|_| not_cached(url));
            }
            let bytes = download(url)?;
            // The copy is only for runs that are offline, so this one can do without it.
            _ = kept.map(|path| cache::write(&path, &bytes));
            Ok(bytes)
        })
    }

    /// The URL of a real path, if that is in a checkout.
    pub fn shown(&self, real: &Path) -> Option<PathBuf> {
        let checkouts = self.checkouts.read().unwrap_or_else(PoisonError::into_inner);
        checkouts.iter().find_map(|checkout| {
            let path = display_path(real.strip_prefix(&checkout.top).ok()?);
            let Checkout { repository, reference, .. } = &**checkout;
            let query = if reference.is_empty() { "" } else { "?ref=" };
            Some(format!("{}//{path}{query}{reference}", without_credentials(repository)).into())
        })
    }
}

fn fetch(address: &Address) -> Result<PathBuf> {
    address.wanted.fetch(address.timeout).map_err(|error| {
        let url = without_credentials(&address.wanted.url);
        let error = error.prefixed(&format!("cannot fetch `{url}`: "));
        if error.code == Code::Limit {
            return error.help("`timeout=5m` in the URL's query gives it longer");
        }
        error
    })
}

fn not_cached(url: &str) -> Report {
    let url = without_credentials(url);
    Report::error(format!("`{url}` is not in the cache, and this run does not use the network"))
        .coded(Code::Unavailable)
        .help("`yamlkeep build` fetches it")
}

/// Results by key. A thread that needs one which another is fetching waits for it.
struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<Result<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn get(&self, key: K, fetch: impl FnOnce() -> Result<V>) -> Result<V> {
        let mut cells = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cell = cells.entry(key).or_default().clone();
        drop(cells);
        cell.get_or_init(fetch).clone()
    }
}
