//! Calls of the routines in `library/`, each of which is defined where a text first needs it.

use clasp_frontend::ir::{BinaryOp, Scalar, Space};

use super::Printer;
use super::code::Code;
use super::expr::literal;
use super::types::{number, qualifier};
use crate::fault::Tag;
use crate::lir::{Check, Expr, Probe, Routine};

macro_rules! library {
    ($file:literal) => {
        include_str!(concat!("../library/", $file, ".cl"))
    };
}

impl Printer<'_> {
    pub(super) fn routine(&mut self, routine: Routine, arguments: &[Expr]) -> Code {
        use Routine::*;
        let name = match routine {
            Divide(BinaryOp::Divide) => self.for_type("quotient", library!("quotient"), arguments),
            Divide(_) => self.for_type("remainder", library!("remainder"), arguments),
            Abs => self.for_type("abs", library!("abs"), arguments),
            AbsDiff => self.for_type("abs_diff", library!("abs_diff"), arguments),
            MadHi => self.for_type("mad_hi", library!("mad_hi"), arguments),
            MadSat => self.for_type("mad_sat", library!("mad_sat"), arguments),
            TrailingZeros => self.for_type("ctz", library!("ctz"), arguments),
            ZeroForNan => self.for_type("zero_for_nan", library!("zero_for_nan"), arguments),
            OfAngles(id) => {
                let template = library!("angles").replace("NAME", id.name());
                self.for_type(id.name(), &template, arguments)
            }
            Ballot(id) => self.plain(id.name(), &[library!("ballots")]),
            ClusteredReduce(id) => {
                let template = library!("clustered")
                    .replace("NAME", id.name())
                    .replace("REDUCE", &id.name().replace("clustered", "non_uniform"));
                self.for_type(id.name(), &template, arguments)
            }
            Opaque => self.for_type("opaque", library!("opaque"), arguments),
            LateZero => self.plain("late_zero", &[library!("late_zero")]),
            VaryingZero => self.plain("varying_zero", &[library!("varying_zero")]),
            Rarely => self.plain("rarely", &[library!("rarely")]),
            PickAxis => self.plain("pick_axis", &[library!("pick_axis")]),
            Sampler => self.plain("sampler", &[library!("sampler")]),
            WholeSampler => self.plain("whole_sampler", &[library!("whole_sampler")]),
            DefaultAlpha => self.for_type("default_alpha", library!("default_alpha"), arguments),
            Layer => self.plain("layer", &[library!("layer")]),
            QueryImageBuffer(id) => {
                let renamed = format!("_cl_{}", id.name());
                let definition = library!("image_buffer")
                    .replace("NAME", id.name())
                    .replace("SYMBOL", &format!("_Z{}{renamed}", renamed.len()));
                self.plain(id.name(), &[&definition])
            }
            ClobberPrivate => self.plain("clobber_private", &[library!("clobber_private")]),
            ClobberLocal => self.plain("clobber_local", &[library!("clobber_local")]),
            ExposeLocal => self.plain("expose_local", &[library!("expose_local")]),
            ClearCarry => self.plain("clear_carry", &[library!("clear_carry")]),
            KeepScalar => self.plain("keep_scalar", &[library!("keep_scalar")]),
            Anchor => self.plain("anchor", &[library!("anchor")]),
            Object(space) => self.for_pointer("object", space),
            Move(space) => self.for_pointer("move", space),
            CheckedMove(space) => self.for_pointer("checked_move", space),
            OnElement(space) => self.for_pointer("on_element", space),
            Member(space) => self.for_pointer("member", space),
            Thin(space) => self.for_pointer("thin", space),
            Address(space) => self.for_pointer("address", space),
            Covers(space) => self.for_range("covers", space),
            AreApart(space) => self.for_range("are_apart", space),
            ToGeneric(space) => self.for_generic("to_generic", space),
            FromGeneric(space) => self.for_generic("from_generic", space),
            Span => self.plain("span", &[library!("span")]),
            Complete => self.for_faults("complete", library!("report")),
            Report => self.for_faults("report", library!("report")),
            CheckRounds => self.for_faults("check_rounds", library!("check_rounds")),
            RaiseFlag => self.plain("raise_flag", &[library!("raise_flag")]),
            Alarm => self.plain("alarm", &[library!("alarm")]),
            IsAlarmed => self.plain("is_alarmed", &[library!("alarm")]),
            Escape => self.plain("escape", &[library!("escape")]),
            Fence => self.plain("fence", &[library!("escape"), library!("fence")]),
            Diverge => self.plain("diverge", &[library!("escape"), library!("diverge")]),
            Any => self.plain("any", &[library!("vote")]),
            Probe(probe) => self.probe(probe),
        };
        Code::call(&name, &self.exprs(arguments))
    }

    pub(super) fn check(&mut self, check: Check, arguments: &[Expr]) -> Code {
        self.require(library!("rarely"));
        let note = match self.module.inlines_notes {
            true => library!("note"),
            false => &library!("note").replace("clasp_inline ", self.linkage),
        };
        self.for_faults("", note);
        let name = match check {
            Check::Window => self.plain("check", &[library!("check")]),
            Check::Index => self.plain("check_index", &[library!("check_index")]),
            Check::Lane => self.plain("check_lane", &[library!("check_lane")]),
            Check::Pixel => self.plain("check_pixel", &[library!("check_pixel")]),
            Check::Assertion => self.plain("check_assertion", &[library!("check_assertion")]),
        };
        Code::call(&name, &self.exprs(arguments))
    }

    fn probe(&mut self, probe: Probe) -> String {
        let plan = self.module.plan.as_ref().expect("probes come with a plan");
        let word = match plan.has_wide_atomics {
            true => library!("sanitizer/word"),
            false => library!("sanitizer/word_narrow"),
        };
        let (barrier, copy) = (library!("sanitizer/barrier"), library!("sanitizer/copy"));
        let watch = library!("sanitizer/watch");
        self.plain("", &[&plan.definitions(), watch, word]);
        if matches!(probe, Probe::FlagLocal | Probe::FlagPrivate) {
            for space in [Space::Global, Space::Private] {
                self.for_space("", library!("sanitizer/unset"), space);
            }
        }
        let (name, definitions): (_, &[_]) = match probe {
            Probe::Start => ("start", &[]),
            Probe::Object => ("object", &[]),
            Probe::Item => ("item", &[]),
            Probe::Items => ("items", &[]),
            Probe::Find => ("find", &[]),
            Probe::Touch => ("touch", &[copy, library!("sanitizer/race")]),
            Probe::FlagLocal => ("flag_local", &[library!("sanitizer/flags")]),
            Probe::FlagPrivate => ("flag_private", &[library!("sanitizer/flags")]),
            Probe::Pass => ("pass", &[barrier]),
            Probe::PassSubGroup => ("pass_sub_group", &[barrier]),
            Probe::Arrive => ("arrive", &[barrier]),
            Probe::MoveContext => ("move_context", &[barrier]),
            Probe::Release => ("release", &[barrier]),
            Probe::Acquire => ("acquire", &[barrier]),
            Probe::StartCopy => ("start_copy", &[copy]),
            Probe::Await => ("await", &[copy]),
            Probe::CheckAwaited => ("check_awaited", &[copy]),
            Probe::HalvesBadly => ("halves_badly", &[library!("sanitizer/shapes")]),
            Probe::CheckFlat => ("check_flat", &[library!("sanitizer/shapes")]),
        };
        self.plain(name, definitions)
    }

    pub(super) fn require(&mut self, definition: &str) {
        if !self.library.iter().any(|known| known == definition) {
            self.library.push(definition.to_owned());
        }
    }

    fn plain(&mut self, name: &str, definitions: &[&str]) -> String {
        definitions.iter().for_each(|text| self.require(text));
        format!("clasp_{name}")
    }

    /// A routine for the type of its first argument.
    fn for_type(&mut self, name: &str, template: &str, arguments: &[Expr]) -> String {
        let lanes = self.module.types.lanes(arguments[0].ty);
        let (scalar, lanes) = lanes.expect("it takes a number");
        let bits = Scalar::integer(scalar.size(), false);
        let ty = self.type_name(arguments[0].ty);
        let scalar = Scalar::integer(scalar.size(), scalar.is_signed());
        let (least, most) = scalar.range();
        let overflows = match scalar.is_signed() {
            true => " || (a == (TYPE)(LEAST) && b == (TYPE)(-1))",
            false => "",
        };
        let definition = template
            .replace("OVERFLOWS", overflows)
            .replace("MASK", ty.trim_start_matches('u'))
            .replace("TYPE", &ty)
            .replace("BITS", &number(bits, lanes))
            .replace("LANE", bits.name())
            .replace("LEAST", &literal(least, scalar).whole())
            .replace("MOST", &literal(most, scalar).whole())
            .replace("TOP_BIT", &(8 * scalar.size() - 1).to_string());
        self.plain(&format!("{name}_{ty}"), &[&definition])
    }

    fn for_faults(&mut self, name: &str, definition: &str) -> String {
        let define = |(name, bits)| format!("#define CLASP_{name} {bits}u\n");
        self.plain(name, &[&Tag::NAMED.map(define).concat(), definition])
    }

    fn for_space(&mut self, name: &str, template: &str, space: Space) -> String {
        let pointer = space.name().replace("__", "");
        let tag = literal(
            (Tag::of(None, space, false).0 & Tag::SPACE).into(),
            Scalar::UInt,
        );
        let definition = template
            .replace("POINTER", &format!("clasp_{pointer}"))
            .replace("SPACE ", &qualifier(space))
            .replace("TAG", &tag.whole());
        self.for_faults(&format!("{pointer}_{name}"), &definition)
    }

    /// Has the text define the fat pointer into `space`.
    fn name_own_record(&mut self, space: Space) {
        if let Some(ty) = self.module.fat_pointer(space) {
            self.type_name(ty);
        }
    }

    fn for_pointer(&mut self, name: &str, space: Space) -> String {
        self.name_own_record(space);
        self.for_space(name, library!("pointer"), space)
    }

    fn for_range(&mut self, name: &str, space: Space) -> String {
        self.name_own_record(space);
        self.for_space(name, library!("range"), space)
    }

    fn for_generic(&mut self, name: &str, space: Space) -> String {
        self.name_own_record(space);
        self.name_own_record(Space::Generic);
        self.for_space(name, library!("generic"), space)
    }
}
