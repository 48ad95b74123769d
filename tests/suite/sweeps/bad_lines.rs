//! What four players see while one of them is on Wi-Fi, on a mobile line, or on a machine that hitches.
//!
//! Each has a fighter that roams a yard and shoots, and a runner that goes straight on above it.

use std::collections::BTreeMap;
use std::time::Duration;

use jostle::sim::Seat;
use jostle::{Body, Event, Line, Motion, ObjectId, Recording, Rect, Shot, ShotId};

use crate::support::*;

const PEERS: usize = 4;
const WIDTH: f32 = 900.0;
/// The most that a body moves in a frame, sideways and up or down.
const TOP_STEP: [f32; 2] = [5.0, 640.0 / 60.0];
const RUNNERS_HEIGHT: f32 = -2000.0;

enum Trouble {
    None,
    Line(Line),
    Recorded {
        up: Recording,
        down: Recording,
    },
    /// The game freezes for 100 ms about once a second.
    Hitches,
}

#[derive(Debug, Default)]
struct Figures {
    /// As a multiple of the body's top speed along that axis.
    longest_step: f32,
    furthest_back: f32,
    deepest: f32,
    /// The frames of the troubled player's runner on the other screens, and those in which it stood.
    frames: u32,
    still_frames: u32,
    /// All hits that a shooter saw, and those that met no outage longer than the rewind cap.
    all_hits: Hits,
    hits: Hits,
}

/// What one player has seen so far.
#[derive(Default)]
struct Screen {
    drawn: BTreeMap<ObjectId, [f32; 2]>,
    last_frame: Duration,
    predicted: BTreeMap<(ShotId, ObjectId), Duration>,
    messages: usize,
}

#[derive(Default)]
struct Observer {
    screens: [Screen; PEERS],
    /// How many datagrams each player has had from each other, and when the last came.
    heard: [[(u64, Duration); PEERS]; PEERS],
    /// When each pair was last in an outage longer than the rewind cap.
    outages: [[Duration; PEERS]; PEERS],
    figures: Figures,
}

impl Observer {
    fn watch_links(&mut self, seat: usize, net: &Net, now: Duration) {
        for peer in net.peers() {
            let (other, Some(stats)) = (peer.number() as usize, net.peer_stats(peer)) else {
                continue;
            };
            let heard = &mut self.heard[seat][other];
            if heard.0 != stats.packets_received {
                *heard = (stats.packets_received, now);
            } else if other != seat && now > heard.1 + config().get_rewind_cap() {
                self.outages[seat][other] = now;
                self.outages[other][seat] = now;
            }
        }
    }

    fn watch_bodies(&mut self, seat: usize, net: &Net, now: Duration) {
        let (screen, figures) = (&mut self.screens[seat], &mut self.figures);
        // A frame that follows the player's own hitch stands for several.
        let is_on_time = now - std::mem::replace(&mut screen.last_frame, now) < ms(20);
        for body in net.objects().filter(|body| !body.is_own()) {
            let [x, y] = body.smooth_position();
            let Some(was) = screen.drawn.insert(body.id(), [x, y]) else { continue };
            let step = [x - was[0], y - was[1]];
            if is_on_time {
                let ratios = [0, 1].map(|axis| step[axis].abs() / TOP_STEP[axis]);
                figures.longest_step = figures.longest_step.max(ratios[0]).max(ratios[1]);
            }
            if y > RUNNERS_HEIGHT / 2.0 {
                let sideways = (x - WIDTH / 2.0).abs() - (WIDTH - SIZE[0]) / 2.0;
                figures.deepest = figures.deepest.max(y - STANDING).max(sideways);
                continue;
            }
            figures.furthest_back = figures.furthest_back.max(-step[0]);
            if body.owner().number() as usize == PEERS - 1 {
                figures.frames += 1;
                figures.still_frames += u32::from(step[0] < TOP_STEP[0] / 10.0);
            }
        }
    }

    fn read(&mut self, seat: usize, event: Event<Brawl>, now: Duration) {
        let screen = &mut self.screens[seat];
        let (shot, target, counts) = match event {
            Event::HitPredicted { shot, target, .. } => {
                screen.predicted.insert((shot, target), now);
                return;
            }
            Event::Message { .. } => return screen.messages += 1,
            Event::PeerLeft { peer, reason, .. } => panic!("{peer} has left: {reason:?}"),
            Event::Hit(hit) => (hit.shot, hit.target, true),
            Event::HitDenied { shot, target, .. } => (shot, target, false),
            _ => return,
        };
        let Some(seen_at) = screen.predicted.remove(&(shot, target)) else { return };
        let count = |hits: &mut Hits| if counts { hits.confirmed += 1 } else { hits.denied += 1 };
        count(&mut self.figures.all_hits);
        if self.outages[seat][target.creator().number() as usize] < seen_at {
            count(&mut self.figures.hits);
        }
    }

    fn draw(&mut self, Turn { seat, net, player }: Turn<'_>, now: Duration) {
        self.watch_links(seat.index(), net, now);
        self.watch_bodies(seat.index(), net, now);
        player.events.drain(..).for_each(|event| self.read(seat.index(), event, now));
    }
}

struct Yard {
    game: Match,
    dice: Dice,
    runners: Vec<(ObjectId, f32)>,
    /// How many messages each player has sent.
    sent: [usize; PEERS],
    observer: Observer,
}

impl Yard {
    fn new(seed: u64) -> Self {
        let (mut game, seats) = Match::standing(seed, clean(50), [100.0, 300.0, 500.0, 700.0]);
        game.walls = [-50.0, WIDTH + 50.0].map(|x| Rect::new([x, -500.0], [100.0, 1000.0])).into();
        let runner = Body::new([0.0, RUNNERS_HEIGHT], SIZE).solid(false).hittable(false);
        let runners =
            seats.map(|seat| (game.sim[seat].spawn(runner, &vec![]).unwrap(), 0.0)).into();
        Self {
            game,
            dice: Dice::new(seed),
            runners,
            sent: [0; PEERS],
            observer: Observer::default(),
        }
    }

    /// While they `fight`, all fire twice a second at a fighter as they see it, and send a message.
    fn play(&mut self, millis: u64, fight: bool) {
        let Self { game, dice, runners, sent, observer } = self;
        let mut script = |Turn { seat, net, player }: Turn<'_>| {
            let (runner, x) = &mut runners[seat.index()];
            *x += TOP_STEP[0];
            net.update(*runner, Motion::moved_to([*x, RUNNERS_HEIGHT]), &vec![]).unwrap();
            let (tick, fighter) = (net.current_tick(), &mut player.fighters[0]);
            fighter.roam(tick, dice);
            if fight && (tick.number() + 7 * seat.index() as i64) % 30 == 0 {
                let others = net.objects().filter(|it| !it.is_own()).map(|it| it.position());
                let [x, y] = dice.pick(&Vec::from_iter(others.filter(|at| at[1] > RUNNERS_HEIGHT)));
                let aim = [x - fighter.at[0] + 0.01, y - fighter.at[1]];
                net.fire(fighter.id, Shot::new(LASER, fighter.at, aim)).unwrap();
                net.broadcast(&Note::Number(0)).unwrap();
                sent[seat.index()] += 1;
            }
        };
        for _ in 0..millis / 2 {
            let now = game.sim.now();
            game.play_and_draw(2, &mut script, |turn| observer.draw(turn, now));
        }
    }

    fn set_trouble(&mut self, seat: Seat, trouble: &Trouble) {
        let sim = &mut self.game.sim;
        match trouble {
            Trouble::None | Trouble::Hitches => sim.set_line(seat, None).unwrap(),
            Trouble::Line(line) => sim.set_line(seat, *line).unwrap(),
            Trouble::Recorded { up, down } => {
                sim.set_uplink_recording(seat, up).unwrap();
                sim.set_downlink_recording(seat, down).unwrap();
            }
        }
    }
}

/// Plays for that long, and checks that nobody was dropped and that every message has arrived.
fn measure(name: &str, trouble: &Trouble, seconds: u64) -> Figures {
    let mut yard = Yard::new(1);
    let seat = yard.game.seats[PEERS - 1];
    yard.play(2000, false);
    yard.observer.figures = Figures::default();
    yard.set_trouble(seat, trouble);
    for _ in 0..seconds {
        yard.play(900, true);
        yard.game.sim.set_paused(seat, matches!(trouble, Trouble::Hitches)).unwrap();
        yard.play(100, true);
        yard.game.sim.set_paused(seat, false).unwrap();
    }
    yard.play(10_000, false);
    for (screen, own) in yard.observer.screens.iter().zip(yard.sent) {
        assert_eq!(screen.messages, yard.sent.iter().sum::<usize>() - own, "{name}");
        assert!(screen.predicted.is_empty(), "{name}");
    }
    let figures = yard.observer.figures;
    println!(
        "{name}: {:.2}% and {:.2}% of hits count, still for {:.1}% of frames, {figures:.2?}",
        100.0 * figures.hits.share(),
        100.0 * figures.all_hits.share(),
        100.0 * f64::from(figures.still_frames) / f64::from(figures.frames),
    );
    figures
}

fn check_all(troubles: &[(&str, Trouble)], seconds: u64) {
    let all = troubles.iter().map(|(name, trouble)| (name, measure(name, trouble, seconds)));
    for (name, figures) in Vec::from_iter(all) {
        assert!(figures.longest_step <= 4.0 && figures.furthest_back < 0.5, "{name}");
        assert!(figures.deepest <= 4.0 && figures.hits.share() >= 0.99, "{name}");
    }
}

fn presets() -> [(&'static str, Trouble); 4] {
    [
        ("steady", Trouble::None),
        ("wifi", Trouble::Line(Line::wifi())),
        ("mobile", Trouble::Line(Line::mobile())),
        ("hitches", Trouble::Hitches),
    ]
}

#[test]
fn on_a_bad_line_no_body_jumps_or_sinks_and_hits_count() {
    check_all(&presets(), 60);
}

/// `RECORDINGS` may list recorded lines, apart by spaces and each without its `.up` and `.down`.
#[test]
#[ignore = "figures"]
fn bad_line_figures() {
    let paths = std::env::var("RECORDINGS").unwrap_or_default();
    let recorded = paths.split_whitespace().map(|path| {
        let read = |way| std::fs::read_to_string(format!("{path}.{way}")).unwrap().parse().unwrap();
        (path, Trouble::Recorded { up: read("up"), down: read("down") })
    });
    check_all(&Vec::from_iter(presets().into_iter().chain(recorded)), 600);
}
