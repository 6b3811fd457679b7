@asmcall("popc.b32 \$0, \$1;", "=r,l", false, UInt32, Tuple{UInt64}, x)
