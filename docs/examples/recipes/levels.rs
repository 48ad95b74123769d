//! A tile map with a door and breakable blocks, another map for the next round, and wrap-around.

use jostle::{
    Ending, Error, Event, Level, ObjectId, Rect, Surface, Tick, Tile, TileMap, Weapon, WeaponId,
};

use crate::stage::{Brawl, Change, Net, Script, Stage, config, ms};

const GUN: WeaponId = WeaponId::new(0);
/// Half a second, in which an announcement reaches everyone even at 300 ms with loss.
const NOTICE: i64 = 30;

fn load(rows: &[&str]) -> Result<TileMap, Error> {
    let (columns, count) = (rows[0].len() as u32, rows.len() as u32);
    let area =
        Rect::from_corners([0.0, -24.0], [16.0 * columns as f32, 16.0 * count as f32 - 24.0]);
    let mut map = TileMap::new(area, columns, count)?;
    for (row, text) in (0..).zip(rows) {
        for (column, symbol) in (0..).zip(text.chars()) {
            let tile = match symbol {
                '#' => Tile::Solid,
                '-' => Tile::OneWay,
                _ => Tile::Empty,
            };
            map.set([column, row], tile)?;
        }
    }
    Ok(map)
}

fn change_cell(net: &mut Net, cell: [u32; 2], solid: bool) -> Result<(), Error> {
    net.announce(&Change { tick: net.current_tick() + NOTICE, cell, solid })
}

fn apply(map: &mut TileMap, change: &Change) -> Result<(), Error> {
    map.set_from(change.tick, change.cell, if change.solid { Tile::Solid } else { Tile::Empty })
}

struct Builder {
    unchanged: TileMap,
    map: TileMap,
}

impl Builder {
    fn keep_map(&mut self, net: &mut Net, event: &Event<Brawl>) -> Result<(), Error> {
        match event {
            Event::Announced { message, .. } => apply(&mut self.map, message)?,
            Event::Joined { .. } => {
                self.map = self.unchanged.clone();
                net.match_state().iter().try_for_each(|change| apply(&mut self.map, change))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn is_wall(&self, net: &Net, cell: [u32; 2]) -> bool {
        self.map.get_at(net.current_tick(), cell) == Tile::Solid
    }
}

impl Script for Builder {
    fn event(&mut self, net: &mut Net, me: ObjectId, event: &Event<Brawl>) -> Result<(), Error> {
        // An impact is just outside the wall, and its normal points away from it.
        if let Event::Impact(impact) = event
            && impact.shooter == me
            && let Ending::Level { normal, .. } = impact.ending
            && let Some(cell) = self.map.cell_at([0, 1].map(|i| impact.point[i] - normal[i]))
        {
            change_cell(net, cell, false)?;
        }
        self.keep_map(net, event)
    }

    fn level(&self) -> &dyn Level {
        &self.map
    }
}

struct Rounds {
    last: TileMap,
    next: TileMap,
    start: Tick,
}

impl Level for Rounds {
    fn trace_at(&self, tick: Tick, from: [f32; 2], to: [f32; 2]) -> Option<Surface> {
        let map = if tick < self.start { &self.last } else { &self.next };
        map.trace_at(tick, from, to)
    }
}

pub fn check() -> Result<(), Error> {
    let map = load(&["   --  #  ", "       #  ", "       #  ", "##########"])?;
    let with_gun = config().weapon(GUN, Weapon::projectile(900.0, ms(1000)));
    let mut stage = Stage::new(with_gun.clone(), [150.0, 0.0])?;
    let [mut left, mut right] =
        [(); 2].map(|()| Builder { unchanged: map.clone(), map: map.clone() });
    for hits in [0, 1] {
        stage.fire(0, GUN, [1.0, 0.0])?;
        stage.play(1500, [&mut left, &mut right])?;
        assert_eq!((stage.hits().len(), stage.net(1).match_state().len()), (hits, 1));
    }

    // A door shuts on every screen, and in that of a peer that joins afterwards.
    const DOOR: [u32; 2] = [4, 1];
    change_cell(stage.net(0), DOOR, true)?;
    stage.play(400, [&mut left, &mut right])?;
    assert!(!left.is_wall(stage.net(0), DOOR) && !right.is_wall(stage.net(1), DOOR));
    stage.play(200, [&mut left, &mut right])?;
    assert!(left.is_wall(stage.net(0), DOOR) && right.is_wall(stage.net(1), DOOR));
    let seat = stage.sim.join(stage.seats[0], with_gun)?;
    let mut late = Builder { unchanged: map.clone(), map: map.clone() };
    stage.sim.run(ms(2000), |at, net| {
        (0..net.ticks_due()).for_each(|_| _ = net.tick());
        while let Some(event) = net.next_event() {
            [&mut left, &mut right, &mut late][at.index()].keep_map(net, &event)?;
        }
        Ok(())
    })?;
    assert!(late.is_wall(&stage.sim[seat], DOOR));

    let rounds = Rounds { last: map, next: load(&[" "])?, start: Tick::new(600) };
    let blocked = |tick| rounds.trace_at(Tick::new(tick), [0.0; 2], [150.0, 0.0]).is_some();
    assert!(blocked(599) && !blocked(600));

    let config = config().wrap_x(0.0..640.0);

    let mut ring = Stage::new(config.weapon(GUN, Weapon::trace(200.0)), [600.0, 0.0])?;
    ring.fire(0, GUN, [-1.0, 0.0])?;
    ring.play(1000, [&mut (), &mut ()])?;
    assert_eq!(ring.hits().len(), 1);
    Ok(())
}
