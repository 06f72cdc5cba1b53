//! Keeps what a frozen model has computed, so that later epochs need not compute it again.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use half::f16;
use half::slice::HalfFloatSliceExt;

/// Results that are computed on first use.
pub(crate) struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub fn get(&self, key: &K, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = lock().get(key) {
            return Ok(value.clone());
        }
        let value = compute()?;
        lock().insert(key.clone(), value.clone());
        Ok(value)
    }
}

/// States in half precision, which is finer than the 8 bits that the next layer rounds them to.
#[derive(Clone)]
pub(crate) struct States(Arc<[f16]>);

impl States {
    pub fn new(values: &[f32]) -> Self {
        let mut halves = vec![f16::ZERO; values.len()];
        halves.convert_from_f32_slice(values);
        Self(halves.into())
    }

    pub fn floats(&self) -> Vec<f32> {
        self.0.to_f32_vec()
    }
}
