//! Where a window goes on the screen, and how large it opens.

use std::fmt;
use std::str::FromStr;

use glam::Vec2;

use crate::brawl::arena::SIZE;

/// Room for a title bar between two rows.
const TITLE_BAR: f32 = 36.0;
/// Windows that grow fill this share of the screen, which leaves room for its bars and docks.
const FILL: f32 = 0.85;
/// No window opens smaller than this share of the arena, however many there are.
const LEAST_SCALE: f32 = 0.25;

/// One of several windows, written `2/4` for the second of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub number: u8,
    pub of: u8,
}

impl Tile {
    pub const ALONE: Self = Self { number: 1, of: 1 };

    /// Its corner and size, in the centred grid that has the largest windows.
    pub fn place(self, screen: Vec2) -> (Vec2, Vec2) {
        let grid = |columns: u8| Vec2::new(columns.into(), self.of.div_ceil(columns).into());
        let bars = |columns| Vec2::Y * TITLE_BAR * (grid(columns).y - 1.0);
        let scale = |columns| {
            let fit = ((screen - bars(columns)) / (grid(columns) * SIZE)).min_element();
            fit.clamp(LEAST_SCALE, 1.0).max(fit * FILL)
        };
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
    fn a_window_grows_with_the_screen_and_keeps_its_shape() {
        for screen in [[1366.0, 768.0], [1920.0, 1080.0], [3840.0, 2160.0]].map(Vec2::from) {
            let (at, size) = Tile::ALONE.place(screen);
            assert!((0.8..0.9).contains(&(size.y / screen.y)), "{size} on {screen}");
            assert!((size.x / size.y - SIZE.x / SIZE.y).abs() < 0.01, "{size}");
            assert!((at + size / 2.0).distance(screen / 2.0) < 2.0, "{at} on {screen}");
        }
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
