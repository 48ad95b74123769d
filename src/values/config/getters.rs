//! Reading a config back.

use std::ops::Range;
use std::time::Duration;

use super::Config;
use crate::values::geometry::Rect;
use crate::values::ids::{Part, PoseId, WeaponId};
use crate::values::key::RoomKey;
use crate::values::player::PlayerKey;
use crate::values::settings::{Rule, View};
use crate::values::weapon::Weapon;

macro_rules! getters {
    ($config:ident; $($setter:ident $getter:ident: $type:ty = $value:expr;)*) => {$(
        #[doc = concat!("What [`", stringify!($setter), "`](Self::", stringify!($setter), ") was given, or its default.")]
        pub fn $getter(&self) -> $type {
            let $config = self;
            $value
        }
    )*};
}

/// # Reading it back
impl Config {
    getters! { config;
        new get_game: &str = &config.game;
        new get_build: &str = &config.build;
        tick_rate get_tick_rate: u16 = config.rate.0;
        position_step get_position_step: f32 = config.step.0;
        push_speed get_push_speed: f32 = config.push_per_second();
        rule get_rule: Rule = config.settings.rule;
        push_limit get_push_limit: bool = config.settings.push_limit;
        lag_compensation get_lag_compensation: bool = config.settings.lag_compensation;
        rewind_cap get_rewind_cap: Duration = config.rewind_cap;
        hit_tolerance get_hit_tolerance: f32 = config.tolerance();
        muzzle_reach get_muzzle_reach: f32 = config.muzzle();
        key get_key: Option<&RoomKey> = config.key.as_ref();
        public get_public: bool = config.admission.public;
        max_peers get_max_peers: usize = config.max_peers;
        min_peers get_min_peers: usize = config.min_ready;
        countdown get_countdown: Duration = config.countdown;
        timeout get_timeout: Duration = config.timeout;
        stall_after get_stall_after: Duration = config.stall_after;
        view get_view: View = config.view;
        move_sync get_move_sync: u8 = config.move_sync;
        history get_history: Duration = config.history;
        packet_budget get_packet_budget: u32 = config.packet_budget;
        cull_distance get_cull_distance: Option<f32> = config.cull_distance;
        position_tolerance get_position_tolerance: f32 = config.position_error();
        wrap_x get_wrap_x: Option<Range<f32>> = config.wrap.0[0].map(Range::from);
        wrap_y get_wrap_y: Option<Range<f32>> = config.wrap.0[1].map(Range::from);
        anticipation get_anticipation: bool = config.anticipation;
        join_data get_join_data: &[u8] = &config.admission.join_data;
        player_key get_player_key: Option<&PlayerKey> = config.admission.player_key.as_ref();
        spectator get_spectator: bool = config.admission.spectator;
        screen_joiners get_screen_joiners: bool = config.admission.screen_joiners;
        seat_hold get_seat_hold: Duration = config.admission.seat_hold;
    }

    /// The weapon table, in order of id.
    pub fn get_weapons(&self) -> impl Iterator<Item = (WeaponId, &Weapon)> {
        self.weapons.iter().map(|(&id, weapon)| (id, weapon))
    }

    /// The pose table, in order of id.
    pub fn get_poses(&self) -> impl Iterator<Item = (PoseId, &[(Part, Rect)])> {
        self.poses.iter().map(|(&id, hitboxes)| (id, hitboxes.as_slice()))
    }
}
