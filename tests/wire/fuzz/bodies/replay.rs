//! The reader of recordings.

use std::io::Cursor;
use std::time::Duration;

use jostle::{Config, Picture, Replay};
use serde::{Deserialize, Serialize};

const SAMPLE: &[u8] = include_bytes!("../../../suite/replay/format-1.jostle");
const HEADER: usize = 29;

/// It has the types of the game that the sample is of.
struct Sampled;

impl jostle::Game for Sampled {
    type State = Vec<u8>;
    type Message = Note;
    type Shot = ();
    type Match = Score;
}

#[derive(Clone, Serialize, Deserialize)]
enum Note {
    Number(u32),
    Blob(Vec<u8>),
    Point,
    Ranked(u32),
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Score {
    points: std::collections::BTreeMap<u32, u32>,
    prizes: Vec<(u16, u32, u32)>,
    ranked: Vec<(u32, u32)>,
}

/// The sample's label, and its blocks.
fn parts() -> (&'static [u8], &'static [u8]) {
    let sum = |end: usize| crc32fast::hash(&SAMPLE[..end]).to_le_bytes();
    SAMPLE.split_at((18..).find(|&end| SAMPLE[end..].starts_with(&sum(end))).unwrap() + 4)
}

/// A file that has these bytes as the frames of its one block.
fn sealed(frames: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(frames, 0);
    let [length, sum] = [packed.len() as u32, crc32fast::hash(&packed)].map(u32::to_le_bytes);
    let header = [&[1][..], &0_i64.to_le_bytes(), &1000_i64.to_le_bytes(), &length, &sum].concat();
    [parts().0, &header, &crc32fast::hash(&header).to_le_bytes(), &packed].concat()
}

/// Draws every frame of a file, and gives their number if none is faulty.
fn watch(file: Vec<u8>) -> Result<usize, jostle::Error> {
    let mut replay = Replay::<Sampled>::open(Cursor::new(file), &Config::new("brawl", "1"))?;
    let mut frames = 1;
    while replay.step(|_, _| {})? {
        frames += 1;
        for object in replay.objects() {
            let seen = (object.rect(), object.hitboxes().count(), object.latest_motion());
            let _ = std::hint::black_box((seen, object.smooth_state(|from, _, _| from.len())));
        }
        std::hint::black_box((replay.projectiles().count(), replay.match_time()));
    }
    replay.seek(*replay.span().start() + 10)?;
    replay.play(Duration::from_secs(1), |_, _| {})?;
    Ok(frames)
}

/// No mutation gets past the checksums, so the input is also tried as frames behind correct ones.
pub fn run(input: &[u8]) {
    let _ = watch([parts().0, input].concat());
    let _ = watch(input.to_vec());
    let _ = watch(sealed(input));
}

/// Inputs to start from: the sample's blocks, and the frames of the first.
pub fn samples() -> Vec<Vec<u8>> {
    let (_, blocks) = parts();
    let frames = miniz_oxide::inflate::decompress_to_vec(&blocks[HEADER..]).unwrap();
    assert!(watch(sealed(&frames)).unwrap() > 50);
    vec![SAMPLE.to_vec(), blocks.to_vec(), frames]
}
