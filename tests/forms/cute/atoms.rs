//! CuTe's atoms: the spelling that each one's `asm` has, and the layouts of its traits.

use std::collections::HashMap;

use itertools::Itertools;
use regex::Regex;

use super::run_cpp;
use crate::support::cutlass;

const HEADERS: &str = "mma_sm70 mma_sm75 mma_sm80 mma_sm89 mma_sm90 mma_sm90_gmma mma_sm90_gmma_ext \
    mma_sm90_gmma_sparse mma_sm90_gmma_sparse_ext mma_sm120 mma_sm120_sparse copy_sm75 copy_sm90 copy_sm100";

const PRELUDE: &str = r#"
#define CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED
#include <cute/tensor.hpp>
#include <cute/atom/mma_atom.hpp>
#include <cute/atom/copy_traits_sm100.hpp>
using namespace cute;
using namespace SM90;
using namespace SM90::GMMA;
using namespace SM90::GMMA::SPARSE;
using namespace SM120::SPARSE;
using namespace SM120::BLOCKSCALED;
using namespace SM120::BLOCKSCALED::SPARSE;
using namespace SM100::TMEM::LOAD;
using namespace SM100::TMEM::STORE;
template <class CuteLayout> const char* type_name() { return __PRETTY_FUNCTION__; }
struct Line { int atom; const char* member; const char* (*name)(); };
"#;

pub struct Atom {
    pub spelling: String,
    /// The atom's C++ type.
    pub name: String,
    /// By the member's name in its traits.
    pub layouts: HashMap<String, CuteLayout>,
}

/// The extent and the stride of each mode, flattened.
pub struct CuteLayout(Vec<(u32, u32)>);

impl CuteLayout {
    /// The first mode varies fastest.
    pub fn at(&self, mut index: u32) -> u32 {
        let mut offset = 0;
        for (extent, stride) in &self.0 {
            offset += index % extent * stride;
            index /= extent;
        }
        assert_eq!(index, 0, "CuTe's layout is smaller");
        offset
    }

    pub fn size(&self) -> u32 {
        self.0.iter().map(|(extent, _)| extent).product()
    }
}

impl Atom {
    fn members(&self) -> Vec<&'static str> {
        let has = |text: &str| self.spelling.contains(text);
        let members = [
            ("ThrID", true),
            (
                "ALayout",
                has("mma.") && !self.name.contains("_SS") || self.name.contains("_RS"),
            ),
            ("BLayout", self.spelling.starts_with("mma.")),
            ("CLayout", has("mma.")),
            ("ELayout", has(".sp")),
            ("SFALayout", has("block_scale")),
            ("SFBLayout", has("block_scale")),
            ("SrcLayout", !has("mma.")),
            ("DstLayout", !has("mma.")),
            ("ValID", has("tcgen05")),
        ];
        members
            .into_iter()
            .filter_map(|(member, is_there)| is_there.then_some(member))
            .collect()
    }
}

fn atoms_in(header: &str) -> Vec<Atom> {
    let declaration =
        Regex::new(r"(?m)^(template\s*<[^>]*>\s*)?struct\s+(\w+(?:<[^>]*>)?)").unwrap();
    let statement = Regex::new(
        r#""((?:mma|wgmma\.mma_async|ldmatrix|stmatrix|movmatrix|tcgen05\.(?:ld|st))\.[\w.:]+)"#,
    )
    .unwrap();
    let ends = declaration
        .find_iter(header)
        .skip(1)
        .map(|found| found.start());
    let mut atoms = Vec::new();
    for (found, end) in declaration
        .captures_iter(header)
        .zip(ends.chain([header.len()]))
    {
        let parameters = found.get(1).map_or("", |it| it.as_str());
        for statement in statement.captures_iter(&header[found.get_match().end()..end]) {
            let spelling = statement[1].to_owned();
            let mut name = found[2].replace("VS>", &format!("{}>", block_length(&spelling)));
            if parameters.contains("GMMA::") {
                let majors = parameters
                    .matches("GMMA::Major")
                    .map(|_| "GMMA::Major::K")
                    .join(", ");
                name += &format!("<{majors}>");
            }
            atoms.push(Atom {
                spelling,
                name,
                layouts: HashMap::new(),
            });
        }
    }
    atoms
}

/// How many elements share a scale.
fn block_length(spelling: &str) -> u32 {
    let dense = if spelling.contains("scale_vec::4X") {
        16
    } else {
        32
    };
    if spelling.contains(".sp") {
        2 * dense
    } else {
        dense
    }
}

pub fn all() -> Vec<Atom> {
    let read =
        |name| std::fs::read_to_string(cutlass().join(format!("cute/arch/{name}.hpp"))).unwrap();
    let mut atoms = HEADERS
        .split_whitespace()
        .flat_map(|name| atoms_in(&read(name)))
        .collect_vec();
    let mut lines = String::new();
    for (place, atom) in atoms.iter().enumerate() {
        let traits = if atom.spelling.contains("mma.") {
            "MMA_Traits"
        } else {
            "Copy_Traits"
        };
        for member in atom.members() {
            lines += &format!(
                "{{{place}, \"{member}\", type_name<{traits}<{}>::{member}>}},\n",
                atom.name
            );
        }
    }
    let main = r#"int main() { for (auto line : lines) printf("%d %s %s\n", line.atom, line.member, line.name()); }"#;
    let number = Regex::new(r"C<(\d+)>").unwrap();
    for line in run_cpp(&format!(
        "{PRELUDE}const Line lines[] = {{{lines}}};\n{main}"
    ))
    .lines()
    {
        let (place, member, type_name) = line.splitn(3, ' ').collect_tuple().unwrap();
        let mut numbers = number
            .captures_iter(type_name)
            .map(|it| it[1].parse().unwrap())
            .collect_vec();
        // The compiler leaves out the default stride of a single mode.
        if numbers.len() == 1 {
            numbers.push(1);
        }
        let (extents, strides) = numbers.split_at(numbers.len() / 2);
        let modes = extents
            .iter()
            .copied()
            .zip_eq(strides.iter().copied())
            .collect();
        atoms[place.parse::<usize>().unwrap()]
            .layouts
            .insert(member.to_owned(), CuteLayout(modes));
    }
    atoms
}
