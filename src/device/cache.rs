//! A bounded cache that threads share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Weak};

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

impl<K: Hash + Eq, V> Cache<K, V> {
    fn put(&self, key: K, value: V) {
        let mut entries = self.0.lock();
        entries.put(key, value);
        if entries.len() > CAPACITY {
            entries.pop_lru();
        }
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.lock().get(key).cloned()
    }

    /// `make` runs unlocked: it may be slow, and may use the cache itself.
    pub fn get_or_make(&self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<V> {
        if let Some(cached) = self.get(&key) {
            return Ok(cached);
        }
        make(&key).inspect(|value| self.put(key, value.clone()))
    }
}

/// A quick way to what another cache owns. It keeps nothing alive, so the bounds of many do not add up.
impl<K: Hash + Eq, V> Cache<K, Weak<V>> {
    pub fn get_or_find(&self, key: K, find: impl FnOnce(&K) -> Result<Arc<V>>) -> Result<Arc<V>> {
        if let Some(cached) = self.get(&key).and_then(|cached| cached.upgrade()) {
            return Ok(cached);
        }
        find(&key).inspect(|value| self.put(key, Arc::downgrade(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_value_is_freed_and_made_again() {
        let (owner, shortcuts) = (Cache::default(), Cache::default());
        let get = |key: usize, value| {
            shortcuts.get_or_find(key, |_| owner.get_or_make(key, |_| Ok(Arc::new(value)))).unwrap()
        };
        let first = Arc::downgrade(&get(0, 'a'));
        for key in 1..=CAPACITY {
            assert_eq!([*get(0, 'b'), *get(key, 'a')], ['a'; 2]);
        }
        assert_eq!((first.strong_count(), *get(0, 'b'), *get(CAPACITY, 'b')), (0, 'b', 'a'));
    }
}
