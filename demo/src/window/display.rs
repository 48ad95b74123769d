//! The ggez window. It shows sketches and passes keys on, and knows nothing of the game.

use std::panic;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ggez::conf::{WindowMode, WindowSetup};
use ggez::event::{self, EventHandler};
use ggez::graphics::{Canvas, DrawParam, Mesh, MeshData, Rect, Text};
use ggez::input::keyboard::{KeyCode, KeyInput};
use ggez::winit::dpi::{LogicalPosition, LogicalSize};
use ggez::winit::event_loop::EventLoop;
use ggez::winit::keyboard::PhysicalKey;
use ggez::{Context, ContextBuilder, GameResult};
use glam::Vec2;

use super::art::palette::NIGHT;
use super::sketch::{Layer, Sketch};
use super::tile::Tile;
use crate::brawl::arena::SIZE;

/// Not every display has vsync, so frames are capped. This is a little above 60 a second, so that
/// a display with vsync misses none.
const SHORTEST_FRAME: Duration = Duration::from_millis(15);

/// What a window shows. Escape closes any window.
pub trait Show: 'static {
    fn paint(&mut self, sketch: &mut Sketch);

    /// A key, by its place on the keyboard, has gone down or up.
    fn key(&mut self, key: KeyCode, down: bool);

    fn focus(&mut self, _: bool) {}

    fn is_over(&self) -> bool {
        false
    }
}

pub struct Display {
    context: Context,
    events: EventLoop<()>,
    /// The size of what it shows, in the units of a sketch.
    canvas: Vec2,
}

impl Display {
    /// A process can open one, on its main thread.
    pub fn open(title: &str, tile: Option<Tile>) -> Result<Self> {
        Self::open_placed(title, SIZE, |screen| tile.unwrap_or(Tile::ALONE).place(screen))
    }

    /// For more than one arena. It shrinks to fit the screen.
    pub fn open_wide(title: &str, canvas: Vec2) -> Result<Self> {
        Self::open_placed(title, canvas, |screen| {
            let size = canvas * (screen / canvas).min_element().min(1.0);
            ((screen - size) / 2.0, size)
        })
    }

    /// `place` gives the window's corner and size on a screen of some size.
    fn open_placed(
        title: &str,
        canvas: Vec2,
        place: impl FnOnce(Vec2) -> (Vec2, Vec2),
    ) -> Result<Self> {
        let logical_size = Some(LogicalSize::new(canvas.x, canvas.y));
        let builder = ContextBuilder::new("jostle-demo", "jostle")
            .with_conf_file(false)
            .window_setup(WindowSetup::default().title(title))
            .window_mode(WindowMode { logical_size, resizable: true, ..WindowMode::default() });
        let (context, events) = build(builder).map_err(|cause| {
            anyhow!("cannot open a window: {cause}. `slide` and `sim` need no display, nor does --headless")
        })?;
        let window = context.gfx.window();
        if let Some(monitor) = window.current_monitor().or_else(|| window.primary_monitor()) {
            let screen: LogicalSize<f32> = monitor.size().to_logical(monitor.scale_factor());
            let origin: LogicalPosition<f32> =
                monitor.position().to_logical(monitor.scale_factor());
            let (at, size) = place(Vec2::new(screen.width, screen.height));
            window.set_outer_position(LogicalPosition::new(origin.x + at.x, origin.y + at.y));
            // If the system keeps the old size, the picture is scaled to that.
            let _ = window.request_inner_size(LogicalSize::new(size.x, size.y));
        }
        Ok(Self { context, events, canvas })
    }

    /// Returns when the window is closed or the show is over.
    pub fn run(self, show: impl Show) -> Result<()> {
        let handler = Handler { show, canvas: self.canvas, last_frame: Instant::now() };
        event::run(self.context, self.events, handler)
            .map_err(|error| anyhow!("the window failed: {error}"))
    }
}

/// The window system panics where a library of the system is missing. That is no bug of the
/// demo's, so it becomes a cause like any other.
fn build(builder: ContextBuilder) -> Result<(Context, EventLoop<()>), String> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(|| builder.build());
    panic::set_hook(hook);
    match built {
        Ok(Ok(built)) => Ok(built),
        Ok(Err(ggez::GameError::EventLoopError(_))) => Err("there is no display".into()),
        Ok(Err(error)) => Err(error.to_string()),
        Err(panic) => {
            Err(panic.downcast::<String>().map_or("the window system failed".into(), |text| *text))
        }
    }
}

struct Handler<S> {
    show: S,
    canvas: Vec2,
    last_frame: Instant,
}

impl<S: Show> EventHandler for Handler<S> {
    fn update(&mut self, context: &mut Context) -> GameResult {
        if self.show.is_over() {
            context.request_quit();
        }
        Ok(())
    }

    fn draw(&mut self, context: &mut Context) -> GameResult {
        thread::sleep(SHORTEST_FRAME.saturating_sub(self.last_frame.elapsed()));
        self.last_frame = Instant::now();
        let mut sketch = Sketch::default();
        self.show.paint(&mut sketch);

        let pixels = Vec2::from(context.gfx.drawable_size()).max(Vec2::ONE);
        let zoom = (pixels / self.canvas).min_element();
        let margin = ((pixels - self.canvas * zoom) / 2.0).floor();
        let mut canvas = Canvas::from_frame(context, NIGHT);
        canvas.set_screen_coordinates(Rect::new(-margin.x, -margin.y, pixels.x, pixels.y));
        for layer in sketch.into_layers() {
            let [corner, size] = layer.frame.unwrap_or([Vec2::ZERO, self.canvas]);
            let (corner, size) = (margin + corner * zoom, size * zoom);
            // This only fails in a window too small to show anything.
            let _ = canvas.set_scissor_rect(Rect::new(corner.x, corner.y, size.x, size.y));
            draw_layer(context, &mut canvas, layer, zoom);
        }
        canvas.finish(context)
    }

    fn key_down_event(
        &mut self,
        context: &mut Context,
        input: KeyInput,
        repeated: bool,
    ) -> GameResult {
        match input.event.physical_key {
            PhysicalKey::Code(KeyCode::Escape) => context.request_quit(),
            PhysicalKey::Code(key) if !repeated => self.show.key(key, true),
            _ => {}
        }
        Ok(())
    }

    fn key_up_event(&mut self, _: &mut Context, input: KeyInput) -> GameResult {
        if let PhysicalKey::Code(key) = input.event.physical_key {
            self.show.key(key, false);
        }
        Ok(())
    }

    fn focus_event(&mut self, _: &mut Context, gained: bool) -> GameResult {
        self.show.focus(gained);
        Ok(())
    }
}

fn draw_layer(context: &Context, canvas: &mut Canvas, layer: Layer, zoom: f32) {
    if !layer.indices.is_empty() {
        let data = MeshData { vertices: &layer.vertices, indices: &layer.indices };
        canvas.draw(&Mesh::from_data(context, data), DrawParam::new().scale([zoom; 2]));
    }
    // Text is set at the size that it is shown at, on whole pixels, which keeps it sharp.
    for label in layer.labels {
        let corner = ((label.at - Vec2::Y * label.size / 2.0) * zoom).round();
        let mut text = Text::new(label.text);
        text.set_scale(label.size * zoom);
        canvas.draw(&text, DrawParam::new().dest(corner.to_array()).color(label.colour));
    }
}
