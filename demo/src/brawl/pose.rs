//! How a fighter stands, and where it can then be hit.

use jostle::{Part, PoseId, Rect};

pub const HEAD: Part = Part::new(1);
const TRUNK: Part = Part::new(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pose {
    Standing,
    /// Low enough for a level shot to pass over.
    Crouching,
    /// A dodge: nothing blocks it, and nothing hits it.
    Dashing,
    /// In the hands of another fighter.
    Held,
    Parrying,
}

impl Pose {
    pub const ALL: [Self; 5] =
        [Self::Standing, Self::Crouching, Self::Dashing, Self::Held, Self::Parrying];

    pub fn id(self) -> PoseId {
        PoseId::new(self as u8)
    }

    /// Relative to the centre of a fighter that faces right.
    pub fn hitboxes(self) -> [(Part, Rect); 2] {
        let (head, trunk) = match self {
            Self::Standing | Self::Held | Self::Parrying => {
                ([-13.0, -24.0, 15.0, -8.0], [-16.0, -8.0, 16.0, 24.0])
            }
            Self::Crouching => ([-10.0, -2.0, 18.0, 10.0], [-18.0, 10.0, 18.0, 24.0]),
            Self::Dashing => ([4.0, -14.0, 22.0, 4.0], [-20.0, -10.0, 16.0, 24.0]),
        };
        let rect =
            |[left, top, right, bottom]: [f32; 4]| Rect::from_corners([left, top], [right, bottom]);
        [(HEAD, rect(head)), (TRUNK, rect(trunk))]
    }

    /// The height of the hands, relative to the centre.
    pub fn hand_height(self) -> f32 {
        match self {
            Self::Standing | Self::Dashing | Self::Held | Self::Parrying => -5.0,
            Self::Crouching => 13.0,
        }
    }
}
