//! Names in nested scopes.

use crate::lex::Symbol;

/// What each name means here. Every operation takes constant time, however deep the scopes.
pub(crate) struct Scopes<T> {
    /// By symbol: its innermost meaning, and the depth at which it got that.
    meanings: Vec<Option<(T, usize)>>,
    /// The meanings to restore when scopes end.
    hidden: Vec<(Symbol, Option<(T, usize)>)>,
    /// For each open scope, where its part of `hidden` starts.
    starts: Vec<usize>,
}

impl<T: Copy> Scopes<T> {
    /// Program scope, with room for `symbols` names.
    pub fn new(symbols: usize) -> Self {
        Self {
            meanings: vec![None; symbols],
            hidden: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// 0 at program scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        while self.hidden.len() > start
            && let Some((name, meaning)) = self.hidden.pop()
        {
            self.meanings[name.index()] = meaning;
        }
    }

    pub fn declare(&mut self, name: Symbol, meaning: T) {
        let depth = self.depth();
        let outer = self.meanings[name.index()].replace((meaning, depth));
        self.hidden.push((name, outer));
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.meanings[name.index()].map(|(meaning, _)| meaning)
    }

    /// The meaning that the innermost scope itself gives to `name`.
    pub fn get_innermost(&self, name: Symbol) -> Option<T> {
        let (meaning, depth) = self.meanings[name.index()]?;
        (depth == self.depth()).then_some(meaning)
    }

    /// The names in scope, the latest first.
    pub fn names(&self) -> Vec<Symbol> {
        let mut names = Vec::with_capacity(self.hidden.len());
        for (name, _) in self.hidden.iter().rev() {
            names.push(*name);
        }
        names
    }
}
