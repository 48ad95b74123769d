use super::*;
use crate::brawl::arena::LEDGES;

struct Stage(Movement, Tick);

impl Stage {
    fn on(ledge: Ledge, x: f32) -> Self {
        let mut stage = Self(Movement::at(Vec2::new(x, ledge.top - BODY.y / 2.0)), Tick::new(0));
        stage.play(1, Controls::default());
        stage
    }

    fn play(&mut self, ticks: i64, controls: Controls) {
        for _ in 0..ticks {
            self.1 = self.1 + 1;
            let step = self.0.wanted_step(&controls, None, self.1);
            self.0.take_step(step, None, &Terrain::default());
        }
    }
}

fn jump() -> Controls {
    Controls { jump: true, hold_jump: true, ..Controls::default() }
}

#[test]
fn a_jump_works_just_after_an_edge_and_not_later() {
    for (late, works) in [(COYOTE_TICKS - 2, true), (COYOTE_TICKS + 1, false)] {
        let mut stage = Stage::on(LEDGES[0], LEDGES[0].right);
        while stage.0.is_grounded() {
            stage.play(1, Controls { run: Some(Side::Right), ..Controls::default() });
        }
        stage.play(late, Controls::default());
        stage.play(1, jump());
        assert_eq!(stage.0.velocity.y < 0.0, works, "{late} ticks late");
    }
}

#[test]
fn a_jump_pressed_just_before_landing_is_kept() {
    let mut stage = Stage(Movement::at(Vec2::new(320.0, FLOOR - BODY.y / 2.0 - 3.0)), Tick::new(0));
    stage.play(1, jump());
    assert!(stage.0.velocity.y > 0.0);
    stage.play(JUMP_BUFFER_TICKS, Controls { jump: false, ..jump() });
    assert!(stage.0.velocity.y < 0.0);
}

#[test]
fn a_ledge_is_dropped_through_and_jumped_back_onto() {
    let mut stage = Stage::on(LEDGES[0], 150.0);
    stage.play(1, Controls { crouch: true, ..jump() });
    stage.play(60, Controls::default());
    assert_eq!(stage.0.footing, Footing::Floor);
    stage.play(1, jump());
    stage.play(60, Controls { jump: false, ..jump() });
    assert_eq!(stage.0.footing, Footing::Ledge);
}
