//! Serves the page, and matchbox's signalling under `/signal`, on one port. It sees no room code and
//! none of the game's traffic.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result};
use axum::http::header::{ACCEPT, CACHE_CONTROL};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::map_response;
use axum::response::{Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use jostle::WebRtc;
use ledges::ice::Ice;
use matchbox_signaling::SignalingServer;
use tower_http::services::ServeDir;

use crate::wasm;

pub fn run(listen: SocketAddr, ice: Ice) -> Result<()> {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (options, bindings) = (ice.options(), wasm::build(project)?);
    let mut server = SignalingServer::full_mesh_builder(listen).build_with(|signalling| {
        Router::new()
            .nest("/signal", signalling)
            .route("/ice.json", get(async move || Json(ice)))
            .nest_service("/pkg", ServeDir::new(bindings))
            .fallback_service(ServeDir::new(project.join("web")).fallback(get(lead_home)))
            // Or a browser would go on playing an old build from its cache.
            .layer(map_response(async |page: Response| ([(CACHE_CONTROL, "no-cache")], page)))
    });
    let address = server.bind();
    let address = address.with_context(|| format!("cannot use {listen}; try another --listen"))?;
    // A transport checks its options as it starts, so a mistyped flag is told here, not in a page.
    WebRtc::host(&format!("ws://{address}/signal"), options)?;

    if address.ip().is_unspecified() {
        // A link repeats the address that its page was opened by.
        println!(
            "Open http://ADDRESS:{}/ by an address that your friends can reach",
            address.port()
        );
    } else {
        println!("Open http://{address}/");
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    Ok(runtime.block_on(server.serve())?)
}

/// A chat program can mangle a link into a path that is no file. The page looks in it for a code.
async fn lead_home(uri: Uri, headers: HeaderMap) -> Result<Redirect, StatusCode> {
    let accepted = headers.get(ACCEPT).and_then(|it| it.to_str().ok()).unwrap_or_default();
    if !accepted.contains("text/html") || uri.path() == "/" {
        return Err(StatusCode::NOT_FOUND);
    }
    // It is relative, as a proxy may serve the game from a folder. The browser keeps the `#` part.
    let up = "../".repeat(uri.path().matches('/').count().saturating_sub(1));
    Ok(Redirect::temporary(&format!("./{up}?{}", uri.path())))
}
