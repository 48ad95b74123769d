//! What is in a file, and what becomes of one that is cut, changed or foreign.

use jostle::{Config, GameType, ReplayFault, RoomKey};

use super::*;

/// Format 1, as `write_the_sample` made it. It must play in every later release.
const SAMPLE: &[u8] = include_bytes!("format-1.jostle");

fn short_brawl() -> (Match, Seat) {
    let (mut game, [_, guest]) = Match::standing(1, rough(100), [0.0, 60.0]);
    game.walls = [-100.0, 400.0].map(|x| jostle::Rect::new([x, -500.0], [100.0, 1000.0])).into();
    (game, guest)
}

fn recorded(millis: u64) -> Vec<u8> {
    let ((mut game, guest), dice) = (short_brawl(), &mut Dice::new(1));
    let disk = Disk::of(&mut game, guest);
    game.play(millis, |turn| brawl(turn, dice));
    game.sim[guest].stop_recording().unwrap();
    disk.bytes()
}

fn fault(outcome: Result<Replay<impl jostle::Game>, Error>) -> ReplayFault {
    match outcome {
        Err(Error::Replay(fault)) => fault,
        other => panic!("{other:?}"),
    }
}

/// Run it by hand for a new format, under a new name, and keep the old file and its test.
#[test]
#[ignore = "writes a file"]
fn write_the_sample() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("sample.jostle");
    std::fs::write(&path, recorded(12_000)).unwrap();
    assert!(open(std::fs::read(path).unwrap()).is_ok());
}

#[test]
fn the_sample_of_format_1_plays_whole() {
    let mut replay = open(SAMPLE.to_vec()).unwrap();
    let events = all_events(&mut replay);
    let hits = events.iter().filter(|event| matches!(event, Event::Hit(_))).count();
    let places = Vec::from_iter(replay.objects().map(|object| object.position()));
    let (first, last) = replay.span().into_inner();
    let summary = (last - first, events.len(), hits, places, replay.match_state().points.len());
    assert_eq!(summary, (719, 238, 36, vec![[314.875, -119.4375], [237.0, -24.0]], 2));
}

#[test]
fn a_file_that_is_cut_anywhere_plays_up_to_its_last_second() {
    let ((mut game, guest), dice) = (short_brawl(), &mut Dice::new(1));
    let disk = Disk::of(&mut game, guest);
    for _ in 0..8 {
        game.play(1130, |turn| brawl(turn, dice));
        assert!(game.sim[guest].current_tick() - *disk.replay().span().end() <= 61);
    }
    let (whole, all) = (disk.bytes(), all_events(&mut disk.replay()));
    let mut reached = 0;
    for length in (0..whole.len()).step_by(7) {
        match open(whole[..length].to_vec()) {
            Ok(mut replay) => {
                let events = all_events(&mut replay);
                assert!(all.starts_with(&events) && events.len() >= reached);
                reached = events.len();
            }
            cut => assert_eq!((fault(cut), reached), (ReplayFault::Empty, 0), "at {length}"),
        }
    }
    assert!(reached > all.len() / 2);
    assert!(all_events(&mut open([whole, vec![0; 4096]].concat()).unwrap()) == all);
}

#[test]
fn any_changed_byte_is_an_error() {
    let whole = recorded(2500);
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 1 << (place % 8);
        match (place, fault(open(changed))) {
            (..16, ReplayFault::NotARecording) | (16..18, ReplayFault::Format(_)) => {}
            (18.., ReplayFault::Damaged(at)) if at <= place as u64 => {}
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn another_games_and_another_builds_file_say_so() {
    struct Other;
    impl jostle::Game for Other {
        type State = Vec<u8>;
        type Message = String;
        type Shot = ();
        type Match = Score;
    }
    let with = |config| fault(Replay::<Brawl>::open(Cursor::new(SAMPLE), &config));
    assert_eq!(with(Config::new("chess", "1")), ReplayFault::Game("brawl".into()));
    assert_eq!(with(Config::new("brawl", "2")), ReplayFault::Build("1".into()));
    assert_eq!(with(config().tick_rate(30)), ReplayFault::Units);
    let typed = Replay::<Other>::open(Cursor::new(SAMPLE), &config());
    assert_eq!(fault(typed), ReplayFault::Types(GameType::Message));
    assert_eq!(fault(open(b"rule,tick,peer".to_vec())), ReplayFault::NotARecording);
}

#[test]
fn a_full_disk_ends_the_recording_with_one_event_and_the_match_goes_on() {
    let ((mut game, guest), dice) = (short_brawl(), &mut Dice::new(1));
    assert!(game.sim[guest].record(Disk { capacity: Some(0), ..Disk::default() }).is_err());
    let disk = Disk { capacity: Some(4000), ..Disk::default() };
    game.sim[guest].record(disk.clone()).unwrap();
    assert!(game.sim[guest].is_recording());
    game.play(15_000, |turn| brawl(turn, dice));
    assert_eq!(seen!(game[guest], Event::RecordingFailed { .. } => ()).len(), 1);
    assert!(!game.sim[guest].is_recording() && game.roster(guest) == [0, 1]);
    assert!(!all_events(&mut disk.replay()).is_empty());
}

#[test]
fn a_file_holds_no_key_code_or_address() {
    let key = RoomKey::from_bytes([0xa7; 32]);
    let hosting = known_as(0xb3, &config()).key(key.clone()).screen_joiners(true);
    let mut game = Match::with(hosting, 1, 1, clean(60));
    let host = game.seats[0];
    let disk = Disk::of(&mut game, host);
    game.dial_with(host, config().key(key.clone()));
    game.dial_with(host, Config::new("brawl", "2").key(key));
    game.wait(2000);
    let asks = seen!(game[host], Event::JoinRequested { request, .. } => *request);
    game.sim[host].accept_joiner(asks[0]).unwrap();
    game.wait(2000);
    game.sim[host].stop_recording().unwrap();
    assert_eq!(seen!(game[host], Event::PeerRefused { .. } => ()).len(), 1);

    let plain = unpacked(&disk.bytes());
    let holds = |bytes: &[u8]| plain.windows(bytes.len()).any(|window| window == bytes);
    let player = game.sim[host].player_id(game.peer(host)).unwrap();
    assert!(holds(&postcard::to_stdvec(&player).unwrap()), "the search finds nothing at all");
    let code = game.sim[host].room_code().unwrap().to_string();
    assert!(!holds(&[0xa7; 8]) && !holds(&[0xb3; 8]) && !holds(code.as_bytes()));
    assert!(game.seats.iter().all(|&seat| !holds(game.sim.address(seat).unwrap().as_bytes())));
}

/// The label and every block's frames, by the format as `docs/replays.md` gives it.
fn unpacked(file: &[u8]) -> Vec<u8> {
    let is_summed =
        |end: usize| file[end..].starts_with(&crc32fast::hash(&file[..end]).to_le_bytes());
    let (label, mut rest) = file.split_at((18..).find(|&end| is_summed(end)).unwrap() + 4);
    let mut plain = label.to_vec();
    while let Some((header, after)) = rest.split_first_chunk::<29>() {
        let length = u32::from_le_bytes(header[17..21].try_into().unwrap()) as usize;
        plain.extend(miniz_oxide::inflate::decompress_to_vec(&after[..length]).unwrap());
        rest = &after[length..];
    }
    plain
}
