//! `struct Name;` or `mod name {}`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Generics, Result, Token, Visibility, braced, token};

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
}

impl Parse for Item {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        let keyword = input.span();
        let (ident, kind) = if input.parse::<Option<Token![struct]>>()?.is_some() {
            (input.parse()?, unit_struct(input)?)
        } else if input.parse::<Option<Token![mod]>>()?.is_some() {
            let ident = input.parse()?;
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

fn unit_struct(input: ParseStream<'_>) -> Result<Kind> {
    let mut generics: Generics = input.parse()?;
    generics.where_clause = input.parse()?;
    let span = input.span();
    let has_no_fields = if input.peek(token::Brace) {
        let fields;
        braced!(fields in input);
        fields.parse::<TokenStream>()?.is_empty()
    } else {
        input.parse::<Token![;]>().is_ok()
    };
    if !has_no_fields {
        let message = "the fields come from the kernel's parameters; write `struct Name;`";
        return Err(Error::new(span, message));
    }
    Ok(Kind::Struct(generics))
}
