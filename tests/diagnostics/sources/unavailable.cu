// flags: --target sm_90a --target sm_120 --cuda 12.8
asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#ifdef HOPPER
asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#endif
#if __CUDA_ARCH__ >= 1300
asm volatile("tcgen05.fence::after_thread_sync;" ::: "memory");
#endif
