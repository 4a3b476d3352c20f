//! The entries of the options that take lists.

use clasp_frontend::binding::Element;
use clasp_frontend::binding::names::NUMBERS;
use clasp_frontend::lint::Allow;
use clasp_frontend::options::{Constant, Define};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Error, Expr, Lit, LitStr, Path, Result, Token, Type, UnOp, braced, bracketed, parenthesized,
};

use crate::export::Import;
use crate::kernel::unquoted::c_text;

/// One entry of `import`, as `use` reads it: `path::Item`, `path::Item as Name` or `path::{…}`.
pub struct ImportTree(pub Vec<Import>);

impl Parse for ImportTree {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let path = Path {
            leading_colon: input.parse()?,
            segments: Punctuated::new(),
        };
        let mut tree = ImportTree(Vec::new());
        tree.read(path, input)?;
        Ok(tree)
    }
}

impl ImportTree {
    /// Adds the imports that go on from `path`.
    fn read(&mut self, mut path: Path, input: ParseStream<'_>) -> Result<()> {
        if input.peek(Token![*]) {
            return Err(input.error("an attribute cannot see what `*` stands for; name each item"));
        }
        if input.peek(syn::token::Brace) {
            let content;
            braced!(content in input);
            while !content.is_empty() {
                self.read(path.clone(), &content)?;
                if !content.is_empty() {
                    content.parse::<Token![,]>()?;
                }
            }
            return Ok(());
        }
        let is_keyword =
            input.peek(Token![crate]) || input.peek(Token![super]) || input.peek(Token![self]);
        let name = if is_keyword {
            input.call(Ident::parse_any)?
        } else {
            input.parse()?
        };
        if input.parse::<Option<Token![::]>>()?.is_some() {
            path.segments.push(name.into());
            return self.read(path, input);
        }
        // In `maths::{self, BINS}`, the path is complete already.
        if name != "self" || path.segments.is_empty() {
            path.segments.push(name.into());
        }
        let alias = match input.parse::<Option<Token![as]>>()? {
            Some(_) => Some(input.parse()?),
            None => None,
        };
        self.0.push(Import { path, alias });
        Ok(())
    }
}

/// A string, or what `concat!` and `env!` make of strings. An attribute gets their calls unexpanded.
pub struct FilePath {
    pub text: String,
    pub span: Span,
    /// The environment variables that it is made of.
    pub variables: Vec<String>,
}

impl Parse for FilePath {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut path = FilePath {
            text: String::new(),
            span: input.span(),
            variables: Vec::new(),
        };
        path.append(input)?;
        Ok(path)
    }
}

impl FilePath {
    fn append(&mut self, input: ParseStream<'_>) -> Result<()> {
        let Ok(called) = input.fork().parse::<syn::Macro>() else {
            self.text += &input.parse::<LitStr>()?.value();
            return Ok(());
        };
        input.parse::<Path>()?;
        input.parse::<Token![!]>()?;
        let content;
        parenthesized!(content in input);
        match called.path.segments.last().map(|last| &last.ident) {
            Some(name) if name == "concat" => {
                while !content.is_empty() {
                    self.append(&content)?;
                    content.parse::<Option<Token![,]>>()?;
                }
            }
            Some(name) if name == "env" => {
                let variable: LitStr = content.parse()?;
                content.parse::<TokenStream>()?;
                self.text += &crate::package::variable(&variable.value()).ok_or_else(|| {
                    let message = format!(
                        "the environment variable `{}` is not set; cargo sets `OUT_DIR` only in a \
                         package with a build script",
                        variable.value()
                    );
                    Error::new(variable.span(), message)
                })?;
                self.variables.push(variable.value());
            }
            _ => {
                let message = "a path is a string, or is made with `concat!` and `env!`";
                return Err(Error::new_spanned(called.path, message));
            }
        }
        Ok(())
    }
}

/// `a`, or `add.a` for the parameter of one kernel.
pub struct ParameterName {
    pub kernel: Option<Ident>,
    pub parameter: Ident,
}

impl Parse for ParameterName {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut kernel = None;
        let mut parameter = Ident::parse_any(input)?.unraw();
        if input.parse::<Option<Token![.]>>()?.is_some() {
            kernel = Some(parameter);
            parameter = Ident::parse_any(input)?.unraw();
        }
        Ok(ParameterName { kernel, parameter })
    }
}

/// `races`, or `sum.races` for one kernel.
pub struct Allowance {
    pub allow: Allow,
    pub span: Span,
}

impl Parse for Allowance {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let span = input.span();
        let ParameterName { kernel, parameter } = input.parse()?;
        let allow =
            (parameter.to_string().parse()).map_err(|it| Error::new(parameter.span(), it))?;
        let kernel = kernel.map(|kernel| kernel.to_string());
        let allow = Allow { kernel, ..allow };
        Ok(Allowance { allow, span })
    }
}

/// `FAST`, `N = 16`, `SQUARE(x) = x * x`, or any of them as a string.
pub struct Definition {
    pub define: Define,
    pub span: Span,
}

impl Parse for Definition {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let span = input.span();
        if input.peek(LitStr) {
            let define = input.parse::<LitStr>()?.value().parse();
            let define = define.map_err(|error| Error::new(span, error))?;
            return Ok(Definition { define, span });
        }
        let mut name = Ident::parse_any(input)?.unraw().to_string();
        if input.peek(syn::token::Paren) {
            name += &c_text(input.parse::<TokenTree>()?.into());
        }
        let mut value = "1".to_owned();
        if input.parse::<Option<Token![=]>>()?.is_some() {
            let mut tokens = TokenStream::new();
            while !input.is_empty() && !input.peek(Token![,]) {
                tokens.extend([input.parse::<TokenTree>()?]);
            }
            value = c_text(tokens);
        }
        let define = Define::new(name, value);
        Ok(Definition { define, span })
    }
}

/// `Particle = crate::Particle`.
pub struct TypeMapping {
    pub name: Ident,
    pub ty: Type,
}

impl Parse for TypeMapping {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = Ident::parse_any(input)?.unraw();
        input.parse::<Token![=]>()?;
        let ty = input.parse()?;
        Ok(TypeMapping { name, ty })
    }
}

/// `T = [f32, f64]`.
pub struct Generic {
    pub name: Ident,
    pub types: Vec<GenericType>,
}

/// One of the types listed for a generic parameter.
pub struct GenericType {
    /// As the user wrote it.
    pub ty: Type,
    /// For a shared struct this has the name as written, until the import is known.
    pub element: Element,
    /// For a shared struct, its position among the imports.
    pub import: Option<usize>,
}

impl GenericType {
    pub const WHAT_IS_KNOWN: &str = "this type has no name in OpenCL C; list numbers (`i8` to `u64`, \
        `f16`, `f32`, `f64`), vectors (such as `Float4`) or `#[shared]` structs";

    /// Its path, if it can only be a shared struct.
    pub fn shared_path(&self) -> Option<Path> {
        self.element.defined()?;
        syn::parse2(self.ty.to_token_stream()).ok()
    }
}

impl Parse for Generic {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Ident = input.parse()?;
        input.parse::<Token![=]>()?;
        let content;
        let brackets = bracketed!(content in input);
        let mut types: Vec<GenericType> = Vec::new();
        for listed in content.parse_terminated(GenericType::parse, Token![,])? {
            if types.iter().any(|other| other.element == listed.element) {
                let message = format!("`{}` is listed twice; remove one", listed.element);
                return Err(Error::new_spanned(listed.ty, message));
            }
            types.push(listed);
        }
        if types.is_empty() {
            return Err(Error::new(brackets.span.join(), "list at least one type"));
        }
        Ok(Generic { name, types })
    }
}

impl Parse for GenericType {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let ty: Type = input.parse()?;
        let name = type_name(&ty);
        let is_shared = name.starts_with(|first: char| first.is_alphabetic())
            && name.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !["bool", "char", "i128", "isize", "u128", "usize", "String"].contains(&&*name);
        match Element::named(&name).or(is_shared.then_some(Element::Defined(name))) {
            Some(element) => Ok(GenericType {
                ty,
                element,
                import: None,
            }),
            None => Err(Error::new_spanned(ty, Self::WHAT_IS_KNOWN)),
        }
    }
}

/// `TILE: u32 = 16`.
pub struct Specialization {
    pub name: Ident,
    pub ty: Type,
    /// The given value as the user wrote it.
    pub expr: Expr,
    pub value: Constant,
}

impl Specialization {
    /// The name of the macro.
    pub fn c_name(&self) -> String {
        self.name.unraw().to_string()
    }
}

impl Parse for Specialization {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let ty = input.parse()?;
        input.parse::<Token![=]>()?;
        let expr = input.parse()?;
        let value = constant(&ty, &expr)?;
        Ok(Specialization {
            name,
            ty,
            expr,
            value,
        })
    }
}

fn constant(ty: &Type, expr: &Expr) -> Result<Constant> {
    let (type_name, text) = (type_name(ty), literal_text(expr).unwrap_or_default());
    macro_rules! parse_as {
        ($($rust:ident $(: $($limit:ident)+)?),+) => {
            match type_name.as_str() {
                $(stringify!($rust) => match text.as_str() {
                    $($(stringify!($limit) => Some($rust::$limit),)+)?
                    _ => text.parse::<$rust>().ok(),
                }.map(Constant::from),)+
                _ => {
                    let message = "a specialised value must be a `bool`, an integer of up to 64 \
                                   bits, an `f32` or an `f64`";
                    return Err(Error::new_spanned(ty, message));
                }
            }
        };
    }
    let value = parse_as!(
        bool, i8: MIN MAX, i16: MIN MAX, i32: MIN MAX, i64: MIN MAX, isize: MIN MAX,
        u8: MAX, u16: MAX, u32: MAX, u64: MAX, usize: MAX,
        f32: MIN MAX EPSILON NAN INFINITY NEG_INFINITY,
        f64: MIN MAX EPSILON NAN INFINITY NEG_INFINITY
    );
    value.ok_or_else(|| {
        let message = format!(
            "the source is checked with this value, so it must be a literal of type `{type_name}`"
        );
        Error::new_spanned(expr, message)
    })
}

/// A literal in the form that `str::parse` reads, or the `MAX` of `u32::MAX`.
fn literal_text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Group(group) => literal_text(&group.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            Some(format!("-{}", literal_text(&unary.expr)?))
        }
        Expr::Path(path) if path.path.segments.len() > 1 => {
            let segments = &path.path.segments;
            let owner = segments[segments.len() - 2].ident.to_string();
            let is_number = owner.ends_with("size") || NUMBERS.iter().any(|n| n.1 == owner);
            is_number.then(|| segments[segments.len() - 1].ident.to_string())
        }
        Expr::Lit(literal) => match &literal.lit {
            Lit::Bool(value) => Some(value.value.to_string()),
            Lit::Int(value) => Some(value.base10_digits().to_owned()),
            Lit::Float(value) => Some(value.base10_digits().to_owned()),
            _ => None,
        },
        _ => None,
    }
}

/// The last segment of a type's path.
fn type_name(ty: &Type) -> String {
    match ty {
        Type::Group(group) => type_name(&group.elem),
        Type::Path(path) => path.path.segments.last().to_token_stream().to_string(),
        _ => String::new(),
    }
}
