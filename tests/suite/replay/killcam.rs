//! The last few seconds, from memory.

use super::*;

#[test]
fn a_killcam_has_the_shots_and_the_objects_that_are_gone() {
    let game = Match::with(config().killcam(ms(3000)), 1, 2, rough(100));
    let (mut game, [shooter, victim]) = game.stand([0.0, 600.0]);
    game.wait(20_000);
    let (gun, shot) = (game.fighter(shooter).id, game.fire(shooter, BULLET, [1.0, 0.0]));
    game.wait(1500);
    game.sim[shooter].despawn(gun).unwrap();
    game.wait(1000);
    assert!(game.sim[victim].object(gun).is_none());

    let mut killcam = game.sim[victim].killcam().unwrap();
    let now = game.sim[victim].current_tick();
    assert_eq!((killcam.current_tick(), *killcam.span().end()), (now - 180, now));
    assert!(now - *killcam.span().start() < 180 + 11 * 61);
    let (mut flight, mut hits, mut last_seen) = (0, 0, None);
    while !killcam.is_over() {
        let note = |picture: &Replay<Brawl>, event| match event {
            Event::Hit(_) => hits += 1,
            Event::Despawned { object, .. } => last_seen = picture.object(object).map(|it| it.id()),
            _ => {}
        };
        killcam.play(ms(16), note).unwrap();
        flight += killcam.projectiles().filter(|it| it.shot == shot).count();
    }
    assert!(flight > 20, "{flight}");
    assert_eq!((hits, last_seen), (1, Some(gun)));
}

#[test]
fn a_file_can_come_and_go_beside_the_killcam() {
    let game = Match::with(config().killcam(ms(4000)), 1, 2, clean(60));
    let (mut game, [host, _]) = game.stand([0.0, 300.0]);
    let dice = &mut Dice::new(1);
    game.play(2300, |turn| brawl(turn, dice));
    let disk = Disk::of(&mut game, host);
    game.play(1300, |turn| brawl(turn, dice));
    game.sim[host].stop_recording().unwrap();
    game.play(1300, |turn| brawl(turn, dice));

    let (mut file, mut killcam) = (disk.replay(), game.sim[host].killcam().unwrap());
    while file.step(|_, _| {}).unwrap() {
        killcam.seek(file.current_tick()).unwrap();
        Drawing::of(&killcam).assert_is(&Drawing::of(&file));
    }
    assert!(*killcam.span().end() - *file.span().end() > 70);
}

#[test]
fn a_killcam_needs_a_length_and_a_match() {
    let mut game = Match::new(1, 1, clean(60));
    let error = game.sim[game.seats[0]].killcam().unwrap_err();
    assert!(error.to_string().contains("Config::killcam"), "{error}");
    let joiner = game.dial_with(game.seats[0], config().killcam(ms(1000)));
    assert!(matches!(game.sim[joiner].killcam(), Err(Error::NotInMatch)));
}

#[test]
fn a_killcam_that_is_taken_on_reading_a_hit_has_that_hit() {
    let game = Match::with(config().killcam(ms(3000)), 1, 2, clean(100));
    let (mut game, [shooter, _]) = game.stand([0.0, 300.0]);
    game.fire(shooter, LASER, [1.0, 0.0]);
    let mut killcams = Vec::new();
    let mut take = |net: &mut Net, event| {
        if let Event::Hurt { .. } = event {
            killcams.push((net.killcam()?, event));
        }
        Ok(())
    };
    game.sim.play(ms(1000), |_, net, now| net.frame(now, &(), &mut take)).unwrap();
    let [(killcam, hurt)] = &mut killcams[..] else { panic!("{killcams:?}") };
    assert_eq!(all_events(killcam).last(), Some(&*hurt));
}
