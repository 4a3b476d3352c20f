//! The Rust side of a kernel's signature: its fields, their types, and the C types behind them.
//!
//! All of it follows from the signature and the [`Request`], never from the kernel's body.

mod definitions;
mod display;
mod layout;
pub mod names;

use std::collections::HashSet;

use crate::ir::{FunctionId, ImageAccess, ImageKind, Layout, Scalar, Space, Type, Unit, Variable};
use definitions::Definitions;
use names::Namespace;

/// A kernel to bind, with the options that change its field types.
#[derive(Clone, Debug)]
pub struct Request {
    /// The kernel.
    pub kernel: FunctionId,
    /// The positions of the pointers that are only read, although they lack `const`.
    pub read_only: Vec<usize>,
    /// The positions of the pointers that may be null.
    pub optional: Vec<usize>,
}

impl From<FunctionId> for Request {
    fn from(kernel: FunctionId) -> Self {
        Request {
            kernel,
            read_only: Vec::new(),
            optional: Vec::new(),
        }
    }
}

/// Launchers and the types they need. It prints as Rust declarations.
#[derive(Debug)]
pub struct Bindings {
    /// One for each request.
    pub launchers: Vec<Launcher>,
    /// The C types that the parameters reach, each after those it contains.
    pub definitions: Vec<Definition>,
}

/// The struct that launches one kernel.
#[derive(Debug)]
pub struct Launcher {
    /// The kernel's name in upper camel case.
    pub name: String,
    /// One for each parameter.
    pub fields: Vec<Field>,
}

/// The field for one parameter.
#[derive(Debug)]
pub struct Field {
    /// The parameter's name, changed only where Rust cannot use it.
    pub name: String,
    /// What the field holds.
    pub ty: FieldType,
}

/// What a launcher's field holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FieldType {
    Value(Element),
    Slice {
        element: Element,
        is_mutable: bool,
        is_optional: bool,
    },
    Local(Element),
    Image {
        kind: ImageKind,
        is_mutable: bool,
    },
    Sampler,
}

/// A Rust type for which every bit pattern is valid. It prints as its name, such as `Float4`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    /// A number; never [`Scalar::Bool`].
    Number(Scalar),
    /// A vector with this many lanes.
    Vector(Scalar, u8),
    /// An array.
    Array(Box<Element>, u64),
    /// The [`Definition`] with this name.
    Defined(String),
}

/// The Rust type for a C struct, union or enum.
#[derive(Debug)]
pub struct Definition {
    /// Its typedef name, else its tag, else a name made from the place where it is used.
    pub name: String,
    /// Its tag, if that is a second name.
    pub alias: Option<String>,
    /// The names that C knows it by.
    pub c_names: Vec<String>,
    /// Its size and alignment.
    pub layout: Layout,
    /// What it consists of.
    pub body: Body,
}

/// What a [`Definition`] consists of.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Body {
    Record {
        is_union: bool,
        repr: Repr,
        members: Vec<Member>,
    },
    Enum {
        scalar: Scalar,
        constants: Vec<(String, i128)>,
    },
}

/// The `repr` that gives a record its C layout. It prints as the content of that attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    /// `repr(C)`.
    Natural,
    /// `repr(C, align(n))`.
    Aligned(u64),
    /// `repr(C, packed(n))`.
    Packed(u64),
}

/// A member of a struct or union.
#[derive(Debug)]
pub struct Member {
    /// Its name, changed only where Rust cannot use it.
    pub name: String,
    /// Its type.
    pub element: Element,
    /// Its distance in bytes from the start of the record.
    pub offset: u64,
    /// Set where no `repr` puts it at that offset: it is then a `Placed<T, GAP>`, which starts
    /// this many bytes early.
    pub gap: Option<u64>,
}

impl Bindings {
    /// Binds the requested kernels.
    pub fn new(unit: &Unit, requests: &[Request]) -> Self {
        Self::bind(unit, requests, false)
    }

    /// Binds the requested kernels, and every struct, union and enum that has a name.
    pub fn with_all_types(unit: &Unit, requests: &[Request]) -> Self {
        Self::bind(unit, requests, true)
    }

    fn bind(unit: &Unit, requests: &[Request], has_all_types: bool) -> Self {
        let kernels = requests.iter().map(|request| &unit[request.kernel]);
        let launcher_names = Namespace::default().claim_all(
            kernels
                .map(|kernel| names::upper_camel_case(&kernel.name))
                .collect(),
        );
        let mut definitions = Definitions::new(&unit.types);
        let launchers = std::iter::zip(requests, launcher_names)
            .map(|(request, name)| Launcher {
                name,
                fields: fields(unit, request, &mut definitions),
            })
            .collect();
        if has_all_types {
            definitions.add_named_types();
        }
        Bindings {
            launchers,
            definitions: definitions.finish(),
        }
    }

    /// Binds every kernel, with no options.
    pub fn of_all_kernels(unit: &Unit) -> Self {
        let requests: Vec<Request> = unit.kernels().map(Request::from).collect();
        Self::new(unit, &requests)
    }

    /// The definition that [`Element::Defined`] names.
    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|found| found.name == name)
    }

    /// Whether some bytes of the Rust type may belong to no number. Those of a type that
    /// `is_opaque` may.
    pub fn has_padding(&self, definition: &Definition, is_opaque: &dyn Fn(&str) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![definition], HashSet::new());
        while let Some(definition) = pending.pop() {
            let sizes = || definition.members().iter().map(|it| self.size(&it.element));
            let filled = match &definition.body {
                Body::Enum { .. } => definition.layout.size,
                Body::Record { is_union: true, .. } => sizes().min().unwrap_or(0),
                Body::Record { .. } => sizes().sum(),
            };
            let is_placed = definition.members().iter().any(|it| it.gap.is_some());
            if filled != definition.layout.size || is_placed || is_opaque(&definition.name) {
                return true;
            }
            let nested = (definition.members().iter()).filter_map(|it| it.element.defined());
            let unseen = nested.filter(|name| seen.insert(*name));
            pending.extend(unseen.filter_map(|name| self.definition(name)));
        }
        false
    }

    fn size(&self, element: &Element) -> u64 {
        match element {
            Element::Number(scalar) => scalar.size(),
            Element::Vector(scalar, lanes) => scalar.size() * u64::from(lanes.next_power_of_two()),
            Element::Array(element, length) => self.size(element) * length,
            Element::Defined(name) => self.definition(name).map_or(0, |it| it.layout.size),
        }
    }
}

impl FieldType {
    /// The type of the value, or of the elements.
    pub fn element(&self) -> Option<&Element> {
        match self {
            Self::Value(element) | Self::Slice { element, .. } | Self::Local(element) => {
                Some(element)
            }
            Self::Image { .. } | Self::Sampler => None,
        }
    }

    /// Whether the field is a reference.
    pub fn borrows(&self) -> bool {
        !matches!(self, Self::Value(_) | Self::Local(_))
    }
}

impl Element {
    /// The number or vector that Rust calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        let lanes_at = name.trim_end_matches(|it: char| it.is_ascii_digit()).len();
        names::NUMBERS.iter().find_map(|&(scalar, rust)| {
            let element = match name[lanes_at..].parse() {
                _ if name == rust => return Some(Self::Number(scalar)),
                Ok(lanes @ (2 | 3 | 4 | 8 | 16)) => Self::Vector(scalar, lanes),
                _ => return None,
            };
            (name == element.to_string()).then_some(element)
        })
    }

    /// What C calls it, or the elements of an array.
    pub fn c_name(&self) -> String {
        match self {
            Self::Number(scalar) => scalar.name().to_owned(),
            Self::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Self::Array(element, _) => element.c_name(),
            Self::Defined(name) => name.clone(),
        }
    }

    /// The name of the definition that it is, or is an array of.
    pub fn defined(&self) -> Option<&str> {
        match self {
            Self::Array(element, _) => element.defined(),
            Self::Defined(name) => Some(name),
            Self::Number(_) | Self::Vector(..) => None,
        }
    }
}

impl Definition {
    /// The members of a record; none for an enum.
    pub fn members(&self) -> &[Member] {
        match &self.body {
            Body::Record { members, .. } => members,
            Body::Enum { .. } => &[],
        }
    }
}

/// One line that is equal for two readings of a kernel exactly if one launcher fits both.
pub fn signature(unit: &Unit, kernel: FunctionId) -> String {
    let bindings = Bindings::new(unit, &[kernel.into()]);
    display::signature(&bindings.launchers[0], &bindings.definitions)
}

fn fields(unit: &Unit, request: &Request, definitions: &mut Definitions<'_>) -> Vec<Field> {
    let kernel = &unit[request.kernel];
    let parameters = || kernel.parameters.iter().map(|&id| &unit[id]);
    let names =
        Namespace::default().claim_all(parameters().map(|found| found.name.clone()).collect());
    let mut fields = Vec::new();
    for (position, (parameter, name)) in parameters().zip(names).enumerate() {
        let place = format!("{}_{name}", kernel.name);
        let mut ty = field_type(unit, parameter, &place, definitions);
        if let FieldType::Slice {
            is_mutable,
            is_optional,
            ..
        } = &mut ty
        {
            *is_mutable &= !request.read_only.contains(&position);
            *is_optional = request.optional.contains(&position);
        }
        fields.push(Field { name, ty });
    }
    fields
}

fn field_type(
    unit: &Unit,
    parameter: &Variable,
    place: &str,
    definitions: &mut Definitions<'_>,
) -> FieldType {
    match unit.types[parameter.ty.ty] {
        Type::Pointer(pointee) if pointee.space == Space::Local => {
            FieldType::Local(definitions.element(pointee.ty, place))
        }
        Type::Pointer(pointee) => FieldType::Slice {
            element: definitions.element(pointee.ty, place),
            is_mutable: !pointee.is_const && pointee.space != Space::Constant,
            is_optional: false,
        },
        Type::Image(kind, access) => FieldType::Image {
            kind,
            is_mutable: access != ImageAccess::ReadOnly,
        },
        Type::Sampler => FieldType::Sampler,
        _ => FieldType::Value(definitions.element(parameter.ty.ty, place)),
    }
}
