/* What the decoder says of one instruction, in a form that a program for another machine can read.
 */
#pragma once

#include <stdint.h>

enum {
	RECORD_OPERANDS = 10,
	RECORD_REGISTERS = 66,
	RECORD_NONE = 255,
	RECORD_IMMEDIATE = 253,
	RECORD_LOADED = 254
};

/* What the first result must be, where the proof relies on more than what it depends on. */
typedef enum {
	RESULT_ANY,
	RESULT_COPY,
	RESULT_ADDRESS,
	RESULT_INSERT,
	RESULT_LOAD,
	RESULT_STORE,
	RESULT_SUM,
	RESULT_DIFFERENCE,
	RESULT_CONJUNCTION,
	RESULT_SIGN_EXTENSION,
	RESULT_SELECTION,
} Result;

typedef struct {
	int64_t displacement;
	uint16_t size; /* Of all parts. */
	uint8_t base, index, scale;
} Access;

typedef struct {
	uint8_t reg, size, keeps;
} RecordOperand;

typedef struct {
	uint8_t bytes[16];
	char text[96];
	int64_t immediate;
	Access load, store;
	RecordOperand reads[RECORD_OPERANDS], writes[RECORD_OPERANDS];
	uint32_t truth_table;	  /* Of when it selects its first read. */
	uint32_t undefined_flags; /* By the manual. */
	int16_t step;
	uint8_t updated, updated_from;
	uint8_t length, read_count, write_count, shift, result, alignment;
	uint8_t is_effect, may_trap;
} Record;
