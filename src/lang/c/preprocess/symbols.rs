//! Interned spellings. They lie in one string, which becomes the text of the output.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

/// An ASCII character's number is its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symbol(u32);

impl Symbol {
    pub const fn ascii(character: u8) -> Self {
        Self(character as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// C++ can spell some operators as words.
    pub fn operator_for_word(self) -> Option<&'static str> {
        OPERATOR_WORDS.get(self.0.wrapping_sub(ASCII) as usize).map(|&(_, operator)| operator)
    }
}

const ASCII: u32 = 128;
/// The words take the numbers that follow the ASCII characters.
const OPERATOR_WORDS: [(&str, &str); 11] = [
    ("and", "&&"),
    ("and_eq", "&="),
    ("bitand", "&"),
    ("bitor", "|"),
    ("compl", "~"),
    ("not", "!"),
    ("not_eq", "!="),
    ("or", "||"),
    ("or_eq", "|="),
    ("xor", "^"),
    ("xor_eq", "^="),
];
/// Enough for the built-in headers and a usual file.
const FIRST_SLOTS: usize = 1 << 13;

#[derive(Clone)]
pub(super) struct Symbols {
    text: String,
    /// Where each spelling starts, and where the last ends.
    bounds: Vec<u32>,
    /// A hash table with open addressing, so that no key needs an allocation. Zero is a free slot.
    slots: Vec<u32>,
}

impl Symbols {
    pub fn new() -> Self {
        let text = (0..ASCII as u8).map(char::from).collect();
        let mut symbols = Self { text, bounds: (0..=ASCII).collect(), slots: vec![0; FIRST_SLOTS] };
        for (word, _) in OPERATOR_WORDS {
            symbols.intern(word);
        }
        symbols
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if let &[character] = text.as_bytes() {
            return Symbol::ascii(character);
        }
        let slot = self.slot(text);
        if self.slots[slot] != 0 {
            return Symbol(self.slots[slot]);
        }
        let number = self.bounds.len() as u32 - 1;
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        self.slots[slot] = number;
        if self.bounds.len() * 2 > self.slots.len() {
            self.slots = vec![0; self.slots.len() * 2];
            for number in ASCII..=number {
                let slot = self.slot(self.text(Symbol(number)));
                self.slots[slot] = number;
            }
        }
        Symbol(number)
    }

    /// The slot that holds `text`, or the free one that should.
    fn slot(&self, text: &str) -> usize {
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        let mask = self.slots.len() - 1;
        let mut slot = hasher.finish() as usize & mask;
        while self.slots[slot] != 0 && self.text(Symbol(self.slots[slot])) != text {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let range = self.range(symbol);
        &self.text[range.start as usize..range.end as usize]
    }

    /// In [`Self::whole_text`].
    pub fn range(&self, symbol: Symbol) -> Range<u32> {
        self.bounds[symbol.index()]..self.bounds[symbol.index() + 1]
    }

    pub fn whole_text(&self) -> &str {
        &self.text
    }
}
