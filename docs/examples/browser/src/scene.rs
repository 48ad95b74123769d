//! What there is to draw in one frame.

use jostle::{Ending, Event, PeerId, Session};
use serde::Serialize;

use crate::rules::Brawl;
use crate::scoreboard::{FULL_HEALTH, Record, Report, WINNING_SCORE};

#[derive(Debug, Default, Serialize)]
pub struct Scene {
    pub fighters: Vec<Fighter>,
    pub shots: Vec<Shot>,
    pub effects: Vec<Effect>,
}

#[derive(Debug, Serialize)]
pub struct Fighter {
    pub name: String,
    pub colour: u8,
    pub own: bool,
    pub at: [f32; 2],
    pub velocity: [f32; 2],
    pub facing: f32,
    pub grounded: bool,
    pub health: u8,
    pub score: u32,
    pub has_won: bool,
    /// Whether its peer has gone quiet, as a frozen page does.
    pub away: bool,
    /// The round trip to its peer, in milliseconds.
    pub ping: Option<u128>,
}

#[derive(Debug, Serialize)]
pub struct Shot {
    pub colour: u8,
    pub at: [f32; 2],
    pub origin: [f32; 2],
}

/// Something that happened in this frame, to or by the fighter of this colour.
#[derive(Debug, Serialize)]
pub struct Effect {
    pub kind: EffectKind,
    pub colour: u8,
    pub at: [f32; 2],
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EffectKind {
    Fire,
    Spark,
    Hit,
    Knockout,
}

impl Scene {
    pub fn new(net: &Session<Brawl>, events: &[Event<Brawl>]) -> Self {
        let fighters = net.objects().filter_map(|body| {
            let link = net.peer_stats(body.owner());
            let record = record_of(net, body.owner())?;
            Some(Fighter {
                name: record.name().into(),
                colour: record.colour(),
                own: body.is_own(),
                at: body.smooth_position(),
                velocity: body.velocity(),
                facing: body.facing().sign(),
                grounded: body.state().grounded,
                health: body.state().health.min(FULL_HEALTH),
                score: record.score,
                has_won: record.score >= WINNING_SCORE,
                away: link.as_ref().is_some_and(|link| link.stalled),
                ping: link.map(|link| link.round_trip.as_millis()),
            })
        });
        let shots = net.projectiles().map(|shot| Shot {
            colour: colour_of(net, shot.shot.peer()),
            at: shot.smooth_position,
            origin: shot.origin,
        });
        let effects = events.iter().filter_map(|event| Effect::of(net, event));
        Self { fighters: fighters.collect(), shots: shots.collect(), effects: effects.collect() }
    }
}

impl Effect {
    fn of(net: &Session<Brawl>, event: &Event<Brawl>) -> Option<Self> {
        let (kind, peer, at) = match event {
            Event::Fired(fired) => (EffectKind::Fire, fired.shot.peer(), fired.origin),
            Event::Impact(impact) if impact.ending != Ending::Spent => {
                (EffectKind::Spark, impact.shot.peer(), impact.point)
            }
            Event::Hit(hit) => (EffectKind::Hit, hit.owner, hit.point),
            Event::Announced { from, message: Report::KnockedOut { at, .. }, .. } => {
                (EffectKind::Knockout, *from, *at)
            }
            _ => return None,
        };
        Some(Self { kind, colour: colour_of(net, peer), at })
    }
}

fn record_of(net: &Session<Brawl>, peer: PeerId) -> Option<&Record> {
    net.match_state().get(net.player_id(peer)?)
}

fn colour_of(net: &Session<Brawl>, peer: PeerId) -> u8 {
    record_of(net, peer).map_or(0, Record::colour)
}
