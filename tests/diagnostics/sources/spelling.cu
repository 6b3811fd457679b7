#define SPACE "globl"
asm("ld." SPACE ".u32 %0, [%1];" : "=r"(x) : "l"(p));
