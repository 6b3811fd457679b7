use itertools::{Itertools, iproduct};
use ptxgen_isa_model::descriptor::{DESCRIPTORS, TileRequest};

use super::run_cpp;
use crate::support::{json_lines, ptxgen};

#[test]
fn descriptors_and_tiles_are_those_that_cute_builds() {
    let folder = tempfile::tempdir().unwrap();
    let printed = run_cpp(include_str!("descriptors.cpp"));
    let lines = printed
        .lines()
        .filter_map(|line| line.split('\t').collect_tuple())
        .collect_vec();
    assert_eq!(lines.len(), 39);
    for (what, arguments, theirs) in lines {
        if what == "descriptor" {
            let ours = json_lines(
                ptxgen(folder.path())
                    .args(["descriptor", "--format=json"])
                    .args(arguments.split(' ')),
            );
            let ours = u64::from_str_radix(&ours[0]["value"].as_str().unwrap()[2..], 16).unwrap();
            assert_eq!(
                format!("{ours:x}"),
                format!("{:x}", theirs.parse::<u64>().unwrap()),
                "{arguments}"
            );
            continue;
        }
        let values = arguments.split(' ').map(|it| it.split_once('=').unwrap().1);
        let (element, major, swizzle) = values.collect_tuple().unwrap();
        let request = TileRequest {
            element,
            major: major.parse().unwrap(),
            swizzle,
            mn: Some(128),
            k: Some(64),
            step: None,
        };
        let tile = DESCRIPTORS.kind("tcgen05").unwrap().tile(request).unwrap();
        let ours = iproduct!(0..128, 0..64)
            .map(|(mn, k)| tile.byte_of(mn, k))
            .join(" ");
        assert!(ours == theirs.trim(), "{arguments}");
    }
}
