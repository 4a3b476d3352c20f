use clasp_frontend::options::{Define, Options, Standard};

use crate::{fails, run, run_with, text_of, yields};

#[test]
fn tokens_are_the_longest_that_fit() {
    yields("a+++++b<<=c...d->e", "a ++ ++ + b <<= c ... d -> e");
    yields("1e+5 0x1.8p-3f .5f 1.x+2", "1e+5 0x1.8p-3f .5f 1.x + 2");
    yields(
        r#"'\'' "a\"/*" L'x' a/**/b // c"#,
        r#"'\'' "a\"/*" L'x' a b"#,
    );
    yields(r"größe gr\u00f6\u00dfe $x", "größe größe $x");
}

#[test]
fn digraphs_and_trigraphs_stand_for_their_characters() {
    yields(
        "%:define J(a, b) a %:%: b\n<% J(x, y)<:1:> %>",
        "{ xy [ 1 ] }",
    );
    yields("??=define A ??/\n??<??-??>\nA ???(", "{ ~ } ? [");
}

#[test]
fn a_backslash_joins_lines_anywhere() {
    yields("#def\\\nine A 1\\ \n2 +\\\r\n=\nA // \\\nhidden", "12 +=");
}

#[test]
fn a_macro_does_not_expand_within_itself() {
    yields("#define a b a\n#define b a b\na b", "a b a b a b");
    yields("#define id(x) x\n#define n id(n) + 1\nid(id(n))", "n + 1");
    yields(
        "#define f(x) x * g\n#define g(x) f(x)\nf(1)(2)",
        "1 * 2 * g",
    );
}

#[test]
fn a_function_like_macro_needs_its_parenthesis() {
    yields(
        "#define f(x) [x]\n#define g (x)\nf + f\n(1) g",
        "f + [ 1 ] ( x )",
    );
    yields("#define f(x) [x]\n#define open (\nf open 1)", "f ( 1 )");
    yields(
        "#define f(x) [x]\n#define start f(1\nstart + 2)",
        "[ 1 + 2 ]",
    );
    yields(
        "#define none() 0\n#define one(x) <x>\nnone() one() one((a, b))",
        "0 < > < ( a , b ) >",
    );
}

#[test]
fn operators_take_their_arguments_as_written() {
    let prelude = "#define N 4\n#define S(x) #x\n#define XS(x) S(x)\n#define J(a, b) a ## b\n#define XJ(a, b) J(a, b)\n";
    yields(
        &format!("{prelude}S(N) XS(N) J(int, N) XJ(int, N)"),
        r#""N" "4" intN int4"#,
    );
    yields(
        &format!(r#"{prelude}S( a  +b "c\n" '"' \n ) S()"#),
        r#""a +b \"c\\n\" '\"' \n" """#,
    );
    yields(
        &format!("{prelude}J(,) J(a,) J(,N) J(a b, c d) J(<, <=) J(1, .5f)"),
        "a 4 a bc d <<= 1.5f",
    );
    yields(
        "#define J(a, b, c) - a ## b ## c\nJ(,,) J(1,,3) J(,,3) J(,2,3)",
        "- - 13 - 3 - 23",
    );
    yields(
        "#define H # ## #\n#define S(x) #x\n#define XS(x) S(x)\nXS(a H b)",
        r#""a ## b""#,
    );
}

#[test]
fn variadic_macros_in_all_their_forms() {
    yields(
        "#define V(a, ...) a: __VA_ARGS__ #__VA_ARGS__\nV(1, 2, 3) V(1)",
        r#"1 : 2 , 3 "2, 3" 1 : """#,
    );
    yields(
        "#define V(a, rest...) f(a, ## rest)\nV(1) V(1, 2, 3) V(1,)",
        "f ( 1 ) f ( 1 , 2 , 3 ) f ( 1 , )",
    );
    yields(
        "#define E\n#define V(a, ...) a __VA_OPT__(+ (__VA_ARGS__))\nV(1) V(2, E) V(3, 4)",
        "1 2 3 + ( 4 )",
    );
}

#[test]
fn directives_may_stand_among_arguments() {
    yields(
        "#define f(x, y) y x\nf(1,\n#ifdef A\n2\n#else\n3\n#endif\n)",
        "3 1",
    );
}

#[test]
fn an_expansion_is_never_a_directive() {
    yields("#define H #\nH define A 1\nA", "# define A 1 A");
}

#[test]
fn pragmas_pass_through() {
    yields("#define N 4\n#pragma unroll N\nx", "«unroll 4» x");
    yields(
        "#pragma OPENCL EXTENSION cl_khr_fp64:enable",
        "«OPENCL EXTENSION cl_khr_fp64 : enable»",
    );
    yields(
        "#define P(x) _Pragma(#x)\n#define twice(x) x x\ntwice(P(pack(push, 1)))",
        "«pack(push, 1)» «pack(push, 1)»",
    );
    yields(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
        "A 1",
    );
}

#[test]
fn a_pragma_cannot_swallow_the_line_after_it() {
    yields("#define S /\n#pragma unroll S*", "«unroll / *»");
    yields("_Pragma(\"x \\\\\") _Pragma(\"x /* y\") z", "z");
}

#[test]
fn computed_macros() {
    yields(
        "#define twice(x) x x\n__COUNTER__ twice(__COUNTER__) __COUNTER__",
        "0 1 1 2",
    );
    yields("#define L __LINE__\nL\nL __FILE__", "2 3 \"main.cl\"");
    yields(
        "__has_attribute(__packed__) __has_attribute(nonsense) __has_builtin(x)",
        "1 0 0",
    );
}

#[test]
fn predefined_macros_follow_the_options() {
    let source =
        "__OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ cl_khr_fp64 __opencl_c_images N SQUARE(2)";
    yields(
        source,
        "120 __FAST_RELAXED_MATH__ 1 __opencl_c_images N SQUARE ( 2 )",
    );
    let mut options = Options {
        standard: Standard::Cl30,
        flags: "-cl-fast-relaxed-math".parse().unwrap(),
        defines: vec!["N".parse().unwrap(), Define::new("SQUARE(x)", "x*x")],
        ..Options::default()
    };
    options.target.extensions.clear();
    assert_eq!(
        text_of(&run_with(source, &[], &options)),
        "300 1 cl_khr_fp64 1 1 2 * 2"
    );
}

#[test]
fn a_device_does_not_offer_what_the_source_could_not_use() {
    let source = "cl_khr_subgroups __opencl_c_pipes";
    let mut options = Options::default();
    options.target.features.push("__opencl_c_pipes".into());
    assert_eq!(text_of(&run_with(source, &[], &options)), source);
    options.standard = Standard::Cl20;
    assert_eq!(
        text_of(&run_with(source, &[], &options)),
        "1 __opencl_c_pipes"
    );
}

#[test]
fn constants_of_the_driver_stay_names_until_redefined() {
    yields(
        "#if defined NAN && defined CLK_RGBA\nNAN M_PI_F\n#endif",
        "NAN 3.141592653589793f",
    );
    let redefined = run("#define NAN 0\n#define M_PI 3\nNAN M_PI");
    assert_eq!(
        (text_of(&redefined).as_str(), redefined.diagnostics.len()),
        ("0 3", 0)
    );
    fails("#if CLK_RGBA > 1\n#endif", "differs between drivers");
}

#[test]
fn only_a_different_redefinition_warns() {
    let result = run("#define A(x) x + 1\n#define A(y) y+1\n#define A(x) 2\nA(0)");
    assert_eq!(text_of(&result), "2");
    let lines: Vec<_> = result
        .diagnostics
        .iter()
        .map(|warning| result.sources.locate(warning.span).line)
        .collect();
    assert_eq!(lines, [3]);
}

#[test]
fn mistakes_are_named() {
    fails(
        "#define f(a, b) a\nf(1)",
        "2:1: the macro `f` takes 2 arguments, but is given 1",
    );
    fails(
        "#define f(a) a\nf(1",
        "2:1: the call of the macro `f` is not closed",
    );
    fails("#define f(a, a) a", "two parameters named `a`");
    fails("#define f(a", "not closed");
    fails("#define f(a) #b", "must be followed by a parameter");
    fails("#define f a ##", "a token on each side");
    fails("#define J(a, b) a ## b\nJ(/, /)", "`##` makes `//`");
    fails("#define 1", "expected the name of a macro");
    fails("#defin A", "unknown directive `#defin`");
    fails("#error can't do  that", "#error can't do  that");
    fails("a “ b", "1:3: stray `“` (U+201C)");
    fails("a \"b\nc", "string is not closed");
    fails("a /* b", "1:3: this comment is not closed");
}
