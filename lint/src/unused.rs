//! Variables, labels and functions that nothing uses.

use std::mem;

use clasp_frontend::ir::{ExprId, ExprKind, FunctionId, Item, Root, Type, Unit, VariableId};
use clasp_frontend::lint::Lint;
use clasp_frontend::source::Span;

use crate::Linter;

/// How far past a declaration the text is searched for uses that the preprocessor has removed.
const SEARCHED_BYTES: usize = 1 << 16;

/// The expressions that name a variable, whether they can run or not.
#[derive(Clone, Copy, Default)]
pub struct Mentions {
    pub first: Option<ExprId>,
    pub is_addressed: bool,
    is_read: bool,
    assignments: usize,
}

pub fn count_mentions(unit: &Unit) -> Vec<Mentions> {
    let mut all = vec![Mentions::default(); unit.variables.len()];
    for (position, expr) in unit.exprs.iter().enumerate() {
        let Some(place) = expr.kind.place() else {
            continue;
        };
        let Root::Variable(variable) = place.root else {
            continue;
        };
        let mentions = &mut all[variable.0 as usize];
        mentions.first.get_or_insert(ExprId(position as u32));
        match expr.kind {
            ExprKind::Assign(..) => mentions.assignments += 1,
            ExprKind::Address(_) => mentions.is_addressed = true,
            _ => mentions.is_read = true,
        }
    }
    all
}

impl Linter<'_> {
    pub(super) fn check_use_of(&mut self, id: VariableId) {
        let (mentions, variable) = (self.mentions[id.0 as usize], &self.unit[id]);
        let name = &variable.name;
        if mentions.is_read
            || mentions.is_addressed
            || variable.ty.is_volatile
            || !self.is_plainly_declared(name, variable.span)
            || self.later_uses(name, variable.span, true) > mentions.assignments
        {
            return;
        }
        let (problem, help) = match (self.unit.types[variable.ty.ty], mentions.assignments) {
            (Type::Event, assignments) if assignments > 0 || variable.initializer.is_some() => {
                ("is never awaited", "pass it to `wait_group_events`")
            }
            (_, 0) => ("is never used", "remove it"),
            _ => ("is set, but never read", "use its value, or remove it"),
        };
        self.warn(
            Lint::Unused,
            variable.span,
            format!("`{name}` {problem}"),
            help,
        );
    }

    /// Warns of the first label that nothing jumps to, once a function has been walked. It may be
    /// a `default` that is spelled wrong.
    pub(super) fn check_labels(&mut self) {
        let (labels, gotos) = (mem::take(&mut self.labels), mem::take(&mut self.gotos));
        let text = self
            .sources
            .text(self.functions[self.current.0 as usize].extent);
        // The preprocessor may have removed the jump.
        if let Some((name, span)) = labels.into_iter().find(|(name, _)| !gotos.contains(name))
            && self.is_plainly_declared(name, span)
            && text.matches(name).count() == 1
        {
            let message = format!("nothing jumps to the label `{name}`");
            self.warn(Lint::Unused, span, message, "remove it");
        }
    }

    /// A `static` function cannot be meant for other sources, unless it is `inline` or in a header.
    pub(super) fn unused_functions(&mut self) {
        let unit = self.unit;
        let mut is_called = vec![false; unit.functions.len()];
        for callee in self.functions.iter().flat_map(|summary| &summary.calls) {
            is_called[callee.0 as usize] = true;
        }
        let last_file = unit.kernels().last().map(|kernel| unit[kernel].span.file);
        for item in &unit.items {
            let Item::Function(id @ FunctionId(position)) = *item else {
                continue;
            };
            let (name, span) = (&unit[id].name, unit[id].span);
            if is_called[position as usize] || unit[id].is_kernel || Some(span.file) != last_file {
                continue;
            }
            let specifiers = self.specifiers(span);
            if specifiers.split_whitespace().any(|word| word == "static")
                && !specifiers.contains("inline")
                && self.is_plainly_declared(name, span)
                && self.later_uses(name, span, false) == 0
            {
                self.warn(
                    Lint::Unused,
                    span,
                    format!("`{name}` is never called"),
                    "remove it",
                );
            }
        }
    }

    /// The text of a declaration before its name.
    fn specifiers(&self, name: Span) -> &str {
        self.before(name)
            .rsplit([';', '{', '}'])
            .next()
            .unwrap_or_default()
    }

    /// Whether a name is not made by a macro, nor marked with the attribute `unused`.
    fn is_plainly_declared(&self, name: &str, span: Span) -> bool {
        let is_marked = |text: &str| text.contains("__attribute__") && text.contains("unused");
        self.sources.text(span) == name
            && !is_marked(self.specifiers(span))
            && !is_marked(
                self.after(span)
                    .split([';', '{'])
                    .next()
                    .unwrap_or_default(),
            )
    }

    /// How often a name stands in the text after its declaration, outside comments. That finds
    /// `sizeof`, and code that only other devices or macro values keep.
    fn later_uses(&self, name: &str, declared: Span, within_block: bool) -> usize {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let text = self.after(declared).as_bytes();
        let (mut rest, mut depth, mut count) = (text, 0, 0);
        while !rest.is_empty() && (depth >= 0 || !within_block) {
            if text.len() - rest.len() > SEARCHED_BYTES {
                return usize::MAX;
            }
            let until = |end: &[u8]| rest.windows(end.len()).position(|it| it == end);
            let length = match rest {
                [b'/', b'/', ..] => until(b"\n"),
                [b'/', b'*', ..] => until(b"*/"),
                [first, ..] if is_word(first) => rest.iter().position(|byte| !is_word(byte)),
                _ => Some(1),
            };
            let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
            depth += i32::from(token == b"{") - i32::from(token == b"}");
            count += usize::from(token == name.as_bytes());
            rest = after;
        }
        count
    }
}
