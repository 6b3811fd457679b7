; Vectors, a table, a call and a warp shuffle, for LLVM's own back end.
target triple = "nvptx64-nvidia-cuda"

@table = addrspace(1) global [3 x i16] [i16 1, i16 -2, i16 3]
@first = addrspace(1) global i16 addrspace(1)* getelementptr ([3 x i16], [3 x i16] addrspace(1)* @table, i64 0, i64 1)

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare i32 @llvm.nvvm.shfl.sync.up.i32(i32, i32, i32, i32)
declare i64 @llvm.ctlz.i64(i64, i1)

define weak <2 x float> @twice(<2 x float> %pair, i1 %wanted) noinline {
  %sum = fadd <2 x float> %pair, %pair
  %result = select i1 %wanted, <2 x float> %sum, <2 x float> %pair
  ret <2 x float> %result
}

define ptx_kernel void @scan(<2 x float> addrspace(1)* %pairs, <2 x half>* %halves, i64* %counts) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %before = call i32 @llvm.nvvm.shfl.sync.up.i32(i32 -1, i32 %thread, i32 1, i32 0)
  %odd = trunc i32 %before to i1
  %pair = load <2 x float>, <2 x float> addrspace(1)* %pairs
  %doubled = call <2 x float> @twice(<2 x float> %pair, i1 %odd)
  %narrow = fptrunc <2 x float> %doubled to <2 x half>
  %square = fmul <2 x half> %narrow, %narrow
  store volatile <2 x half> %square, <2 x half>* %halves
  %old = atomicrmw max i64* %counts, i64 7 monotonic
  %zeros = call i64 @llvm.ctlz.i64(i64 %old, i1 false)
  store i64 %zeros, i64* %counts
  ret void
}
