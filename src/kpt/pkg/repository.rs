//! Fetching the package at an address.

use super::{Address, Fetched, Fetcher};
use crate::host::git::{Cache, Repository};
use crate::text::{Code, Report, Result};

impl Address {
    /// The `.git` of a command line is part of the repository's name, or only shows where that ends.
    /// The name as it was given goes first, since `b` may be another repository than `b.git`.
    pub fn located(self, cache: &Cache) -> Address {
        let answers = |address: &Address| open(cache, address).is_ok_and(|it| it.is_reachable());
        let short = Address { repo: self.repo_without_suffix().to_owned(), ..self.clone() };
        if short != self && !answers(&self) && answers(&short) { short } else { self }
    }
}

impl Fetcher for Cache {
    fn fetch(&mut self, address: &Address) -> Result<Fetched> {
        let fetch = || {
            let (repository, folder) = (open(self, address)?, address.folder());
            let (reference, commit) = repository.fetch(&address.reference, &folder)?;
            let (files, left_out) = repository.read(&commit, &folder)?;
            Ok(Fetched { files, reference, commit, left_out })
        };
        fetch().map_err(|error: Report| {
            error.coded(Code::Io).prefixed(&format!("cannot fetch {address}: "))
        })
    }
}

fn open<'a>(cache: &Cache, address: &'a Address) -> Result<Repository<'a>> {
    if address.folder().split('/').any(|part| part == "..") {
        return Err(Report::error("the directory is outside the repository"));
    }
    cache.open(&address.repo)
}
