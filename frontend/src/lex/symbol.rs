//! Interned spellings.

/// The spelling of a token. Equal spellings have equal symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// Symbols count up from zero, so a `Vec` can hold a fact about each.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The spellings of one compilation.
// Not a `HashMap`: that is several times slower in the unoptimised build that macros run in.
#[derive(Clone, Debug)]
pub struct Symbols {
    texts: Vec<Box<str>>,
    /// An open-addressed table, at most half full, whose length is a power of two.
    slots: Vec<Option<Symbol>>,
}

impl Default for Symbols {
    fn default() -> Self {
        Symbols {
            texts: Vec::new(),
            slots: vec![None; 512],
        }
    }
}

impl Symbols {
    /// The symbol for `text`, new if need be.
    pub fn intern(&mut self, text: &str) -> Symbol {
        let slot = self.slot_for(text);
        if let Some(symbol) = self.slots[slot] {
            return symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        self.texts.push(text.into());
        self.slots[slot] = Some(symbol);
        if self.texts.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    /// The symbol for `text`, if the source spells it anywhere.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.slots[self.slot_for(text)]
    }

    /// The spelling of `symbol`.
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    /// Every symbol with its spelling, in order of [`Symbol::index`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Symbol, &str)> {
        self.texts
            .iter()
            .enumerate()
            .map(|(index, text)| (Symbol(index as u32), &**text))
    }

    /// The slot that holds `text`, or the empty one where it belongs.
    fn slot_for(&self, text: &str) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash(text.as_bytes()) & mask;
        while let Some(symbol) = self.slots[slot]
            && self.text(symbol) != text
        {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn grow(&mut self) {
        self.slots = vec![None; self.slots.len() * 4];
        for index in 0..self.texts.len() {
            let slot = self.slot_for(&self.texts[index]);
            self.slots[slot] = Some(Symbol(index as u32));
        }
    }
}

/// Multiplicative hashing; the high half is the well mixed one.
fn hash(mut bytes: &[u8]) -> usize {
    let mut hash = 0_u64;
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        bytes = rest;
    }
    (hash >> 32) as usize
}
