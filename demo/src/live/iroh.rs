//! `--transport iroh`, which only a build with the feature `iroh` has.

use anyhow::Result;
use jostle::{Address, Transport};

/// The transport and its address.
#[cfg(feature = "iroh")]
pub fn bind(bind: Option<&str>) -> Result<(Box<dyn Transport>, Address)> {
    use anyhow::Context;

    let mut options = jostle::IrohOptions::internet();
    if let Some(bind) = bind {
        options = options.bind(bind.parse().with_context(|| format!("cannot bind {bind}"))?);
    }
    let iroh = jostle::Iroh::bind(options)?;
    let address = iroh.address();
    Ok((Box::new(iroh), address))
}

#[cfg(not(feature = "iroh"))]
pub fn bind(_: Option<&str>) -> Result<(Box<dyn Transport>, Address)> {
    anyhow::bail!("this build has no iroh; get it with `cargo run -p jostle-demo --features iroh`")
}
