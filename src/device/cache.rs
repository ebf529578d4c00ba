//! A bounded cache that threads share.

use std::hash::Hash;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::Result;

const CAPACITY: usize = 1024;

pub(crate) struct Cache<K, V>(Mutex<LruCache<K, V, FxBuildHasher>>);

impl<K: Hash + Eq, V> Default for Cache<K, V> {
    fn default() -> Self {
        // Starts empty, since most caches never hold more than a few entries.
        Self(Mutex::new(LruCache::unbounded_with_hasher(FxBuildHasher)))
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    /// `make` runs unlocked: it may be slow, and may use the cache itself.
    pub fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        if let Some(cached) = self.0.lock().get(&key) {
            return Ok(cached.clone());
        }
        let value = make(&key)?;
        let mut entries = self.0.lock();
        if entries.len() == CAPACITY {
            entries.pop_lru();
        }
        entries.put(key, value.clone());
        Ok(value)
    }
}
