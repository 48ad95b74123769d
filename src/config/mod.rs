//! Everything that a game decides before it hosts or joins.

mod admission;
mod checks;
mod joining;
pub(crate) mod settings;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use crate::clock::TickRate;
use crate::identity::{PlayerKey, RoomCode, RoomKey};
use crate::values::{Limit, Part, PoseId, Rect, Span, Step, WeaponId, Wrap};
use crate::weapon::Weapon;
use admission::Admission;

pub(crate) use settings::{Rule, Setting, Settings, View};

/// How a session plays. The defaults suit a game in pixels at 60 ticks a second.
///
/// A choice marked *shared* must be the same on every peer; a joiner that differs is refused, and
/// both sides are told what differs. Values are checked when a session is made.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) game: String,
    pub(crate) build: String,
    pub(crate) rate: TickRate,
    pub(crate) step: Step,
    pub(crate) wrap: Wrap,
    push_speed: Option<f32>,
    pub(crate) anticipation: bool,
    pub(crate) settings: Settings,
    pub(crate) weapons: BTreeMap<WeaponId, Weapon>,
    pub(crate) poses: BTreeMap<PoseId, Vec<(Part, Rect)>>,
    pub(crate) rewind_cap: Duration,
    hit_tolerance: Option<f32>,
    muzzle_reach: Option<f32>,
    pub(crate) key: Option<RoomKey>,
    pub(crate) max_peers: usize,
    pub(crate) admission: Admission,
    pub(crate) min_ready: usize,
    pub(crate) countdown: Duration,
    pub(crate) timeout: Duration,
    pub(crate) stall_after: Duration,
    pub(crate) view: View,
    pub(crate) move_sync: u8,
    pub(crate) history: Duration,
    pub(crate) killcam: Duration,
    pub(crate) packet_budget: u32,
    pub(crate) cull_distance: Option<f32>,
    position_tolerance: Option<f32>,
}

impl Config {
    /// The defaults for this game and build (*shared*). Change `build` whenever the game's types,
    /// movement or levels change, so that peers that cannot understand each other never meet.
    pub fn new(game: impl Into<String>, build: impl Into<String>) -> Self {
        Self {
            game: game.into(),
            build: build.into(),
            rate: TickRate(60),
            step: Step(1.0 / 16.0),
            wrap: Wrap::default(),
            push_speed: None,
            anticipation: true,
            settings: Settings { rule: Rule::Aligned, push_limit: true, lag_compensation: true },
            weapons: BTreeMap::new(),
            poses: BTreeMap::new(),
            rewind_cap: Duration::from_millis(600),
            hit_tolerance: None,
            muzzle_reach: None,
            key: None,
            max_peers: Limit::Peers.max(),
            admission: Admission::default(),
            min_ready: 2,
            countdown: Duration::from_secs(3),
            timeout: Duration::from_secs(10),
            stall_after: Duration::from_secs(1),
            view: View::Interpolated,
            move_sync: 0,
            history: Duration::from_secs(3),
            killcam: Duration::ZERO,
            packet_budget: 240,
            cull_distance: None,
            position_tolerance: None,
        }
    }

    /// Ticks per second, 10 to 240 (*shared*). Default 60.
    pub fn tick_rate(self, per_second: u16) -> Self {
        Self { rate: TickRate(per_second), ..self }
    }

    /// The smallest distance that crosses the wire (*shared*). Default 1/16, which is invisible in
    /// pixels; a game in metres picks 1/512. Coordinates can reach 2²³ steps either way. The
    /// default push speed, hit tolerance and muzzle reach scale with it.
    pub fn position_step(self, step: f32) -> Self {
        Self { step: Step(step), ..self }
    }

    /// Joins the world's left and right edges at the ends of this range (*shared*). Default none.
    ///
    /// Whatever leaves at one edge comes in at the other, and bodies and shots meet across it. A
    /// position may be given from outside the range, and is always read back from inside it. Make
    /// the range over twice as long as any body, and as anything moves in a second.
    pub fn wrap_x(mut self, range: Range<f32>) -> Self {
        self.wrap.0[0] = Some(Span::from(range));
        self
    }

    /// Joins the world's top and bottom edges, as [`wrap_x`](Self::wrap_x) does the others (*shared*).
    pub fn wrap_y(mut self, range: Range<f32>) -> Self {
        self.wrap.0[1] = Some(Span::from(range));
        self
    }

    /// How fast an overlap pushes a body out, in units a second (*shared*). Keep it at or below
    /// walking speed, so that a body slides off a head. Default 1,920 steps: 120 px/s.
    pub fn push_speed(self, speed: f32) -> Self {
        Self { push_speed: Some(speed), ..self }
    }

    /// The collision rule that the match starts with. The host's value counts.
    /// Default [`Rule::Aligned`].
    pub fn rule(mut self, rule: Rule) -> Self {
        self.settings.rule = rule;
        self
    }

    /// Whether a contact is suspended once it has pushed a body by both widths plus push speed ×
    /// round trip. The host's value counts.
    /// Default on; without it a walking body can plough another along.
    pub fn push_limit(mut self, on: bool) -> Self {
        self.settings.push_limit = on;
        self
    }

    /// Whether this peer draws and meets a body that is closing in where it is now, and not where it
    /// was a moment ago. Bodies then stop as they touch, as if there were no lag. The price is that
    /// the other is drawn up to half as fast again for a moment, and that one that turns away at the
    /// last instant still blocks. Default on. It does nothing under the rules that show the bug.
    pub fn anticipation(self, on: bool) -> Self {
        Self { anticipation: on, ..self }
    }

    /// Adds a weapon to the table, or replaces the one with this id (*shared*).
    pub fn weapon(mut self, id: WeaponId, weapon: Weapon) -> Self {
        self.weapons.insert(id, weapon);
        self
    }

    /// Adds a pose: its hitboxes, relative to the centre of a body that faces right (*shared*).
    /// They are mirrored when it faces left. Of two that a shot meets at once, the first is hit.
    pub fn pose(mut self, id: PoseId, hitboxes: impl IntoIterator<Item = (Part, Rect)>) -> Self {
        self.poses.insert(id, hitboxes.into_iter().collect());
        self
    }

    /// Whether the match starts with hits judged by what the shooter saw. The host's value counts.
    /// Default on.
    pub fn lag_compensation(mut self, on: bool) -> Self {
        self.settings.lag_compensation = on;
        self
    }

    /// The furthest back that a target is rewound, at most 1 s (*shared*). An older claim is judged
    /// against the target as it was at the cap. Default 600 ms, which covers a 300 ms round trip with
    /// loss. A laggy shooter can hit a player who took cover up to that long ago.
    pub fn rewind_cap(self, cap: Duration) -> Self {
        Self { rewind_cap: cap, ..self }
    }

    /// How far a claimed hit may miss the rewound hitbox (*shared*). Default 64 steps, 4 px: the
    /// error of interpolating a jump over a lost datagram.
    pub fn hit_tolerance(self, distance: f32) -> Self {
        Self { hit_tolerance: Some(distance), ..self }
    }

    /// How far outside its shooter's box a shot may start (*shared*). Default 1,024 steps: 64 px.
    pub fn muzzle_reach(self, distance: f32) -> Self {
        Self { muzzle_reach: Some(distance), ..self }
    }

    /// A room key of the game's choosing, which every joiner then needs, also on loopback. By default
    /// a host makes its own, and a joiner has it from the invite. An invite's key wins over this one.
    pub fn key(self, key: impl Into<Option<RoomKey>>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// How many players the match holds, 1 to 16. Spectators do not count.
    /// The host's value counts, also after another peer has become the arbiter. Default 16.
    pub fn max_peers(self, peers: usize) -> Self {
        Self { max_peers: peers, ..self }
    }

    /// The countdown begins once everyone is ready and there are at least this many players. The
    /// arbiter's value counts. Default 2, so that a host does not start alone, unless `max_peers` is 1.
    pub fn min_peers(self, peers: usize) -> Self {
        Self { min_ready: peers, ..self }
    }

    /// The time from everyone being ready to the start. The arbiter's value counts. Default 3 s.
    pub fn countdown(self, countdown: Duration) -> Self {
        Self { countdown, ..self }
    }

    /// How long a peer may be unreachable before it is dropped, 1 to 60 s. A join gives up after
    /// the same time. Default 10 s, which outlasts a Wi-Fi handover.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long a peer may be unreachable before it is reported as stalled and stops blocking.
    /// At least 300 ms. Default 1 s, which an idle link with heavy loss does not reach by chance.
    pub fn stall_after(self, time: Duration) -> Self {
        Self { stall_after: time, ..self }
    }

    /// How this peer draws other peers' objects. Default [`View::Interpolated`].
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }

    /// With [`View::Predicted`], lets a bad link draw the whole picture, the player's own body
    /// too, up to this many ticks late (at most 15), which shortens the prediction. Default 0.
    pub fn move_sync(self, max_ticks: u8) -> Self {
        Self { move_sync: max_ticks, ..self }
    }

    /// How far back [`Session::history`](crate::Session::history) reaches at least; at most 60 s.
    /// Default 3 s.
    pub fn history(self, length: Duration) -> Self {
        Self { history: length, ..self }
    }

    /// How far back [`Session::killcam`](crate::Session::killcam) reaches at least; at most 10
    /// minutes. The session keeps that much of a recording in memory. Default none.
    pub fn killcam(self, length: Duration) -> Self {
        Self { killcam: length, ..self }
    }

    /// How many datagrams a second this peer aims to send in all. The nearest peers are served
    /// first. Peers within weapon range get 30 a second even beyond it, and events never wait for
    /// it. Default 240, which gives 8 peers 30 Hz each.
    pub fn packet_budget(self, per_second: u32) -> Self {
        Self { packet_budget: per_second, ..self }
    }

    /// Sends an object's state only once a second to peers whose objects are all further away than
    /// this. Make it a third more than a player can see. Default none. Spectators get everything.
    pub fn cull_distance(self, distance: f32) -> Self {
        Self { cull_distance: Some(distance), ..self }
    }

    /// How far others' prediction of this peer's moving objects may be off before a new state is
    /// sent. Default 4 steps, a quarter of a pixel, which nobody can see. More saves bytes on objects
    /// that curve, and is added to the hit tolerance. A body at rest is always exact.
    pub fn position_tolerance(self, distance: f32) -> Self {
        Self { position_tolerance: Some(distance), ..self }
    }

    pub(crate) fn position_error(&self) -> f32 {
        self.position_tolerance.unwrap_or(self.step.pixels(0.25))
    }

    pub(crate) fn push_per_second(&self) -> f32 {
        self.push_speed.unwrap_or(self.step.pixels(120.0))
    }

    pub(crate) fn tolerance(&self) -> f32 {
        self.hit_tolerance.unwrap_or(self.step.pixels(4.0))
    }

    pub(crate) fn muzzle(&self) -> f32 {
        self.muzzle_reach.unwrap_or(self.step.pixels(64.0))
    }
}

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
        match_name get_match_name: &str = &config.admission.match_name;
        room_code get_room_code: Option<&RoomCode> = config.admission.room_code.as_ref();
        max_peers get_max_peers: usize = config.max_peers;
        min_peers get_min_peers: usize = config.min_ready;
        countdown get_countdown: Duration = config.countdown;
        timeout get_timeout: Duration = config.timeout;
        stall_after get_stall_after: Duration = config.stall_after;
        view get_view: View = config.view;
        move_sync get_move_sync: u8 = config.move_sync;
        history get_history: Duration = config.history;
        killcam get_killcam: Duration = config.killcam;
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
