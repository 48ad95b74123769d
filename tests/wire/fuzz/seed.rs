//! Writes the inputs that each fuzz target starts from into `corpus/`.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use jostle_fuzz::bodies::{invite, replay, samples};
use jostle_fuzz::model::member::Fault;

/// Real datagrams, their bodies and the messages in them: one for each start and rough size.
fn encodings() -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    for (_, traffic, contents) in (0..3).flat_map(samples::recordings) {
        all.extend(traffic.into_iter().map(|tapped| match tapped.opened {
            Some(packet) => packet.unsealed().split_off(packet.head.len()),
            None => tapped.bytes,
        }));
        all.extend(contents.into_iter().filter_map(|fault| match fault {
            Fault::Event(b) | Fault::Deed(b) | Fault::Message(b) | Fault::Cargo(b) => Some(b),
            _ => None,
        }));
    }
    let kind = |bytes: &[u8]| (bytes.first_chunk::<2>().copied(), bytes.len() / 16);
    let distinct: BTreeMap<_, _> = all.into_iter().map(|bytes| (kind(&bytes), bytes)).collect();
    distinct.into_values().collect()
}

fn main() -> io::Result<()> {
    let corpora = [
        ("decoders", encodings()),
        ("invite", invite::samples()),
        ("replay", replay::samples()),
        ("session", samples::scripts()),
    ];
    for (target, inputs) in corpora {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
        fs::create_dir_all(&folder)?;
        for (number, input) in inputs.iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), input)?;
        }
        println!("{target}: {} inputs", inputs.len());
    }
    Ok(())
}
