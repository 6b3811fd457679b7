//! Tiles that are not aligned to their swizzles.
//!
//! A swizzle takes its pattern from the address, so a tile that starts in the middle of the pattern gets other rows'
//! permutations than its user computes.

use super::Observer;
use crate::hazards::findings::Gravity;
use crate::hazards::hazard::HazardKind;
use crate::hazards::shadow::LINE_BYTES;
use crate::memory::space::Space;

/// A swizzle's pattern repeats after so many times its width.
const ROWS_IN_PATTERN: u64 = 8;

impl Observer<'_, '_> {
    /// The first lane copies a tile of so many bytes, whose swizzle has some width if it has one.
    pub fn copy_tile(&mut self, space: Space, address: u64, bytes: usize, swizzle: Option<u32>) {
        let (address, line) = (space.to_generic(address, self.rank()), LINE_BYTES as u64);
        let pattern = swizzle.map_or(line, |width| u64::from(width) * ROWS_IN_PATTERN);
        // A few rows can be copied into the middle of an aligned tile.
        let start = address % pattern;
        if address % line != 0 || start != 0 && start + bytes as u64 > pattern {
            self.report_tile(address, pattern, swizzle, "copy");
        }
    }

    /// The warp reads a tile through a descriptor with this start, swizzle and base offset.
    pub fn describe_tile(&mut self, start: u32, swizzle: u32, base_offset: u32) {
        let (line, pattern) = (LINE_BYTES as u64, u64::from(swizzle) * ROWS_IN_PATTERN);
        if u64::from(start / LINE_BYTES as u32).wrapping_sub(base_offset.into()) % (pattern / line)
            != 0
        {
            let address = Space::Shared.to_generic(start.into(), self.rank());
            self.report_tile(address, pattern, Some(swizzle), "read by `wgmma`");
        }
    }

    fn report_tile(&mut self, address: u64, alignment: u64, swizzle: Option<u32>, does: &str) {
        self.report((HazardKind::Address, Gravity::Fault), ((self.mark(), does), None), |memory| {
            let (name, excess) = (memory.name(address), address % alignment);
            let need = match swizzle {
                Some(width) => format!("its swizzle of {width} bytes"),
                None => "a tensor copy".to_owned(),
            };
            let message = format!("the tile at {name} is {excess} bytes past a multiple of {alignment}, which {need} needs");
            (message, format!("declare the array with `.align {alignment}`, and start the tile at a multiple of that"))
        });
    }
}
