//! Two apps on real sockets, in real time.

use std::thread;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use jostle::{Departure, Event, Session, Udp};
use jostle_bevy::game::{FULL, config};
use jostle_bevy::net::{NetObject, Own};

use crate::screen::{Others, Screen};

fn play_until(screen: &mut Screen, what: &str, mut done: impl FnMut(&mut Screen) -> bool) {
    let began = Instant::now();
    while !done(screen) {
        assert!(began.elapsed() < Duration::from_secs(60), "still waiting for {what}");
        screen.update();
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn a_guest_hits_the_host_and_its_last_message_outlives_its_exit() {
    let udp = Udp::bind("127.0.0.1:0").unwrap();
    let address = udp.local_addr();
    let mut host = Screen::new();
    host.connect(Session::host(udp, config()));

    let guest = thread::spawn(move || {
        let mut guest = Screen::new();
        guest.connect(Session::join(Udp::bind("127.0.0.1:0").unwrap(), address, config()));
        play_until(&mut guest, "both fighters", |it| it.xs::<With<NetObject>>().len() == 2);
        let aim = Vec2::X * (guest.xs::<Others>()[0] - guest.xs::<With<Own>>()[0]);
        guest.hold(0.0, Some(aim));
        play_until(&mut guest, "a hit", |it| it.health::<Others>() != FULL);

        // It takes several datagrams, and so several ticks, which only the exit's wait provides.
        guest.net().broadcast(&"good game ".repeat(400)).unwrap();
        guest.add_systems(Last, |mut exit: MessageWriter<AppExit>| _ = exit.write_default());
        assert_eq!(guest.run(), AppExit::Success);
    });

    let left = |event: &_| matches!(event, Event::PeerLeft { reason: Departure::Left, .. });
    let gone = |event: &_| matches!(event, Event::PeerLeft { .. });
    play_until(&mut host, "the guest to leave", |it| it.count(gone) == 1);
    play_until(&mut host, "its fighter to go", |it| it.xs::<Others>().is_empty());
    guest.join().unwrap();
    assert_eq!(host.count(left), 1);
    assert_eq!(host.count(|event| matches!(event, Event::Message { .. })), 1);
}
