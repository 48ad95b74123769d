//! A match of the test game on `sim`.

use std::ops::{Index, IndexMut};

use jostle::sim::{Seat, Sim};
use jostle::{
    Body, Config, Error, Event, Hit, Lag, ObjectId, PeerId, Rect, Shot, ShotId, Status, WeaponId,
};

use super::{Brawl, Fighter, Net, Note, Platform, SIZE, STANDING, Score, config, ms, seen};

/// One machine's game.
#[derive(Default)]
pub struct Player {
    pub events: Vec<Event<Brawl>>,
    pub fighters: Vec<Fighter>,
    pub platform: Option<Platform>,
    /// Whether it refuses every hit.
    pub shielded: bool,
}

impl Player {
    pub fn hits(&self) -> Vec<&Hit<()>> {
        seen!(self, Event::Hit(hit) => hit)
    }

    pub fn notes(&self) -> Vec<&Note> {
        seen!(self, Event::Message { message, .. } | Event::Announced { message, .. } => message)
    }

    /// Moves its platform, and then its fighters.
    pub fn step(&mut self, net: &mut Net, walls: &[Rect]) -> Result<(), Error> {
        self.platform.iter_mut().try_for_each(|platform| platform.step(net))?;
        self.fighters.retain(|f| net.object(f.id).is_some_and(|o| o.is_own()));
        self.fighters.iter_mut().try_for_each(|fighter| fighter.step(net, walls))
    }

    fn read_events(&mut self, net: &mut Net) {
        while let Some(event) = net.next_event() {
            if let Event::HitProposed { hit, .. } = &event
                && self.shielded
            {
                net.refuse(hit).unwrap();
            }
            self.events.push(event);
        }
    }
}

/// One tick of one machine, after its fighters have moved and before its shots fly.
pub struct Turn<'a> {
    pub seat: Seat,
    pub net: &'a mut Net,
    pub player: &'a mut Player,
}

pub struct Match {
    pub sim: Sim<Brawl>,
    pub seats: Vec<Seat>,
    /// They stop fighters and shots.
    pub walls: Vec<Rect>,
    /// The platform that all fighters ride.
    pub platform: Option<ObjectId>,
    players: Vec<Player>,
    config: Config,
}

impl Match {
    /// A match that `peers` machines have joined, one after the other, so that seat `n` is peer `n`.
    pub fn new(seed: u64, peers: usize, lag: Lag) -> Self {
        Self::with(config(), seed, peers, lag)
    }

    pub fn with(config: Config, seed: u64, peers: usize, lag: Lag) -> Self {
        let mut sim = Sim::new(seed);
        sim.set_lag(lag).unwrap();
        let seats = vec![sim.host(config.clone()).unwrap()];
        let mut game = Self {
            sim,
            seats,
            walls: vec![],
            platform: None,
            players: vec![Player::default()],
            config,
        };
        for _ in 1..peers {
            let seat = game.dial();
            game.until("the join", |game| game.sim[seat].status() == Status::Joined);
        }
        game.wait(if peers > 2 { 2500 } else { 700 });
        game
    }

    /// A match with a fighter per peer, standing at each of these places.
    pub fn standing<const N: usize>(seed: u64, lag: Lag, xs: [f32; N]) -> (Self, [Seat; N]) {
        Self::new(seed, N, lag).stand(xs)
    }

    pub fn stand<const N: usize>(mut self, xs: [f32; N]) -> (Self, [Seat; N]) {
        let seats = self.first();
        for (seat, x) in seats.into_iter().zip(xs) {
            self.spawn(seat, x);
        }
        self.wait(1000);
        (self, seats)
    }

    pub fn first<const N: usize>(&self) -> [Seat; N] {
        std::array::from_fn(|index| self.seats[index])
    }

    /// Adds a machine that starts to join through the host.
    pub fn dial(&mut self) -> Seat {
        self.dial_through(self.seats[0])
    }

    pub fn dial_through(&mut self, member: Seat) -> Seat {
        self.dial_with(member, self.config.clone())
    }

    pub fn dial_with(&mut self, through: Seat, config: Config) -> Seat {
        let seat = self.sim.join(through, config).unwrap();
        self.add(seat)
    }

    /// Adds a machine that joins through the oldest member, and plays until it is in or has been refused.
    pub fn try_join(&mut self, config: Config) -> Result<Seat, jostle::Refusal> {
        let through = self.sim.seats().find(|&seat| self.sim[seat].status() == Status::Joined);
        let seat = self.dial_with(through.unwrap(), config);
        self.await_answer(seat)
    }

    /// The same, for a machine that has only this address or invite.
    pub fn try_join_at(
        &mut self,
        member: impl Into<jostle::Destination>,
        config: Config,
    ) -> Result<Seat, jostle::Refusal> {
        let seat = self.sim.join_at(member, config).unwrap();
        self.add(seat);
        self.await_answer(seat)
    }

    fn await_answer(&mut self, seat: Seat) -> Result<Seat, jostle::Refusal> {
        self.until("an answer", |game| game.sim[seat].status() != Status::Joining);
        self.wait(500);
        seen!(self[seat], Event::JoinFailed { reason, .. } => *reason).pop().map_or(Ok(seat), Err)
    }

    /// Adds a machine that hosts another match.
    pub fn add_host(&mut self, config: Config) -> Seat {
        let seat = self.sim.host(config).unwrap();
        self.add(seat)
    }

    pub fn restart(&mut self, seat: Seat, through: Seat) -> Seat {
        let seat = self.sim.restart(seat, through, self.config.clone()).unwrap();
        self.add(seat)
    }

    fn add(&mut self, seat: Seat) -> Seat {
        self.seats.push(seat);
        self.players.push(Player::default());
        seat
    }

    pub fn peer(&self, seat: Seat) -> PeerId {
        seen!(self[seat], Event::Joined { me, .. } => *me).pop().expect("it has joined")
    }

    pub fn roster(&self, seat: Seat) -> Vec<u32> {
        self.sim[seat].peers().map(PeerId::number).collect()
    }

    /// Whether all machines play in one match, with one match state.
    pub fn is_one(&self) -> bool {
        let first = self.seats[0];
        self.seats.iter().all(|&seat| {
            self.sim[seat].status() == Status::Joined
                && self.roster(seat).len() == self.seats.len()
                && self.roster(seat) == self.roster(first)
                && self.sim[seat].match_state() == self.sim[first].match_state()
        })
    }

    pub fn spawn(&mut self, seat: Seat, x: f32) -> ObjectId {
        self.spawn_as(seat, [x, STANDING], SIZE, |body| body)
    }

    pub fn spawn_as(
        &mut self,
        seat: Seat,
        at: [f32; 2],
        size: [f32; 2],
        kind: impl FnOnce(Body) -> Body,
    ) -> ObjectId {
        let platform = self.platform.and_then(|id| self.sim[seat].object(id));
        let origin = platform.map_or([0.0; 2], |platform| platform.position());
        let body = Body::new([0, 1].map(|axis| origin[axis] + at[axis]), size);
        let id = self.sim[seat].spawn(kind(body), &Vec::new()).unwrap();
        let mut fighter = Fighter::new(id, at, size);
        fighter.platform = self.platform;
        fighter.origin = origin;
        fighter.place(at);
        self[seat].fighters.push(fighter);
        id
    }

    /// A machine's first fighter.
    pub fn fighter(&mut self, seat: Seat) -> &mut Fighter {
        &mut self[seat].fighters[0]
    }

    /// Fires from the centre of a machine's first fighter.
    pub fn fire(&mut self, seat: Seat, weapon: WeaponId, aim: [f32; 2]) -> ShotId {
        let Fighter { id, at, .. } = *self.fighter(seat);
        self.sim[seat].fire(id, Shot::new(weapon, at, aim)).unwrap().expect("the weapon is ready")
    }

    pub fn set_link(&mut self, a: Seat, b: Seat, lag: impl Into<Option<Lag>> + Copy) {
        self.sim.set_path(a, b, lag).unwrap();
        self.sim.set_path(b, a, lag).unwrap();
    }

    /// Makes the match state large, with this many prizes of three bytes each.
    pub fn load_prizes(&mut self, arbiter: Seat, count: usize) {
        let prizes = vec![(1, 1, self.sim[arbiter].me().unwrap()); count];
        self.sim[arbiter].load_match(&Score { prizes, ..Score::default() }).unwrap();
    }

    /// The floor and the walls.
    pub fn level(&self) -> Vec<Rect> {
        if self.platform.is_some() {
            return Vec::new();
        }
        let floor = Rect::from_corners([-1e5, 0.0], [1e5, 100.0]);
        self.walls.iter().copied().chain([floor]).collect()
    }

    pub fn play(&mut self, millis: u64, script: impl FnMut(Turn<'_>)) {
        self.play_and_draw(millis, script, |_| {});
    }

    /// The same, with `draw` at the end of each frame, where a game would draw it.
    pub fn play_and_draw(
        &mut self,
        millis: u64,
        mut script: impl FnMut(Turn<'_>),
        mut draw: impl FnMut(Turn<'_>),
    ) {
        let level = self.level();
        let Self { sim, players, walls, .. } = self;
        let frame = |seat: Seat, net: &mut Net| {
            let player = &mut players[seat.index()];
            for _ in 0..net.ticks_due() {
                net.tick();
                if net.status() == Status::Joined {
                    player.step(net, walls)?;
                    script(Turn { seat, net, player });
                }
                net.step_projectiles(&level);
            }
            player.read_events(net);
            draw(Turn { seat, net, player });
            Ok(())
        };
        sim.run(ms(millis), frame).unwrap();
    }

    pub fn wait(&mut self, millis: u64) {
        self.play(millis, |_| {});
    }

    /// Plays until `done`, and returns how many milliseconds that took.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&Self) -> bool) -> u64 {
        let mut waited = 0;
        while !done(self) {
            assert!(waited < 60_000, "gave up waiting for {what}");
            self.wait(5);
            waited += 5;
        }
        waited
    }
}

impl Index<Seat> for Match {
    type Output = Player;

    fn index(&self, seat: Seat) -> &Player {
        &self.players[seat.index()]
    }
}

impl IndexMut<Seat> for Match {
    fn index_mut(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[seat.index()]
    }
}
