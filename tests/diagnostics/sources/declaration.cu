asm volatile("{ .reg .b32 t; .reg .b32 t; }");
