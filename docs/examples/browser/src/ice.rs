//! The STUN and TURN servers, which go from the command line to the page. By default there are none.

use jostle::WebRtcOptions;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(not(target_family = "wasm"), derive(clap::Args))]
pub struct Ice {
    /// A STUN server, such as stun:stun.example.com:3478
    #[cfg_attr(not(target_family = "wasm"), arg(long, value_name = "URL"))]
    stun: Vec<String>,
    /// A TURN server, such as turn:turn.example.com:3478. Every visitor can read the password
    #[cfg_attr(
        not(target_family = "wasm"),
        arg(long, num_args = 3, value_names = ["URL", "USER", "PASSWORD"])
    )]
    turn: Vec<String>,
}

impl Ice {
    pub fn options(&self) -> WebRtcOptions {
        let options = self.stun.iter().fold(WebRtcOptions::new(), |all, url| all.stun(url));
        let (turn, _) = self.turn.as_chunks();
        turn.iter().fold(options, |all, [url, user, password]| all.turn(url, user, password))
    }
}
