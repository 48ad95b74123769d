//! Where a body is drawn while nothing is heard of it.

use jostle::{Rect, View};

use crate::support::*;

const VIEWS: [View; 2] = [View::Interpolated, View::Predicted];

#[test]
fn a_joiner_does_not_leave_a_jumping_guest_in_the_floor() {
    for (view, phase) in VIEWS.into_iter().flat_map(|view| (0..20).map(move |it| (view, it))) {
        let game = Match::with(config().view(view), phase, 2, clean(150));
        let (mut game, [_, guest]) = game.stand([900.0, 0.0]);
        let (id, mut drawn) = (game.fighter(guest).id, Vec::new());
        let mut hop = |Turn { seat, net, player }: Turn<'_>| {
            player.fighters.iter_mut().for_each(Fighter::jump);
            drawn.extend(net.object(id).filter(|_| seat.index() == 2).map(|it| it.position()[1]));
        };
        game.play(500 + 35 * phase, &mut hop);
        game.dial();
        game.play(2000, &mut hop);
        // No link to another guest opens within a round trip.
        let deepest = drawn[..9].iter().fold(0.0_f32, |most, y| most.max(y - STANDING));
        assert!(deepest < 1.0, "{deepest} px deep, {view:?}, phase {phase}");
        let sunk = drawn.iter().filter(|&&y| y > STANDING + 1.0).count();
        assert!(view == View::Predicted || sunk <= 2, "{sunk} ticks, phase {phase}");
    }
}

#[test]
fn a_crashed_peer_is_not_left_in_the_floor_or_in_a_wall() {
    for (view, phase) in VIEWS.into_iter().flat_map(|view| (0..20).map(move |it| (view, it))) {
        let game = Match::with(config().view(view), phase, 2, clean(100));
        let (mut game, [host, guest]) = game.stand([-900.0, 0.0]);
        game.walls.push(Rect::from_corners([200.0, -500.0], [900.0, 0.0]));
        game.fighter(guest).run = 300.0;
        game.fighter(guest).jump();
        game.wait(400 + 17 * phase);
        game.sim.crash(guest).unwrap();
        game.wait(1000);
        let [x, y] = game.sim[host].object(game[guest].fighters[0].id).unwrap().position();
        assert!(x < 185.0 && y < STANDING + 1.0, "at {x}, {y}, {view:?}, phase {phase}");
    }
}
