asm("add.s32 %0, %1, 1;" : "=r"(x) : "l"(y));
asm("add.s32 %0, %1, %2;" : "=r"(x) : "r"(y));
asm volatile("mov.u32 %0, 1;" :: "r"(x));
asm("neg.s32 %0, %1;" : "=r"(x) : "m"(y));
