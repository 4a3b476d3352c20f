//! The constructs of [`proofs`](super::proofs) that make an index of floats.

use super::Generator;

impl Generator {
    /// A small number that every driver computes alike, however it fuses or divides.
    fn exact_float(&mut self, depth: u8) -> String {
        if depth == 0 {
            return match self.rng.u8(..4) {
                0 => self
                    .pick(&["0.5f", "-1.25f", "2.0f", "7.5f", "0.0f"])
                    .to_owned(),
                1 if !self.scope.is_helper => "(floor(4 * real) * 0.25f)".to_owned(),
                _ => format!("(float){}", self.small()),
            };
        }
        let [a, b] = [(); 2].map(|()| self.exact_float(depth - 1));
        match self.rng.u8(..14) {
            12 => format!("(float)((Widest){a} * 1.5f - {b})"),
            13 => format!("select({a}, {b}, (int){})", self.small()),
            10 => format!("{}({a}, 1.5f, {b})", self.pick(&["mad", "fma"])),
            11 => format!("BETWEEN({}, fabs({a}))", self.wild_float()),
            0..3 => format!("({a} {} {b})", self.pick(&["+", "-"])),
            3 => format!("({a} * {})", self.pick(&["0.5f", "1.5f", "-2.0f"])),
            4 => format!("{}({a}, {b})", self.pick(&["fmin", "fmax", "min", "max"])),
            5 => format!(
                "{}({a})",
                self.pick(&["floor", "ceil", "trunc", "rint", "round", "fabs", "-"])
            ),
            6 => format!("({} ? {a} : {b})", self.condition(0)),
            7 => format!("((float2)({a}, {b}) + 1).y"),
            _ => {
                let wild = self.wild_float();
                format!("fmin(fmax({wild}, -fabs({a})), fabs({b}))")
            }
        }
    }

    /// A number that a proof cannot bound, or none.
    fn wild_float(&mut self) -> String {
        let wild = format!("(float){}", self.wild(1));
        let near = format!("ldexp((float){}, -1)", self.small());
        self.pick(&[&wild, &near, &near, "NAN", "INFINITY"])
            .to_owned()
    }

    /// Oclgrind rounds a negative number up or down rightly only if the conversion saturates.
    fn conversion(&mut self) -> &'static str {
        self.pick(&[
            "(int)",
            "(int)",
            "convert_int_rte",
            "convert_int_sat_rtp",
            "convert_int_sat_rtn",
        ])
    }

    pub fn float_index(&mut self) {
        let (name, value) = (self.fresh("whole"), self.exact_float(2));
        let how = self.conversion();
        self.line(&format!("int {name} = {how}({value});"));
        self.use_next(name);
    }

    /// A float that only comparisons bound. Each form keeps a NaN from the conversion.
    pub fn compared_float(&mut self) {
        let [name, f] = ["whole", "f"].map(|stem| self.fresh(stem));
        let (value, how) = (self.wild_float(), self.conversion());
        let (least, most) = (self.pick(&["0", "0", "-1", "0.5f"]), self.exact_float(0));
        let [above, below] = [[">=", ">"], ["<", "<="]].map(|ops| self.pick(&ops));
        let whole = format!("{how}({f}{})", self.pick(&["", "", " + 0.5f", " * 2"]));
        let choice = match self.rng.u8(..4) {
            0 => format!("isnan({f}) || {least} {above} {f} || {most} {below} {f} ? 0 : {whole}"),
            1 => {
                format!("{how}({f} {above} {least} ? {f} {below} {most} ? {f} : {most} : {least})")
            }
            _ => format!("{f} {above} {least} && {f} {below} {most} ? {whole} : 0"),
        };
        let ty = self.pick(&["float", "float", "Widest"]);
        self.line(&format!("{ty} {f} = {value}; int {name} = {choice};"));
        self.use_next(name);
    }

    /// A vector with one wild lane, which is replaced, tested or passed over.
    pub fn float_lanes(&mut self) {
        let [name, v] = ["whole", "v"].map(|stem| self.fresh(stem));
        let ([a, b, c], wild) = ([(); 3].map(|()| self.exact_float(0)), self.wild_float());
        let [one, other] = [(); 2].map(|()| self.pick(&["x", "y", "z", "w"]));
        let index = match self.rng.u8(..4) {
            0 => format!("({v}.wz = {v}.xy, (int){v}.{one})"),
            1 => format!("({v}.w = clamp({v}.w, 0.0f, 3.0f), convert_int4({v}.ywxz).{one})"),
            2 => format!(
                "all({v}.w{other} >= 0) && all({v}.{other}w < (float2)(9, 4)) ? (int){v}.{one} : 0"
            ),
            _ => format!(
                "convert_int2({v}.zx * (float2)(2, 1)).{}",
                self.pick(&["x", "y"])
            ),
        };
        self.line(&format!(
            "float4 {v} = (float4)({a}, (float2)({b}, {c}), {wild});"
        ));
        self.line(&format!("int {name} = {index};"));
        self.use_next(name);
    }

    /// A function whose result may be a little off. No result lies near a whole number.
    pub fn float_function(&mut self) {
        let (name, [a, b]) = (self.fresh("whole"), [(); 2].map(|()| self.small()));
        let pair = format!("(float2)({a}, {b})");
        let value = match self.rng.u8(..9) {
            0 => format!("sqrt((float)({a} * {a} + {b} * {b}))"),
            1 => format!("sqrt(fabs({a} - 2.0f))"),
            2 => format!("length({pair})"),
            3 => format!("distance({pair}, (float2)(3, 1))"),
            4 => format!("hypot({a} - 4.0f, 2.0f)"),
            5 => format!("dot({pair}, (float2)(0.5f, -0.25f))"),
            6 => format!("mix((float){a}, (float){b}, ({b} & 3) * 0.25f)"),
            7 => format!("3 + 3 * {}(({a} & 3) - 1.0f)", self.pick(&["sin", "cos"])),
            _ => format!("3 + atan2(({a} & 3) - 1.5f, ({b} & 3) - 1.5f)"),
        };
        self.line(&format!("int {name} = {value} + 0.004f;"));
        self.use_next(name);
    }

    /// A float that is computed anew for its tests and its use, as by a macro. The use may differ.
    pub fn repeated_float(&mut self) {
        let ([name, f], wild) = (
            ["whole", "f"].map(|stem| self.fresh(stem)),
            self.wild_float(),
        );
        let (last, scale) = (self.small(), self.pick(&["", " * 2", " * -0.5f"]));
        let tested = format!("convert_int_sat({f}{scale})");
        let used = match self.rng.u8(..8) {
            0 => format!("convert_int_sat_rtp({f}{scale})"),
            1 => format!("convert_int_sat({f} * 4)"),
            2 => format!("convert_int_sat((Widest)({f}{scale}))"),
            _ => tested.clone(),
        };
        let choice = match self.rng.bool() {
            true => format!("{tested} <= 0 ? 0 : {tested} > {last} ? {last} : {used}"),
            false => format!("{f}{scale} > 0 && {f}{scale} < {last} ? {used} : 0"),
        };
        self.line(&format!("float {f} = {wild}; int {name} = {choice};"));
        self.use_next(name);
    }

    /// The distance of two integers that are made of one float, or a test of floats.
    pub fn float_window(&mut self) {
        let [name, f] = ["whole", "f"].map(|stem| self.fresh(stem));
        let (centre, radius, small) = (self.exact_float(1), self.exact_float(0), self.small());
        let [high, low] = [(); 2].map(|()| {
            let rounding = self.pick(&["floor", "ceil", "rint", "", ""]);
            format!(
                "{}({rounding}({f} {} {radius}))",
                self.conversion(),
                self.pick(&["+", "-"])
            )
        });
        let index = match self.rng.u8(..4) {
            1 => format!(
                "{f} {} {radius} ? {small} : 9",
                self.pick(&["<", ">=", "==", "!="])
            ),
            0 => format!(
                "{small} {} {radius} ? {small} : 1",
                self.pick(&["<", "<=", ">", ">="])
            ),
            _ => format!("{high} - {low}"),
        };
        self.line(&format!("float {f} = {centre}; int {name} = {index};"));
        self.use_next(name);
    }

    /// A loop that carries a float.
    pub fn float_counter(&mut self) {
        let [f, e] = ["f", "e"].map(|stem| self.fresh(stem));
        let (start, limit) = (self.exact_float(0), self.small());
        let step = self.pick(&["+= 0.75f", "+= 0.75f", "-= 0.5f", "*= -1", "*= 0.5f"]);
        let test = match self.rng.bool() {
            true => format!(" && {f} < {limit}"),
            false => String::new(),
        };
        let index = format!("{}({f})", self.conversion());
        self.line(&format!("float {f} = {start};"));
        self.line(&format!(
            "for (int {e} = 0; {e} < 6{test}; {e}++, {f} {step}) out[{index}] += 1;"
        ));
        self.use_next(index);
    }
}
