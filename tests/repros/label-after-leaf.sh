# A label in data follows a call. It is a return address only if the callee has a way to look at it.
build() { # The compiler, then the code of `work` and of its callee.
  cat >app.c <<END
#include <stdio.h>
extern void *label;
long work(long);
__attribute__((noipa)) long compare(void) { return __builtin_return_address(0) == label; }
__attribute__((noipa)) long look_up(void) { void **frame = __builtin_frame_address(0); return frame[2] == label; }
__asm__(".text; .type callee, %function; callee: $3; .size callee, . - callee\n"
        ".type next, %function; next: $4; ret; .size next, . - next\n"
        ".globl work; .type work, %function; work: $2; .size work, . - work\n"
        ".data; .globl label; .balign 8; label: .quad .Llabel, 16; .text");
int main(int argc, char **argv) { printf("%ld\n", work(argc)); }
END
  "$1" -O2 -Wl,--emit-relocs app.c -o app || exit 2
  "$bolt" app -o out -reorder-blocks=reverse >/dev/null 2>&1 || exit 2
}
is_named() { "$guard" verify app out | grep -q 'held the return address'; }

work='push %rbx; test %rdi, %rdi; jz 1f; call callee; .Llabel: pop %rbx; ret; 1: xor %eax, %eax; pop %rbx; ret'
reads='xor %eax, %eax; mov (%rsp), %rcx; cmp label(%rip), %rcx; sete %al'
build gcc "$work" 'mov %rdi, %rax; test %rax, %rax; js 2f; inc %rax; 2: ret' nop
judge && "$guard" verify app out || exit 1
for callee in "$reads; ret" 'jmp compare' 'test %rdi, %rdi; jnz compare; ret' 'lea compare(%rip), %rax; jmp *%rax' \
  'call look_up; ret' 'inc %rdi'; do
  build gcc "$work" "$callee" "$reads"
  ! judge >/dev/null || { echo "BOLT does not break: $callee"; exit 2; }
  is_named || { echo "WRONG: not seen: $callee"; exit 1; }
done
build gcc "$work" 'mov $39, %eax; syscall; ret' nop
is_named || { echo "WRONG: a system call is taken for harmless"; exit 1; }
work='push %rbp; mov %rsp, %rbp; test %rdi, %rdi; jz 1f; call callee; .Llabel: pop %rbp; ret; 1: xor %eax, %eax; pop %rbp; ret'
build gcc "$work" "${reads/(%rsp)/-8(%rbp)}; ret" nop
! judge >/dev/null && is_named || exit 1

emulator=(qemu-riscv64 -L /usr/riscv64-linux-gnu)
work='mv t3, ra; lla t4, .Llabel; beqz a0, 1f; jal callee; .Llabel: mv ra, t3; ret; 1: li a0, 7; ret'
build riscv64-linux-gnu-gcc "$work" 'addi a0, a0, 1; ret' nop
judge "${emulator[@]}" && "$guard" verify app out || exit 1
build riscv64-linux-gnu-gcc "$work" 'ld a0, label; sub a0, a0, ra; seqz a0, a0; ret' nop
! judge "${emulator[@]}" >/dev/null && is_named
