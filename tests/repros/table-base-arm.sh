# A function with GCC's table of bytes on AArch64 is only moved, which is right.
cat >pick.s <<'END'
 .text
 .type twice,%function
twice: lsl w0,w0,#1
 ret
 .size twice,.-twice
 .globl pick
 .type pick,%function
pick: adrp x2,.Ltable
 add x2,x2,:lo12:.Ltable
 ldrb w2,[x2,w0,uxtw]
 adr x0,.Lbase
 add x2,x0,w2,sxtb #2
 br x2
.Lbase: ret
.Lset: adrp x0,twice
 cbnz x1,.Lstore
 ret
.Lstore: add x0,x0,:lo12:twice
 str x0,[x1]
 ret
 .size pick,.-pick
 .section .rodata
.Ltable: .byte 0,(.Lset-.Lbase)/4
END
echo 'int printf(const char *, ...); void pick(int, int (**)(int));
int main(void) { int (*slot)(int); pick(0, 0); pick(1, 0); pick(1, &slot); printf("%d\n", slot(21)); }' >app.c
aarch64-linux-gnu-gcc -O2 -Wl,--emit-relocs app.c pick.s -o app || exit 2
"$bolt" app -o out >log 2>&1 && judge qemu-aarch64 -L /usr/aarch64-linux-gnu || exit 2
"$guard" verify app out
