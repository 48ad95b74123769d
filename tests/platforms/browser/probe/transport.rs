//! One end of a pair of transports that send each other the time.
#![cfg(target_family = "wasm")]

use jostle::{Address, Invite, Transport, WebRtc, WebRtcOptions};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

/// About as long as the datagrams of a match.
const LENGTH: usize = 100;

#[wasm_bindgen]
pub struct End {
    rtc: WebRtc,
    other: Option<Address>,
}

#[wasm_bindgen]
impl End {
    pub fn host(server: &str) -> Result<Self, JsError> {
        Ok(Self { rtc: WebRtc::host(server, WebRtcOptions::new())?, other: None })
    }

    pub fn join(invite: &str) -> Result<Self, JsError> {
        let other = invite.parse::<Invite>()?.address().clone();
        Ok(Self { rtc: WebRtc::join(&other, WebRtcOptions::new())?, other: Some(other) })
    }

    pub fn invite(&self) -> String {
        Invite::new(self.rtc.address(), None).to_string()
    }

    pub fn send(&mut self, time: f64) -> Result<(), JsError> {
        let mut datagram = [0; LENGTH];
        datagram[..8].copy_from_slice(&time.to_le_bytes());
        Ok(self.other.iter().try_for_each(|other| self.rtc.send(other, &datagram))?)
    }

    /// When the next datagram was sent.
    pub fn receive(&mut self) -> Result<Option<f64>, JsError> {
        let mut time = [0; 8];
        let Some((from, _)) = self.rtc.receive(&mut time)? else { return Ok(None) };
        self.other = Some(from);
        Ok(Some(f64::from_le_bytes(time)))
    }
}
