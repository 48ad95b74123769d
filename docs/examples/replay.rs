//! Records a match, and draws it again from the file and as a killcam: `cargo run --example replay`.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;
use std::{env, process};

use jostle::sim::Sim;
use jostle::{Body, Config, Error, Event, Motion, Picture, Replay, Session};

struct Race;

impl jostle::Game for Race {
    type State = char;
    type Message = ();
    type Shot = ();
    type Match = ();
}

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn config() -> Config {
    Config::new("race", "1").killcam(Duration::from_secs(3))
}

fn draw(picture: &impl Picture<Race>) -> String {
    let mut track = ['_'; 64];
    for runner in picture.objects() {
        track[(runner.smooth_position()[0] / 10.0) as usize % 64] = *runner.state();
    }
    String::from_iter(track)
}

fn record(net: &mut Session<Race>, path: &Path) -> Outcome {
    net.record(File::create(path)?)?;
    Ok(())
}

/// Gives the last picture, and how many peers have joined.
fn watch(path: &Path) -> Outcome<(String, usize)> {
    let (frame_time, mut joins, mut screen) = (Duration::from_millis(16), 0, String::new());
    let mut replay = Replay::<Race>::open(File::open(path)?, &config())?;
    while !replay.is_over() {
        replay.play(frame_time, |_, event| {
            joins += usize::from(matches!(event, Event::PeerJoined { .. }));
        })?;
        screen = draw(&replay);
    }
    Ok((screen, joins))
}

fn slow_motion(net: &Session<Race>) -> Result<Replay<Race>, Error> {
    let mut killcam = net.killcam()?;
    killcam.set_speed(0.5)?;
    Ok(killcam)
}

/// Each runner stops after 5 s.
fn run(net: &mut Session<Race>, event: Event<Race>) -> Result<(), Error> {
    let lane = net.me().map_or(0, |me| me.number());
    let (mark, own) = (char::from(b'a' + lane as u8), net.objects().find(|it| it.is_own()));
    let x = (net.current_tick().number().min(300) * i64::from(1 + lane)) as f32;
    match (event, own.map(|it| it.id())) {
        (Event::Joined { .. }, _) => net.spawn(Body::new([x, 0.0], [8.0; 2]), &mark).map(drop),
        (Event::Tick, Some(own)) => net.update(own, Motion::moved_to([x, 0.0]), &mark),
        _ => Ok(()),
    }
}

fn main() -> Outcome {
    let path = env::temp_dir().join(format!("race-{}.jostle", process::id()));
    let mut sim = Sim::new(1);
    let host = sim.host(config())?;
    record(&mut sim[host], &path)?;
    sim.join(host, config())?;
    sim.play(Duration::from_secs(6), |_, net, now| net.frame(now, &(), run))?;
    sim[host].stop_recording()?;

    let (live, (replayed, joins)) = (draw(&sim[host]), watch(&path)?);
    fs::remove_file(path)?;
    let earlier = draw(&slow_motion(&sim[host])?);
    println!("live:     {live}\nreplayed: {replayed}\n3 s ago:  {earlier}");
    assert!(replayed == live && earlier != live && joins == 1);
    Ok(())
}

#[test]
fn the_replay_ends_with_the_live_picture() -> Outcome {
    main()
}
