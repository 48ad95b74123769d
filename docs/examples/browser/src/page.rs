//! What `web/main.js` calls. Anything with a structure crosses as JSON.

use jostle::{PlayerKey, Side};
use serde_json::json;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::arena::{self, Pad};
use crate::client::{Client, View};
use crate::ice::Ice;
use crate::notice::Notice;

#[wasm_bindgen]
pub fn ledges() -> String {
    let sides = arena::ledges().map(|ledge| {
        let ([left, top], [right, bottom]) = (ledge.min(), ledge.max());
        json!({ "left": left, "top": top, "right": right, "bottom": bottom })
    });
    json!(sides).to_string()
}

/// The key that was stored, or a new one if there is none that can be read.
#[wasm_bindgen]
pub fn player_key(stored: &str) -> Result<String, JsError> {
    Ok(stored.parse().or_else(|_| PlayerKey::generate())?.to_string())
}

#[wasm_bindgen]
pub struct Game(Result<Client, Notice>);

#[wasm_bindgen]
impl Game {
    /// Joins by `invite`, or hosts on `server` if the invite is empty.
    #[wasm_bindgen(constructor)]
    pub fn new(server: &str, invite: &str, player: &str, ice: &str) -> Result<Self, JsError> {
        let (player, options) = (player.parse()?, serde_json::from_str::<Ice>(ice)?.options());
        Ok(Self(match invite {
            "" => Client::host(server, player, options),
            _ => Client::join(invite, player, options),
        }))
    }

    /// Plays one frame, and gives its [`View`]. `run` is -1, 0 or 1.
    pub fn frame(&mut self, run: i8, jump: bool, fire: bool) -> Result<String, JsError> {
        let run = (run != 0).then_some(if run < 0 { Side::Left } else { Side::Right });
        let view = match &mut self.0 {
            Ok(client) => client.frame(Pad { run, jump, fire }),
            Err(failure) => View { notice: Some(failure.clone()), ..View::default() },
        };
        Ok(serde_json::to_string(&view)?)
    }

    /// Tries again after a failure. It gives false if only a reload can help.
    pub fn retry(&mut self) -> bool {
        self.0.as_mut().map(Client::retry).is_ok()
    }
}
