//! Riders of one platform block each other as they would on the ground.

use jostle::{Event, Up};

use crate::support::*;

/// Each platform with each of three owners, on each line.
fn rides() -> impl Iterator<Item = (Ground, usize, Condition)> {
    let owned = [Ground::Train, Ground::Lift].into_iter().flat_map(|it| [0, 1, 2].map(|n| (it, n)));
    owned.flat_map(|(ground, owner)| Condition::ALL.map(|condition| (ground, owner, condition)))
}

#[test]
fn a_rider_is_stopped_at_anothers_side_and_shoves_nobody() {
    for (ground, owner, condition) in rides() {
        for way in [-1.0, 1.0] {
            let scene = format!("{ground:?} of peer {owner}, {condition:?}, walking {way}");
            let mut game = condition.start(config(), 1, 3);
            let [_, walker, idler] = game.first();
            game.spawn(walker, -200.0 * way);
            game.spawn(idler, 0.0);
            game.board(ground, game.seats[owner]);
            game.fighter(walker).run = 180.0 * way;
            game.wait(3000);
            let [walked, idled] = [walker, idler].map(|seat| game.fighter(seat).offset()[0]);
            assert!((walked + SIZE[0] * way).abs() < 0.5, "it ended at {walked}: {scene}");
            assert!(idled.abs() < 0.5, "the other was shoved {idled} px: {scene}");
            assert!(seen!(game[walker], Event::Suspended { .. } => ()).is_empty(), "{scene}");
        }
    }
}

#[test]
fn a_rider_stands_on_anothers_head_and_goes_where_that_one_walks() {
    for (ground, owner, condition) in rides() {
        let scene = format!("{ground:?} of peer {owner}, {condition:?}");
        let mut game = condition.start(config(), 1, 3);
        let [watcher, upper, lower] = game.first();
        let standable = |body: jostle::Body| body.standable(Up::NegativeY);
        let top = game.spawn_as(upper, [-200.0, STANDING], SIZE, standable);
        let bottom = game.spawn_as(lower, [0.0, STANDING], SIZE, standable);
        game.board(ground, game.seats[owner]);
        game.fighter(upper).place([0.0, -200.0]);
        game.wait(1500);
        game.fighter(lower).run = -120.0;
        game.wait(1000);
        game.fighter(lower).run = 0.0;
        game.wait(1500);
        assert_eq!(game.fighter(upper).on, Some(bottom), "{scene}");
        let [above, below] =
            [top, bottom].map(|id| game.sim[watcher].object(id).unwrap().position());
        assert!(
            distance(above, [below[0], below[1] - SIZE[1]]) < 1.0,
            "{above:?} {below:?}: {scene}"
        );
    }
}
