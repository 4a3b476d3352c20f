//! The syntax tree to the typed IR: names, types, constants and layout.
//!
//! Types are clang's, so that the analysis reasons about what a driver would compute. Whatever
//! depends on something already reported fails silently, so one mistake gives one error.

mod assembly;
mod assignment;
mod attribute;
mod call;
mod cast;
mod conditional;
mod constant;
mod convert;
mod enumeration;
mod expression;
mod function;
mod initializer;
mod intrinsic;
mod jump;
mod kernel;
mod link;
mod literal;
mod named_constants;
mod names;
mod omission;
mod operator;
mod overload;
mod place;
mod pointer;
mod pragma;
mod record;
mod statement;
mod types;
mod variable;

pub use constant::Value;
pub(crate) use named_constants::named_constants;

pub(crate) use omission::Omissions;

use crate::diagnostic::Diagnostic;
use crate::ir::{Expr, ExprId, ExprKind, FunctionId, Item, Scalar, Type, TypeId, Types, Unit};
use crate::lex::{Symbol, Symbols};
use crate::limits;
use crate::lint::Lint;
use crate::options::{Options, Standard};
use crate::parse::Piece;
use crate::parse::ast::External;
use crate::scopes::Scopes;
use crate::source::Span;

/// Checks a parsed source. The unit exists if no diagnostic, the parser's included, is an error.
/// With `omissions`, it exists if this check has found nothing more to leave out.
pub(crate) fn check(
    pieces: impl Iterator<Item = Piece>,
    symbols: &Symbols,
    macros: &[Symbol],
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
    mut omissions: Option<&mut Omissions>,
) -> Option<Unit> {
    let mut checker = Checker::new(symbols, macros, options);
    for (position, piece) in pieces.enumerate() {
        match &mut omissions {
            Some(omissions) => checker.piece_apart(position, piece, omissions),
            None => checker.piece(piece),
        }
        if omissions.is_none() && checker.errors >= limits::ERRORS {
            break;
        }
    }
    if omissions.is_some_and(|omissions| omissions.has_grown) {
        return None;
    }
    // Text with an error may have been meant as the definition.
    if checker.errors == 0 {
        checker.link();
    }
    diagnostics.append(&mut checker.diagnostics);
    (checker.errors == 0).then_some(checker.unit)
}

/// An error that is already among the diagnostics.
#[derive(Clone, Copy)]
struct Reported;

type Checked<T> = Result<T, Reported>;

/// What the language version and the device allow.
struct Features {
    double: bool,
    half: bool,
    generic_pointers: bool,
    global_variables: bool,
    read_write_images: bool,
}

impl Features {
    fn new(options: &Options) -> Self {
        let supports = |name| options.target.supports(name);
        let optional = |name| match options.standard {
            Standard::Cl30 | Standard::Cl31 => supports(name),
            standard => standard == Standard::Cl20,
        };
        Self {
            double: options.target.has(Scalar::Double),
            half: options.target.has(Scalar::Half),
            generic_pointers: optional("__opencl_c_generic_address_space"),
            global_variables: optional("__opencl_c_program_scope_global_variables"),
            read_write_images: optional("__opencl_c_read_write_images"),
        }
    }

    fn has(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::Double => self.double,
            Scalar::Half => self.half,
            _ => true,
        }
    }
}

struct Checker<'a> {
    symbols: &'a Symbols,
    /// The macros that were defined, to suggest in place of a misspelt name.
    macros: &'a [Symbol],
    options: &'a Options,
    features: Features,
    unit: Unit,
    /// In order of position.
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    /// By symbol, whether not to report it as undeclared: it was once, or skipped text may have
    /// declared it.
    excused: Vec<bool>,
    names: Scopes<names::Meaning>,
    /// The names after `struct`, `union` and `enum`.
    tags: Scopes<TypeId>,
    /// By symbol, the built-in function that it was found to name.
    builtins: Vec<Option<crate::builtins::Function>>,
    /// By [`Scalar`]; these are asked for too often to look them up each time.
    scalar_ids: [Option<TypeId>; 12],
    /// By symbol, the functions that it has named, in whichever scope. It grows on demand.
    overloads: Vec<function::Overloads>,
    /// By record, what the IR does not keep.
    records: Vec<record::Facts>,
    /// The same by variable.
    variables: Vec<variable::Facts>,
    pragmas: pragma::State,
    /// How many values range designators have repeated.
    repeated_initializers: usize,
    /// The function that is being checked.
    body: Option<jump::Body>,
}

impl<'a> Checker<'a> {
    fn new(symbols: &'a Symbols, macros: &'a [Symbol], options: &'a Options) -> Self {
        Checker {
            symbols,
            macros,
            options,
            features: Features::new(options),
            unit: Unit {
                types: Types::new(&options.target),
                exprs: Vec::new(),
                variables: Vec::new(),
                functions: Vec::new(),
                items: Vec::new(),
                has_loose_floats: (options.flags.iter()).any(|flag| {
                    matches!(
                        flag,
                        "-cl-fast-relaxed-math"
                            | "-cl-unsafe-math-optimizations"
                            | "-cl-mad-enable"
                    )
                }),
                flushes_subnormals: !options.target.has_subnormals
                    || options.flags.iter().any(|flag| {
                        // A driver may take either flag of fast math to include the first.
                        matches!(
                            flag,
                            "-cl-denorms-are-zero"
                                | "-cl-unsafe-math-optimizations"
                                | "-cl-fast-relaxed-math"
                        )
                    }),
                omitted: Vec::new(),
            },
            errors: 0,
            diagnostics: Vec::new(),
            excused: vec![false; symbols.iter().len()],
            names: Scopes::new(symbols.iter().len()),
            tags: Scopes::new(symbols.iter().len()),
            builtins: vec![None; symbols.iter().len()],
            scalar_ids: [None; 12],
            overloads: Vec::new(),
            records: Vec::new(),
            variables: Vec::new(),
            pragmas: pragma::State::default(),
            repeated_initializers: 0,
            body: None,
        }
    }

    fn piece(&mut self, piece: Piece) {
        for name in piece.skipped {
            self.excuse(name);
        }
        for error in piece.errors {
            self.report(error);
        }
        if let Some(external) = &piece.external {
            self.external(external);
        }
    }

    fn external(&mut self, external: &External) {
        match external {
            External::Declaration(declaration) => self.declaration(declaration, &mut Vec::new()),
            External::Function(specifiers, declarator, body) => {
                self.define_function(specifiers, declarator, body)
            }
            External::Assertion(assertion) => drop(self.assertion(assertion)),
            External::Pragma(text, span) => {
                if let Some(text) = self.pragma(*text) {
                    self.unit.items.push(Item::Pragma(text, *span));
                }
            }
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        let earlier = if diagnostic.is_error() {
            self.errors
        } else {
            self.diagnostics.len()
        };
        if earlier < limits::ERRORS && !self.diagnostics.contains(&diagnostic) {
            self.errors += usize::from(diagnostic.is_error());
            let at = self
                .diagnostics
                .partition_point(|it| it.span <= diagnostic.span);
            self.diagnostics.insert(at, diagnostic);
        }
        Reported
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(span, message))
    }

    /// An error with its remedy.
    fn advise(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Reported {
        self.report(Diagnostic::error(span, message).help(help))
    }

    fn warn(&mut self, lint: Lint, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(lint, span, message));
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.symbols.text(symbol)
    }

    fn texts(&self, symbols: &[Symbol]) -> Vec<&'a str> {
        symbols.iter().map(|symbol| self.text(*symbol)).collect()
    }

    fn describe(&self, ty: TypeId) -> String {
        self.unit.types.describe(ty)
    }

    /// The type of `expr`, for a message.
    fn describe_value(&self, expr: ExprId) -> String {
        self.describe(self.unit[expr].ty)
    }

    fn intern(&mut self, ty: Type) -> TypeId {
        match ty {
            Type::Scalar(scalar) => {
                *self.scalar_ids[scalar as usize].get_or_insert_with(|| self.unit.types.intern(ty))
            }
            _ => self.unit.types.intern(ty),
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> TypeId {
        self.intern(Type::Scalar(scalar))
    }

    /// The scalar type and the lanes of `expr`, if it is a number or a vector.
    fn lanes_of(&self, expr: ExprId) -> Option<(Scalar, u8)> {
        self.unit.types.lanes(self.unit[expr].ty)
    }

    fn is_integer(&self, expr: ExprId) -> bool {
        matches!(self.lanes_of(expr), Some((scalar, 1)) if !scalar.is_float())
    }

    fn push(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, span });
        ExprId(self.unit.exprs.len() as u32 - 1)
    }

    fn int(&mut self, value: i128, scalar: Scalar, span: Span) -> ExprId {
        let ty = self.scalar(scalar);
        self.push(ExprKind::Int(scalar.wrap(value)), ty, span)
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.names.enter();
        self.tags.enter();
        let checked = check(self);
        self.tags.leave();
        self.names.leave();
        checked
    }

    fn current_function(&self) -> Option<FunctionId> {
        self.body.as_ref()?.function
    }
}

/// "1 argument", "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
