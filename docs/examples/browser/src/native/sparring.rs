//! A native peer with no window. It runs the same client as a page does.

use std::io::{Write, stdout};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jostle::PlayerKey;
use ledges::arena::Pad;
use ledges::bot;
use ledges::client::{Client, View};
use ledges::ice::Ice;
use ledges::notice::{Kind, Notice};

const FRAME: Duration = Duration::from_millis(16);
/// `--watch` prints one frame in this many.
const FRAMES_PER_LINE: u64 = 6;

pub fn run(link: &str, watch: bool, ice: &Ice) -> Result<()> {
    let failed = |notice: &Notice| anyhow!("{}. {}", notice.title, notice.detail);
    let client = Client::join(link, PlayerKey::generate()?, ice.options());
    let mut client = client.map_err(|notice| failed(&notice))?;
    let (mut view, mut said) = (View::default(), "");
    for frame in 0.. {
        view = client.frame(if watch { Pad::default() } else { bot::pad(&view.scene, frame) });
        let state = match &view.notice {
            Some(notice) if notice.kind == Kind::Failure => return Err(failed(notice)),
            Some(notice) => notice.title,
            None => "Playing",
        };
        if std::mem::replace(&mut said, state) != state {
            eprintln!("{state}");
        }
        if watch && frame % FRAMES_PER_LINE == 0 {
            writeln!(stdout(), "{}", serde_json::to_string(&view.scene)?)?;
        }
        sleep(FRAME);
    }
    Ok(())
}
