define spir_kernel void @k(float %x) {
  %table = alloca [8 x float], align 4
  %add = fadd float %x, 1.0		; visa id: 2
  call void @llvm.dbg.value(metadata float %add, metadata !7, metadata !DIExpression(DW_OP_LLVM_fragment, 96, 32))		; visa id: 4
  %mul = fmul float %add, %x		; visa id: 4
  ret void		; visa id: 5
}
!7 = !DILocalVariable(name: "sum", line: 3)
