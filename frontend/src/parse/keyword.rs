//! The reserved words.

use super::ast::{Measure, Special, Storage};
use crate::ir::{ImageAccess, Space};
use crate::options::Standard;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Word(Word),
    Storage(Storage),
    Space(Space),
    Access(ImageAccess),
    Const,
    Volatile,
    Restrict,
    Kernel,
    Inline,
    Struct,
    Union,
    Enum,
    TypeOf,
    AutoType,
    Nullability,
    Attribute,
    AlignAs,
    Unsupported(Feature),
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Goto,
    Asm,
    StaticAssert,
    Bool(bool),
    Measure(Measure),
    OffsetOf,
    Generic,
    Special(Special),
    Extension,
}

/// A word of which C builds the name of an arithmetic type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Word {
    Signed,
    Unsigned,
    Short,
    Long,
    Void,
    Bool,
    Char,
    Int,
    Half,
    Float,
    Double,
}

/// What clasp does not support.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Pipes,
    Blocks,
    Complex,
    OtherIntegers,
    LocalLabels,
    OuterAssembly,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pipes => "pipes",
            Self::Blocks => "blocks",
            Self::Complex => "complex types",
            Self::OtherIntegers => "integers of other widths than 8, 16, 32 and 64 bits",
            Self::LocalLabels => "local labels",
            Self::OuterAssembly => "`asm` statements outside functions",
        }
    }
}

impl Keyword {
    pub fn named(text: &str, standard: Standard) -> Option<Self> {
        let is_modern = standard >= Standard::Cl20;
        Some(match text {
            "void" => Self::Word(Word::Void),
            "bool" | "_Bool" => Self::Word(Word::Bool),
            "char" => Self::Word(Word::Char),
            "short" => Self::Word(Word::Short),
            "int" => Self::Word(Word::Int),
            "long" => Self::Word(Word::Long),
            "half" | "__half" | "__fp16" | "_Float16" => Self::Word(Word::Half),
            "float" => Self::Word(Word::Float),
            "double" => Self::Word(Word::Double),
            "signed" | "__signed" | "__signed__" => Self::Word(Word::Signed),
            "unsigned" => Self::Word(Word::Unsigned),
            "typedef" => Self::Storage(Storage::Typedef),
            "extern" => Self::Storage(Storage::Extern),
            "static" => Self::Storage(Storage::Static),
            "auto" | "register" => Self::Storage(Storage::Automatic),
            "global" | "__global" => Self::Space(Space::Global),
            "local" | "__local" => Self::Space(Space::Local),
            "constant" | "__constant" => Self::Space(Space::Constant),
            "private" | "__private" => Self::Space(Space::Private),
            "generic" if is_modern => Self::Space(Space::Generic),
            "__generic" => Self::Space(Space::Generic),
            "read_only" | "__read_only" => Self::Access(ImageAccess::ReadOnly),
            "write_only" | "__write_only" => Self::Access(ImageAccess::WriteOnly),
            "read_write" | "__read_write" => Self::Access(ImageAccess::ReadWrite),
            "const" | "__const" | "__const__" => Self::Const,
            "volatile" | "__volatile" | "__volatile__" => Self::Volatile,
            "restrict" | "__restrict" | "__restrict__" => Self::Restrict,
            "kernel" | "__kernel" => Self::Kernel,
            "inline" | "__inline" | "__inline__" | "_Noreturn" => Self::Inline,
            "struct" => Self::Struct,
            "union" => Self::Union,
            "enum" => Self::Enum,
            "typeof" | "__typeof" | "__typeof__" => Self::TypeOf,
            "__attribute" | "__attribute__" => Self::Attribute,
            "_Alignas" => Self::AlignAs,
            "pipe" if is_modern => Self::Unsupported(Feature::Pipes),
            "__block" => Self::Unsupported(Feature::Blocks),
            "_Complex" | "_Imaginary" | "__real__" | "__imag__" => {
                Self::Unsupported(Feature::Complex)
            }
            "__int128" | "__int128_t" | "__uint128_t" | "_BitInt" => {
                Self::Unsupported(Feature::OtherIntegers)
            }
            "__label__" => Self::Unsupported(Feature::LocalLabels),
            "if" => Self::If,
            "else" => Self::Else,
            "for" => Self::For,
            "while" => Self::While,
            "do" => Self::Do,
            "switch" => Self::Switch,
            "case" => Self::Case,
            "default" => Self::Default,
            "break" => Self::Break,
            "continue" => Self::Continue,
            "return" => Self::Return,
            "goto" => Self::Goto,
            "asm" | "__asm" | "__asm__" => Self::Asm,
            "_Static_assert" => Self::StaticAssert,
            "true" => Self::Bool(true),
            "false" => Self::Bool(false),
            "sizeof" => Self::Measure(Measure::Size),
            "_Alignof" | "__alignof" | "__alignof__" => Self::Measure(Measure::Alignment),
            "vec_step" => Self::Measure(Measure::VecStep),
            "_Generic" => Self::Generic,
            "__extension__" => Self::Extension,
            "_Nonnull" | "_Nullable" | "_Null_unspecified" => Self::Nullability,
            "__auto_type" => Self::AutoType,
            "__builtin_bit_cast" => Self::Special(Special::BitCast),
            "__builtin_shufflevector" => Self::Special(Special::Shuffle),
            "__builtin_assume_aligned" => Self::Special(Special::AssumeAligned),
            "__builtin_nontemporal_load" => Self::Special(Special::Load),
            "__builtin_nontemporal_store" => Self::Special(Special::Store),
            "__builtin_offsetof" => Self::OffsetOf,
            "__builtin_astype" => Self::Special(Special::AsType),
            "__builtin_convertvector" => Self::Special(Special::ConvertVector),
            "__builtin_types_compatible_p" => Self::Special(Special::TypesCompatible),
            "__builtin_choose_expr" => Self::Special(Special::Choose),
            "__builtin_constant_p" => Self::Special(Special::IsConstant),
            "__builtin_expect"
            | "__builtin_expect_with_probability"
            | "__builtin_unpredictable" => Self::Special(Special::Expect),
            _ => return None,
        })
    }

    /// Whether a declaration or a type can start with it.
    pub fn is_specifier(self) -> bool {
        matches!(
            self,
            Self::Word(_)
                | Self::Storage(_)
                | Self::Space(_)
                | Self::Access(_)
                | Self::Const
                | Self::Volatile
                | Self::Restrict
                | Self::Kernel
                | Self::Inline
                | Self::Struct
                | Self::Union
                | Self::Enum
                | Self::TypeOf
                | Self::AutoType
                | Self::Attribute
                | Self::AlignAs
                | Self::Unsupported(_)
        )
    }
}
