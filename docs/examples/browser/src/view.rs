//! All that there is to show in one frame. The page gets it as JSON.

use jostle::{Event, Session, Status, WebRtcStatus};
use serde::Serialize;

use crate::notice::Notice;
use crate::rules::Brawl;
use crate::scene::Scene;

#[derive(Debug, Default, Serialize)]
pub struct View {
    pub scene: Scene,
    pub notice: Option<Notice>,
    /// Whether this peer is the arbiter, which is the host until that leaves.
    pub hosting: bool,
}

impl View {
    pub fn new(
        net: &Session<Brawl>,
        events: &[Event<Brawl>],
        status: WebRtcStatus,
        has_found_nobody: bool,
    ) -> Self {
        let waiting = match net.status() {
            Status::Joined if status != WebRtcStatus::ReachingServer => {
                let scene = Scene::new(net, events);
                let notice = Notice::playing(&scene, status, net.is_reconnecting());
                return Self { scene, notice, hosting: net.is_arbiter() };
            }
            Status::Reconnecting => Notice::reconnecting(),
            _ if has_found_nobody => Notice::nobody_there(),
            _ => Notice::joining(status),
        };
        waiting.into()
    }
}

impl From<Notice> for View {
    fn from(notice: Notice) -> Self {
        Self { notice: Some(notice), ..Self::default() }
    }
}
