use ptxgen_isa_model::Contract;

use crate::store::part::FlatPart;
use crate::store::row::columns;

impl FlatPart for Contract {
    const TABLE: &str = "contract";
}

columns!(Contract {
    reads,
    writes,
    effects,
    convergent,
    asynchronous,
    diverges,
    carry_in,
    carry_out,
    reviewed,
    safety,
});
