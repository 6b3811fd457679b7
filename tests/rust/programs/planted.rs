//! The builder's corrections undone in a module's text, to show that the programs notice.

use regex::Regex;

/// The name of each correction, a pattern for the code that it writes, and the code that LLVM had there.
const CORRECTIONS: [(&str, &str, &str); 3] = [
    (
        "the exact remainder",
        r"\{ \.param \S+ ptxgen_x, .*?st\.param\.(f\d+) \[ptxgen_x\], (\S+); \S+ \[ptxgen_y\], (\S+);.*? (\S+), \[ptxgen_r\]; \}",
        "{ .reg .$1 q; div.rn.$1 q, $2, $3; cvt.rzi.$1.$1 q, q; neg.$1 q, q; fma.rn.$1 $4, q, $3, $2; }",
    ),
    (
        "the choice against zero",
        r"setp\.l[te]\.(f\d+) ptxgen_p, ptxgen_x, (\S+); \S+ (\S+), .*?;",
        "min.$1 $3, ptxgen_x, $2;",
    ),
    (
        "the change of sign",
        r"xor\.b(\d+) (\S+, \S+), 0x80+;",
        "neg.f$1 $2;",
    ),
];

/// The name of each correction, and the module without it.
pub fn without_each_correction(ptx: &str) -> impl Iterator<Item = (&str, String)> {
    CORRECTIONS.into_iter().map(|(name, pattern, original)| {
        let pattern = Regex::new(pattern).unwrap();
        (name, pattern.replace_all(ptx, original).into_owned())
    })
}
