//! When the recorder is shown the picture, and what it is told of the roster.

use super::parts::Parts;
use crate::config::Config;
use crate::event::Event;
use crate::game::Game;
use crate::replay::frame::{Player, Standing};
use crate::replay::picture::Picture;
use crate::replay::recorder::Recorder;
use crate::roster::Roster;
use crate::roster::ledger::{Epoch, Ledger};

#[derive(Default)]
pub(super) struct Taping {
    /// There is none while nothing is recorded.
    pub(super) recorder: Option<Box<Recorder>>,
    /// The decree and the revision of the match state that the recording has the standing of.
    standing: (Option<Epoch>, u64),
}

impl Taping {
    pub(super) fn new<G: Game>(config: &Config) -> Self {
        let mut taping = Self::default();
        if !config.killcam.is_zero() {
            taping.recorder::<G>(config);
        }
        taping
    }

    pub(super) fn recorder<G: Game>(&mut self, config: &Config) -> &mut Recorder {
        self.recorder.get_or_insert_with(|| Box::new(Recorder::new::<G>(config)))
    }

    pub(super) fn without_file(&self) -> Self {
        let recorder = self.recorder.as_ref().map(|recorder| Box::new(recorder.without_file()));
        Self { recorder, ..*self }
    }

    pub(super) fn drop_idle_recorder(&mut self) {
        self.recorder.take_if(|recorder| !recorder.is_wanted());
    }

    pub(super) fn note<G: Game>(&mut self, event: &Event<G>) {
        if let Some(recorder) = &mut self.recorder {
            recorder.note(event);
        }
    }

    /// Records a tick's picture once. Events wait for the next tick, unless that `may_not_come`.
    pub(super) fn add_frame<G: Game>(
        &mut self,
        picture: &impl Picture<G>,
        parts: &Parts<G>,
        may_not_come: bool,
    ) {
        let Some(recorder) = &mut self.recorder else { return };
        let is_new = parts.roster.is_some() && !recorder.has_frame_of(parts.clock.tick());
        if is_new || (may_not_come && recorder.has_events()) {
            let revision = (parts.ledger().map(|ledger| ledger.epoch), parts.state.revision());
            let has_changed = std::mem::replace(&mut self.standing, revision) != revision;
            let decided = (has_changed || recorder.is_key_due())
                .then(|| (standing(parts), parts.state.for_welcome()));
            recorder.add_frame(picture, decided, parts.clock.now());
        }
    }

    pub(super) fn write_if_due<G: Game>(&mut self, parts: &mut Parts<G>) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.write_if_due(parts.clock.now());
        if let Some(cause) = recorder.take_failure() {
            parts.events.push(Event::RecordingFailed { cause: cause.to_string() });
            self.drop_idle_recorder();
        }
    }
}

fn standing<G: Game>(parts: &Parts<G>) -> Standing {
    let players = parts.profiles.all().map(|(peer, profile)| {
        let join_data = profile.data.clone();
        (peer, Player { id: profile.player, join_data, is_spectator: profile.spectator })
    });
    let ledger = parts.ledger();
    Standing {
        me: parts.roster.as_ref().map(Roster::me),
        members: ledger.iter().flat_map(|ledger| ledger.members.keys().copied()).collect(),
        players: players.collect(),
        start: ledger.and_then(|ledger| ledger.start),
        grants: ledger.into_iter().flat_map(Ledger::last_grants).collect(),
        rule: parts.settings().rule,
    }
}
