//! Recording the match, to a file or for a killcam.

use std::io::{Cursor, Write};

use crate::game::Game;
use crate::replay::playback::Replay;
use crate::session::Session;
use crate::values::{Error, require};

/// # Recording
impl<G: Game> Session<G> {
    /// Starts to record what this peer draws, the events that its game reads, the match state and each
    /// link's figures. A [`Replay`] plays that. It holds no key, code or address, so a player can share it.
    ///
    /// The session writes to `file` once a second, and when it is dropped. If that fails, the game gets
    /// [`Event::RecordingFailed`](crate::Event::RecordingFailed), and the match goes on. Any earlier
    /// recording ends here.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the first bytes cannot be written.
    pub fn record(&mut self, file: impl Write + Send + 'static) -> Result<(), Error> {
        let recorder = self.taping.recorder::<G>(&self.parts.config);
        let outcome = recorder.start_file(Box::new(file));
        self.taping.drop_idle_recorder();
        outcome.map_err(|cause| Error::io("cannot record", cause))
    }

    /// Whether a [recording](Self::record) is being written.
    pub fn is_recording(&self) -> bool {
        self.taping.recorder.as_ref().is_some_and(|recorder| recorder.has_file())
    }

    /// Writes the rest of the recording, if there is one, and drops its file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the rest cannot be written. The recording has ended all the same.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        self.tape_frame(true);
        let failure = self.taping.recorder.as_mut().and_then(|recorder| {
            recorder.end_file();
            recorder.take_failure()
        });
        self.taping.drop_idle_recorder();
        failure.map_or(Ok(()), |cause| Err(Error::io("cannot record", cause)))
    }

    /// A replay that ends with this peer's present picture and the event that its game has just read.
    /// It starts [`Config::killcam`](crate::Config::killcam)
    /// before that, or when the peer joined, and can [seek](Replay::seek) up to 10 s further back.
    ///
    /// # Errors
    ///
    /// [`Error::Config`] if the config has no killcam, and [`Error::NotInMatch`] while the session
    /// is joining.
    pub fn killcam(&self) -> Result<Replay<G>, Error> {
        let config = &self.parts.config;
        require(!config.killcam.is_zero(), "killcam() needs a length from Config::killcam")?;
        // The tick may not be finished, so it goes into a copy of the recording.
        let mut taping = self.taping.without_file();
        taping.add_frame(self, &self.parts, true);
        let recorder = taping.recorder.filter(|recorder| recorder.has_frames());
        let file = recorder.ok_or(Error::NotInMatch)?.killcam();
        let mut replay = Replay::open(Cursor::new(file), config)?;
        replay.seek(*replay.span().end() - config.rate.whole_ticks(config.killcam))?;
        Ok(replay)
    }
}
