//! The instructions of NVIDIA's PTX that keep to registers.
//!
//! No operand may be an address or a label. The first one, which an instruction writes, must be an
//! output of the statement or a register that the statement declares.

use std::collections::HashMap;

use super::{Operands, Verdict, is_among, is_number, unknown_instruction, unknown_operand};

/// Those that write their first operand, by the part of their name before any dot.
const WITH_RESULT: &str = "
    abs activemask add addc and bfe bfi bfind bmsk brev clz cnot copysign cos cvt div dp2a dp4a ex2
    fma fns lg2 lop3 mad mad24 madc match max min mma mov movmatrix mul mul24 neg not or popc prmt
    rcp redux rem rsqrt sad selp set setp shf shfl shl shr sin slct sqrt sub subc szext tanh testp
    vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2
    vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor";

/// Those that only wait or order memory, by their whole names.
const WITHOUT_RESULT: &str = "
    bar.warp.sync fence.acq_rel.cta fence.acq_rel.gpu fence.acq_rel.sys fence.sc.cta fence.sc.gpu
    fence.sc.sys membar.cta membar.gl membar.sys nanosleep.u32";

const SPECIAL_REGISTERS: &str = "
    clock clock64 clock_hi ctaid globaltimer globaltimer_hi globaltimer_lo gridid laneid lanemask_eq
    lanemask_ge lanemask_gt lanemask_le lanemask_lt nctaid nsmid ntid nwarpid smid tid warpid";

/// The most registers that one declaration, such as `t<4>`, may name.
const MAX_NUMBERED: usize = 256;

/// Whether a template only gives a work-item's place in its warp.
pub(super) fn is_lane_id(template: &str) -> bool {
    let words = template.split([' ', '\t', '\n', ',', ';']);
    matches!(
        Vec::from_iter(words.filter(|word| !word.is_empty()))[..],
        [
            "mov.u32" | "mov.s32" | "mov.b32",
            "%0",
            "%laneid" | "%%laneid"
        ]
    )
}

/// Whether a template has an instruction that takes the carry flag in.
pub(super) fn reads_carry(template: &str) -> bool {
    ["addc.", "madc.", "subc."]
        .iter()
        .any(|name| template.contains(name))
}

pub(super) fn check(template: &str, operands: &mut Operands<'_>) -> Verdict {
    let mut reader = Reader {
        operands,
        scopes: Vec::new(),
    };
    for mut statement in without_comments(template)?.split(';') {
        loop {
            statement = statement.trim();
            match statement.bytes().next() {
                Some(b'{') => reader.scopes.push(HashMap::new()),
                Some(b'}') => drop(reader.scopes.pop().ok_or_else(unbalanced)?),
                _ => break,
            }
            statement = &statement[1..];
        }
        if !statement.is_empty() {
            reader.statement(statement)?;
        }
    }
    reader
        .scopes
        .is_empty()
        .then_some(())
        .ok_or_else(unbalanced)
}

fn unbalanced() -> String {
    "has a brace or a comment that it does not close".into()
}

fn without_comments(mut rest: &str) -> Verdict<String> {
    let mut text = String::new();
    while let Some((before, comment)) = rest.split_once('/') {
        text = text + before + " ";
        rest = match comment.split_at_checked(1) {
            Some(("/", line)) => line.split_once('\n').map_or("", |(_, after)| after),
            Some(("*", block)) => block.split_once("*/").ok_or_else(unbalanced)?.1,
            _ => return Err(unknown_operand("/")),
        };
    }
    Ok(text + rest)
}

struct Reader<'a, 'b> {
    operands: &'a mut Operands<'b>,
    /// The registers that each open brace has declared, and whether they surely have a value.
    scopes: Vec<HashMap<String, bool>>,
}

/// The first word of a text, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// The registers and numbers in a list of operands, which may be grouped as `{a, b}` or `a|p`.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let parts = list.split([',', '|', '{', '}']).map(str::trim);
    parts.filter(|part| !part.is_empty())
}

impl Reader<'_, '_> {
    fn statement(&mut self, text: &str) -> Verdict {
        let (name, rest) = first_word(text);
        if name == ".reg" || name.starts_with(".reg.") {
            return self.declare(rest);
        }
        let is_sure = !name.starts_with('@');
        let (name, rest) = match name.strip_prefix('@') {
            Some(predicate) => self.read(predicate).map(|()| first_word(rest))?,
            None => (name, rest),
        };
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._:".contains(&byte);
        let stem = name.split_once('.').map_or("", |(stem, _)| stem);
        let end_of_results = match rest.starts_with('{') {
            _ if is_among(name, WITHOUT_RESULT) => 0,
            _ if !is_among(stem, WITH_RESULT)
                || !name.bytes().all(is_plain)
                || name.ends_with(':') =>
            {
                return Err(unknown_instruction(name));
            }
            true => rest.find('}').unwrap_or(rest.len()),
            false => rest.find(',').unwrap_or(rest.len()),
        };
        if rest.matches('{').count() != rest.matches('}').count() {
            return Err(unbalanced());
        }
        let (results, sources) = rest.split_at(end_of_results);
        items(sources).try_for_each(|source| self.read(source))?;
        items(results).try_for_each(|result| self.write(result, is_sure))
    }

    fn declare(&mut self, mut names: &str) -> Verdict {
        while names.starts_with('.') {
            names = first_word(names).1;
        }
        let scope = self.scopes.last_mut();
        let scope = scope.ok_or("declares a register outside braces")?;
        for name in names.split(',').map(str::trim) {
            let numbered = name.strip_suffix('>').and_then(|it| it.split_once('<'));
            let (stem, count) = numbered.map_or((name, Some(0)), |(stem, count)| {
                (
                    stem,
                    count.parse().ok().filter(|count| *count <= MAX_NUMBERED),
                )
            });
            // The compiler's own registers are called `%r1` and the like, and must not be hidden.
            let word = stem.trim_start_matches('%');
            let is_numbered = numbered.is_some() || word.ends_with(|it: char| it.is_ascii_digit());
            let may_hide = word != stem && is_numbered;
            let is_word = word.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
                && (word.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            match count.filter(|_| is_word && !may_hide) {
                Some(0) => drop(scope.insert(stem.to_owned(), false)),
                Some(count) => scope.extend((0..count).map(|at| (format!("{stem}{at}"), false))),
                None => return Err(format!("declares `{name}`, which is no plain name")),
            }
        }
        Ok(())
    }

    fn own(&mut self, name: &str) -> Option<&mut bool> {
        let mut scopes = self.scopes.iter_mut().rev();
        scopes.find_map(|scope| scope.get_mut(name))
    }

    fn read(&mut self, text: &str) -> Verdict {
        let name = without_selector(text.trim_start_matches(['!', '-']));
        let is_special =
            name.starts_with('%') && is_among(name.trim_start_matches('%'), SPECIAL_REGISTERS);
        match (self.operands.position(name), self.own(name).copied()) {
            (Some(position), _) => self.operands.read(position),
            (_, Some(true)) => Ok(()),
            (_, Some(false)) => Err(format!("reads `{name}` before it has a value")),
            _ if is_special || is_number(text) || text == "WARP_SZ" => Ok(()),
            _ => Err(unknown_operand(text)),
        }
    }

    fn write(&mut self, text: &str, is_sure: bool) -> Verdict {
        let name = without_selector(text);
        if let Some(position) = self.operands.position(name) {
            return self.operands.write(position, is_sure);
        }
        match self.own(name) {
            Some(is_set) => *is_set |= is_sure,
            None if text == "_" => {}
            None => return Err(unknown_operand(text)),
        }
        Ok(())
    }
}

/// A register without the `.x` or `.b0` that picks a part of it.
fn without_selector(text: &str) -> &str {
    match text.split_once('.') {
        Some((name, part)) if part.bytes().all(|byte| byte.is_ascii_alphanumeric()) => name,
        _ => text,
    }
}
