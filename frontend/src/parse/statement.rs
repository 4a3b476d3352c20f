//! Statements.

use super::ast::{Assembly, AssemblyOperand, Attribute, Expr, Loop, Stmt, StmtKind};
use super::cursor::Lexeme;
use super::keyword::Keyword;
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::lex::Punct;

impl Parser<'_> {
    /// `{ … }`, in the current scope.
    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect(Punct::LBrace)?;
        let mut body = Vec::new();
        loop {
            let start = self.position;
            let span = self.span();
            let has_marks = self.marks(&mut body);
            if has_marks.is_ok() && self.eat(Punct::RBrace) {
                return Ok(body);
            } else if self.peek() == Lexeme::End {
                return Err(self.expected("`}`"));
            }
            body.push(
                has_marks
                    .and_then(|()| self.nested(Self::statement))
                    .unwrap_or_else(|_| {
                        self.blame_misspelt_keyword(start);
                        self.skip_from(start);
                        Stmt {
                            kind: StmtKind::Skipped,
                            span,
                        }
                    }),
            );
        }
    }

    /// The labels, cases and pragmas before a statement.
    fn marks(&mut self, body: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            while let Some((text, span)) = self.eat_pragma() {
                body.push(Stmt {
                    kind: StmtKind::Pragma(text),
                    span,
                });
            }
            let span = self.span();
            let kind = match self.peek() {
                Lexeme::Name(_) if self.peek_at(1) == Lexeme::Punct(Punct::Colon) => {
                    StmtKind::Label(self.expect_name("a label")?)
                }
                Lexeme::Keyword(Keyword::Default, _) => {
                    self.advance();
                    StmtKind::Default
                }
                Lexeme::Keyword(Keyword::Case, _) => {
                    self.advance();
                    let first = self.assignment()?;
                    let last = self
                        .eat(Punct::Ellipsis)
                        .then(|| self.assignment())
                        .transpose()?;
                    StmtKind::Case(first, last.map(Box::new))
                }
                _ => return Ok(()),
            };
            self.expect(Punct::Colon)?;
            body.push(Stmt { kind, span });
        }
    }

    /// The body of an `if`, a loop or a `switch`.
    fn body(&mut self) -> Parsed<Vec<Stmt>> {
        let mut body = Vec::new();
        self.marks(&mut body)?;
        let statement = self.nested(Self::statement)?;
        match statement.kind {
            StmtKind::Declaration(_) => {
                let error =
                    Diagnostic::error(statement.span, "a declaration cannot stand here alone");
                self.report(error.help("put braces around it and the statements that use it"));
                body.push(statement);
            }
            StmtKind::Block(inner) if body.is_empty() => return Ok(inner),
            _ => body.push(statement),
        }
        Ok(body)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        while self.eat_keyword(Keyword::Extension) {}
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let span = self.span();
        let kind = match self.peek() {
            Lexeme::Punct(Punct::LBrace) => StmtKind::Block(self.scoped(Self::block)?),
            Lexeme::Keyword(Keyword::Else, _) => {
                let error = Diagnostic::error(span, "this `else` has no `if`");
                return Err(self.report(
                    error.help("to put several statements under an `if`, enclose them in braces"),
                ));
            }
            Lexeme::Keyword(Keyword::If, _) => self.if_statement()?,
            Lexeme::Keyword(Keyword::For | Keyword::While | Keyword::Do, _) => {
                StmtKind::Loop(Box::new(Loop {
                    attributes,
                    ..self.scoped(Self::repetition)?
                }))
            }
            Lexeme::Keyword(Keyword::Switch, _) => {
                self.advance();
                StmtKind::Switch(self.parenthesized(Self::expression)?, self.body()?)
            }
            Lexeme::Keyword(Keyword::StaticAssert, _) => StmtKind::Assertion(self.assertion()?),
            Lexeme::Keyword(
                keyword @ (Keyword::Break
                | Keyword::Continue
                | Keyword::Goto
                | Keyword::Return
                | Keyword::Asm),
                _,
            ) => {
                self.advance();
                let kind = match keyword {
                    Keyword::Break => StmtKind::Break,
                    Keyword::Continue => StmtKind::Continue,
                    Keyword::Goto => StmtKind::Goto(self.expect_name("a label")?),
                    Keyword::Return => StmtKind::Return(self.expression_before(Punct::Semi)?),
                    _ => StmtKind::Assembly(Box::new(self.assembly()?)),
                };
                self.semicolon()?;
                kind
            }
            _ => self.simple_statement(attributes)?,
        };
        Ok(Stmt { kind, span })
    }

    /// A declaration, an expression or nothing, with its `;`.
    fn simple_statement(&mut self, mut attributes: Vec<Attribute>) -> Parsed<StmtKind> {
        if self.at_type() {
            let mut declaration = self.declaration()?;
            declaration.specifiers.attributes.append(&mut attributes);
            return Ok(StmtKind::Declaration(Box::new(declaration)));
        }
        let expr = self.expression_before(Punct::Semi)?;
        self.semicolon()?;
        Ok(expr.map_or(StmtKind::Empty, StmtKind::Expr))
    }

    fn expression_before(&mut self, end: Punct) -> Parsed<Option<Expr>> {
        (!self.at(end)).then(|| self.expression()).transpose()
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let condition = self.parenthesized(Self::expression)?;
        let then = self.body()?;
        let otherwise = if self.eat_keyword(Keyword::Else) {
            self.body()?
        } else {
            Vec::new()
        };
        Ok(StmtKind::If(condition, then, otherwise))
    }

    fn repetition(&mut self) -> Parsed<Loop> {
        let mut repeat = Loop::default();
        if self.eat_keyword(Keyword::Do) {
            repeat.tests_last = true;
            repeat.body = self.body()?;
            if !self.eat_keyword(Keyword::While) {
                return Err(self.expected("`while`"));
            }
            repeat.condition = Some(self.parenthesized(Self::expression)?);
            self.semicolon()?;
            return Ok(repeat);
        }
        if self.eat_keyword(Keyword::While) {
            repeat.condition = Some(self.parenthesized(Self::expression)?);
        } else {
            self.advance();
            self.expect(Punct::LParen)?;
            let span = self.span();
            let kind = self.simple_statement(Vec::new())?;
            repeat.start = Some(Stmt { kind, span });
            repeat.condition = self.expression_before(Punct::Semi)?;
            self.expect(Punct::Semi)?;
            repeat.step = self.expression_before(Punct::RParen)?;
            self.expect(Punct::RParen)?;
        }
        repeat.body = self.body()?;
        Ok(repeat)
    }

    fn assembly(&mut self) -> Parsed<Assembly> {
        let mut assembly = Assembly::default();
        while let Lexeme::Keyword(
            keyword @ (Keyword::Volatile | Keyword::Inline | Keyword::Const),
            _,
        ) = self.peek()
        {
            assembly.is_volatile |= keyword == Keyword::Volatile;
            self.advance();
        }
        self.expect(Punct::LParen)?;
        assembly.template = self.strings()?;
        assembly.outputs = self.assembly_section(Self::assembly_operand)?;
        assembly.inputs = self.assembly_section(Self::assembly_operand)?;
        assembly.clobbers = self.assembly_section(Self::strings)?;
        self.expect(Punct::RParen)?;
        Ok(assembly)
    }

    fn assembly_section<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more =
            self.eat(Punct::Colon) && !self.at(Punct::Colon) && !self.at(Punct::RParen);
        while has_more {
            items.push(item(self)?);
            has_more = self.eat(Punct::Comma);
        }
        Ok(items)
    }

    fn assembly_operand(&mut self) -> Parsed<AssemblyOperand> {
        let mut name = None;
        if self.eat(Punct::LBracket) {
            name = Some(self.expect_name("the name of an operand")?.symbol);
            self.expect(Punct::RBracket)?;
        }
        Ok(AssemblyOperand {
            name,
            constraint: self.strings()?,
            value: self.parenthesized(Self::expression)?,
        })
    }
}
