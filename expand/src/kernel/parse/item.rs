//! `struct Name;` or `mod name {}`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Generics, Result, Token, Visibility, braced, token};

use crate::errors::Errors;

pub struct Item {
    /// For a module, its inner attributes too.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    /// The keyword `struct` or `mod`.
    pub keyword: Span,
    pub ident: Ident,
    pub kind: Kind,
}

pub enum Kind {
    Struct(Generics),
    /// With the items that the user put there.
    Module(TokenStream),
}

impl Item {
    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    pub fn generics(&self) -> Option<&Generics> {
        match &self.kind {
            Kind::Struct(generics) => Some(generics),
            Kind::Module(_) => None,
        }
    }

    pub fn is_module(&self) -> bool {
        matches!(self.kind, Kind::Module(_))
    }

    /// Mistakes that still leave an item to stand in for go to `errors`.
    pub fn parse(input: ParseStream<'_>, errors: &mut Errors) -> Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let keyword = input.span();
        let (ident, kind) = if input.parse::<Option<Token![struct]>>()?.is_some() {
            (input.parse()?, unit_struct(input, errors)?)
        } else if input.parse::<Option<Token![mod]>>()?.is_some() {
            let ident = input.parse()?;
            if !input.peek(token::Brace) {
                return Err(input.error("the launchers go between braces; write `mod name {}`"));
            }
            let content;
            braced!(content in input);
            attributes.extend(content.call(Attribute::parse_inner)?);
            (ident, Kind::Module(content.parse()?))
        } else {
            return Err(input.error("`#[kernel]` goes on `struct Name;` or on `mod name {}`"));
        };
        Ok(Item {
            attributes,
            visibility,
            keyword,
            ident,
            kind,
        })
    }
}

fn unit_struct(input: ParseStream<'_>, errors: &mut Errors) -> Result<Kind> {
    let mut generics: Generics = input.parse()?;
    generics.where_clause = input.parse()?;
    let body: TokenTree = input.parse()?;
    if matches!(&body, TokenTree::Group(fields) if !fields.stream().is_empty()) {
        let message = "the fields come from the kernel's parameters; write `struct Name;`";
        errors.at(body, message);
    }
    // What follows the fields of a tuple struct.
    input.parse::<TokenStream>()?;
    Ok(Kind::Struct(generics))
}
