//! A launcher and its methods, which only forward to the runtime.

use clasp_frontend::binding::names::Namespace;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, Generics, LifetimeParam, parse_quote};

use super::constants::Constants;
use super::description::source_ident;
use super::fields::Fields;
use super::prelude::if_tools_are_known;
use super::{Context, default_doc, generic, ident};
use crate::tokens::{allow_use, ident_at_macro};

// As `///` in `quote!`, each line would cost the user's build an attribute of its own.
const LAUNCH_DOC: &str = "\
Starts the kernel over `grid`, and returns without waiting for it. No work-item
reads or writes outside the memory that it was given.

# Errors
The program does not build, the arguments or the grid do not suit the device, or
a work-item is known to go out of bounds or to race. Nothing has run then. A fault
that only the run reveals is the error of the next wait for what it wrote.";

const LAUNCH_UNCHECKED_DOC: &str = "\
[`launch`](Self::launch) with neither proof nor guards.

# Safety
Every access must be aligned and lie inside its buffer, image or array, and
every work-item of a group must reach each barrier.

# Errors
The program does not build, or the arguments or the grid do not suit the device.";

const VERDICT_DOC: &str = "\
Whether [`launch`](Self::launch) would run with guards. Nothing runs.

# Errors
Those of `launch`.";

const RACES_DOC: &str = "\
Whether the work-items of [`launch`](Self::launch) may race. Nothing runs.

# Errors
The program does not build, or the arguments or the grid do not suit the device.";

const PREPARE_DOC: &str = "\
Builds the kernel now, not at its first launch, and returns its limits.

# Errors
The program does not build for the queue's device.";

const PREPARE_WITH_DOC: &str = "\
[`prepare`](Self::prepare) for other specialised values than the attribute gives.

# Errors
The program does not build for the queue's device with these values.";

/// The struct for the kernel with this index, and the items that belong beside the description.
pub fn expand(
    context: &Context<'_>,
    fields: &Fields,
    constants: &Constants,
    index: usize,
) -> (TokenStream, TokenStream) {
    let launcher = Launcher {
        context,
        fields,
        index,
        name: context.launcher_ident(index),
        generics: generics(context, fields),
    };
    (launcher.declaration(), launcher.implementation(constants))
}

/// Imports a function under the name of each of the methods' parameters. It hides any constant or
/// static of that name, which Rust would take for a pattern, and a parameter may in turn hide it.
pub fn parameter_names(context: &Context<'_>) -> TokenStream {
    let names = ["queue", "grid"]
        .map(ident)
        .into_iter()
        .chain(value_names(context));
    quote!(use ::core::mem::{#(drop as #names),*};)
}

/// The parameters of `prepare_with`.
fn value_names(context: &Context<'_>) -> Vec<Ident> {
    let mut namespace = Namespace::default();
    (context.arguments.specializations.iter())
        .map(|value| format!("{}_value", value.c_name().to_lowercase()))
        .map(|name| ident(&namespace.claim(&name)))
        .collect()
}

struct Launcher<'a> {
    context: &'a Context<'a>,
    fields: &'a Fields,
    index: usize,
    name: Ident,
    generics: Generics,
}

impl Launcher<'_> {
    fn declaration(&self) -> TokenStream {
        let Launcher {
            context,
            name,
            generics,
            ..
        } = self;
        let kernel = &context.instances[0].kernels[self.index];
        let doc = format!("The arguments of the kernel `{}`.", kernel.name);
        let attributes = match context.item.is_module() {
            true => quote!(#[doc = #doc]),
            false => {
                let (doc, given) = (default_doc(context.item, &doc), &context.item.attributes);
                quote!(#doc #(#given)*)
            }
        };
        let (names, types) = (&self.fields.names, &self.fields.types);
        let docs = kernel.declarations.iter().map(|text| format!("`{text}`"));
        let specialized = context.arguments.specializations.iter().map(|value| {
            let (name, ty) = (ident_at_macro(&value.name), &value.ty);
            let doc = format!(
                "The macro `{}`. Each value is a build of its own.",
                value.c_name()
            );
            quote!(#[doc = #doc] pub #name: #ty,)
        });
        let where_clause = &generics.where_clause;
        let body = match names.is_empty() && specialized.len() == 0 {
            true => quote!(;),
            false => quote!({ #(#[doc = #docs] pub #names: #types,)* #(#specialized)* }),
        };
        let visibility = context.visibility();
        quote! {
            #attributes
            #[cfg_attr(clippy, allow(clippy::pub_underscore_fields))]
            #visibility struct #name #generics #where_clause #body
        }
    }

    fn implementation(&self, constants_of_source: &Constants) -> TokenStream {
        let Launcher {
            context,
            index,
            name,
            ..
        } = self;
        let clasp = &context.clasp;
        let source = self.source();
        let specialized = context
            .arguments
            .specializations
            .iter()
            .map(|value| &value.name);
        let constants = constants(specialized.map(|name| quote!(self.#name)));
        let start = quote!(#index, queue, grid, #constants);
        let fields = self.fields.names.iter().zip(&self.fields.is_enum);
        let values = Vec::from_iter(fields.map(|(name, is_enum)| match is_enum {
            true => quote!(#clasp::Raw::new(self.#name)),
            false => quote!(self.#name),
        }));
        let shared = quote!(#start, [#(&#values),*]);
        let exclusive = quote!(#start, [#(&mut #values),*]);
        let (refusal, refusal_bound) = self.refusal().unzip();
        let prepare = self.prepare();
        let (parameters, arguments, where_clause) = self.generics.split_for_impl();
        let (allow, name) = (allow_use(&context.item.attributes), ident_at_macro(name));
        let constants_of_source = constants_of_source.of_struct(context);
        let launch_trait = refusal.is_none().then(|| quote! {
            #allow
            impl #parameters #clasp::Launch for #name #arguments #where_clause {
                fn launch_grid(&mut self, queue: &#clasp::Queue, grid: #clasp::Grid) -> #clasp::Result<()> {
                    Self::launch(self, queue, grid)
                }

                fn verdict_grid(
                    &self,
                    queue: &#clasp::Queue,
                    grid: #clasp::Grid,
                ) -> #clasp::Result<#clasp::Verdict> {
                    Self::verdict(self, queue, grid)
                }
            }
        });
        quote! {
            #refusal
            #launch_trait

            #allow
            impl #parameters #name #arguments #where_clause {
                #constants_of_source

                #[doc = #LAUNCH_DOC]
                pub fn launch(
                    &mut self,
                    queue: &#clasp::Queue,
                    grid: impl #clasp::IntoGrid #refusal_bound,
                ) -> #clasp::Result<()> {
                    #source.launch(#exclusive)
                }

                #[doc = #LAUNCH_UNCHECKED_DOC]
                pub unsafe fn launch_unchecked(
                    &mut self,
                    queue: &#clasp::Queue,
                    grid: impl #clasp::IntoGrid,
                ) -> #clasp::Result<()> {
                    unsafe { #source.launch_unchecked(#exclusive) }
                }

                #[doc = #VERDICT_DOC]
                pub fn verdict(
                    &self,
                    queue: &#clasp::Queue,
                    grid: impl #clasp::IntoGrid,
                ) -> #clasp::Result<#clasp::Verdict> {
                    #source.verdict(#shared)
                }

                #[doc = #RACES_DOC]
                pub fn races(
                    &self,
                    queue: &#clasp::Queue,
                    grid: impl #clasp::IntoGrid,
                ) -> #clasp::Result<#clasp::Races> {
                    #source.races(#shared)
                }

                #prepare
            }
        }
    }

    /// `prepare`, and for a launcher with specialised values `prepare_with`.
    fn prepare(&self) -> TokenStream {
        let (clasp, index, source) = (&self.context.clasp, self.index, self.source());
        let values = &self.context.arguments.specializations;
        let given = constants(values.iter().map(|value| {
            let (ty, expr) = (&value.ty, &value.expr);
            quote!(::core::convert::identity::<#ty>(#expr))
        }));
        let mut methods = quote! {
            #[doc = #PREPARE_DOC]
            pub fn prepare(queue: &#clasp::Queue) -> #clasp::Result<#clasp::Prepared> {
                #source.prepare(#index, queue, #given)
            }
        };
        if values.is_empty() {
            return methods;
        }
        let names = value_names(self.context);
        let types = values.iter().map(|value| &value.ty);
        let chosen = constants(names.iter().map(Ident::to_token_stream));
        methods.extend(quote! {
            #[doc = #PREPARE_WITH_DOC]
            #[allow(clippy::too_many_arguments)]
            pub fn prepare_with(
                queue: &#clasp::Queue,
                #(#names: #types),*
            ) -> #clasp::Result<#clasp::Prepared> {
                #source.prepare(#index, queue, #chosen)
            }
        });
        methods
    }

    /// For a kernel with no safe launch: a trait that nothing implements, and a bound with it.
    /// As a bound on the grid it is checked at each call of `launch`, and nowhere else.
    fn refusal(&self) -> Option<(TokenStream, TokenStream)> {
        let mut kernels = (self.context.instances.iter()).map(|found| &found.kernels[self.index]);
        let kernel = kernels.next()?;
        // Where only some generic types are affected, the runtime refuses those.
        let reason = kernel
            .refusal
            .as_ref()
            .filter(|_| kernels.all(|k| k.refusal.is_some()))?;
        let message = format!("kernel `{}` has no safe launch: {reason}", kernel.name);
        let message = message.replace('{', "{{").replace('}', "}}");
        let name = format_ident!("SafeLaunchOf{}", self.name, span = Span::call_site());
        let advice = quote! {
            #[diagnostic::on_unimplemented(
                message = #message,
                label = "its accesses cannot be checked",
                note = "change the kernel, or check it yourself and call `launch_unchecked` in an `unsafe` block",
            )]
        };
        let advice = if_tools_are_known(self.context, advice);
        let hidden = advice
            .is_some()
            .then(|| quote!(#[diagnostic::do_not_recommend]));
        let declaration = quote! {
            #advice
            pub trait #name {}
            #hidden
            impl #name for ::core::convert::Infallible {}
        };
        Some((declaration, quote!(+ #name)))
    }

    fn source(&self) -> TokenStream {
        if self.context.arguments.generics.is_empty() {
            return source_ident(0).into_token_stream();
        }
        let function = generic::member(self.context, &ident("source"));
        quote!(#function())
    }
}

/// The specialised values as an array of the runtime's constants.
fn constants(values: impl Iterator<Item = TokenStream>) -> TokenStream {
    quote!([#(::core::convert::Into::into(#values)),*])
}

/// The user's parameters, with the lifetime and the bounds that the fields need.
fn generics(context: &Context<'_>, fields: &Fields) -> Generics {
    let clasp = &context.clasp;
    let mut generics = context.item.generics().cloned().unwrap_or_default();
    if context.item.is_module() {
        let names = context
            .arguments
            .generics
            .iter()
            .map(|it| ident_at_macro(&it.name));
        (generics.params).extend(names.map(|name| GenericParam::Type(name.into())));
    }
    if let Some(lifetime) = &fields.lifetime
        && generics.lifetimes().next().is_none()
    {
        let parameter = GenericParam::Lifetime(LifetimeParam::new(lifetime.clone()));
        generics.params.insert(0, parameter);
    }
    if !context.arguments.generics.is_empty() {
        let predicates = &mut generics.make_where_clause().predicates;
        for name in context
            .arguments
            .generics
            .iter()
            .map(|g| ident_at_macro(&g.name))
        {
            predicates.push(parse_quote!(#name: #clasp::Element));
        }
        let bound = generic::bound(context);
        predicates.push(parse_quote!(#bound));
    }
    generics
}
