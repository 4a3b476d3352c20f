//! The name of each warning, and the `allow` that silences it. `clasp-lint` finds most of them.

use std::fmt;
use std::str::FromStr;

use crate::ir::Unit;
use crate::options::InvalidOption;
use crate::suggest::did_you_mean;

macro_rules! lints {
    (mistakes { $($mistake:ident $name:literal)* } advice { $($advice:ident $other:literal)* }) => {
        /// A kind of warning. `docs/warnings.md` describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Lint {
            $($mistake,)*
            $($advice,)*
        }

        impl Lint {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$mistake,)* $(Self::$advice,)*];

            /// The name that `allow` takes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$mistake => $name,)*
                    $(Self::$advice => $other,)*
                }
            }

            /// Whether a correct kernel can get this warning, so that it must not fail a build.
            pub fn is_advice(self) -> bool {
                matches!(self, $(Self::$advice)|*)
            }
        }
    };
}

lints! {
    mistakes {
        Races "races"
        Uninitialized "uninitialized"
        NoEffect "no_effect"
        OutOfBounds "out_of_bounds"
        Format "format"
        Sampler "sampler"
        UnawaitedCopy "unawaited_copy"
        SpinLock "spin_lock"
        FastMath "fast_math"
        DivisionByZero "division_by_zero"
        Unsequenced "unsequenced"
        DanglingPointer "dangling_pointer"
        SizeofPointer "sizeof_pointer"
    }
    advice {
        MaybeUninitialized "maybe_uninitialized"
        MissingReturn "missing_return"
        AssignmentAsTest "assignment_as_test"
        DivergentBarrier "divergent_barrier"
        EndlessLoop "endless_loop"
        DoubleStep "double_step"
        ConstantTest "constant_test"
        Overflow "overflow"
        Precedence "precedence"
        MisleadingLayout "misleading_layout"
        Unused "unused"
        MissingCase "missing_case"
        CharIndex "char_index"
        PointerTypes "pointer_types"
        ExcessInitializer "excess_initializer"
        UnportableType "unportable_type"
        MacroRedefined "macro_redefined"
        Directive "directive"
        MissingConst "missing_const"
        NoSafeLaunch "no_safe_launch"
        Halving "halving"
        UnusedDimension "unused_dimension"
    }
}

impl Lint {
    /// The last line of a warning.
    pub fn how_to_allow(self) -> String {
        format!("`allow({})` silences this", self.name())
    }
}

/// Leave to do what a warning is about. It parses from `races`, or from `sum.races` for one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allow {
    /// The kernel, with the functions that it calls; `None` for the whole source.
    pub kernel: Option<String>,
    /// What is allowed.
    pub lint: Lint,
}

impl Allow {
    /// Whether any of `allowed` covers `lint` in the kernel of this name, or outside all kernels.
    pub fn covers(allowed: &[Self], kernel: Option<&str>, lint: Lint) -> bool {
        allowed.iter().any(|allow| {
            allow.lint == lint && (allow.kernel.is_none() || allow.kernel.as_deref() == kernel)
        })
    }

    /// Fails if it names a kernel that the source lacks.
    pub fn check(&self, unit: &Unit) -> Result<(), InvalidOption> {
        let names: Vec<&str> = unit.kernels().map(|id| unit[id].name.as_str()).collect();
        match &self.kernel {
            Some(kernel) if !names.contains(&kernel.as_str()) => {
                let remedy = did_you_mean(kernel, &names)
                    .unwrap_or_else(|| format!("`{}` alone covers all kernels", self.lint.name()));
                Err(InvalidOption(format!(
                    "cannot allow `{self}`: there is no kernel `{kernel}`; {remedy}"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl FromStr for Allow {
    type Err = InvalidOption;

    fn from_str(text: &str) -> Result<Self, InvalidOption> {
        let (kernel, name) = match text.split_once('.') {
            Some((kernel, name)) => (Some(kernel.to_owned()), name),
            None => (None, text),
        };
        if let Some(&lint) = Lint::ALL.iter().find(|lint| lint.name() == name) {
            return Ok(Self { kernel, lint });
        }
        let names: Vec<&str> = Lint::ALL.iter().map(|lint| lint.name()).collect();
        let remedy = did_you_mean(name, &names)
            .unwrap_or_else(|| format!("the names are {}", names.join(", ")));
        Err(InvalidOption(format!(
            "there is no warning `{name}` to allow; {remedy}"
        )))
    }
}

impl fmt::Display for Allow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(kernel) = &self.kernel {
            write!(f, "{kernel}.")?;
        }
        f.write_str(self.lint.name())
    }
}
