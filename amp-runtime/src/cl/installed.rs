//! What the loader's files and variables say about the drivers, without starting any.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

const VENDORS_FOLDER: &str = "/etc/OpenCL/vendors";

/// The variable that gives the Khronos loader a list of drivers, besides those in the folder.
pub const LIBRARIES_VARIABLE: &str = "OCL_ICD_FILENAMES";

/// The environment before any driver was asked for its devices. Another process needs it to find
/// the same ones, because the Khronos loader cuts `OCL_ICD_FILENAMES` short as it reads it.
pub(crate) static FIRST_ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| env::vars_os().collect());

/// A driver that the loader is told to load.
#[derive(Debug)]
pub struct Installed {
    /// The file or variable that names it.
    pub named_in: PathBuf,
    /// Its library, or why the file could not be read.
    pub library: io::Result<String>,
}

fn variable(name: &str) -> Option<&'static OsStr> {
    let (_, value) = FIRST_ENVIRONMENT.iter().find(|(found, _)| found == name)?;
    Some(value.as_os_str()).filter(|value| !value.is_empty())
}

/// Whether PoCL wants code for each local size, as it does unless it is told not to.
pub(crate) fn pocl_specialises() -> bool {
    variable("POCL_WORK_GROUP_SPECIALIZATION").is_none_or(|value| value != "0")
}

/// The drivers in [`LIBRARIES_VARIABLE`], and then those with an `.icd` file.
pub fn installed_drivers() -> Vec<Installed> {
    let named = |variable: &str, library: &Path| Installed {
        named_in: variable.into(),
        library: Ok(library.to_string_lossy().into_owned()),
    };
    let listed = variable(LIBRARIES_VARIABLE)
        .into_iter()
        .flat_map(env::split_paths);
    let mut drivers: Vec<_> = listed
        .filter(|library| !library.as_os_str().is_empty())
        .map(|library| named(LIBRARIES_VARIABLE, &library))
        .collect();

    let folder = Path::new(variable("OPENCL_VENDOR_PATH").unwrap_or(VENDORS_FOLDER.as_ref()));
    let chosen = variable("OCL_ICD_VENDORS").map_or(folder, Path::new);
    let is_icd = |file: &Path| file.extension().is_some_and(|extension| extension == "icd");
    let mut files = Vec::new();
    if let Ok(listing) = fs::read_dir(chosen) {
        files.extend(
            listing
                .flatten()
                .map(|file| file.path())
                .filter(|file| is_icd(file)),
        );
        files.sort();
    } else if is_icd(chosen) {
        files.extend(
            [folder.join(chosen), chosen.into()]
                .into_iter()
                .find(|file| file.exists()),
        );
    } else if chosen != folder {
        drivers.push(named("OCL_ICD_VENDORS", chosen));
    }
    drivers.extend(files.into_iter().map(|file| Installed {
        library: fs::read_to_string(&file).map(|text| text.trim().to_owned()),
        named_in: file,
    }));
    drivers
}

/// Text that changes when drivers are installed, updated, removed or told to behave differently.
#[cfg(target_os = "linux")]
pub(crate) fn fingerprint() -> String {
    const STEERING: [&str; 9] = [
        "OCL_",
        "OPENCL_",
        "POCL_DEVICES",
        "RUSTICL_",
        "CUDA_VISIBLE",
        "ROCR_",
        "HSA_",
        "LD_PRELOAD",
        "NVIDIA_",
    ];
    let stamp = |path: &Path| {
        let metadata = fs::metadata(path).ok()?;
        Some((metadata.len(), metadata.modified().ok()?))
    };
    let mut variables: Vec<_> = FIRST_ENVIRONMENT
        .iter()
        .filter(|(name, _)| {
            STEERING
                .iter()
                .any(|start| name.to_string_lossy().starts_with(start))
        })
        .collect();
    variables.sort();
    // Cargo sets another search path for each project, so only what is found there counts.
    let search_path = variable("LD_LIBRARY_PATH")
        .into_iter()
        .flat_map(env::split_paths);
    let folders: Vec<_> = search_path.chain([PathBuf::new()]).collect();
    let libraries = installed_drivers()
        .into_iter()
        .flat_map(|driver| driver.library);
    let libraries: Vec<_> = libraries
        .map(|library| {
            (
                folders
                    .iter()
                    .find_map(|folder| stamp(&folder.join(&library))),
                library,
            )
        })
        .collect();
    let system = (stamp("/etc/ld.so.cache".as_ref()), rustix::system::uname());
    format!(
        "{variables:?} {libraries:?} {:?} {:?}",
        system.0,
        system.1.release()
    )
}
