asm("mov.u32 %0, 1" : "=r"(x));
asm volatile("{ .reg .pred p;");
