//! What the IR promises the analysis and the back end, as assertions.

use std::collections::HashSet;

use clasp_frontend::ir::*;

pub fn assert_kept(unit: &Unit) {
    let mut seen = HashSet::new();
    for item in &unit.items {
        let mut visit = |node| match node {
            Node::Expr(id) => {
                assert!(seen.insert(id), "{:?} is an operand twice", unit[id]);
                assert!(is_well_typed(unit, id), "{:?}", unit[id]);
                assert!(
                    unit[id]
                        .kind
                        .place()
                        .is_none_or(|place| leads_to_its_type(unit, place)),
                    "{:?}",
                    unit[id]
                );
            }
            Node::Stmt(stmt) => assert!(suits(unit, stmt, item), "{stmt:?}"),
        };
        match *item {
            Item::Function(id) => unit.walk(unit[id].body.as_ref().unwrap(), &mut visit),
            Item::Variable(id) => unit[id]
                .initializer
                .iter()
                .for_each(|it| unit.walk_initializer(it, &mut visit)),
            Item::Pragma(..) => {}
        }
    }
    for variable in &unit.variables {
        assert!(
            variable
                .initializer
                .iter()
                .all(|it| fills(unit, it, variable.ty.ty)),
            "{variable:?}"
        );
    }
}

fn is_condition(unit: &Unit, id: ExprId) -> bool {
    matches!(unit.type_of(id), Type::Scalar(_) | Type::Pointer(_))
}

fn is_promoted(ty: Type) -> bool {
    matches!(ty, Type::Vector(..)) || matches!(ty, Type::Scalar(scalar) if scalar >= Scalar::Int)
}

fn suits(unit: &Unit, stmt: &Stmt, item: &Item) -> bool {
    match (&stmt.kind, item) {
        (StmtKind::If(condition, ..), _) => is_condition(unit, *condition),
        (StmtKind::Loop(repeat), _) => repeat.condition.is_none_or(|it| is_condition(unit, it)),
        (StmtKind::Switch(value, _), _) => is_promoted(unit.type_of(*value)),
        (StmtKind::Declare(id), _) => unit[*id].scope == Scope::Block,
        (StmtKind::Return(Some(value)), Item::Function(id)) => unit[*value].ty == unit[*id].result,
        _ => true,
    }
}

fn is_well_typed(unit: &Unit, id: ExprId) -> bool {
    let types = &unit.types;
    let own = unit[id].ty;
    let ty = |operand: &ExprId| unit[*operand].ty;
    let width = |ty| types.lanes(ty).map_or(1, |(_, lanes)| lanes);
    let suits_operator = |op, works_in, operand| {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        is_promoted(types[works_in])
            && (operand == works_in || is_shift && width(operand) == width(works_in))
    };
    match &unit[id].kind {
        _ if matches!(types[own], Type::Array(..)) => false,
        ExprKind::Int(value) => {
            matches!(types[own], Type::Scalar(scalar) if scalar.wrap(*value) == *value)
        }
        ExprKind::Null => types.pointee(own).is_some(),
        ExprKind::Load(place) => place.ty.ty == own,
        ExprKind::Address(place) => types.pointee(own).is_some_and(|to| {
            to == place.ty
                || matches!(types[place.ty.ty], Type::Array(element, _) if element == to.ty)
        }),
        ExprKind::Unary(UnaryOp::Not, a) => width(ty(a)) == width(own),
        ExprKind::Unary(_, a) => ty(a) == own && is_promoted(types[own]),
        ExprKind::Binary(op, a, b) => ty(a) == own && suits_operator(*op, own, ty(b)),
        ExprKind::Compare(_, a, b) | ExprKind::Difference(a, b) => {
            ty(a) == ty(b) && width(ty(a)) == width(own)
        }
        ExprKind::Logical(_, a, b) if width(own) > 1 => ty(a) == ty(b),
        ExprKind::Logical(_, a, b) => is_condition(unit, *a) && is_condition(unit, *b),
        ExprKind::Offset(_, pointer, count) => ty(pointer) == own && is_promoted(types[ty(count)]),
        ExprKind::Convert(a) => match types[own] {
            Type::Vector(lane, _) => types[ty(a)] == Type::Scalar(lane),
            to => to == Type::Void || width(ty(a)) == 1,
        },
        ExprKind::Assign(place, value) => {
            place.ty.ty == own && ty(value) == own && !place.ty.is_const
        }
        ExprKind::Update(update) => {
            let is_pointer = types.pointee(own).is_some();
            update.place.ty.ty == own
                && (is_pointer || suits_operator(update.op, update.works_in, ty(&update.operand)))
        }
        ExprKind::Conditional(_, a, b) => ty(a) == own && ty(b) == own,
        ExprKind::Comma(_, b) | ExprKind::Statements(_, Some(b)) => ty(b) == own,
        ExprKind::Vector(parts) => {
            let lane = |ty| types.lanes(ty).map(|(scalar, _)| scalar);
            parts.iter().all(|part| lane(ty(part)) == lane(own))
                && parts.iter().map(|part| width(ty(part))).sum::<u8>() == width(own)
        }
        ExprKind::Call(function, arguments) => {
            let parameters = unit[*function].parameters.iter().map(|id| unit[*id].ty.ty);
            unit[*function].result == own && arguments.iter().map(ty).eq(parameters)
        }
        ExprKind::Builtin(builtin, arguments) => builtin
            .accesses
            .iter()
            .all(|access| types.pointee(ty(&arguments[access.pointer])).is_some()),
        ExprKind::Float(_) | ExprKind::Named(_) | ExprKind::Statements(_, None) => true,
    }
}

fn leads_to_its_type(unit: &Unit, place: &Place) -> bool {
    let types = &unit.types;
    let mut ty = types[match &place.root {
        // An `extern` array may be used before its length is known.
        Root::Variable(_) | Root::String(_) if matches!(types[place.ty.ty], Type::Array(..)) => {
            return true;
        }
        Root::Variable(id) => unit[*id].ty.ty,
        Root::Deref(pointer) => types.pointee(unit[*pointer].ty).unwrap().ty,
        Root::Value(value) => unit[*value].ty,
        Root::Literal(ty, initializer) if fills(unit, initializer, *ty) => *ty,
        _ => return false,
    }];
    for step in &place.path {
        ty = match (step, ty) {
            (Step::Member(id, at), Type::Record(record)) if *id == record => {
                types[types[record].members[*at].ty]
            }
            (Step::Lanes(lanes), Type::Vector(scalar, _)) => {
                Type::number(scalar, lanes.len() as u8)
            }
            (Step::Lane(_), Type::Vector(scalar, _)) => Type::Scalar(scalar),
            _ => return false,
        };
    }
    ty == types[place.ty.ty]
}

fn fills(unit: &Unit, initializer: &Initializer, ty: TypeId) -> bool {
    let parts = match initializer {
        Initializer::Value(value) => return unit[*value].ty == ty,
        Initializer::Parts(parts) => parts,
    };
    parts.is_sorted_by(|a, b| a.0 < b.0)
        && parts.iter().all(|(at, part)| match unit.types[ty] {
            Type::Array(element, length) => *at < length && fills(unit, part, element),
            Type::Record(id) => {
                let record = &unit.types[id];
                (!record.is_union || parts.len() == 1)
                    && fills(unit, part, record.members[*at as usize].ty)
            }
            _ => false,
        })
}
