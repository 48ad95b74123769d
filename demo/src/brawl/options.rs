//! What a peer chooses before it plays, and the session's config that follows from it.

use jostle::{Config, Rule, View};

use super::pose::Pose;
use super::state::LocalPlayer;
use super::weapons::WeaponKind;
use crate::conditions::ConditionChanges;
use crate::units::PUSH_SPEED;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether two players share this peer's keyboard.
    pub couch: bool,
    pub spectate: bool,
    pub view: View,
    pub anticipation: bool,
    pub no_push_limit: bool,
    pub bot_seed: u64,
    pub for_match: MatchChanges,
}

/// What a peer changes for everyone when it joins. The default leaves the match as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatchChanges {
    pub rule: Option<Rule>,
    pub no_lag_compensation: bool,
    pub teams: bool,
    pub conditions: ConditionChanges,
}

fn library_defaults() -> Config {
    Config::new("jostle-demo", env!("CARGO_PKG_VERSION"))
}

/// One player, on the library's own defaults.
impl Default for Options {
    fn default() -> Self {
        let config = library_defaults();
        Self {
            couch: false,
            spectate: config.get_spectator(),
            view: config.get_view(),
            anticipation: config.get_anticipation(),
            no_push_limit: !config.get_push_limit(),
            bot_seed: 0,
            for_match: MatchChanges::default(),
        }
    }
}

impl Options {
    /// The rule and lag compensation are not in it. A peer asks for those once it has joined, so
    /// that a guest's flags count too.
    pub fn config(&self) -> Config {
        let mut config = library_defaults()
            .push_speed(PUSH_SPEED)
            .push_limit(!self.no_push_limit)
            .spectator(self.spectate)
            .view(self.view)
            .anticipation(self.anticipation);
        for kind in WeaponKind::ALL {
            config = config.weapon(kind.id(), kind.weapon());
        }
        for pose in Pose::ALL {
            config = config.pose(pose.id(), pose.hitboxes());
        }
        config
    }

    pub fn players(&self) -> &'static [LocalPlayer] {
        match (self.spectate, self.couch) {
            (true, _) => &[],
            (false, false) => &[LocalPlayer::First],
            (false, true) => &[LocalPlayer::First, LocalPlayer::Second],
        }
    }
}
