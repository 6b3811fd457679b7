// flags: --target sm_120
asm volatile("fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric.relaxed.sys.b128"
             " [%0], [%1, %2], 16, [%3];" :: "r"(to), "r"(endpoint), "l"(offset), "r"(barrier) : "memory");
