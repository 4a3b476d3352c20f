//! Has rustc confirm that a constant has the value that C was given.

use clasp_frontend::constants::{Value, checksum, float_bits};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Path;

use super::{Kind, Number, Part};
use crate::tokens::number_value;

/// A constant array. Its values are compared by their checksum, since rustc takes more than linear
/// time over a comparison for each.
#[derive(Clone)]
pub struct Table {
    pub dimensions: usize,
    pub is_float: bool,
    pub checksum: u64,
}

impl Table {
    pub fn new(dimensions: usize, values: &[Value]) -> Self {
        let bits = values.iter().map(|value| match *value {
            Value::Int(value) => value as u64,
            Value::Float(value) => float_bits(value),
        });
        Table {
            dimensions,
            is_float: matches!(values, [Value::Float(_), ..]),
            checksum: bits.fold(0, checksum),
        }
    }

    fn agrees(&self, constant: TokenStream, clasp: &Path) -> TokenStream {
        let bits = match self.is_float {
            true => quote!(#clasp::__private::float_bits(*__element as _)),
            false => quote!(*__element as _),
        };
        let mut visit = quote!(__sum = #clasp::__private::checksum(__sum, #bits););
        for _ in 0..self.dimensions {
            visit = quote! {
                let mut __rest = __element.as_slice();
                while let [__element, __later @ ..] = __rest {
                    __rest = __later;
                    #visit
                }
            };
        }
        let expected = self.checksum;
        quote!({
            let (__element, mut __sum) = (&#constant, 0);
            #visit
            __sum == #expected
        })
    }
}

/// A statement that fails with `message` unless `constant` has the value of `part`. `None` if that
/// is no constant.
pub fn assertion(
    constant: impl ToTokens,
    part: &Part,
    message: &str,
    clasp: &Path,
) -> Option<TokenStream> {
    let agrees = match (part.kind, part.value, &part.table) {
        (Kind::Constant, Some(Number { scalar, value }), _) => {
            let expected = number_value(clasp, scalar, value);
            let test = match value {
                Value::Float(value) if value.is_nan() => quote!(.is_nan()),
                Value::Float(_) => quote!(.to_bits() == #expected.to_bits()),
                Value::Int(_) => quote!(== #expected),
            };
            // Lints would report a comparison that starts with the user's own tokens.
            quote!({ let __value = #constant; __value #test })
        }
        (.., Some(table)) => table.agrees(constant.into_token_stream(), clasp),
        _ => return None,
    };
    Some(quote!(#clasp::__private::require(#agrees, #message);))
}
