# BOLT's Linux kernel mode rightly rewrites the tables that describe code.
cat >app.s <<'END'
 .text
 .globl _start
 .type _start,@function
_start: call peek
 ret
 .size _start,.-_start
 .globl peek
 .type peek,@function
peek: test %rdi,%rdi
 nop
 nop
 nop
 jne 1f
 xor %eax,%eax
 ret
1: mov %rdi,%rax
 ret
 .size peek,.-peek
 .globl warn
 .type warn,@function
warn: test %rdi,%rdi
 jne 2f
3: ud2
 mov $1,%eax
 ret
2: mov $2,%eax
 ret
 .size warn,.-warn
 .section __bug_table,"aw"
 .globl __start___bug_table
 .long 3b - .
 .long 0
 .long 0
 .section .rodata
 .globl linux_banner
 .type linux_banner,@object
linux_banner: .string "Linux version 6.6.61\n"
 .size linux_banner,.-linux_banner
 .section __ksymtab,"a"
 .section __ksymtab_gpl,"a"
END
clang-19 -nostdlib -static -fuse-ld=lld -Wl,--image-base=0xffffffff80000000,--emit-relocs app.s -o app || exit 2
printf '1 warn 3 1 warn d 0 1000\n1 warn 3 1 warn 5 0 1\n' >app.fdata
"$bolt" app -o out -data app.fdata -reorder-blocks=ext-tsp >log 2>&1 && grep -q 'parsed 1 bug table' log || exit 2
"$guard" verify app out
