//! What the page's scripts call. Anything with a structure crosses as JSON.

use jostle::{PlayerKey, RoomCode, Side};
use serde_json::json;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::arena::{self, Pad};
use crate::client::{Client, Ticket};
use crate::ice::Ice;
use crate::notice::Notice;
use crate::view::View;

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
pub fn new_code() -> Result<String, JsError> {
    Ok(RoomCode::generate()?.to_string())
}

/// The room code in a link or in what a player has typed, if there is a whole one.
#[wasm_bindgen]
pub fn code_in(text: &str) -> Option<String> {
    text.parse::<RoomCode>().ok().map(|code| code.to_string())
}

#[wasm_bindgen]
pub struct Game(Result<Client, Notice>);

#[wasm_bindgen]
impl Game {
    /// `ice` is the text of `ice.json`, and `role` is `host`, `guest` or `former-host`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        server: String,
        ice: &str,
        code: &str,
        role: &str,
        player: &str,
        name: String,
    ) -> Result<Self, JsError> {
        let (code, player) = (code.parse()?, player.parse()?);
        let role = serde_json::from_value(role.into())?;
        let ice = serde_json::from_str(ice).map_err(|error| Notice::bad_settings().because(error));
        Ok(Self(ice.and_then(|ice: Ice| {
            Client::new(Ticket { server, options: ice.options(), code, role, player, name })
        })))
    }

    /// Plays one frame, and gives its [`View`]. `run` is -1, 0 or 1.
    pub fn frame(&mut self, run: i8, jump: bool, fire: bool) -> Result<String, JsError> {
        let run = (run != 0).then_some(if run < 0 { Side::Left } else { Side::Right });
        let client = self.0.as_mut().map_err(|failure| failure.clone());
        let view = client.and_then(|client| client.frame(Pad { run, jump, fire }));
        let view = view.unwrap_or_else(|failure| {
            self.0 = Err(failure.clone());
            View::from(failure)
        });
        Ok(serde_json::to_string(&view)?)
    }

    pub fn rename(&mut self, name: &str) {
        if let Ok(client) = &mut self.0 {
            client.rename(name);
        }
    }
}
