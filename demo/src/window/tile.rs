//! Where each of `play`'s windows goes on the screen.

use std::fmt;
use std::str::FromStr;

use glam::Vec2;

use crate::brawl::arena::SIZE;

/// Room for a title bar between two rows.
const TITLE_BAR: f32 = 36.0;

/// One of several windows, written `2/4` for the second of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub number: u8,
    pub of: u8,
}

impl Tile {
    /// Its corner and size, in the centred grid whose windows need to shrink the least.
    pub fn place(self, screen: Vec2) -> (Vec2, Vec2) {
        let grid = |columns: u8| Vec2::new(columns.into(), self.of.div_ceil(columns).into());
        let bars = |columns| Vec2::Y * TITLE_BAR * (grid(columns).y - 1.0);
        let scale = |n| ((screen - bars(n)) / (grid(n) * SIZE)).min_element().clamp(0.25, 1.0);
        let columns = (1..=self.of).max_by(|&a, &b| scale(a).total_cmp(&scale(b))).unwrap_or(1);
        let size = (SIZE * scale(columns)).floor();
        let margin = ((screen - grid(columns) * size - bars(columns)) / 2.0).max(Vec2::ZERO);
        let index = self.number - 1;
        let cell = Vec2::new((index % columns).into(), (index / columns).into());
        (margin.floor() + cell * (size + Vec2::Y * TITLE_BAR), size)
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

impl FromStr for Tile {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(number, of): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, of: of.parse().ok()? })
        };
        let tile = text.split_once('/').and_then(read);
        tile.filter(|tile| (1..=tile.of).contains(&tile.number)).ok_or("it must look like 2/4")
    }
}

#[cfg(test)]
mod tests {
    use jostle::Rect;

    use super::*;

    #[test]
    fn two_windows_stand_side_by_side_at_full_size() {
        let place = |number| Tile { number, of: 2 }.place(Vec2::new(1280.0, 480.0));
        assert_eq!([place(1), place(2)], [(Vec2::ZERO, SIZE), (Vec2::new(640.0, 0.0), SIZE)]);
    }

    #[test]
    fn eight_windows_fit_a_laptop_and_do_not_overlap() {
        let screen = Vec2::new(1366.0, 768.0);
        let places = (1..=8).map(|number| Tile { number, of: 8 }.place(screen));
        let rects: Vec<_> = places.map(|(at, size)| Rect::from_corners(at, at + size)).collect();
        for rect in &rects {
            assert!(Vec2::from(rect.max()).cmple(screen).all(), "{rect:?}");
            assert_eq!(rects.iter().filter(|other| other.overlaps(rect)).count(), 1);
        }
    }
}
