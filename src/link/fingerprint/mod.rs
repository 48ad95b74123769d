//! A hash of a type's shape, by which two builds find out that their types differ.
//!
//! A type tells its `Deserializer` what it expects next, with the names of its fields and variants.
//! So the shape is found by starting to deserialize the type once for each of its parts.

mod probe;
mod sample;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::hash::digest;
use crate::values::Limit;
use probe::{Found, Step, probe};
use sample::Samples;
use shape::Shape;

/// Hashes the names and order of fields and variants, and the primitive types, at every depth.
///
/// What does not change the meaning of the bytes is left out: the names of types, and wrappers such
/// as `Box` and newtypes. A part that cannot be reached counts as unknown. That is the inside of a
/// type such as an untagged enum, and what follows in a tuple after a type that rejects every sample.
pub(crate) fn fingerprint<T: DeserializeOwned>() -> [u8; 8] {
    let mut walk = Walk::<T> {
        path: Vec::new(),
        visits: BTreeMap::new(),
        samples: Samples::default(),
        root: PhantomData,
    };
    walk.hash_part()
}

/// How far the walk has got with one type.
#[derive(Clone, Copy)]
enum Visit {
    /// The walk is inside it. The path to it has this length.
    Open {
        depth: usize,
    },
    Hashed([u8; 8]),
}

/// A depth-first walk over the parts of `T`, which enters each type once.
struct Walk<T> {
    /// The way from `T` to the part that is being hashed.
    path: Vec<Step>,
    visits: BTreeMap<Found, Visit>,
    samples: Samples,
    root: PhantomData<T>,
}

impl<T: DeserializeOwned> Walk<T> {
    fn hash_part(&mut self) -> [u8; 8] {
        let depth = self.path.len();
        // No value that nests deeper can be sent.
        if depth > Limit::Nesting.max() {
            return digest(&"unknown");
        }
        let Some(found) = self.find() else { return digest(&"unknown") };
        if found.visitor.is_none() {
            return self.hash_shape(found.shape);
        }
        match self.visits.get(&found) {
            Some(Visit::Hashed(hash)) => *hash,
            Some(Visit::Open { depth: outer }) => digest(&("recursion", depth - outer)),
            None => {
                self.visits.insert(found, Visit::Open { depth });
                let hash = self.hash_shape(found.shape);
                self.visits.insert(found, Visit::Hashed(hash));
                hash
            }
        }
    }

    fn hash_shape(&mut self, shape: Shape) -> [u8; 8] {
        let mut parts = Vec::new();
        for index in 0..shape.parts() {
            self.path.push(Step { index, by_name: true });
            parts.push(self.hash_part());
            self.path.pop();
        }
        match shape {
            Shape::Newtype => parts[0],
            _ => digest(&(shape, parts)),
        }
    }

    /// What is at the end of the path.
    fn find(&mut self) -> Option<Found> {
        if let Some(found) = probe::<T>(&self.path, &mut self.samples) {
            return Some(found);
        }
        // A struct whose `Deserialize` is not derived may take its fields only in order.
        self.path.last_mut()?.by_name = false;
        probe::<T>(&self.path, &mut self.samples)
    }
}
