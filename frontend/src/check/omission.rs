//! Leaves out of a source what one device cannot compile, so that its other kernels still run.

use std::collections::HashMap;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::ir::Item;
use crate::parse::Piece;
use crate::parse::ast::External;

/// What earlier checks of a source have found to be in error, by top-level declaration.
///
/// A function first loses only its body, so that its calls cannot bind to another of its name. If
/// its signature is in error too, it goes altogether, and whatever needs it fails in the next check.
#[derive(Default)]
pub struct Omissions {
    pieces: HashMap<usize, Omitted>,
    /// The errors of the declarations that are not functions, which may explain those of others.
    causes: Vec<Diagnostic>,
    /// Whether the last check has added any.
    pub has_grown: bool,
}

struct Omitted {
    keeps_signature: bool,
    errors: Vec<Diagnostic>,
}

impl Checker<'_> {
    /// Checks what is not omitted of the declaration at `position`, and omits more if it has errors.
    pub(super) fn piece_apart(&mut self, position: usize, mut piece: Piece, all: &mut Omissions) {
        let (mut name, omitted) = (None, all.pieces.get(&position));
        if let Some(External::Function(_, declarator, body)) = &mut piece.external {
            name = declarator
                .name
                .map(|name| self.text(name.symbol).to_owned());
            if omitted.is_some() {
                body.clear();
                (piece.errors, piece.skipped) = (Vec::new(), Vec::new());
            }
        }
        let errors = omitted.map(|omitted| [&all.causes[..], &omitted.errors].concat());
        if omitted.is_some_and(|omitted| !omitted.keeps_signature) {
            return self.unit.omitted.extend(name.zip(errors));
        }
        // Each declaration must report all its errors, as if it were the first to have any.
        let earlier = std::mem::take(&mut self.diagnostics);
        if std::mem::take(&mut self.errors) > 0 {
            self.excused.fill(false);
        }
        self.piece(piece);
        let mut found = std::mem::replace(&mut self.diagnostics, earlier);
        found.retain(Diagnostic::is_error);
        if found.is_empty() {
            if let (Some(errors), Some(&Item::Function(id))) = (errors, self.unit.items.last()) {
                self.unit[id].errors = errors;
            }
            return;
        }
        if name.is_none() {
            all.causes.append(&mut found);
        }
        let omitted = Omitted {
            keeps_signature: name.is_some() && errors.is_none(),
            errors: found,
        };
        all.pieces.insert(position, omitted);
        all.has_grown = true;
    }
}
