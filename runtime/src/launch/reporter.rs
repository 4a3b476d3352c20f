//! Puts a violation that the prover or a guard has found into the user's terms.

use std::sync::Arc;

use clasp_backend as backend;
use clasp_frontend::analyse::{self, ViolationKind as Found};
use clasp_frontend::ir::{Scope, Space, Type, Unit, VariableId};
use clasp_frontend::sort;

use super::analysed::Analysed;
use super::violation::{Violation, ViolationKind};
use crate::fault::FaultDecoder;
use crate::{Error, SourceLine};

/// Words the violations of one kernel over grids with a number of dimensions.
pub(crate) struct Reporter {
    pub kernel: Arc<Analysed>,
    pub dimensions: usize,
}

impl FaultDecoder for Reporter {
    fn decode(&self, record: &[u8]) -> Error {
        let unit = &self.kernel.source.unit;
        if let Some(most) = self.kernel.source.target().quirks.most_loop_rounds
            && record.first_chunk().is_some_and(backend::is_out_of_rounds)
        {
            return Error::KernelLimit {
                kernel: self.kernel.name().to_owned(),
                what: "or more rounds of loops in a work-item and its neighbours".to_owned(),
                given: u64::from(most) + 1,
                limit: most.into(),
                remedy: "the driver has cut the loops short, so spread the work over more \
                         work-items or launches, or use another device",
            };
        }
        match record
            .first_chunk()
            .and_then(|record| backend::decode_fault(unit, record))
        {
            Some(found) => self.error(&found, true),
            None => Error::Invalid {
                operation: "launch",
                reason: format!(
                    "kernel `{}` left a fault record that cannot be read; an unchecked launch may \
                     have overwritten it",
                    self.kernel.name()
                ),
            },
        }
    }
}

/// "Work-item 3 would" `deed`", but" `obstacle`. `Remedy`.
struct Account {
    kind: ViolationKind,
    object: Option<VariableId>,
    index: Option<i64>,
    length: Option<u64>,
    deed: String,
    obstacle: Option<String>,
    remedy: String,
}

impl Reporter {
    /// The error for `found`, which a guard stopped if the kernel `ran`.
    #[cold]
    pub fn error(&self, found: &analyse::Violation, ran: bool) -> Error {
        let line = self.kernel.line(found.site);
        let Account {
            kind,
            object,
            index,
            length,
            deed,
            obstacle,
            remedy,
        } = self.account(found, ran);
        let work_item = self.work_item(found.work_item);
        let mood = match kind {
            ViolationKind::Assertion => "failed",
            _ if ran => "tried to",
            _ => "would",
        };
        let obstacle = obstacle.map_or(String::new(), |obstacle| format!(", but {obstacle}"));
        let text = format!("work-item {work_item} {mood} {deed}{obstacle} ({line}). {remedy}");
        Error::from(Violation {
            argument: object.map(|object| self.unit()[object].name.clone()),
            index,
            length,
            ran,
            ..self.violation(kind, found.work_item, line, &text)
        })
    }

    /// `remedy` replaces the usual one.
    #[cold]
    pub fn race(&self, race: &analyse::Race, remedy: Option<String>, ran: bool) -> Violation {
        let (unit, [first, second]) = (self.unit(), &race.accesses);
        let [line, other_line] = [first, second].map(|access| self.kernel.line(access.site));
        let mut items = [first.work_item, second.work_item];
        sort::by_key(&mut items, |[x, y, z]| [*z, *y, *x]);
        let ([one, other], [does, other_does]) =
            (items.map(|id| self.work_item(id)), race.actions());
        let mut remedy = remedy.unwrap_or_else(|| race.remedy(unit, &self.kernel.analysis.reach));
        remedy[..1].make_ascii_uppercase();
        let text = format!(
            "work-items {one} and {other} race on {}: one {does} ({line}) while the other \
             {other_does} ({other_line}). {remedy}, or `allow(races)` if this is meant",
            race.place(unit)
        );
        Violation {
            argument: first.object.map(|object| unit[object].name.clone()),
            index: Some(first.location().index(unit)),
            other: Some((second.work_item, other_line)),
            ran,
            ..self.violation(ViolationKind::Race, first.work_item, line, &text)
        }
    }

    /// A violation that a run has shown, and that concerns no memory.
    pub fn violation(
        &self,
        kind: ViolationKind,
        work_item: [u64; 3],
        line: SourceLine,
        text: &str,
    ) -> Violation {
        let kernel = self.kernel.name();
        Violation {
            kernel: kernel.to_owned(),
            kind,
            argument: None,
            index: None,
            length: None,
            work_item,
            line,
            other: None,
            ran: true,
            message: format!("kernel `{kernel}`: {text}."),
        }
    }

    fn account(&self, found: &analyse::Violation, ran: bool) -> Account {
        let plain = |kind, object, deed, obstacle, remedy: &str| Account {
            kind,
            object,
            index: None,
            length: None,
            deed,
            obstacle: Some(obstacle),
            remedy: remedy.to_owned(),
        };
        match found.kind {
            Found::OutOfBounds {
                object: None,
                writes,
                offset,
                length,
                ..
            } => plain(
                ViolationKind::OutOfBounds,
                None,
                format!("{} at byte {offset} of a pointer", verb(writes)),
                match length {
                    0 => "that pointer is null or was never set".to_owned(),
                    _ => format!("what it points to has {}", count(length, "byte")),
                },
                "Check the pointer, or guard the access",
            ),
            Found::OutOfBounds {
                object: Some(object),
                writes,
                offset,
                size,
                length,
                is_member,
            } => {
                let stride = if is_member {
                    size.max(1)
                } else {
                    self.element_size(object)
                };
                let (index, length) = (offset.div_euclid(stride as i64), length / stride);
                let name = &self.unit()[object].name;
                let (place, holder) = match is_member {
                    true => (
                        format!("element {index} of a member of `{name}`"),
                        "that member".into(),
                    ),
                    false => (place(name, offset, size, stride), format!("`{name}`")),
                };
                let follows_id = !ran && self.dimensions == 1 && index as u64 == found.work_item[0];
                Account {
                    kind: ViolationKind::OutOfBounds,
                    object: Some(object),
                    index: Some(index),
                    length: Some(length),
                    deed: format!("{} {place}", verb(writes)),
                    obstacle: Some(format!("{holder} has {}", count(length, "element"))),
                    remedy: match (ran || is_member, self.argument_space(object)) {
                        (false, Some(Space::Local)) => format!(
                            "Make `{name}` longer, use a smaller local size, or guard the access"
                        ),
                        (false, Some(_)) if follows_id && length > 0 => {
                            format!("Launch {}, or guard the access", count(length, "item"))
                        }
                        (false, Some(_)) => format!(
                            "Check the grid, the scalars and the length of `{name}`, or guard the access"
                        ),
                        (false, None) if self.unit()[object].ty.space == Space::Local => format!(
                            "Give a local size that `{name}` has room for, check the index, or guard the access"
                        ),
                        _ => "Check the index, or guard the access".to_owned(),
                    },
                }
            }
            Found::Misaligned {
                object,
                writes,
                offset,
                align,
            } => Account {
                index: object.map(|object| offset.div_euclid(self.element_size(object) as i64)),
                ..plain(
                    ViolationKind::Misaligned,
                    object,
                    format!("{} at byte {offset} of {}", verb(writes), self.name(object)),
                    format!("that address is misaligned for a type aligned to {align} bytes"),
                    "Align the index and the start of the view, or use `vload` and `vstore`",
                )
            },
            Found::ReadOnly { object } => plain(
                ViolationKind::ReadOnly,
                object,
                format!("write to {}", self.name(object)),
                "that is read-only".to_owned(),
                "Write elsewhere, or declare it without `const` and `read_only`",
            ),
            Found::Pixel {
                image,
                writes,
                coordinates,
                extent,
            } => self.pixel(image, writes, coordinates, extent),
            Found::Lane { index, lanes } => Account {
                index: Some(index),
                length: Some(lanes.into()),
                ..plain(
                    ViolationKind::OutOfBounds,
                    None,
                    format!("use lane {index} of a vector"),
                    format!("that has {lanes} lanes"),
                    "Check the index, or guard the access",
                )
            },
            Found::Assertion => {
                let text = self.kernel.source.text(self.unit()[found.site].span);
                let deed = format!("`{text}`");
                let remedy = "Check the arguments and the data";
                Account {
                    obstacle: None,
                    ..plain(ViolationKind::Assertion, None, deed, String::new(), remedy)
                }
            }
            Found::Barrier { other } => plain(
                ViolationKind::Barrier,
                None,
                "wait at a barrier".to_owned(),
                format!(
                    "work-item {} of its group would not reach it",
                    self.work_item(other)
                ),
                "Move the barrier out of the condition, and guard the accesses instead of returning early",
            ),
        }
    }

    fn pixel(
        &self,
        image: VariableId,
        writes: bool,
        coordinates: [i64; 3],
        extent: [u64; 3],
    ) -> Account {
        let variable = &self.unit()[image];
        let axes = match self.unit().types[variable.ty.ty] {
            Type::Image(kind, _) => kind.axes(),
            _ => extent.len(),
        };
        let outside = (0..axes).find(|&axis| coordinates[axis] as u64 >= extent[axis]);
        let (name, sizes) = (&variable.name, extent.map(thousands)[..axes].join(" × "));
        Account {
            kind: ViolationKind::OutOfBounds,
            object: Some(image),
            index: outside.map(|axis| coordinates[axis]),
            length: outside.map(|axis| extent[axis]),
            deed: format!(
                "{} pixel {} of `{name}`",
                verb(writes),
                tuple(&coordinates[..axes])
            ),
            obstacle: Some(format!("`{name}` has {sizes} pixels")),
            remedy: "Check the grid and the coordinates, or guard the access".to_owned(),
        }
    }

    fn unit(&self) -> &Unit {
        &self.kernel.source.unit
    }

    pub fn work_item(&self, id: [u64; 3]) -> String {
        tuple(&id[..self.dimensions])
    }

    fn name(&self, object: Option<VariableId>) -> String {
        object.map_or("a literal".to_owned(), |object| {
            format!("`{}`", self.unit()[object].name)
        })
    }

    /// Where a pointer parameter points.
    fn argument_space(&self, object: VariableId) -> Option<Space> {
        let variable = &self.unit()[object];
        let pointee = self.unit().types.pointee(variable.ty.ty)?;
        (variable.scope == Scope::Parameter).then_some(pointee.space)
    }

    /// The unit in which the user counts `object`.
    fn element_size(&self, object: VariableId) -> u64 {
        let (types, variable) = (&self.unit().types, &self.unit()[object]);
        let element = match types[variable.ty.ty] {
            Type::Pointer(pointee) if variable.scope == Scope::Parameter => pointee.ty,
            Type::Array(element, _) => element,
            _ => variable.ty.ty,
        };
        types.layout(element).size.max(1)
    }
}

fn verb(writes: bool) -> &'static str {
    if writes { "write" } else { "read" }
}

/// `x[3]`, or `x[4..8]` for an access to several elements.
fn place(name: &str, offset: i64, size: u64, stride: u64) -> String {
    let element = |byte: i128| byte.div_euclid(stride.into());
    let (first, last) = (
        element(offset.into()),
        element(i128::from(offset) + i128::from(size) - 1),
    );
    match last > first {
        true => format!("`{name}[{first}..{}]`", last + 1),
        false => format!("`{name}[{first}]`"),
    }
}

fn tuple(values: &[impl ToString]) -> String {
    let texts: Vec<_> = values.iter().map(ToString::to_string).collect();
    match &texts[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(", ")),
    }
}

fn count(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(number))
}

fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}
