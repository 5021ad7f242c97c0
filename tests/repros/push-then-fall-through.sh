# An assembly function pushes and then runs on into the next, and BOLT parts the two.
cat >pair.s <<'END'
 .text
 .globl head, tail
 .type head,@function
head: push %rbx
 lea 1(%rdi),%ebx
 .size head,.-head
 .type tail,@function
tail: lea (%rbx,%rbx),%eax
 pop %rbx
 ret
 .size tail,.-tail
 .section .note.GNU-stack,"",@progbits
END
echo 'int printf(const char *, ...), head(int); int main(void) { printf("%d\n", head(20)); }' >app.c
gcc -O2 -Wl,--emit-relocs app.c pair.s -o app || exit 2
printf '%s\n' tail main head >order
drop_in -reorder-functions=user -function-order=order
judge
