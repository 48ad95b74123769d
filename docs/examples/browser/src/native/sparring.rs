//! A native peer with no window. It runs the same client as a page does.

use std::io::{Write, stdout};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use jostle::PlayerKey;
use ledges::arena::Pad;
use ledges::bot;
use ledges::client::{Client, Role, Ticket};
use ledges::ice::Ice;
use ledges::notice::Notice;
use ledges::view::View;

const FRAME: Duration = Duration::from_millis(16);
/// `--watch` prints one frame in this many.
const FRAMES_PER_LINE: u64 = 6;

pub fn run(link: &str, watch: bool, ice: &Ice) -> Result<()> {
    let (home, code) = (link.trim().strip_prefix("http").and_then(|rest| rest.split_once('#')))
        .context("the link must look like http://127.0.0.1:8080/#K7QF-9XMD-2PHK")?;
    let ticket = Ticket {
        server: format!("ws{}/signal", home.trim_end_matches('/')),
        options: ice.options(),
        code: code.parse()?,
        role: Role::Guest,
        player: PlayerKey::generate()?,
        name: "Bot".into(),
    };
    let mut client = Client::new(ticket).map_err(failure)?;
    let (mut view, mut said) = (View::default(), String::new());
    for frame in 0.. {
        let pad = if watch { Pad::default() } else { bot::pad(&view.scene, frame) };
        view = client.frame(pad).map_err(failure)?;
        let state = view.notice.as_ref().map_or("Playing", |notice| &notice.title);
        if said != state {
            eprintln!("{state}");
            said = state.into();
        }
        if watch && frame % FRAMES_PER_LINE == 0 {
            writeln!(stdout(), "{}", serde_json::to_string(&view.scene)?)?;
        }
        sleep(FRAME);
    }
    Ok(())
}

fn failure(notice: Notice) -> Error {
    anyhow!("{}: {}", notice.title, notice.cause.as_deref().unwrap_or(notice.detail))
}
