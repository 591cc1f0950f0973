//! Lets programs link on a machine that has no OpenCL library.
//!
//! `ocl` asks the linker for `OpenCL`. An empty archive of that name satisfies it, and
//! `src/cl/loader.rs` defines the functions.

use std::{env, fs, io, path::PathBuf};

const EMPTY_ARCHIVE: &[u8] = b"!<arch>\n";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(load_opencl)");
    let target_is = |key: &str, value: &str| env::var(key).is_ok_and(|found| found == value);
    let always_present = target_is("CARGO_CFG_TARGET_OS", "macos");
    if always_present || env::var_os("CARGO_FEATURE_LINK_OPENCL").is_some() {
        return Ok(());
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let name = if target_is("CARGO_CFG_TARGET_ENV", "msvc") {
        "OpenCL.lib"
    } else {
        "libOpenCL.a"
    };
    fs::write(folder.join(name), EMPTY_ARCHIVE)?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-cfg=load_opencl");
    Ok(())
}
