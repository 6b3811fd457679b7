// flags: --deny clobber
asm!("st.global.u32 [{}], 1;", in(reg64) p, options(nomem));
