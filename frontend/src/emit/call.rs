//! Calls of the user's functions and of built-in ones.

use super::arithmetic::{Wrapping, literal};
use super::code::{Code, list};
use super::printer::Printer;
use crate::ir::{BinaryOp, Builtin, Effect, ExprId, FunctionId, Query, Scalar, Type, TypeId};

impl Printer<'_> {
    pub fn call(&mut self, function: FunctionId, arguments: &[ExprId]) -> Code {
        let mut passed = Vec::new();
        if self.stateful.contains(&function) {
            passed.push(Code::atom("clasp"));
        }
        let hidden = self.barrier_parameters(function).into_iter();
        passed.extend(hidden.map(|(_, argument)| argument));
        for &argument in arguments {
            passed.push(self.expr(argument));
            if self.is_twin() && matches!(self.unit.type_of(argument), Type::Image(..)) {
                passed.push(self.image_tag(argument));
            }
        }
        Code::call(&self.names.functions[&function], &passed)
    }

    pub fn builtin(&mut self, id: ExprId, builtin: &Builtin, arguments: &[ExprId]) -> Code {
        let unit = self.unit;
        let has_pointer = |&a: &ExprId| matches!(unit.type_of(a), Type::Pointer(_));
        match (builtin.effect, arguments) {
            (Effect::Query(query), _) => self.query(id, query, &builtin.name, arguments),
            (Effect::Assume, _) if unit.type_of(id) == Type::Void => self.zero(unit[id].ty),
            (Effect::Assume, &[value, ..]) => {
                let code = self.expr(value);
                self.convert(id, code, unit[value].ty, unit[id].ty)
            }
            (Effect::ReadImage(_) | Effect::WriteImage(_), _) if self.is_checked(id) => {
                self.guarded_image_call(id, builtin, arguments)
            }
            _ if self.is_guarding() && arguments.iter().any(has_pointer) => {
                self.guarded_call(id, builtin, arguments)
            }
            _ => {
                let values = arguments
                    .iter()
                    .map(|&a| self.argument(a, builtin))
                    .collect();
                self.defined_call(id, &builtin.name, arguments, values)
            }
        }
    }

    /// An argument of a built-in function.
    pub fn argument(&mut self, id: ExprId, builtin: &Builtin) -> Code {
        let value = self.expr(id);
        self.hiding_pun(id, builtin, value)
    }

    /// A call of a built-in function, or of its kin that has a result for all arguments.
    fn defined_call(
        &mut self,
        id: ExprId,
        name: &str,
        arguments: &[ExprId],
        mut values: Vec<Code>,
    ) -> Code {
        let unit = self.unit;
        let source = arguments
            .first()
            .and_then(|&a| unit.types.lanes(unit[a].ty));
        let (Some((from, from_lanes)), Some((to, to_lanes))) =
            (source, unit.types.lanes(unit[id].ty))
        else {
            return builtin_call(name, &values);
        };
        // PoCL rounds fewer than four lanes with no result for a constant that is large or a NaN.
        if let (Scalar::Float | Scalar::Double, ..4, true) = (from, from_lanes, self.is_for_pocl())
        {
            let ty = unit[arguments[0]].ty;
            if matches!(name, "rint" | "ceil" | "floor" | "trunc" | "round") {
                return self.rounded(name, ty, values.remove(0));
            }
            for (mode, how) in [("_rte", "rint"), ("_rtp", "ceil"), ("_rtn", "floor")] {
                if let Some(plain) = name.strip_suffix(mode).filter(|_| !to.is_float()) {
                    let whole = self.rounded(how, ty, values.remove(0));
                    return self.defined_call(id, plain, arguments, vec![whole]);
                }
            }
        }
        if let Some(rest) = name.strip_prefix("convert_")
            && from.is_float()
            && !to.is_float()
            && !rest.contains("_sat")
            && self.must_define(id)
        {
            let (ty, rounding) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
            return Code::call(&format!("convert_{ty}_sat{rounding}"), &values);
        }
        if let ("mul24" | "mad24", Some(wrapping)) = (name, Wrapping::of(unit, unit[id].ty))
            && self.must_define(id)
        {
            let mut terms = values.iter().map(|term| wrapping.to_unsigned(term.clone()));
            if let Some(first) = terms.next() {
                let steps = terms.zip([BinaryOp::Multiply, BinaryOp::Add]);
                return wrapping
                    .to_signed(steps.fold(first, |sum, (term, op)| sum.binary(op, term)));
            }
        }
        if from_lanes == 1
            && let Some(body) = total_body(name)
            && self.must_define(id)
        {
            let (from, to) = (from.name(), to.name());
            let helper = format!("clasp_{}_{from}", name.trim_start_matches('_'));
            self.require(&helper, |_| {
                format!("clasp_inline {to} {helper}({from} x) {{\n    return {body};\n}}\n")
            });
            return Code::call(&helper, &values);
        }
        if let (Scalar::Int | Scalar::Long, Some(body)) = (from, self.signed_body(name))
            && self.must_define(id)
        {
            let [ty, result] = [arguments[0], id].map(|id| self.type_name(unit[id].ty));
            let helper = format!("clasp_{name}_{ty}");
            self.require(&helper, |_| {
                let parameters = &["TYPE a", "TYPE b", "TYPE c"][..arguments.len()];
                format!(
                    "clasp_inline {result} {helper}({}) {{\n{body}}}\n",
                    list(parameters)
                )
                .replace("TYPE", &ty)
                .replace("SIGN", &(8 * from.size() - 1).to_string())
                .replace("MOST", &literal(from.range().1, from).whole())
            });
            return Code::call(&helper, &values);
        }
        // The fourth lane of three is undefined.
        if name.starts_with("as_") && from_lanes == 3 && to_lanes != 3 {
            values[0] = values[0].clone().postfix(".xyzz");
        }
        Code::call(name, &values)
    }

    /// `value`, of at most three lanes, rounded by clang's own function of the name `how`.
    fn rounded(&mut self, how: &str, ty: TypeId, value: Code) -> Code {
        let (scalar, lanes) = self.unit.types.lanes(ty).unwrap_or((Scalar::Float, 1));
        let suffix = if scalar == Scalar::Float { "f" } else { "" };
        let round = |lane| Code::call(&format!("__builtin_{how}{suffix}"), &[lane]);
        if lanes == 1 {
            return round(value);
        }
        let mut steps = Vec::new();
        let value = self.keep(ty, value, &mut steps);
        let lanes = [".x", ".y", ".z"][..lanes.into()].iter();
        let parts: Vec<_> = lanes
            .map(|lane| round(value.clone().postfix(lane)))
            .collect();
        self.vector(ty, &parts).after(steps)
    }

    /// The body of a function of signed `a`, `b` and `c`, if the driver's own may overflow.
    fn signed_body(&self, name: &str) -> Option<&'static str> {
        Some(match name {
            "abs" => "    return min(as_uTYPE(a), -as_uTYPE(a));\n",
            _ if !self.is_for_pocl() => return None,
            "abs_diff" => "    return as_uTYPE(max(a, b)) - as_uTYPE(min(a, b));\n",
            "mad_hi" => "    return as_TYPE(as_uTYPE(mul_hi(a, b)) + as_uTYPE(c));\n",
            "mad_sat" => include_str!("support/mad_sat.cl"),
            _ => return None,
        })
    }

    fn query(&mut self, id: ExprId, query: Query, name: &str, arguments: &[ExprId]) -> Code {
        let has_sizes = (self.frame.function).is_some_and(|f| self.stateful.contains(&f));
        let &[dimension] = arguments else {
            return Code::call(name, &self.exprs(arguments));
        };
        let is_padded = query == Query::GlobalSize && has_sizes;
        let answer = |axis| match is_padded {
            true => format!("clasp->size{axis}"),
            false => format!("{name}({axis})"),
        };
        // Not every driver answers for a fourth dimension as the specification says.
        let beyond = literal(query.beyond_grid().into(), self.unit.types.size_t);
        match self.unit.literal(dimension) {
            Some(axis @ 0..3) => Code::atom(answer(axis)),
            Some(_) => beyond,
            None => {
                let (helper, state) = match is_padded {
                    true => ("clasp_size_asked_for".to_owned(), "clasp_state *clasp, "),
                    false => (format!("clasp_{name}"), ""),
                };
                // PoCL 7 miscompiles a chain of conditions here.
                self.require(&helper, |printer| {
                    let (result, [x, y, z]) = (printer.type_name(printer.unit[id].ty), [0, 1, 2].map(answer));
                    format!(
                        "clasp_inline {result} {helper}({state}uint axis) {{\n    \
                         return (axis == 0) * {x} + (axis == 1) * {y} + (axis == 2) * {z} + (axis > 2) * {beyond};\n}}\n"
                    )
                });
                let mut passed = Vec::from_iter(is_padded.then(|| Code::atom("clasp")));
                passed.push(self.expr(dimension));
                Code::call(&helper, &passed)
            }
        }
    }
}

/// A call that writes no more than it must: PoCL's `vstorea_half3` stores a fourth half.
pub(super) fn builtin_call(name: &str, values: &[Code]) -> Code {
    let (Some(rounding), [value, index, pointer]) = (name.strip_prefix("vstorea_half3"), values)
    else {
        return Code::call(name, values);
    };
    let halves = index.clone().binary(BinaryOp::Multiply, Code::atom("4"));
    let first = pointer.clone().binary(BinaryOp::Add, halves);
    let values = [value.clone(), Code::atom("0"), first];
    Code::call(&format!("vstore_half3{rounding}"), &values)
}

/// What a function of `x` gives, if the compiler takes it to be undefined for one value.
fn total_body(name: &str) -> Option<&'static str> {
    Some(match name.trim_end_matches('l') {
        "__builtin_abs" => "min((uint)x, -(uint)x)",
        "__builtin_clz" => "clz(x)",
        "__builtin_ctz" => "8 * sizeof x - clz(~x & (x - 1))",
        _ => return None,
    })
}
