//! The source and the options, gathered from every `#[kernel]` on an item.

use clasp_frontend::options::{Define, Options, Writable};
use clasp_frontend::suggest::did_you_mean;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Error, LitStr, MacroDelimiter, Meta, Result, Token, bracketed, parenthesized,
};

use super::Item;
use super::values::{
    Allowance, Definition, FilePath, Generic, ImportTree, ParameterName, Specialization,
    TypeMapping,
};
use crate::errors::{Errors, listing};
use crate::export::Import;

/// Each option as the documentation shows it.
const OPTIONS: [&str; 16] = [
    "path = \"f.cl\"",
    "name = \"f\"",
    "import(Item, other_crate::library)",
    "include(\"dir\")",
    "define(N = 16, FAST)",
    "std = \"CL2.0\"",
    "target = \"intel\"",
    "options = \"-cl-mad-enable\"",
    "read_only(a, b)",
    "writable(a)",
    "optional(a)",
    "types(Particle = crate::Particle)",
    "generic(T = [f32, f64])",
    "specialize(TILE: u32 = 16)",
    "allow(races, unused)",
    "crate = ::clasp",
];

pub enum SourceForm {
    Unquoted(TokenStream),
    String(LitStr),
    Paths(Vec<LitStr>),
}

#[derive(Default)]
pub struct Arguments {
    pub source: Option<SourceForm>,
    pub name: Option<LitStr>,
    /// What `import` names, and then the shared types that `generic` lists.
    pub imports: Vec<Import>,
    /// The environment variables that paths are made of.
    pub variables: Vec<String>,
    /// Where `std` is given.
    pub standard_at: Option<Span>,
    /// What `include`, `define`, `std`, `target`, `options`, `writable` and `allow` say.
    pub options: Options,
    /// Where each of `options.allowed` is written.
    pub allowed_at: Vec<Span>,
    /// The same for `options.writable`.
    pub writable_at: Vec<Span>,
    pub read_only: Vec<ParameterName>,
    pub optional: Vec<ParameterName>,
    pub types: Vec<TypeMapping>,
    pub generics: Vec<Generic>,
    pub specializations: Vec<Specialization>,
    pub crate_path: Option<syn::Path>,
    /// The options and macros that may be given only once, and have been.
    given: Vec<String>,
}

impl Arguments {
    /// Reads the first attribute, and takes the further ones off `item`.
    pub fn parse(first: TokenStream, item: &mut Item, errors: &mut Errors) -> Option<Self> {
        let (further, others): (Vec<Attribute>, _) = (std::mem::take(&mut item.attributes))
            .into_iter()
            .partition(|a| {
                a.path()
                    .segments
                    .last()
                    .is_some_and(|s| s.ident == "kernel")
            });
        item.attributes = others;

        let mut arguments = Self::default();
        // The compiler does not tell a macro which delimiters its own attribute has.
        let is_unquoted = !looks_like_options(&first);
        arguments.add(first, is_unquoted, errors);
        for attribute in further {
            match attribute.meta {
                Meta::List(list) => {
                    let is_unquoted = matches!(list.delimiter, MacroDelimiter::Brace(_));
                    arguments.add(list.tokens, is_unquoted, errors);
                }
                other => errors.at(other, "expected `#[kernel(…)]` with options"),
            }
        }
        let listed = arguments.generics.iter_mut().flat_map(|it| &mut it.types);
        for listed in listed {
            if let Some(path) = listed.shared_path() {
                listed.import = Some(arguments.imports.len());
                arguments.imports.push(path.into());
            }
        }
        if arguments.source.is_none() && arguments.imports.is_empty() && errors.is_empty() {
            let message = "no source is given; write `#[kernel { … }]`, `#[kernel(r#\"…\"#)]` or \
                           `#[kernel(path = \"f.cl\")]`";
            errors.push(Error::new(Span::call_site(), message));
        }
        errors.is_empty().then_some(arguments)
    }

    fn add(&mut self, tokens: TokenStream, is_unquoted: bool, errors: &mut Errors) {
        if is_unquoted {
            errors.ok(self.set_source(SourceForm::Unquoted(tokens), Span::call_site()));
            return;
        }
        for argument in split_at_commas(tokens) {
            let parser = |input: ParseStream<'_>| {
                self.argument(input)?;
                match input.is_empty() {
                    true => Ok(()),
                    false => Err(input.error("expected `,` before this")),
                }
            };
            errors.ok(parser.parse2(argument));
        }
    }

    fn argument(&mut self, input: ParseStream<'_>) -> Result<()> {
        if input.peek(LitStr) {
            let text: LitStr = input.parse()?;
            let span = text.span();
            return self.set_source(SourceForm::String(text), span);
        }
        if input.peek(syn::token::Brace) {
            let message = "unquoted C takes the whole attribute, `#[kernel { … }]`; give options \
                           in a second one, `#[kernel(…)]`";
            return Err(input.error(message));
        }
        let expected = |_| input.error("expected a string with OpenCL C, or an option");
        let key = input.call(Ident::parse_any).map_err(expected)?;
        if input.peek(Token![!]) {
            let message = "a macro call cannot supply the source; name one or more files with \
                           `path = \"f.cl\"`";
            return Err(Error::new(key.span(), message));
        }
        let Some(usage) = OPTIONS.iter().find(|usage| key == option_name(usage)) else {
            let known = OPTIONS.map(option_name);
            let remedy = did_you_mean(&key.to_string(), &known)
                .unwrap_or_else(|| format!("the options are {}", listing(known)));
            let message = format!("unknown option `{key}`; {remedy}");
            return Err(Error::new(key.span(), message));
        };
        self.option(&key, input).map_err(|error| {
            // syn says only which token it expected.
            let text = error.to_string();
            match text.starts_with("expected") || text.starts_with("unexpected") {
                true => Error::new(error.span(), format!("{error}, as in `{usage}`")),
                false => error,
            }
        })
    }

    fn option(&mut self, key: &Ident, input: ParseStream<'_>) -> Result<()> {
        match key.to_string().as_str() {
            "path" => {
                let paths = self.resolve(paths(input)?);
                self.set_source(SourceForm::Paths(paths), key.span())?;
            }
            "import" => {
                let trees = list::<ImportTree>(input)?.into_iter();
                self.imports.extend(trees.flat_map(|tree| tree.0));
            }
            "name" => self.name = Some(self.single(key, input)?),
            "crate" => self.crate_path = Some(self.single(key, input)?),
            "std" => {
                self.options.standard = parse_string(&self.single(key, input)?)?;
                self.standard_at = Some(key.span());
            }
            "target" => {
                let vendor = parse_string(&self.single(key, input)?)?;
                self.options.aim_at(vendor);
            }
            "options" => self.options.flags = parse_string(&self.single(key, input)?)?,
            "include" => {
                let directories = self.resolve(list(input)?);
                (self.options.include_dirs).extend(directories.iter().map(LitStr::value));
            }
            "read_only" => self.read_only.extend(list(input)?),
            "writable" => {
                for ParameterName { kernel, parameter } in list(input)? {
                    self.writable_at.push(parameter.span());
                    self.options.writable.push(Writable {
                        kernel: kernel.map(|kernel| kernel.to_string()),
                        parameter: parameter.to_string(),
                    });
                }
            }
            "optional" => self.optional.extend(list(input)?),
            "allow" => {
                for Allowance { allow, span } in list(input)? {
                    self.options.allowed.push(allow);
                    self.allowed_at.push(span);
                }
            }
            "define" => {
                for Definition { define, span } in list(input)? {
                    self.once(format!("the macro `{}`", macro_name(&define)), span)?;
                    self.options.defines.push(define);
                }
            }
            "types" => {
                for mapping in list::<TypeMapping>(input)? {
                    self.once(format!("the type `{}`", mapping.name), mapping.name.span())?;
                    self.types.push(mapping);
                }
            }
            "generic" => {
                for generic in list::<Generic>(input)? {
                    self.once(format!("the macro `{}`", generic.name), generic.name.span())?;
                    self.generics.push(generic);
                }
            }
            _ => {
                for value in list::<Specialization>(input)? {
                    self.once(format!("the macro `{}`", value.c_name()), value.name.span())?;
                    self.specializations.push(value);
                }
            }
        }
        Ok(())
    }

    fn resolve(&mut self, paths: Vec<FilePath>) -> Vec<LitStr> {
        let resolve = |path: FilePath| {
            self.variables.extend(path.variables);
            LitStr::new(&path.text, path.span)
        };
        paths.into_iter().map(resolve).collect()
    }

    /// The macros that the options define, or leave undefined on purpose.
    pub fn macro_names(&self) -> Vec<String> {
        let defined = self
            .options
            .defines
            .iter()
            .map(|it| macro_name(it).to_owned());
        let generic = self.generics.iter().map(|it| it.name.to_string());
        let specialized = self.specializations.iter().map(Specialization::c_name);
        defined.chain(generic).chain(specialized).collect()
    }

    /// The value of `key = value`.
    fn single<T: Parse>(&mut self, key: &Ident, input: ParseStream<'_>) -> Result<T> {
        self.once(format!("`{key}`"), key.span())?;
        input.parse::<Token![=]>()?;
        input.parse()
    }

    fn set_source(&mut self, source: SourceForm, span: Span) -> Result<()> {
        if self.source.is_some() {
            let message = "the source is given twice; to join several files, write \
                           `path = [\"a.cl\", \"b.cl\"]`";
            return Err(Error::new(span, message));
        }
        self.source = Some(source);
        Ok(())
    }

    fn once(&mut self, what: String, span: Span) -> Result<()> {
        if self.given.contains(&what) {
            return Err(Error::new(
                span,
                format!("{what} is given twice; remove one"),
            ));
        }
        self.given.push(what);
        Ok(())
    }
}

fn option_name(usage: &str) -> &str {
    usage.split([' ', '(']).next().unwrap_or(usage)
}

fn macro_name(define: &Define) -> &str {
    define.name.split('(').next().unwrap_or(&define.name)
}

/// No OpenCL C starts with a literal, a brace, `name =`, `name,`, `name!` or `name(…),`.
fn looks_like_options(tokens: &TokenStream) -> bool {
    let start: Vec<TokenTree> = tokens.clone().into_iter().take(3).collect();
    match start.as_slice() {
        [] | [TokenTree::Literal(_), ..] => true,
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::None => {
            looks_like_options(&group.stream())
        }
        [TokenTree::Group(group), ..] => group.delimiter() == Delimiter::Brace,
        [TokenTree::Ident(_), TokenTree::Punct(next), ..] => "=,!".contains(next.as_char()),
        [
            TokenTree::Ident(_),
            TokenTree::Group(_),
            TokenTree::Punct(next),
        ] => next.as_char() == ',',
        [TokenTree::Ident(key), ..] => OPTIONS.iter().any(|usage| key == option_name(usage)),
        _ => false,
    }
}

/// Options are parsed one by one, so that a mistake in one does not hide those in the others.
fn split_at_commas(tokens: TokenStream) -> impl Iterator<Item = TokenStream> {
    let mut parts = vec![Vec::new()];
    for token in tokens {
        match token {
            TokenTree::Punct(comma) if comma.as_char() == ',' => parts.push(Vec::new()),
            _ => parts.last_mut().expect("it starts with one").push(token),
        }
    }
    let parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.map(TokenStream::from_iter)
}

/// `(a, b, …)`.
fn list<T: Parse>(input: ParseStream<'_>) -> Result<Vec<T>> {
    let content;
    parenthesized!(content in input);
    Ok(Vec::from_iter(
        content.parse_terminated(T::parse, Token![,])?,
    ))
}

/// `= "a.cl"` or `= ["a.cl", "b.cl"]`.
fn paths(input: ParseStream<'_>) -> Result<Vec<FilePath>> {
    input.parse::<Token![=]>()?;
    if !input.peek(syn::token::Bracket) {
        return Ok(vec![input.parse()?]);
    }
    let content;
    let brackets = bracketed!(content in input);
    if content.is_empty() {
        return Err(Error::new(brackets.span.join(), "name at least one file"));
    }
    let paths = content.parse_terminated(FilePath::parse, Token![,])?;
    Ok(Vec::from_iter(paths))
}

fn parse_string<T: std::str::FromStr<Err: std::fmt::Display>>(text: &LitStr) -> Result<T> {
    let value = text.value().parse();
    value.map_err(|error| Error::new(text.span(), error))
}
