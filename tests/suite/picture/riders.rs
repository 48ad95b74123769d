//! Riders are drawn on what they ride, on every screen.

use jostle::sim::Seat;
use jostle::{Body, Error, Event, Motion, ObjectId, View};

use crate::support::*;

/// A match in which each of the first peers owns one prop, at these heights.
fn props<const N: usize>(view: View, peers: usize, ys: [f32; N]) -> (Match, [ObjectId; N]) {
    let mut game = Match::with(config().view(view), 1, peers, rough(150));
    let ids = std::array::from_fn(|index| {
        let prop = Body::new([0.0, ys[index]], SIZE).solid(false);
        game.sim[game.seats[index]].spawn(prop, &vec![]).unwrap()
    });
    game.wait(1000);
    (game, ids)
}

/// Puts an own object right on top of this peer's picture of another.
fn ride(net: &mut Net, rider: ObjectId, platform: ObjectId) -> Result<(), Error> {
    let under = net.object(platform).unwrap();
    let ([x, y], velocity) = (under.position(), under.velocity());
    net.update(rider, Motion::new([x, y - SIZE[1]], velocity).with_platform(platform), &vec![])
}

#[test]
fn a_rider_is_seen_standing_on_its_moving_platform() {
    for view in [View::Interpolated, View::Predicted] {
        let mut game = Match::with(config().view(view), 4, 3, rough(150));
        let [owner, rider, _] = game.first();
        let scenery = Body::new([0.0, 0.0], [96.0, 12.0]).solid(false);
        let platform = game.sim[owner].spawn(scenery, &vec![]).unwrap();
        let body = game.sim[rider].spawn(Body::new([20.0, -30.0], SIZE), &vec![]).unwrap();
        game.wait(1000);
        let settled = game.sim[owner].current_tick() + 60;
        game.play(10_000, |Turn { seat, net, .. }| {
            if seat == owner {
                let (sin, cos) = (net.current_tick().number() as f32 / 40.0).sin_cos();
                let motion = Motion::new([200.0 * sin, 90.0 * cos], [300.0 * cos, -135.0 * sin]);
                net.update(platform, motion, &vec![]).unwrap();
            }
            let [x, y] = net.object(platform).unwrap().position();
            if seat == rider {
                net.update(body, Motion::at([x + 20.0, y - 30.0]).with_platform(platform), &vec![])
                    .unwrap();
            }
            let off = distance(net.object(body).unwrap().position(), [x + 20.0, y - 30.0]);
            assert!(net.current_tick() < settled || off < 0.1, "{off} px off for {seat:?}");
        });
    }
}

#[test]
fn riders_and_their_riders_stay_on_a_lift_that_teleports_in_every_frame() {
    for (view, rider_teleports) in [View::Interpolated, View::Predicted]
        .into_iter()
        .flat_map(|view| [(view, true), (view, false)])
    {
        // The top rider has the lowest id, so the order of ids does not seat them.
        let (mut game, [top, middle, lift]) = props(view, 4, [-96.0, -48.0, 0.0]);
        game.seats
            .clone()
            .into_iter()
            .for_each(|seat| game.sim.set_frame_rate(seat, 144.0).unwrap());
        let start = game.sim[game.seats[0]].current_tick();
        let frame = |seat: Seat, net: &mut Net| {
            let y = |net: &Net, id| net.object(id).unwrap().position()[1];
            for _ in 0..net.ticks_due() {
                let age = (net.tick() - start).max(1);
                if let Some(&(rider, on)) = [(top, middle), (middle, lift)].get(seat.index()) {
                    if rider_teleports && y(net, on) < y(net, rider) - 200.0 {
                        net.teleport(rider, [0.0, y(net, on) - SIZE[1]])?;
                    }
                    ride(net, rider, on)?;
                } else if seat.index() == 2 {
                    let at = [0.0, (age % 120) as f32 * 4.0];
                    if age % 120 == 0 {
                        net.teleport(lift, at)?;
                    }
                    net.update(lift, Motion::new(at, [0.0, 240.0]), &vec![])?;
                }
            }
            let [top, middle, lift] =
                [top, middle, lift].map(|id| net.object(id).unwrap().smooth_position()[1]);
            let off = (middle - top - SIZE[1]).abs().max((lift - middle - SIZE[1]).abs());
            assert!(
                net.current_tick() < start + 60 || off < 0.5,
                "{off} px off for {seat:?}, {view:?}"
            );
            Ok(())
        };
        game.sim.run(ms(9000), frame).unwrap();
    }
}

#[test]
fn a_rider_that_steps_on_and_off_a_moving_platform_never_jumps() {
    for axis in 0..2 {
        let (mut game, [platform, rider]) = props(View::Interpolated, 3, [0.0, 0.0]);
        let along = |value: f32| if axis == 0 { [value, 0.0] } else { [0.0, value] };
        let (start, mut last) = (game.sim[game.seats[0]].current_tick(), [0.0; 3]);
        game.play(6000, |Turn { seat, net, .. }| {
            let age = net.current_tick() - start;
            let motion = |at| Motion::new(along(at), along(300.0));
            if seat.index() == 0 {
                net.update(platform, motion(5.0 * age as f32), &vec![]).unwrap();
            } else if seat.index() == 1 {
                let (at, on) = (net.object(platform).unwrap().position()[axis], age / 60 % 2 == 1);
                net.update(rider, motion(at).with_platform(on.then_some(platform)), &vec![])
                    .unwrap();
            }
            let at = net.object(rider).unwrap().position()[axis];
            let step = at - std::mem::replace(&mut last[seat.index()], at);
            assert!(age < 40 || (-0.5..=11.0).contains(&step), "{step} px for {seat:?}");
        });
    }
}

#[test]
fn a_rider_never_collides_with_its_carrier() {
    let (mut game, [a, b]) = Match::standing(2, rough(150), [0.0, 500.0]);
    let (carrier, rider) = (game.fighter(a).id, game[b].fighters.remove(0).id);
    game.sim[b].teleport(rider, [0.0, STANDING - SIZE[1]]).unwrap();
    let mut carry = |Turn { seat, net, player }: Turn<'_>| {
        if seat == b {
            let _ = net.collide(rider, [0.0, 5.0]).unwrap();
            ride(net, rider, carrier).unwrap();
        } else if player.fighters[0].run > 0.0 {
            player.fighters[0].jump();
        }
    };
    game.play(500, &mut carry);
    [a, b].into_iter().for_each(|seat| game[seat].events.clear());
    game.fighter(a).run = 200.0;
    game.play(5000, &mut carry);
    assert!(game.fighter(a).at[0] > 990.0 && game.fighter(a).pushed == 0.0);
    for seat in [a, b] {
        assert!(seen!(game[seat], Event::Contact { .. } => ()).is_empty());
        assert!(!game.sim[seat].collides(carrier, rider));
    }
}

#[test]
fn a_solid_passenger_is_drawn_inside_its_carrier_on_the_carriers_screen() {
    let (mut game, [a, b]) = Match::standing(2, rough(150), [0.0, 500.0]);
    let (carrier, passenger) = (game.fighter(a).id, game[b].fighters.remove(0).id);
    game.sim[b].teleport(passenger, [8.0, STANDING - 10.0]).unwrap();
    game.fighter(a).run = 200.0;
    let settled = game.sim[a].current_tick() + 90;
    game.play(4000, |Turn { seat, net, .. }| {
        let [x, y] = net.object(carrier).unwrap().position();
        let inside = [x + 8.0, y - 10.0];
        if seat == b {
            net.update(passenger, Motion::at(inside).with_platform(carrier), &vec![]).unwrap();
        }
        let off = distance(net.object(passenger).unwrap().position(), inside);
        assert!(net.current_tick() < settled || off < 0.1, "{off} px off for {seat:?}");
    });
}

#[test]
fn two_that_name_each_other_as_their_platform_are_not_lifted_by_the_picture() {
    let (mut game, ids) = props(View::Interpolated, 3, [0.0, 0.0]);
    game.play(3000, |Turn { seat, net, .. }| {
        if let Some(&own) = ids.get(seat.index()) {
            let motion = Motion::at([0.0, -48.0 * seat.index() as f32]);
            net.update(own, motion.with_platform(ids[1 - seat.index()]), &vec![]).unwrap();
        }
        assert!(net.objects().all(|object| object.position()[1].abs() <= 2.0 * SIZE[1]));
    });
}
