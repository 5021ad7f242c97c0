# In place, a function keeps its bytes, and its unwind entry no longer covers its last no-op.
cat >app.c <<'END'
int padded(void);
__asm__(".text; .globl padded; .type padded, @function; padded: .cfi_startproc; xor %eax, %eax; ret; nop; .cfi_endproc\n"
        ".size padded, . - padded");
int main(void) { return padded(); }
END
gcc -O2 app.c -o app || exit 2
"$bolt" app -o out >/dev/null 2>&1 && judge || exit 2
"$guard" verify app out
