//! A dodge, and an attack that can be dodged.

use jostle::{Error, Event, Judge, ObjectId, Weapon, WeaponId};

use crate::stage::{Brawl, Net, Script, Stage, config, ms};

const CLAW: WeaponId = WeaponId::new(0);
const DODGE_TICKS: u32 = 12;

#[derive(Default)]
struct Dodger {
    is_alert: bool,
    dodge_pressed: bool,
    dodge_left: u32,
}

impl Script for Dodger {
    fn event(&mut self, _: &mut Net, _: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        self.dodge_pressed |= self.is_alert && matches!(event, Event::Fired(_));
        Ok(())
    }

    fn tick(&mut self, net: &mut Net, me: ObjectId) -> Result<(), Error> {
        let dodge_pressed = std::mem::take(&mut self.dodge_pressed);

        if dodge_pressed {
            self.dodge_left = DODGE_TICKS;
        }
        net.set_hittable(me, self.dodge_left == 0)?;
        self.dodge_left = self.dodge_left.saturating_sub(1);
        Ok(())
    }
}

pub fn check() -> Result<(), Error> {
    let claw = Weapon::melee(40.0, 12.0).active(ms(100)).judge(Judge::Target);

    for (is_alert, hits) in [(true, 0), (false, 1)] {
        let mut stage = Stage::new(config().weapon(CLAW, claw.clone()), [50.0, 0.0])?;
        stage.fire(0, CLAW, [1.0, 0.0])?;
        stage.play(1000, [&mut (), &mut Dodger { is_alert, ..Dodger::default() }])?;
        assert_eq!(stage.hits().len(), hits);
    }
    Ok(())
}
