// flags: --target sm_90
asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
             " [%0], [%1], 16, [%2], %3;" :: "r"(to), "l"(from), "r"(barrier), "h"(mask) : "memory");
