asm("{ .reg .pred p; setp.ne.u32 q, %1, 0; selp.u32 %0, 1, 0, p; }" : "=r"(x) : "r"(y));
asm("selp.u32 %0, 1, 0, flag;" : "=r"(x));
