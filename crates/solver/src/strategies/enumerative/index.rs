//! Finds a term from the hash of its behaviour.

use crate::behaviour::Cell;

/// A slot holds the high bits of a hash above a term's position plus one, or is 0.
const ID_BITS: u32 = 26;
const ID_MASK: u64 = (1 << ID_BITS) - 1;
/// It leaves room for the batch of terms that passes it.
pub(super) const MOST_TERMS: usize = ID_MASK as usize - (1 << 16);
/// A table of no more slots stays in the processor's cache by itself.
const CACHED_SLOTS: usize = 1 << 15;
/// Moving the entries misses the cache each time, so a table grows seldom and by much.
const GROWTH: usize = 4;

/// The hash of some cells, in order. Its constants are arbitrary.
#[inline]
pub(super) fn hash(mut cells: impl Iterator<Item = Cell>) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    // The products do not wait for each other.
    let mut sum = 0u64;
    let mut key = 0x243F_6A88_85A3_08D3u64;
    while let Some(cell) = cells.next() {
        sum = sum.wrapping_add(fold(cell ^ 0xA409_3822_299F_31D0, key ^ cells.next().unwrap_or(0)));
        key = key.wrapping_add(0x9E37_79B9_7F4A_7C16);
    }
    fold(sum, 0xD6E8_FEB8_6659_FD93)
}

/// An open-addressed table that trusts 38 bits of a hash, and so never reads the behaviours. It
/// loses about one term in 30,000 from a bank of ten million, which costs a search nothing and is
/// why exhausting a bank proves nothing.
pub(super) struct Index {
    slots: Vec<u64>,
    len: usize,
}

impl Index {
    pub fn with_capacity(terms: usize) -> Index {
        Index { slots: vec![0; (2 * terms.max(1)).next_power_of_two()], len: 0 }
    }

    /// The most that an index of so many terms can take, just after it has grown from half full.
    pub fn bytes_for(terms: usize) -> usize {
        2 * GROWTH * terms * size_of::<u64>()
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (hash >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds `hash`, or the empty one where it belongs.
    #[inline]
    fn slot(&self, hash: u64) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != 0 && (self.slots[at] ^ hash) > ID_MASK {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    /// Reads the slots of many hashes at once, so that their cache misses overlap.
    #[inline]
    pub fn warm(&self, hashes: &[u64]) {
        if self.slots.len() > CACHED_SLOTS {
            std::hint::black_box(hashes.iter().fold(0, |seen, &hash| seen ^ self.slots[self.home(hash)]));
        }
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<usize> {
        ((self.slots[self.slot(hash)] & ID_MASK) as usize).checked_sub(1)
    }

    /// Whether `hash` is new. If so, it now leads to `id`.
    #[inline]
    pub fn insert(&mut self, hash: u64, id: usize) -> bool {
        let at = self.slot(hash);
        if self.slots[at] != 0 {
            return false;
        }
        self.slots[at] = hash & !ID_MASK | (id as u64 + 1);
        self.len += 1;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        true
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![0; GROWTH * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let at = self.slot(slot);
            self.slots[at] = slot;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
