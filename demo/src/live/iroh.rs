//! `--transport iroh`, which only a build with the feature `iroh` has.

use anyhow::Result;
use jostle::Transport;

#[cfg(feature = "iroh")]
pub fn bind(bind: Option<&str>) -> Result<Box<dyn Transport>> {
    use anyhow::Context;

    let mut options = jostle::IrohOptions::internet();
    if let Some(bind) = bind {
        options = options.bind(bind.parse().with_context(|| format!("cannot bind {bind}"))?);
    }
    Ok(Box::new(jostle::Iroh::bind(options)?))
}

#[cfg(not(feature = "iroh"))]
pub fn bind(_: Option<&str>) -> Result<Box<dyn Transport>> {
    anyhow::bail!("this build has no iroh; get it with `cargo run -p jostle-demo --features iroh`")
}
