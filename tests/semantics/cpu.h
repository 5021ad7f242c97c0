/* Runs one instruction on this CPU, by way of a signal's context. Registers have the decoder's
 * numbers. */
#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "record.h"

typedef struct {
	uint64_t low, high;
} Word;

#ifdef __x86_64__
enum {
	GENERAL = 16,
	STACK_POINTER = 4,
	FIRST_VECTOR = 16,
	VECTOR_COUNT = 16,
	FIRST_FLAG = 56,
	FLAG_COUNT = 4
};
static const uint64_t flag_masks[] = {0x1, 0x40, 0x800, 0x94};
static const uint8_t trap[] = {0x0f, 0x0b};

static uint64_t *general_in(ucontext_t *context, unsigned reg)
{
	static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
				     REG_RSI, REG_RDI, REG_R8,	REG_R9,	 REG_R10, REG_R11,
				     REG_R12, REG_R13, REG_R14, REG_R15};
	return (uint64_t *)&context->uc_mcontext.gregs[places[reg]];
}
#define FLAGS_IN(context) (*(uint64_t *)&(context)->uc_mcontext.gregs[REG_EFL])
#define COUNTER_IN(context) (*(uint64_t *)&(context)->uc_mcontext.gregs[REG_RIP])
#define VECTORS_IN(context) ((void *)(context)->uc_mcontext.fpregs->_xmm)
#elif defined __riscv
enum {
	GENERAL = 32,
	STACK_POINTER = 2,
	FIRST_VECTOR = 32,
	VECTOR_COUNT = 32,
	FIRST_FLAG = 64,
	FLAG_COUNT = 0
};
static const uint64_t flag_masks[1];
static const uint8_t trap[] = {0, 0, 0, 0};

/* The place of x0 is the counter's. gp and tp must stay as they are, for the handlers. */
static uint64_t *general_in(ucontext_t *context, unsigned reg)
{
	static uint64_t unused[5];
	return reg == 0 || reg == 3 || reg == 4 ? &unused[reg] : &context->uc_mcontext.__gregs[reg];
}
#define FLAGS_IN(context) (*general_in(context, 0))
#define COUNTER_IN(context) ((context)->uc_mcontext.__gregs[0])

static uint64_t *float_in(ucontext_t *context, unsigned index)
{
	static const uint8_t numbers[] = {8,  9,  18, 19, 20, 21, 22, 23, 24, 25, 26,
					  27, 0,  1,  2,  3,  4,  5,  6,  7,  10, 11,
					  12, 13, 14, 15, 16, 17, 28, 29, 30, 31};
	return (uint64_t *)&context->uc_mcontext.__fpregs.__d.__f[numbers[index]];
}
#else
enum {
	GENERAL = 32,
	STACK_POINTER = 31,
	FIRST_VECTOR = 32,
	VECTOR_COUNT = 32,
	FIRST_FLAG = 64,
	FLAG_COUNT = 1
};
static const uint64_t flag_masks[] = {0xf0000000};
static const uint8_t trap[] = {0, 0, 0, 0};

static uint64_t *general_in(ucontext_t *context, unsigned reg)
{
	return (uint64_t *)(reg == STACK_POINTER ? &context->uc_mcontext.sp
						 : &context->uc_mcontext.regs[reg]);
}
#define FLAGS_IN(context) (*(uint64_t *)&(context)->uc_mcontext.pstate)
#define COUNTER_IN(context) (*(uint64_t *)&(context)->uc_mcontext.pc)
#define VECTORS_IN(context)                                                                        \
	((void *)((struct fpsimd_context *)(context)->uc_mcontext.__reserved)->vregs)
#endif

static void copy_vectors(ucontext_t *context, Word *vectors, bool to_context)
{
#ifdef __riscv
	for (unsigned i = 0; i < VECTOR_COUNT; i++)
		*(to_context ? float_in(context, i) : &vectors[i].low) =
			to_context ? vectors[i].low : *float_in(context, i);
#else
	memcpy(to_context ? VECTORS_IN(context) : vectors,
	       to_context ? vectors : VECTORS_IN(context), VECTOR_COUNT * sizeof(Word));
#endif
}

typedef enum { RAN, UNSUPPORTED, FAULTED } Ending;

static struct {
	uint8_t *code;
	unsigned length;
	Word *registers;
	Ending ending;
	sigjmp_buf back;
} cpu;

static void enter_instruction(int number, siginfo_t *info, void *data)
{
	ucontext_t *context = data;
	(void)number, (void)info;
	for (unsigned reg = 0; reg < GENERAL; reg++)
		*general_in(context, reg) = cpu.registers[reg].low;
	for (unsigned i = 0; i < FLAG_COUNT; i++)
		FLAGS_IN(context) = (FLAGS_IN(context) & ~flag_masks[i]) |
				    (cpu.registers[FIRST_FLAG + i].low & flag_masks[i]);
	copy_vectors(context, &cpu.registers[FIRST_VECTOR], true);
	COUNTER_IN(context) = (uint64_t)cpu.code;
}

static void leave_instruction(int number, siginfo_t *info, void *data)
{
	ucontext_t *context = data;
	(void)info;
	cpu.ending = COUNTER_IN(context) == (uint64_t)cpu.code + cpu.length ? RAN
		     : number == SIGILL					    ? UNSUPPORTED
									    : FAULTED;
	for (unsigned reg = 0; reg < GENERAL; reg++)
		cpu.registers[reg].low = *general_in(context, reg);
	for (unsigned i = 0; i < FLAG_COUNT; i++)
		cpu.registers[FIRST_FLAG + i].low = FLAGS_IN(context) & flag_masks[i];
	copy_vectors(context, &cpu.registers[FIRST_VECTOR], false);
	siglongjmp(cpu.back, 1); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static void cpu_start(void)
{
	static char stack[1 << 17];
	static const int endings[] = {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP};
	cpu.code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGUSR1,
		  &(struct sigaction){.sa_sigaction = enter_instruction,
				      .sa_flags = SA_SIGINFO | SA_ONSTACK},
		  NULL);
	for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
		sigaction(endings[i],
			  &(struct sigaction){.sa_sigaction = leave_instruction,
					      .sa_flags = SA_SIGINFO | SA_ONSTACK},
			  NULL);
}

static void cpu_load(const Record *record)
{
	cpu.length = record->length;
	memcpy(cpu.code, record->bytes, record->length);
	memcpy(cpu.code + record->length, trap, sizeof trap);
	__builtin___clear_cache((char *)cpu.code, (char *)cpu.code + record->length + sizeof trap);
}

static Ending cpu_run(Word *registers)
{
	cpu.registers = registers;
	if (!sigsetjmp(cpu.back, 1))
		(void)raise(SIGUSR1);
	return cpu.ending;
}
