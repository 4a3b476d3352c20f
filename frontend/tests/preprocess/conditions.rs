use crate::{fails, yields};

#[test]
fn arithmetic_is_that_of_c() {
    for condition in [
        "1 + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && 7 - 2 - 1 == 4",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1u == -4 && ~0 == -1",
        "-1 > 0u && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0 && 0xffffffff > -1",
        "0u - 1 == ULONG_MAX && 1 << 63 < 0 && 1 << 200 == 0 && LONG_MIN / -1 == LONG_MIN",
        "010 == 8 && 0x10UL == 16 && 0b11 == 3 && 'a' == 97 && '\\n' == 10 && '\\xff' == -1",
        "(0 ? 1 : 0 ? 2 : 3) == 3 && (1, 2) == 2",
        "!(0 && 1 / 0) && (1 || 1 / 0) && (1 ? 1 : 1 / 0)",
        "!unknown && true && !false",
        "defined A && defined(A) && !defined B && HAS_A && A == 2",
    ] {
        let source = format!(
            "#define A 2\n#define HAS_A defined(A)\n#if {condition}\nyes\n#else\nno\n#endif"
        );
        yields(&source, "yes");
        yields(&source.replace(condition, &format!("!({condition})")), "no");
    }
}

#[test]
fn only_the_first_true_branch_is_taken() {
    yields(
        "#if 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#else\nd\n#endif\ne",
        "b e",
    );
    yields(
        "#ifdef A\n#if 1\na\n#else\nb\n#endif\n#elifndef A\nc\n#endif",
        "c",
    );
}

#[test]
fn a_skipped_branch_may_hold_anything() {
    yields(
        "#if 0\ndon't @ \"\n#nonsense\n#if (\n#endif\n#include <gone>\n/*\n#endif */\n#endif\nx",
        "x",
    );
}

#[test]
fn mistakes_are_named() {
    fails("#if 1 / 0\n#endif", "1:7: this condition divides by zero");
    fails(
        "#if\n#endif",
        "expected an integer in this condition, found the end of the line",
    );
    fails("#if 1 2\n#endif", "expected an operator");
    fails("#if (1\n#endif", "expected `)`");
    fails("#if 1.5\n#endif", "1.5");
    fails("#if F(1)\n#endif", "no function-like macro named `F`");
    fails("#if defined(A\n#endif", "expected `)`");
    fails("#ifdef\n#endif", "expected the name of a macro");
    fails("\n#if 1\n", "2:2: this `#if` is not closed");
    fails("\n#if 0\n", "2:2: this `#if` is not closed");
    fails("#endif", "`#endif` without `#if`");
    fails("#if 0\n#else\n#else\n#endif", "`#else` after `#else`");
}
