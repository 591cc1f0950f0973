//! Built kernels on disk. Whatever goes wrong here costs a rebuild and nothing else.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::cl::DeviceInfo;
use crate::settings;

/// Part of every key, so that a new layout never meets old entries.
const FORMAT: &str = "amp-rs kernel cache 1";
const UNFINISHED_PREFIX: &str = ".unfinished-";

/// A folder of the cache that only its owner can use, with a bound on its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// Binaries, and notes on how kernels had to be built.
    Kernels,
    /// Reports of builds that failed.
    Reports,
    /// What the installed drivers are known to survive.
    Drivers,
}

/// A file on a [`Shelf`].
#[derive(Clone, Debug)]
pub struct CacheEntry {
    /// Where it is.
    pub path: PathBuf,
    /// Its size in bytes.
    pub size: u64,
    /// When it was last written or used.
    pub used: SystemTime,
}

impl Shelf {
    /// The folder, which may not exist yet.
    pub fn path(self) -> io::Result<PathBuf> {
        let root = settings::cache_dir()
            .ok_or_else(|| io::Error::other("this user has no cache folder; set AMP_CACHE_DIR"))?;
        Ok(root.join(match self {
            Self::Kernels => "kernels",
            Self::Reports => "reports",
            Self::Drivers => "drivers",
        }))
    }

    /// The size in bytes above which the files used longest ago are removed.
    pub fn limit(self) -> u64 {
        match self {
            Self::Kernels => 256 << 20,
            Self::Reports => 64 << 20,
            Self::Drivers => 1 << 20,
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Kernels => ".amp-kernel",
            Self::Reports => ".amp-report.json",
            Self::Drivers => ".amp-drivers",
        }
    }

    /// The folder, unless someone else could have put a file there: a binary is code.
    fn trusted_path(self) -> io::Result<PathBuf> {
        let folder = self.path()?;
        let metadata = fs::metadata(&folder)?;
        if !is_private(&metadata) {
            let problem = format!("{} can be written by other users", folder.display());
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
        }
        Ok(folder)
    }

    /// The files that amp put there, least recently used first. Other files are never touched.
    pub fn entries(self) -> io::Result<Vec<CacheEntry>> {
        let listing = match self.trusted_path().and_then(fs::read_dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let describe = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let metadata = file
                .metadata()
                .ok()
                .filter(|_| name.ends_with(self.suffix()))?;
            Some(CacheEntry {
                path: file.path(),
                size: metadata.len(),
                used: metadata.modified().ok()?,
            })
        };
        let mut entries: Vec<_> = listing.flatten().filter_map(describe).collect();
        entries.sort_by_key(|entry| entry.used);
        Ok(entries)
    }

    /// Removes files, least recently used first, until at most `bytes` remain.
    pub fn shrink_to(self, bytes: u64) -> io::Result<()> {
        let entries = self.entries()?;
        let mut total: u64 = entries.iter().map(|entry| entry.size.max(1)).sum();
        for entry in entries {
            if total <= bytes {
                break;
            }
            match fs::remove_file(&entry.path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => total -= entry.size.max(1),
            }
        }
        Ok(())
    }

    /// Writes a file so that others see all of it or none.
    pub(crate) fn store(self, stem: &str, parts: &[&[u8]]) -> io::Result<PathBuf> {
        create_private(&self.path()?)?;
        let folder = self.trusted_path()?;
        let size: u64 = parts.iter().map(|part| part.len() as u64).sum();
        self.shrink_to(
            self.limit()
                .checked_sub(size)
                .ok_or(io::ErrorKind::FileTooLarge)?,
        )?;
        let mut file = tempfile::Builder::new()
            .prefix(UNFINISHED_PREFIX)
            .suffix(self.suffix())
            .tempfile_in(&folder)?;
        parts.iter().try_for_each(|part| file.write_all(part))?;
        let path = folder.join(format!("{stem}{}", self.suffix()));
        file.persist(&path)?;
        Ok(path)
    }

    fn load(self, stem: &str) -> io::Result<Vec<u8>> {
        let file = File::open(
            self.trusted_path()?
                .join(format!("{stem}{}", self.suffix())),
        )?;
        let mut contents = Vec::new();
        (&file).take(self.limit()).read_to_end(&mut contents)?;
        // A read-only cache still serves, in a less exact order of use.
        drop(file.set_modified(SystemTime::now()));
        Ok(contents)
    }
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0
}

/// The user's cache folder inherits the permissions of their profile.
#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new_derive_key(FORMAT);
    for part in parts {
        hasher
            .update(&(part.len() as u64).to_le_bytes())
            .update(part);
    }
    hasher.finalize()
}

/// The checksummed entries of a shelf that concern one thing.
pub(super) struct Drawer {
    shelf: Shelf,
    identity: blake3::Hash,
}

impl Drawer {
    #[cfg(target_os = "linux")]
    pub(super) fn of_installed_drivers() -> Self {
        Self {
            shelf: Shelf::Drivers,
            identity: digest([crate::cl::fingerprint().as_bytes()]),
        }
    }

    /// For one model of device under one version of its driver.
    pub(super) fn of_device(info: &DeviceInfo) -> Self {
        let identity = [
            &info.name,
            &info.version,
            &info.driver_version,
            &info.platform,
            &info.platform_version,
        ];
        Self {
            shelf: Shelf::Kernels,
            identity: digest(identity.map(String::as_bytes)),
        }
    }

    fn stem(&self, key: &[&str]) -> String {
        let parts = key.iter().map(|part| part.as_bytes());
        digest(parts.chain([self.identity.as_slice()])).to_string()
    }

    pub(super) fn get(&self, key: &[&str]) -> Option<Vec<u8>> {
        let stem = self.stem(key);
        let contents = self.shelf.load(&stem).ok()?;
        let (checksum, value) = contents.split_first_chunk::<{ blake3::OUT_LEN }>()?;
        // The name is part of the sum, so a whole entry under another's name is refused too.
        (digest([stem.as_bytes(), value]) == *checksum).then(|| value.to_vec())
    }

    pub(super) fn put(&self, key: &[&str], value: &[u8]) {
        let stem = self.stem(key);
        let checksum = digest([stem.as_bytes(), value]);
        if let Err(error) = self.shelf.store(&stem, &[checksum.as_bytes(), value]) {
            tracing::info!(%error, "the cache could not be written");
        }
    }
}
