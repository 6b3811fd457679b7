asm!("add.s32 {}, {};", out(reg32) sum, in(reg32) a);
