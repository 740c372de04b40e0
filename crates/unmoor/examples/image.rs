//! Packs the `unmoor` of the same profile as an OCI archive. Run by `cargo xtask image`.

use anyhow::{Context, Result};

#[cfg(target_os = "linux")]
fn main() -> Result<()> {
    let name = std::env::args().nth(1).unwrap_or(format!("localhost/unmoor:{}", env!("CARGO_PKG_VERSION")));
    let example = std::env::current_exe()?;
    let profile = example.ancestors().nth(2).context("this must be run from Cargo's target folder")?;
    let archive = profile.join("unmoor-image.tar");
    unmoor_sandbox::write_release_image(&profile.join("unmoor"), &name, &archive)?;
    println!("{name} is in {}", archive.display());
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<()> {
    None.context("the image can be built only on Linux")
}
