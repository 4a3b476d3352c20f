//! Errors and warnings about the user's source.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::lint::Lint;
use crate::source::{Sources, Span};

/// Whether a [`Diagnostic`] stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The source is not valid.
    Error,
    /// The source is valid, but probably not what was meant.
    Warning,
}

/// A finding at one place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the compilation.
    pub severity: Severity,
    /// The kind of a warning.
    pub lint: Option<Lint>,
    /// The tokens at fault.
    pub span: Span,
    /// What is wrong, in lower case and without a full stop.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Other places that explain it.
    pub notes: Vec<Note>,
}

/// A second place that explains a [`Diagnostic`], such as an earlier declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The place.
    pub span: Span,
    /// What is there.
    pub message: String,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Error,
            lint: None,
            span,
            message: message.into(),
            help: None,
            notes: Vec::new(),
        }
    }

    /// A warning at `span`.
    pub fn warning(lint: Lint, span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Warning,
            lint: Some(lint),
            ..Self::error(span, message)
        }
    }

    /// The error for `what`, which the device cannot compile.
    pub fn missing_extension(span: Span, what: &str, extension: &str) -> Self {
        let message = format!("{what} needs the extension {extension}, which the device lacks");
        let help =
            format!("use it only under `#ifdef {extension}`, or choose a device that has it");
        Self::error(span, message).help(help)
    }

    /// Says what to do.
    #[must_use]
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Points at a second place.
    #[must_use]
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push(Note {
            span,
            message: message.into(),
        });
        self
    }

    /// Whether this stops the compilation.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with file, line, column and a snippet, as rustc lays them out.
    pub fn render(&self, sources: &Sources) -> String {
        self.render_with(&Renderer::plain(), sources)
    }

    /// [`render`](Self::render) with ANSI colours.
    pub fn render_colored(&self, sources: &Sources) -> String {
        self.render_with(&Renderer::styled(), sources)
    }

    fn render_with(&self, renderer: &Renderer, sources: &Sources) -> String {
        let level = if self.is_error() {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = Group::with_title(level.primary_title(&self.message));
        let mut first = with_snippet(title, self.span, sources);
        if let Some(help) = &self.help {
            first = first.element(Level::HELP.message(help));
        }
        if let Some(lint) = self.lint {
            first = first.element(Level::NOTE.message(lint.how_to_allow()));
        }
        let mut groups = vec![first];
        for note in &self.notes {
            let title = Group::with_title(Level::NOTE.secondary_title(&note.message));
            groups.push(with_snippet(title, note.span, sources));
        }
        renderer.render(&groups)
    }
}

/// Lines longer than this are generated or minified, and showing them helps nobody.
const LONGEST_SHOWN_LINE: u32 = 2_000;

fn with_snippet<'a>(group: Group<'a>, span: Span, sources: &'a Sources) -> Group<'a> {
    let location = sources.locate(span);
    let line = sources.line_of(span);
    if line.end - line.start > LONGEST_SHOWN_LINE {
        let origin = Origin::path(location.file).line(location.line as usize);
        return group.element(origin.char_column(location.column as usize));
    }
    let within_line = |offset: u32| (offset.clamp(line.start, line.end) - line.start) as usize;
    group.element(
        Snippet::source(sources.text(line))
            .path(location.file)
            .line_start(location.line as usize)
            .annotation(
                AnnotationKind::Primary.span(within_line(span.start)..within_line(span.end)),
            ),
    )
}
