//! A frame as triangles and labels. Each layer becomes one draw call, which keeps even a software
//! renderer fluid. Edges fade over a pixel, which smooths them without multisampling.

use std::f32::consts::{FRAC_PI_2, TAU};

use ggez::graphics::{Color, LinearColor, Vertex};
use glam::{Affine2, Vec2};

/// The width of a character of the built-in monospaced font, for a size of 1.
pub const CHAR_WIDTH: f32 = 0.53;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// The middle of its left edge.
    pub at: Vec2,
    pub size: f32,
    pub colour: Color,
}

/// Labels are drawn over their layer's shapes.
#[derive(Debug, Default)]
pub struct Layer {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub labels: Vec<Label>,
    /// The corner and the size of the box outside which nothing of it shows, if that is not the window.
    pub frame: Option<[Vec2; 2]>,
}

#[derive(Debug, Default)]
pub struct Sketch {
    done: Vec<Layer>,
    layer: Layer,
    transform: Affine2,
}

pub fn fade(colour: Color, opacity: f32) -> Color {
    Color { a: colour.a * opacity.clamp(0.0, 1.0), ..colour }
}

pub fn mix(from: Color, to: Color, share: f32) -> Color {
    let part = |from: f32, to: f32| from + (to - from) * share;
    Color::new(part(from.r, to.r), part(from.g, to.g), part(from.b, to.b), part(from.a, to.a))
}

pub fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size * CHAR_WIDTH
}

fn linear(colour: Color) -> [f32; 4] {
    LinearColor::from(colour).into()
}

impl Sketch {
    /// What is drawn from here on covers the labels so far.
    pub fn next_layer(&mut self) {
        let next = Layer { frame: self.layer.frame, ..Layer::default() };
        self.done.push(std::mem::replace(&mut self.layer, next));
    }

    pub fn into_layers(mut self) -> Vec<Layer> {
        self.next_layer();
        self.done
    }

    /// Draws shapes in a space of their own.
    pub fn within(&mut self, space: Affine2, draw: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform = outer * space;
        draw(self);
        self.transform = outer;
    }

    /// Draws in a box of the window, from its corner on, and cuts off what sticks out.
    pub fn framed(&mut self, corner: Vec2, size: Vec2, draw: impl FnOnce(&mut Self)) {
        self.next_layer();
        self.layer.frame = Some([corner, size]);
        self.within(Affine2::from_translation(corner), draw);
        self.next_layer();
        self.layer.frame = None;
    }

    fn vertex(&mut self, at: Vec2, color: [f32; 4]) -> u32 {
        let position = self.transform.transform_point2(at).into();
        self.layer.vertices.push(Vertex { position, uv: [0.0; 2], color });
        self.layer.vertices.len() as u32 - 1
    }

    /// Fills a convex outline, given as points with outward normals, whose edge fades over `blur`.
    fn convex(&mut self, outline: impl Iterator<Item = (Vec2, Vec2)>, blur: f32, colour: Color) {
        let solid @ [r, g, b, _] = linear(colour);
        let first = self.layer.vertices.len() as u32;
        for (point, normal) in outline {
            self.vertex(point - normal * blur / 2.0, solid);
            self.vertex(point + normal * blur / 2.0, [r, g, b, 0.0]);
        }
        let end = self.layer.vertices.len() as u32;
        for this in (first..end).step_by(2) {
            let next = if this + 2 == end { first } else { this + 2 };
            self.layer.indices.extend([
                first,
                this,
                next,
                this,
                this + 1,
                next + 1,
                this,
                next + 1,
                next,
            ]);
        }
    }

    fn blurred(&mut self, centre: Vec2, size: Vec2, radius: f32, blur: f32, colour: Color) {
        let radius = radius.max(0.5).min(size.min_element() / 2.0);
        let (core, steps) = (size / 2.0 - radius, (radius.sqrt() * 1.5).ceil().max(1.0) as u16);
        let corners = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(Vec2::from);
        let outline = (0..4_u16).zip(corners).flat_map(|(quarter, corner)| {
            (0..=steps).map(move |step| {
                let turn = f32::from(quarter) + f32::from(step) / f32::from(steps);
                let normal = Vec2::from_angle(turn * FRAC_PI_2);
                (centre + core * corner + normal * radius, normal)
            })
        });
        self.convex(outline, blur, colour);
    }

    /// A box with round corners.
    pub fn slab(
        &mut self,
        centre: impl Into<Vec2>,
        size: impl Into<Vec2>,
        radius: f32,
        colour: Color,
    ) {
        self.blurred(centre.into(), size.into(), radius, 1.0, colour);
    }

    pub fn disc(&mut self, centre: impl Into<Vec2>, radius: f32, colour: Color) {
        self.slab(centre, Vec2::splat(2.0 * radius), radius, colour);
    }

    /// A disc that fades from its centre to nothing.
    pub fn glow(&mut self, centre: impl Into<Vec2>, radius: f32, colour: Color) {
        self.blurred(centre.into(), Vec2::splat(radius), radius, radius, colour);
    }

    /// A line with round ends.
    pub fn line(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32, colour: Color) {
        let (from, to) = (from.into(), to.into());
        let space = Affine2::from_angle_translation((to - from).to_angle(), from.midpoint(to));
        let size = [from.distance(to) + width, width];
        self.within(space, |sketch| sketch.slab(Vec2::ZERO, size, width, colour));
    }

    pub fn triangle(&mut self, corners: [[f32; 2]; 3], colour: Color) {
        let corners = corners.map(Vec2::from);
        let middle = corners.iter().sum::<Vec2>() / 3.0;
        let outline = corners.map(|corner| (corner, (corner - middle).normalize_or_zero()));
        self.convex(outline.into_iter(), 2.0, colour);
    }

    pub fn ring(&mut self, centre: Vec2, radius: f32, width: f32, colour: Color) {
        const SIDES: u16 = 40;
        let (colour, first) = (linear(colour), self.layer.vertices.len() as u32);
        for side in 0..=SIDES {
            let normal = Vec2::from_angle(TAU * f32::from(side) / f32::from(SIDES));
            self.vertex(centre + normal * (radius - width / 2.0), colour);
            self.vertex(centre + normal * (radius + width / 2.0), colour);
        }
        let strip = (first..first + 2 * u32::from(SIDES)).flat_map(|at| [at, at + 1, at + 2]);
        self.layer.indices.extend(strip);
    }

    pub fn outline(&mut self, rect: jostle::Rect, colour: Color) {
        let ([left, top], [right, bottom]) = (rect.min(), rect.max());
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]];
        corners.windows(2).for_each(|edge| self.line(edge[0], edge[1], 1.5, colour));
    }

    /// A box with hard edges that shades from top to bottom.
    pub fn gradient(
        &mut self,
        min: impl Into<Vec2>,
        max: impl Into<Vec2>,
        top: Color,
        bottom: Color,
    ) {
        let (min, max, top, bottom) = (min.into(), max.into(), linear(top), linear(bottom));
        let [a, b, c, d] =
            [(min, top), (min.with_x(max.x), top), (max, bottom), (max.with_x(min.x), bottom)]
                .map(|(at, colour)| self.vertex(at, colour));
        self.layer.indices.extend([a, b, c, a, c, d]);
    }

    /// `at` is halfway up the text. Returns its width.
    pub fn text(
        &mut self,
        text: impl Into<String>,
        at: impl Into<Vec2>,
        size: f32,
        align: Align,
        colour: Color,
    ) -> f32 {
        let text = text.into();
        let width = text_width(&text, size);
        let back = match align {
            Align::Left => 0.0,
            Align::Centre => width / 2.0,
            Align::Right => width,
        };
        let at = self.transform.transform_point2(at.into()) - Vec2::X * back;
        self.layer.labels.push(Label { text, at, size, colour });
        width
    }
}
