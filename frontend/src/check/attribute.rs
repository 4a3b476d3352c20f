//! Attributes. Those that are not understood are left out, as compilers do.

use super::types::Declared;
use super::{Checked, Checker, counted};
use crate::ir::{FunctionId, Scalar, Type};
use crate::limits;
use crate::parse::ast::{Attribute, ExprKind, TypeOrExpr};

/// What `aligned` without a number asks for on clang's generic targets.
const DEFAULT_ALIGNMENT: u64 = 16;

pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.name == name)
}

impl Checker<'_> {
    /// The greatest alignment that any of the lists asks for.
    pub(super) fn requested_alignment(&mut self, lists: &[&[Attribute]]) -> Checked<Option<u64>> {
        let mut greatest = None;
        for attribute in lists
            .iter()
            .copied()
            .flatten()
            .filter(|it| it.name == "aligned")
        {
            let align = match &attribute.arguments[..] {
                [] => DEFAULT_ALIGNMENT,
                [TypeOrExpr::Type(name)] => {
                    let declared = self.type_name(name)?;
                    self.alignment(declared)
                }
                _ => self.positive_arguments::<1>(attribute)?[0],
            };
            if !align.is_power_of_two() || align > limits::ALIGNMENT {
                let help = format!("give a power of two, up to {}", limits::ALIGNMENT);
                return Err(self.advise(
                    attribute.span,
                    format!("{align} is not a valid alignment"),
                    help,
                ));
            }
            greatest = greatest.max(Some(align));
        }
        Ok(greatest)
    }

    pub(super) fn alignment(&self, declared: Declared) -> u64 {
        declared
            .align
            .unwrap_or(self.unit.types.layout(declared.ty).align)
    }

    /// Applies `ext_vector_type` and `vector_size`.
    pub(super) fn with_vector_attributes(
        &mut self,
        mut base: Declared,
        attributes: &[Attribute],
    ) -> Checked<Declared> {
        for attribute in attributes {
            match &*attribute.name {
                "ext_vector_type" | "vector_size" => {}
                // Leaving it out would silently give the type another width.
                "mode" => {
                    return Err(self.advise(
                        attribute.span,
                        "the attribute `mode` is not supported",
                        "name a type of that width",
                    ));
                }
                _ => continue,
            }
            let [count] = self.positive_arguments(attribute)?;
            let Type::Scalar(scalar) = self.unit.types[base.ty] else {
                return Err(self.error(
                    attribute.span,
                    format!("a vector cannot hold `{}`", self.describe(base.ty)),
                ));
            };
            // Some compilers reject these, and the others give each lane one bit.
            if scalar == Scalar::Bool {
                let message = "a vector cannot hold `bool`";
                return Err(self.advise(attribute.span, message, "use a vector of `char`"));
            }
            let lanes = if attribute.name == "vector_size" {
                count / scalar.size()
            } else {
                count
            };
            if !matches!(lanes, 1..=4 | 8 | 16) {
                let message = format!("vectors of {lanes} lanes are not supported");
                return Err(self.advise(attribute.span, message, "use 2, 3, 4, 8 or 16"));
            }
            base.ty = self.intern(Type::number(scalar, lanes as u8));
        }
        Ok(base)
    }

    pub(super) fn function_attribute(
        &mut self,
        id: FunctionId,
        attribute: &Attribute,
    ) -> Checked<()> {
        let name = &*attribute.name;
        let hint = match (name, &attribute.arguments[..]) {
            ("reqd_work_group_size", _) => {
                self.require_kernel(id, attribute)?;
                self.unit[id].required_group_size = Some(self.positive_arguments(attribute)?);
                return Ok(());
            }
            ("work_group_size_hint", _) => {
                self.require_kernel(id, attribute)?;
                let [x, y, z] = self.positive_arguments(attribute)?;
                format!("{name}({x}, {y}, {z})")
            }
            ("intel_reqd_sub_group_size", _) => {
                let [size] = self.positive_arguments(attribute)?;
                let earlier = self.unit[id].required_sub_group_size.replace(size);
                if let Some(earlier) = earlier.filter(|&earlier| earlier != size) {
                    let message = format!("this kernel already has `{name}({earlier})`");
                    return Err(self.error(attribute.span, message));
                }
                format!("{name}({size})")
            }
            ("qcom_reqd_sub_group_size", _) => format!("{name}({})", self.wave_size(attribute)?),
            // The driver holds launches to the greatest size, but would take the least on trust.
            ("amdgpu_flat_work_group_size", _) => match self.small_arguments(attribute)?[..] {
                [_, greatest] if greatest > 0 => format!("{name}(1, {greatest})"),
                _ => return Ok(()),
            },
            (
                "amdgpu_waves_per_eu"
                | "amdgpu_num_sgpr"
                | "amdgpu_num_vgpr"
                | "intel_reqd_workgroup_walk_order",
                _,
            ) => {
                let values = self.small_arguments(attribute)?;
                let values: Vec<String> = values.iter().map(u32::to_string).collect();
                format!("{name}({})", values.join(", "))
            }
            ("vec_type_hint", [operand]) => {
                self.require_kernel(id, attribute)?;
                let ty = self.type_of_either(operand)?.ty;
                if !matches!(self.unit.types[ty], Type::Scalar(_) | Type::Vector(..)) {
                    return Err(self.error(
                        attribute.span,
                        "`vec_type_hint` takes a number or vector type",
                    ));
                }
                format!("{name}({})", self.describe(ty))
            }
            ("always_inline" | "noinline", _) => name.to_owned(),
            _ => return Ok(()),
        };
        if !self.unit[id].hints.contains(&hint) {
            self.unit[id].hints.push(hint);
        }
        Ok(())
    }

    /// The argument of `qcom_reqd_sub_group_size`, in quotes.
    fn wave_size(&mut self, attribute: &Attribute) -> Checked<String> {
        if let [TypeOrExpr::Expr(expr)] = &attribute.arguments[..]
            && let ExprKind::String(parts) = &expr.kind
            && let size @ (b"half" | b"full") = &self.string_bytes(parts, expr.span)?[..]
        {
            return Ok(format!("\"{}\"", size.escape_ascii()));
        }
        let usage = format!("`{}` takes \"half\" or \"full\"", attribute.name);
        Err(self.error(attribute.span, usage))
    }

    /// The arguments of an attribute that takes integers which are not negative.
    fn small_arguments(&mut self, attribute: &Attribute) -> Checked<Vec<u32>> {
        let usage = format!("`{}` takes integers that are not negative", attribute.name);
        let value = |argument: &TypeOrExpr| {
            let TypeOrExpr::Expr(expr) = argument else {
                return Err(self.error(attribute.span, &usage));
            };
            let value = self.integer_constant(expr, "the argument of an attribute")?;
            u32::try_from(value).map_err(|_| self.error(expr.span, &usage))
        };
        attribute.arguments.iter().map(value).collect()
    }

    fn require_kernel(&mut self, id: FunctionId, attribute: &Attribute) -> Checked<()> {
        if self.unit[id].is_kernel {
            return Ok(());
        }
        let message = format!("only a kernel can have `{}`", attribute.name);
        Err(self.advise(
            attribute.span,
            message,
            "add `__kernel`, or remove the attribute",
        ))
    }

    /// The count of `opencl_unroll_hint`, 0 if it gives none.
    pub(super) fn unroll_hint(&mut self, attributes: &[Attribute]) -> Checked<Option<u64>> {
        match attributes.iter().find(|it| it.name == "opencl_unroll_hint") {
            Some(hint) if hint.arguments.is_empty() => Ok(Some(0)),
            Some(hint) => Ok(Some(self.positive_arguments::<1>(hint)?[0])),
            None => Ok(None),
        }
    }

    fn positive_arguments<const COUNT: usize>(
        &mut self,
        attribute: &Attribute,
    ) -> Checked<[u64; COUNT]> {
        let usage = format!(
            "`{}` takes {}",
            attribute.name,
            counted(COUNT, "positive integer")
        );
        if attribute.arguments.len() != COUNT {
            return Err(self.error(attribute.span, usage));
        }
        let mut values = [0; COUNT];
        for (value, argument) in values.iter_mut().zip(&attribute.arguments) {
            let TypeOrExpr::Expr(expr) = argument else {
                return Err(self.error(attribute.span, usage));
            };
            match u32::try_from(self.integer_constant(expr, "the argument of an attribute")?) {
                Ok(given @ 1..) => *value = given.into(),
                _ => return Err(self.error(expr.span, usage)),
            }
        }
        Ok(values)
    }
}
