asm("mov.u32 %0, %%clock;" : "=r"(x));
asm("mov.u32 %0, %%clock;" : "=r"(y));  // ptxgen: allow(volatile)
