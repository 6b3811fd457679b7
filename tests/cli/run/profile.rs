//! What `run --profile` prints. The runner's own tests compare the counts with a GPU's.

use serde_json::json;

use super::{answer, folder_with, module, run};
use crate::support::*;

#[test]
fn a_profile_lists_the_lines_with_an_excess_from_the_worst() {
    let body = ".shared .align 4 .u32 tile[1024]; mov.u32 %r0, tile; ld.param.u64 %d0, [x];
        mov.u32 %r1, %ctaid.x; mad.wide.u32 %d0, %r1, 256, %d0; mad.wide.u32 %d0, %t, 8, %d0;
        mad.lo.u32 %r1, %t, 8, %r0; .loc 1 3 1 st.shared.u32 [%r1], %t; bar.sync 0;
        mad.lo.u32 %r1, %t, 128, %r0; .loc 1 4 1 st.shared.u32 [%r1], %t; bar.sync 0;
        .loc 1 5 1 ld.shared.u32 %r2, [tile];
        .loc 1 6 1 st.global.u32 [%d0], %r2;";
    let folder = folder_with(&(module("", ".param .u64 x", body) + ".file 1 \"k.cu\"\n"));
    let launch = "--grid 3 --block 32 -- zeros:u32:192";
    let expected = "\
Shared memory: 9 requests, 105 wavefronts, 96 in excess; bank conflicts at 2 lines
  line  requests  wavefronts  ideal  excess  statement      source
  13    3         96          3      93      st.shared.u32  k.cu:4
  12    3         6           3      3       st.shared.u32  k.cu:3
Global memory: 3 requests, 24 sectors, 12 in excess; uncoalesced accesses at 1 line
  line  requests  sectors  ideal  excess  statement      source
  15    3         24       12     12      st.global.u32  k.cu:6
";
    for flags in ["", "--no-hazards", "--seed 5"] {
        let printed = succeeds(&mut run(&folder, &format!("--profile {flags} {launch}")));
        assert!(printed.starts_with(expected), "{flags}:\n{printed}");
    }
    let profile = answer(&folder, &format!("--profile {launch}"))["profile"].take();
    let line = json!({
        "line": 15, "function": "k", "source": [{"file": "k.cu", "line": 6, "column": 1}],
        "spelling": "st.global.u32", "requests": 3, "sectors": 24, "ideal": 12, "excess": 12,
    });
    let global = json!({"requests": 3, "sectors": 24, "ideal": 12, "excess": 12, "lines": [line]});
    assert_eq!(profile["global"], global);
    assert_eq!(profile["shared"]["lines"][0]["wavefronts"], 96);
    assert_eq!(answer(&folder, launch).get("profile"), None);
}
