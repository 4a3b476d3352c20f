//! Strips tokens of their positions, as editors and other macros do.

use proc_macro::{Group, Span, TokenStream, TokenTree};

/// Its input, with every token at the span of the call.
#[proc_macro]
pub fn without_positions(input: TokenStream) -> TokenStream {
    input.into_iter().map(strip).collect()
}

fn strip(mut token: TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = &token {
        let content = group.stream().into_iter().map(strip).collect();
        token = Group::new(group.delimiter(), content).into();
    }
    token.set_span(Span::call_site());
    token
}
