//! What each instruction does. A family's decoder binds a statement's operands, and gives the step that runs it.

mod address;
mod atomic;
mod barrier;
pub(crate) mod bulk;
mod collective;
mod compute;
mod control;
mod copy;
mod fast;
mod load_store;
mod mbarrier;
mod printf;
pub(crate) mod special;
pub(crate) mod system;
pub(crate) mod words;

use crate::decode::{Decoded, Decoder, unsupported};
use crate::program::Op;
use crate::{matrix, tensor};

pub(crate) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let has = |qualifier: &str| decoder.qualifiers.has(qualifier);
    match decoder.opcode() {
        "ld" | "ldu" => load_store::load(decoder),
        "st" if has("bulk") => bulk::zero(decoder),
        "st" | "red" if has("async") => copy::remote(decoder),
        "st" => load_store::store(decoder),
        "atom" | "red" => atomic::decode(decoder),
        "cvta" | "isspacep" | "mapa" | "getctarank" => address::decode(decoder),
        "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" | "nanosleep" => {
            control::decode(decoder)
        }
        "alloca" | "stacksave" | "stackrestore" => address::stack(decoder),
        "bar" if has("warp") => collective::decode(decoder),
        "shfl" | "vote" | "match" | "redux" | "elect" | "activemask" => collective::decode(decoder),
        "barrier" if has("cluster") => barrier::of_cluster(decoder),
        "bar" | "barrier" => barrier::of_block(decoder),
        "mbarrier" => mbarrier::decode(decoder),
        "cp" if has("prefetch") => without_effect(decoder),
        "cp" if has("tensor") => tensor::decode(decoder),
        "tensormap" => tensor::decode(decoder),
        "cp" if has("commit_group") || has("wait_group") || has("wait_all") => copy::group(decoder),
        "cp" if has("bulk") => bulk::decode(decoder),
        "cp" => copy::decode(decoder),
        "ldmatrix" | "stmatrix" | "mma" | "wmma" | "wgmma" => matrix::decode(decoder),
        "createpolicy" => address::policy(decoder),
        "fence" | "membar" => barrier::fence(decoder),
        // A launch starts after the one before it has ended.
        "griddepcontrol" => without_effect(decoder),
        "prefetch" | "prefetchu" | "applypriority" | "discard" | "setmaxnreg" | "pmevent"
        | "trace" => without_effect(decoder),
        "tex" | "tld4" | "txq" | "istypep" => unsupported("the runner has no textures"),
        "suld" | "sust" | "sured" | "suq" => unsupported("the runner has no surfaces"),
        opcode @ ("tcgen05" | "multimem" | "fabric" | "clusterlaunchcontrol") => {
            unsupported(format!("the runner has no `{opcode}`"))
        }
        _ => compute::decode(decoder),
    }
}

fn without_effect(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_all();
    Ok(Op::without_effect())
}
