// flags: --target sm_60 --ptx 6.2
asm volatile("shfl.up.b32 %0, %0, 1, 0;" : "+r"(x));
