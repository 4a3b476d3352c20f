//! The items that `#[shared]` can stand on.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, Field, Path, Result, Token, Type, Variant,
    Visibility, bracketed, token,
};

use super::{evaluate, is_same, types};
use crate::export::Import;

pub struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub keyword: Span,
    pub ident: Ident,
    pub body: Body,
}

pub enum Body {
    Constant(Type, Box<Initializer>),
    Alias(Type),
    Struct(Vec<Field>),
    Enum(Vec<Variant>),
    /// C has nothing like it, for this reason.
    Unsupported(Error),
}

/// The value of a constant.
pub enum Initializer {
    Number(Expr),
    /// `[a, b]`.
    List(Span, Vec<Initializer>),
    /// `[a; n]`, whose length the type gives too.
    Repeat(Span, Box<Initializer>),
}

impl Item {
    pub fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// The paths that can only name other shared items.
    pub fn imports(&self) -> Vec<Import> {
        let mut paths: Vec<Path> = Vec::new();
        match &self.body {
            Body::Constant(ty, value) => {
                types::paths(ty, &mut paths);
                value.paths(&mut paths);
            }
            Body::Alias(ty) => types::paths(ty, &mut paths),
            Body::Struct(fields) => fields
                .iter()
                .for_each(|it| types::paths(&it.ty, &mut paths)),
            Body::Enum(variants) => {
                for (_, value) in variants.iter().filter_map(|it| it.discriminant.as_ref()) {
                    evaluate::paths(value, &mut paths);
                }
            }
            Body::Unsupported(_) => {}
        }
        let mut imports: Vec<Import> = Vec::new();
        for path in paths {
            if !imports.iter().any(|import| is_same(&import.path, &path)) {
                imports.push(path.into());
            }
        }
        imports
    }

    /// The tokens inside each attribute `#[name(…)]`.
    pub fn listed_in(&self, name: &str) -> Vec<TokenTree> {
        let attributes = self.attributes.iter().filter(|it| it.path().is_ident(name));
        let lists = attributes.filter_map(|attribute| attribute.meta.require_list().ok());
        lists.flat_map(|list| list.tokens.clone()).collect()
    }

    pub fn derives(&self, name: &str) -> bool {
        let is_named = |token: &TokenTree| matches!(token, TokenTree::Ident(it) if it == name);
        self.listed_in("derive").iter().any(is_named)
    }
}

impl Parse for Item {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let whole = input.fork();
        let attributes = input.call(Attribute::parse_outer)?;
        let (visibility, keyword) = (input.parse()?, input.span());
        let (ident, body) = if input.peek(Token![struct]) || input.peek(Token![enum]) {
            let data: DeriveInput = whole.parse()?;
            (data.ident.clone(), data_body(data))
        } else if input.parse::<Option<Token![const]>>()?.is_some() && input.peek2(Token![:]) {
            let ident = input.parse()?;
            input.parse::<Token![:]>()?;
            let ty = input.parse()?;
            input.parse::<Token![=]>()?;
            let value = input.fork().parse().map(Box::new);
            let body = value.map_or_else(Body::Unsupported, |value| Body::Constant(ty, value));
            (ident, body)
        } else if input.parse::<Option<Token![type]>>()?.is_some() && input.peek2(Token![=]) {
            let ident = input.parse()?;
            input.parse::<Token![=]>()?;
            (ident, Body::Alias(input.parse()?))
        } else {
            let message = "`#[shared]` goes on a `const`, a `struct`, an `enum` or a `type`; for \
                           functions, write C in a `#[kernel] mod`, and import that";
            return Err(Error::new(keyword, message));
        };
        input.parse::<TokenStream>()?;
        Ok(Item {
            attributes,
            visibility,
            keyword,
            ident,
            body,
        })
    }
}

fn data_body(item: DeriveInput) -> Body {
    if !item.generics.params.is_empty() {
        let message = "C has no generic types; declare one for each use, or write the type in a \
                       `#[kernel]` with `generic(…)`";
        return Body::Unsupported(Error::new_spanned(item.generics, message));
    }
    match item.data {
        Data::Struct(data) => Body::Struct(data.fields.into_iter().collect()),
        Data::Enum(data) => Body::Enum(data.variants.into_iter().collect()),
        Data::Union(_) => unreachable!("it starts with `struct` or `enum`"),
    }
}

impl Initializer {
    fn paths(&self, paths: &mut Vec<Path>) {
        match self {
            Self::Number(expr) => evaluate::paths(expr, paths),
            Self::List(_, values) => values.iter().for_each(|value| value.paths(paths)),
            Self::Repeat(_, value) => value.paths(paths),
        }
    }
}

impl Parse for Initializer {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let span = input.span();
        if !input.peek(token::Bracket) {
            let number = input.parse().map(Self::Number);
            return number.map_err(|_| Error::new(span, evaluate::WHAT_IS_KNOWN));
        }
        let content;
        bracketed!(content in input);
        let mut values = Vec::new();
        while !content.is_empty() {
            let value = content.parse()?;
            if content.peek(Token![;]) {
                content.parse::<TokenStream>()?;
                return Ok(Self::Repeat(span, Box::new(value)));
            }
            values.push(value);
            content.parse::<Option<Token![,]>>()?;
        }
        Ok(Self::List(span, values))
    }
}
