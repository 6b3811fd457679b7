asm volatile("st.global.v8.b16 [%0], {%1, %1, %1, %1, %1, %1, %1, %1};" :: "l"(p), "h"(x) : "memory");
