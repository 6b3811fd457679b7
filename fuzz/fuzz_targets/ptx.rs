//! Any bytes are read or refused, and every place that the reader or a hazard names has a line and a column.

#![no_main]

use ptxgen_check::reader::{Lines, Module};
use ptxgen_sources::text_of;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = text_of(bytes).map(|it| it.text) else {
        return;
    };
    let Ok(module) = Module::read(&text) else {
        return;
    };
    let lines = Lines::new(&text);
    for offset in module.offsets() {
        lines.line(lines.position(offset).line);
    }
    for hazard in ptxgen_hazards::find(&text) {
        assert_eq!(hazard.site.line, lines.position(hazard.site.offset).line);
    }
});
