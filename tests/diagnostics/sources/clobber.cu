asm volatile("st.global.u32 [%0], 1;" :: "l"(p));
