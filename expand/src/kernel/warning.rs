//! Warnings at the user's tokens.
//!
//! On stable Rust a macro cannot warn, but it can use something deprecated at a place of its choice.

use clasp_frontend::lint::Lint;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub struct Warning {
    lint: Lint,
    span: Span,
    message: String,
}

impl Warning {
    /// A warning with the place and the text of `report`.
    pub fn new(lint: Lint, report: syn::Error) -> Self {
        let (span, message) = (report.span(), report.to_string());
        Warning {
            lint,
            span,
            message,
        }
    }

    pub fn expand(&self) -> TokenStream {
        let Warning {
            lint,
            span,
            message,
        } = self;
        let used = Ident::new("kernel_warning", *span);
        // A crate that denies warnings must still build a correct kernel.
        let level =
            (lint.is_advice()).then(|| quote_spanned!(*span=> #[warn(warnings, deprecated)]));
        quote! {
            #level
            const _: () = {
                #[deprecated = #message]
                macro_rules! kernel_warning { () => {}; }
                #used!();
            };
        }
    }
}
