//! Tracks which tokens could differ on another device, or with other specialised values.
//!
//! A constant that is made of such tokens has no one value, so it does not reach Rust.

use std::collections::HashSet;
use std::mem;
use std::rc::Rc;

use super::Preprocessor;
use super::macros::Macro;
use super::read::File;
use crate::lex::{Lexeme, Symbol, Token, TokenKind};
use crate::sort;

/// A macro that takes more tokens than this to expand is no constant that anyone wrote.
const TOKENS_PER_CONSTANT: usize = 4096;

/// Why a token could differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Varies {
    No,
    /// It stands where a branch was skipped that another reading could take.
    AfterGap,
    /// It comes from a macro that varies, or from the rest of an expansion that used one.
    InMacro,
    /// It stands in a branch that another reading could skip.
    InBranch,
}

/// What the preprocessor found out for [`constants`](crate::constants).
#[derive(Default)]
pub(crate) struct Variation {
    /// One for each token but the last.
    pub tokens: Vec<Varies>,
    /// The name and the expansion of each macro that has no parameters and does not vary.
    pub macros: Vec<(Token, Vec<Token>)>,
}

#[derive(Default)]
pub(super) struct Tracker {
    pub is_enabled: bool,
    /// Whether a macro that varies was looked up since this was last cleared.
    pub is_touched: bool,
    has_gap: bool,
    /// The skipped headers whose macros are marked already.
    surveyed: HashSet<String>,
    pub found: Variation,
}

impl Preprocessor<'_> {
    /// Starts tracking. The macros in `specialized` vary, beside those of the device.
    pub(super) fn track_variation(&mut self, specialized: &[String]) {
        self.tracker.is_enabled = true;
        for name in specialized {
            let name = self.symbols.intern(name);
            self.macros.entry(name).varies = true;
        }
    }

    pub(super) fn is_in_varying_branch(&self) -> bool {
        self.conditionals.last().is_some_and(|open| open.varies)
    }

    /// Classifies the token that was just read.
    pub(super) fn note_token(&mut self) {
        let varies = match mem::take(&mut self.tracker.has_gap) {
            _ if self.is_in_varying_branch() => Varies::InBranch,
            true if self.tracker.is_touched => Varies::InBranch,
            true => Varies::AfterGap,
            false if self.tracker.is_touched => Varies::InMacro,
            false => Varies::No,
        };
        self.tracker.found.tokens.push(varies);
        self.tracker.is_touched &= self.expansion.is_pending();
    }

    /// Marks the macros that a directive in a skipped branch would change, if another reading could
    /// take that branch.
    pub(super) fn note_skipped(&mut self, line: &[Lexeme]) {
        if !self.tracker.is_enabled || !self.is_in_varying_branch() {
            return;
        }
        self.tracker.has_gap = true;
        let includer = self.reading().file.clone();
        let mut headers = Vec::from_iter(self.mark_macros(line, &includer));
        while let Some(header) = headers.pop() {
            for line in header.directives() {
                headers.extend(self.mark_macros(line, &header));
            }
        }
    }

    /// Marks the macro that `line` defines, or gives the header that it includes, if that is new.
    fn mark_macros(&mut self, line: &[Lexeme], includer: &File) -> Option<Rc<File>> {
        let (directive, operands) = line.split_first()?;
        match (self.spelling(directive), operands.first()?.kind) {
            ("define" | "undef", TokenKind::Ident(name)) => self.macros.entry(name).varies = true,
            ("include", TokenKind::String(_) | TokenKind::Punct(_)) => {
                let header = self.header(directive.span, operands).ok()?;
                let file = self.find(&header, includer, false).ok()??;
                return (self.tracker.surveyed.insert(file.path.clone())).then_some(file);
            }
            _ => {}
        }
        None
    }

    /// Expands each macro as it stands at the end of the source.
    pub(super) fn expand_macros(&mut self) {
        if self.aborted {
            return;
        }
        let reported = self.diagnostics.len();
        let mut names = self.macros_without_parameters();
        sort::by_key(&mut names, |name| name.span);
        for name in names {
            self.tracker.is_touched = false;
            self.expansion.leave_room_for(TOKENS_PER_CONSTANT);
            let expansion = self.expand_list(&[name]);
            if !self.tracker.is_touched && self.diagnostics.len() == reported {
                let token = |Lexeme { kind, span, .. }| Token { kind, span };
                let tokens = expansion.into_iter().map(token).collect();
                self.tracker.found.macros.push((token(name), tokens));
            }
            // A macro that nothing uses may be broken.
            self.diagnostics.truncate(reported);
            self.aborted = false;
        }
    }

    fn macros_without_parameters(&mut self) -> Vec<Lexeme> {
        let name = |symbol: Symbol| match &self.macros.entry(symbol).meaning {
            Some(Macro::Defined(definition)) if definition.parameters.is_none() => {
                Some(Lexeme::new(TokenKind::Ident(symbol), definition.origin?))
            }
            _ => None,
        };
        let defined = self.defined.clone();
        defined.into_iter().filter_map(name).collect()
    }
}

/// Whether the predefined macro `name`, or its absence, depends on the device or the place of use.
pub(super) fn is_varying(name: &str) -> bool {
    const PREFIXES: &[&str] = &[
        "__opencl_c_",
        "__INTPTR_",
        "__UINTPTR_",
        "__PTRDIFF_",
        "__SIZE_",
        "FP_FAST_FMA",
    ];
    const NAMES: &[&str] = &[
        "__OPENCL_VERSION__",
        "__SIZEOF_POINTER__",
        "__SIZEOF_SIZE_T__",
        "__IMAGE_SUPPORT__",
        "__EMBEDDED_PROFILE__",
        "__AMD__",
        "__AMDGCN__",
        "__AMDGPU__",
        "__NV_CL_C_VERSION",
        "__LP64__",
        "_LP64",
        "__LINE__",
        "__COUNTER__",
        "__INCLUDE_LEVEL__",
    ];
    match name.as_bytes() {
        // An extension has a vendor and a name, as in `cl_khr_fp64`.
        [b'c', b'l', b'_', rest @ ..] | [b'c', b'l', b'e', b's', b'_', rest @ ..] => {
            rest.contains(&b'_')
        }
        [b'_' | b'F', ..] => {
            NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        }
        _ => false,
    }
}
