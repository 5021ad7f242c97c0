# A word among AArch64 code holds the distance to a function, with no relocation, and BOLT parts the two.
cat >get.s <<'END'
 .text
 .type next,%function
next: add w0,w0,#1
 ret
 .size next,.-next
 .globl get
 .type get,%function
get: adr x1,1f
 ldrsw x0,[x1]
 add x0,x0,x1
 ret
1: .word next - .
 .size get,.-get
END
echo 'int printf(const char *, ...), (*get(void))(int); int main(void) { printf("%d\n", get()(41)); }' >app.c
aarch64-linux-gnu-gcc -O2 -Wl,--emit-relocs app.c get.s -o app || exit 2
printf '%s\n' get main next/1 >order
drop_in -reorder-functions=user -function-order=order
judge qemu-aarch64 -L /usr/aarch64-linux-gnu
