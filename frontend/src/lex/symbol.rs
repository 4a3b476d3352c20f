//! Interned spellings.

use std::collections::HashMap;
use std::sync::Arc;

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
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    texts: Vec<Arc<str>>,
    by_text: HashMap<Arc<str>, Symbol>,
}

impl Symbols {
    /// The symbol for `text`, new if need be.
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            let text: Arc<str> = text.into();
            self.texts.push(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    /// The symbol for `text`, if the source spells it anywhere.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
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
}
