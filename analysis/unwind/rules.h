/* What an FDE says at each address: its program, run to a table. Registers are the machine's. */
#pragma once

#include "analysis/dwarf/frames.h"

enum {
	/* Stands for the return address where it has no register. None above it outlasts a call. */
	PUSHED_RETURN_ADDRESS = 48,
	FRAME_REGISTERS,
};

static inline uint8_t return_address_register(const Machine *machine)
{
	return machine->link_register == NO_REGISTER ? PUSHED_RETURN_ADDRESS
						     : machine->link_register;
}

typedef enum {
	RULE_UNCHANGED,
	RULE_SAVED,    /* At the CFA plus `number`. */
	RULE_REGISTER, /* `reg` plus `number`. */
	RULE_UNDEFINED,
	RULE_EXPRESSION, /* `number` is a digest. */
} RuleKind;

typedef struct {
	int32_t number;
	uint16_t kind, reg;
} Rule;

typedef struct {
	uint64_t address;	 /* It holds from here to the next row. */
	uint64_t arguments_size; /* Popped on the way to a landing pad. */
	uint64_t changed;	 /* A bit for each register whose rule is not RULE_UNCHANGED. */
	bool is_signed;
	bool is_partial; /* It has had a rule for a register that is not modelled. */
	Rule cfa, registers[FRAME_REGISTERS];
} FrameRow;

typedef enum { RULES_READ, RULES_DAMAGED, RULES_TOO_MANY } RulesResult;

/* Appends at least one FrameRow. Of a damaged program, the last starts where the damage does. */
RulesResult frame_rules_read(const FrameEntry *entry, const Machine *machine, GArray *rows);

typedef struct {
	uint8_t operation; /* The DW_CFA_ that gave it; 0 when it is not found. */
	Cursor program;
} RuleExpression;

RuleExpression frame_rules_expression(const FrameEntry *entry, const Machine *machine, Rule rule);
bool frame_rules_have_expression(const FrameEntry *entry, const Machine *machine);
bool frame_row_has_expression(const FrameRow *row);

/* Whether both describe one frame, wherever they hold. */
bool frame_rows_agree(const FrameRow *a, const FrameRow *b);

/* Whether two entries for one range say the same at every address. */
bool frame_rules_are_same(const FrameEntry *a, const FrameEntry *b, const Machine *machine);

/* Keeps the rows of the entry that was asked for last. It starts as zeros. */
typedef struct {
	Span code;
	GArray *rows;
	uint64_t rows_read; /* In all. */
} RowReader;

/* The rules at run time, or NULL. Valid until the next are read. */
const FrameRow *row_reader_at(RowReader *reader, const FrameTables *tables, const Machine *machine,
			      uint64_t address);
void row_reader_clear(RowReader *reader);
