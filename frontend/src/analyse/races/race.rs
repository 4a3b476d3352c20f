//! A sure race, and the words for it.

use crate::analyse::Reach;
use crate::ir::{
    BinaryOp, Effect, ExprId, ExprKind, Node, Query, Scalar, Scope, Space, Step, Type, TypeId,
    Unit, VariableId,
};

/// Two work-items that race whatever the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    /// The first of them writes.
    pub accesses: [RacingAccess; 2],
    /// Whether a barrier could order them.
    pub is_in_one_group: bool,
}

/// What one work-item does in a [`Race`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RacingAccess {
    /// Its global id.
    pub work_item: [u64; 3],
    /// The access.
    pub site: ExprId,
    /// The parameter or variable that it goes to.
    pub object: Option<VariableId>,
    /// The bytes from the start of that to the first that both touch, or a pixel as `RacingAccess::pixel` packs it.
    pub offset: i128,
    /// Whether it writes, or only reads.
    pub writes: bool,
    /// Whether it does so atomically.
    pub is_atomic: bool,
}

impl RacingAccess {
    /// The coordinates of a pixel as one number.
    pub(in crate::analyse) fn pixel(coordinates: &[i128]) -> i128 {
        (coordinates.iter().rev()).fold(0, |packed, coordinate| packed << 32 | coordinate)
    }

    /// The byte or the pixel that both touch.
    pub fn location(&self) -> Location {
        Location {
            object: self.object,
            offset: self.offset,
        }
    }

    /// The address space of its object; `None` for an image.
    pub fn space(&self, unit: &Unit) -> Option<Space> {
        let variable = &unit[self.object?];
        match unit.types[variable.ty.ty] {
            Type::Image(..) => None,
            Type::Pointer(pointee) => Some(pointee.space),
            _ => Some(variable.ty.space),
        }
    }
}

/// A byte or a pixel of a parameter or a variable.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Location {
    pub object: Option<VariableId>,
    pub offset: i128,
}

impl Location {
    /// The element of its object, counting through all dimensions; of an image, the first coordinate.
    pub fn index(&self, unit: &Unit) -> i64 {
        let size = self
            .element(unit)
            .map_or(1, |ty| unit.types.layout(unit.types.innermost(ty)).size);
        match self.object.map(|object| unit.types[unit[object].ty.ty]) {
            Some(Type::Image(..)) => i64::from(self.offset as u32),
            _ => (self.offset / i128::from(size.max(1))) as i64,
        }
    }

    /// The type of the object, or of what a parameter points to.
    fn element(&self, unit: &Unit) -> Option<TypeId> {
        let variable = &unit[self.object?];
        let pointee = unit
            .types
            .pointee(variable.ty.ty)
            .filter(|_| variable.scope == Scope::Parameter);
        Some(pointee.map_or(variable.ty.ty, |pointee| pointee.ty))
    }

    /// Such as "`tile[2][3]`", or "pixel (2, 3) of `picture`".
    pub fn describe(&self, unit: &Unit) -> String {
        let (Some(object), Some(mut ty)) = (self.object, self.element(unit)) else {
            return "one byte".to_owned();
        };
        let (mut text, mut offset) = (unit[object].name.clone(), self.offset);
        if let Type::Image(kind, _) = unit.types[ty] {
            let coordinates =
                (0..kind.axes()).map(|axis| ((offset >> (32 * axis)) as u32).to_string());
            return format!(
                "pixel ({}) of `{text}`",
                Vec::from_iter(coordinates).join(", ")
            );
        }
        let mut is_indexed = ty != unit[object].ty.ty;
        loop {
            if is_indexed {
                let size = i128::from(unit.types.layout(ty).size.max(1));
                text += &format!("[{}]", offset / size);
                offset %= size;
            }
            (ty, is_indexed) = match unit.types[ty] {
                Type::Array(element, _) => (element, true),
                Type::Record(id) if !unit.types[id].is_union => {
                    let mut members = unit.types[id].members.iter();
                    match members.rfind(|member| i128::from(member.offset) <= offset) {
                        Some(member) if !member.name.is_empty() => {
                            text += &format!(".{}", member.name);
                            offset -= i128::from(member.offset);
                            (member.ty, false)
                        }
                        _ => break,
                    }
                }
                _ => break,
            };
        }
        format!("`{text}`")
    }
}

impl Race {
    /// What is raced on, as the source names it.
    pub fn place(&self, unit: &Unit) -> String {
        let [first, second] = &self.accesses;
        match first.object == second.object {
            true => first.location().describe(unit),
            false => format!(
                "{}, which is also {}",
                first.location().describe(unit),
                second.location().describe(unit)
            ),
        }
    }

    /// What each of the two does, as in "one *writes it* while the other *reads it*".
    pub fn actions(&self) -> [&'static str; 2] {
        let [first, second] = &self.accesses;
        [first, second].map(|access| match (access.is_atomic, access.writes) {
            (true, true) => "changes it atomically",
            (true, false) => "reads it atomically",
            (false, false) => "reads it",
            (false, true) if std::ptr::eq(access, second) && !first.is_atomic => {
                "writes another value"
            }
            (false, true) => "writes it",
        })
    }

    /// What to do about it, as a clause that starts with a verb.
    pub fn remedy(&self, unit: &Unit, reach: &Reach) -> String {
        let dimensions = id_dimensions(unit, reach);
        let [first, second] = &self.accesses;
        let space = first.space(unit);
        if dimensions == 0 {
            return "launch one work-item, since the kernel does not tell them apart".to_owned();
        }
        if first.work_item[..dimensions] == second.work_item[..dimensions] {
            return format!(
                "launch a {dimensions}-D grid, since the kernel reads the id of no further dimension"
            );
        }
        if first.object != second.object {
            return "pass memory that does not overlap".to_owned();
        }
        if first.site == second.site
            && let Some(remedy) = atomic_remedy(unit, first.site)
        {
            return remedy;
        }
        let is_image_write = matches!(&unit[first.site].kind, ExprKind::Builtin(builtin, _) if matches!(builtin.effect, Effect::WriteImage(_)));
        match (space, second.writes && first.is_atomic == second.is_atomic) {
            (_, true) if is_image_write => "give each work-item its own pixel",
            (_, true) => "give each work-item its own element",
            (Some(Space::Local), _) => "put `barrier(CLK_LOCAL_MEM_FENCE)` between the two or give each work-item its own element",
            _ if first.is_atomic || second.is_atomic => "move the plain access to another launch",
            (None, _) => "write the results to another image",
            _ => "write the results to another buffer",
        }
        .to_owned()
    }
}

/// How to make an update such as `total[0] += x` atomic.
fn atomic_remedy(unit: &Unit, site: ExprId) -> Option<String> {
    let ExprKind::Update(update) = &unit[site].kind else {
        return None;
    };
    let operation = match update.op {
        BinaryOp::Add => Some("add"),
        BinaryOp::Subtract => Some("sub"),
        BinaryOp::And => Some("and"),
        BinaryOp::Or => Some("or"),
        BinaryOp::Xor => Some("xor"),
        _ => None,
    };
    let is_whole = unit
        .types
        .lanes(update.works_in)
        .is_some_and(|(it, _)| !it.is_float());
    let is_lane = update
        .place
        .path
        .iter()
        .any(|it| !matches!(it, Step::Member(..)));
    Some(
        match (
            unit.types[update.place.ty.ty],
            operation.filter(|_| is_whole && !is_lane),
        ) {
            (Type::Scalar(Scalar::Int | Scalar::UInt), Some(name)) => {
                format!("use `atomic_{name}`")
            }
            (Type::Scalar(Scalar::Long | Scalar::ULong), Some(name)) => {
                format!("use `atom_{name}`")
            }
            _ => "give each work-item its own element and combine them afterwards".to_owned(),
        },
    )
}

/// How many dimensions a kernel may read ids of.
fn id_dimensions(unit: &Unit, reach: &Reach) -> usize {
    use Query::{GlobalId, GlobalLinearId, GroupId, LocalId, LocalLinearId, SubGroup};
    let mut dimensions = 0;
    for function in &reach.functions {
        unit.walk(unit[*function].statements(), &mut |node| {
            if let Node::Expr(id) = node
                && let ExprKind::Builtin(builtin, arguments) = &unit[id].kind
                && let Effect::Query(
                    GlobalId | GlobalLinearId | GroupId | LocalId | LocalLinearId | SubGroup,
                ) = builtin.effect
            {
                let axis = arguments.first().and_then(|axis| unit.literal(*axis));
                dimensions = dimensions.max(axis.map_or(3, |axis| axis.clamp(0, 2) as usize + 1));
            }
        });
    }
    dimensions
}
