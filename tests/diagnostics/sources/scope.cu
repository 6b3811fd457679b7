asm(".reg .pred p; setp.ne.u32 p, %1, 0; selp.u32 %0, 1, 0, p;" : "=r"(x) : "r"(y));
