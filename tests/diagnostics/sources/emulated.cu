// flags: --target sm_80 --target sm_90
asm volatile("mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
             : "+r"(c0), "+r"(c1) : "r"(a), "r"(b));
