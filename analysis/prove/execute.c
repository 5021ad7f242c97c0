/* Runs one side on symbolic values, up to its next event. */
#include "analysis/prove/walk.h"

enum { MOST_JUMPS = 256, LARGEST_FRAME = 1 << 28 };

typedef struct {
	Walk *walk;
	State *state;
	Side side;
	Value *registers;
	Point point;
	Span routine; /* That holds the point; else its section. */
	const Instruction *instruction;
} Step;

static void note_escape(const Step *step, Value value)
{
	if (value_is_in_stack(value))
		step->state->has_escaped = step->walk->has_escaped = true;
}

static Value sum(const Step *step, Value value, int64_t amount)
{
	if (value_is_exactly(value, BASE_PAGE))
		return address_value(step->walk, step->side, value.offset + (uint64_t)amount, NULL);
	Value result = {value.base, value.offset + (uint64_t)amount};
	bool leaves_frame =
		value_is_in_stack(value) && result.offset + LARGEST_FRAME > 2ULL * LARGEST_FRAME;
	if (!amount || (!value_is_sided(value) && !leaves_frame))
		return result;
	Mix mix = {.name = hash_pair((uint64_t)amount, 3)};
	mix_add(&mix, value);
	return mix_result(&mix, 0, WHOLE);
}

static void note_depth(const Step *step, Value base, int64_t displacement)
{
	Walk *walk = step->walk;
	const Instruction *instruction = step->instruction;
	Value pointer = step->registers[walk->machine->stack_pointer];
	if (!value_is_in_stack(base) || !value_is_in_stack(pointer) ||
	    instruction->kind == INSTRUCTION_ADDRESS ||
	    instruction->update.reg == walk->machine->stack_pointer)
		return;
	int64_t depth = (int64_t)(pointer.offset - base.offset - (uint64_t)displacement);
	walk->uses_red_zone |= depth > 0;
	if (depth > walk->machine->red_zone && !walk->below_stack[step->side])
		walk->below_stack[step->side] = instruction->address;
	if (step->point.inlining && walk->machine->return_address_size &&
	    instruction->update.reg == NO_REGISTER &&
	    (instruction->load.base == walk->machine->stack_pointer ||
	     instruction->store.base == walk->machine->stack_pointer))
		walk_give_up(walk, "inlined code reads its frame through the stack pointer");
}

static Value address_of(const Step *step, const Memory *memory)
{
	Value displacement = address_value(step->walk, step->side, (uint64_t)memory->displacement,
					   memory->is_relative ? NULL : step->instruction);
	Value base =
		memory->base == NO_REGISTER ? value_constant(0) : step->registers[memory->base];
	note_depth(step, base, memory->displacement);
	if (memory->index == NO_REGISTER && !memory->flavor) {
		if (memory->base == NO_REGISTER)
			return displacement;
		if (!displacement.base)
			return sum(step, base, (int64_t)displacement.offset);
	}

	Value index =
		memory->index == NO_REGISTER ? value_constant(0) : step->registers[memory->index];
	Mix mix = {.name = hash_pair(memory->scale, memory->flavor)};
	mix_add(&mix, base);
	mix_add(&mix, index);
	mix_add(&mix, displacement);
	note_escape(step, base);
	note_escape(step, index);
	if (mix.sided.base && memory->size)
		step->walk->table_index[step->side] = index;
	return mix_result(&mix, 0, WHOLE);
}

static Value load(const Step *step, Value address, unsigned size)
{
	Value value;
	if (step->walk->follows_frame && value_is_in_stack(address))
		return frame_load(step->state, step->side, address, size);
	if (address.base == (BASE_LABEL | VALUE_SIDE_BITS) &&
	    address_holds(step->walk, step->side, address.offset, size, &value))
		return value;
	Mix mix = {.name = step->state->memory + size};
	mix_add(&mix, address);
	return mix_result(&mix, 0, size);
}

static Value read_whole(const Step *step, Operand operand)
{
	const Instruction *instruction = step->instruction;
	if (operand.reg == OPERAND_LOADED)
		return load(step, address_of(step, &instruction->load), instruction->load.size);
	if (operand.reg != OPERAND_IMMEDIATE)
		return step->registers[operand.reg];
	Value number =
		value_narrowed(value_constant((uint64_t)instruction->immediate), operand.size);
	return address_value(step->walk, step->side, number.offset, instruction);
}

static Value read_operand(const Step *step, Operand operand)
{
	return value_narrowed(read_whole(step, operand), operand.size);
}

static void write_operand(const Step *step, Operand operand, Value value)
{
	const Machine *machine = step->walk->machine;
	if (operand.reg == NO_REGISTER)
		return;
	if (operand.reg != machine->stack_pointer && operand.reg != machine->frame_pointer)
		note_escape(step, value);
	step->registers[operand.reg] = value;
}

/* A function computes with its caller's register only where that cannot matter, as in `sbb r, r`.
 */
static bool is_rubbish(const Step *step, Operand operand)
{
	const Walk *walk = step->walk;
	const Instruction *instruction = step->instruction;
	return walk->follows_frame && walk->is_from_entry &&
	       instruction->kind == INSTRUCTION_COMPUTE && instruction->write_count &&
	       instruction->writes[0].reg == operand.reg && operand.reg < REGISTER_LIMIT &&
	       frame_is_callers(walk, step->registers[operand.reg]);
}

static Mix mix_reads(const Step *step)
{
	const Instruction *instruction = step->instruction;
	Mix mix = {.name = instruction->operation};
	for (unsigned i = 0; i < instruction->read_count; i++) {
		Value value = is_rubbish(step, instruction->reads[i])
				      ? value_constant(0)
				      : read_operand(step, instruction->reads[i]);
		if (instruction->kind == INSTRUCTION_COMPARE && i < 2)
			step->walk->compared[i] = value;
		if (instruction->kind != INSTRUCTION_ADDRESS)
			note_escape(step, value);
		mix_add(&mix, value);
	}
	return mix;
}

static void write_results(const Step *step, const Mix *mix, unsigned first)
{
	const Instruction *instruction = step->instruction;
	for (unsigned i = first; i < instruction->write_count; i++)
		write_operand(step, instruction->writes[i],
			      mix_result(mix, i, instruction->writes[i].size));
}

static void run_loads(const Step *step)
{
	const Instruction *instruction = step->instruction;
	unsigned size = instruction->load.size;
	Value address = address_of(step, &instruction->load);
	for (unsigned i = 0; i < instruction->write_count; i++) {
		Operand to = instruction->writes[i];
		Value value = load(step, sum(step, address, (int64_t)i * size), size);
		/* BOLT drops the reload of a register that still has what was stored from it. */
		if (to.reg == NO_REGISTER || !step->walk->follows_frame || size != 4 ||
		    !value_is_identical(value, value_narrowed(step->registers[to.reg], size)))
			write_operand(step, to, value);
	}
}

/* Returns whether the store only saves a register. */
static bool store(const Step *step, Value address, Value value)
{
	note_escape(step, value);
	return step->walk->follows_frame && value_is_in_stack(address) &&
	       frame_store(step->walk, step->state, step->side, address,
			   step->instruction->store.size, value);
}

static bool run_stores(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	unsigned size = instruction->store.size;
	bool only_saves = true;
	event->kind = EVENT_STORE;
	event->key = size | instruction->read_count << 8;
	event->place = address_of(step, &instruction->store);
	for (unsigned i = 0; i < MIN(instruction->read_count, 2); i++) {
		Value whole = read_whole(step, instruction->reads[i]);
		event->stored[i] = value_narrowed(whole, instruction->reads[i].size);
		only_saves &= store(step, sum(step, event->place, (int64_t)i * size), whole);
	}
	return !only_saves;
}

static bool run_computation(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	bool has_effect = instruction->kind == INSTRUCTION_EFFECT;
	Mix mix = mix_reads(step);
	if (has_effect)
		mix.name = hash_pair(mix.name, step->state->memory);
	if (instruction->store.size) {
		event->place = address_of(step, &instruction->store);
		store(step, event->place, mix_result(&mix, MOST_OPERANDS, instruction->store.size));
	}
	write_results(step, &mix, 0);

	event->kind = has_effect ? EVENT_EFFECT : EVENT_STORE;
	event->key = mix.name;
	return has_effect || instruction->store.size;
}

static void run_insert(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Value old = read_operand(step, instruction->reads[0]);
	uint64_t number = (old.offset & ~(UINT64_C(0xffff) << instruction->shift)) |
			  (uint64_t)instruction->immediate << instruction->shift;
	if (old.base)
		run_computation(step, event);
	else
		write_operand(step, instruction->writes[0],
			      value_narrowed(value_constant(number), instruction->writes[0].size));
}

/* A counter of -instrument keeps registers for a moment below the stack pointer. */
static void run_scratching(const Step *step)
{
	const Memory *scratch = &step->instruction->store;
	Value place = sum(step, step->registers[scratch->base], scratch->displacement);
	step->walk->has_scratched = true;
	if (step->walk->follows_frame && value_is_in_stack(place))
		frame_store(step->walk, step->state, step->side, place, scratch->size,
			    value_unknown(hash_pair(step->instruction->address, 1)));
}

/* Returns whether it is an event. */
static bool run_data(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Operand result = instruction->writes[0];
	switch (instruction->kind) {
	case INSTRUCTION_COPY:
		write_operand(
			step, result,
			value_narrowed(read_operand(step, instruction->reads[0]), result.size));
		return false;
	case INSTRUCTION_ADDRESS: {
		Mix mix = mix_reads(step);
		write_operand(step, result,
			      value_narrowed(address_of(step, &instruction->load), result.size));
		write_results(step, &mix, 1);
		return false;
	}
	case INSTRUCTION_PAGE:
		write_operand(step, result,
			      (Value){BASE_PAGE | VALUE_SIDED, (uint64_t)instruction->immediate});
		return false;
	case INSTRUCTION_INSERT:
		run_insert(step, event);
		return false;
	case INSTRUCTION_LOAD:
		run_loads(step);
		return false;
	case INSTRUCTION_STORE:
		return run_stores(step, event);
	case INSTRUCTION_NOTHING:
		if (instruction->store.size)
			run_scratching(step);
		return false;
	default:
		return run_computation(step, event);
	}
}

static bool run_with_update(const Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	if (instruction->update.reg == NO_REGISTER)
		return run_data(step, event);
	Value updated =
		sum(step, step->registers[instruction->update.from], instruction->update.step);
	bool is_event = run_data(step, event);
	if (instruction->kind != INSTRUCTION_LOAD ||
	    instruction->writes[0].reg != instruction->update.reg)
		write_operand(step, (Operand){instruction->update.reg, WHOLE}, updated);
	return is_event;
}

/* `inside` is the point, or the byte before it when the point may be at a function's end. */
static void locate(Step *step, uint64_t inside)
{
	if (inside - step->routine.address < step->routine.size)
		return;
	const Image *image = walk_image(step->walk, step->side);
	const Span *span = (const Span *)image_routine_at(image, inside);
	if (!span)
		span = (const Span *)image_region_at(image, inside);
	step->routine = span ? *span : (Span){inside, 1};
}

static Event event_of_leaving(const Walk *walk, Point point, Event jump)
{
	const Inlining *inlining = walk_inlining(walk, point.inlining);
	jump.kind = point.inlining ? EVENT_CALL : EVENT_JUMP;
	jump.next = (Point){inlining->return_address, .inlining = inlining->parent};
	jump.returns = inlining->depth;
	return jump;
}

static void aim(const Step *step, uint64_t target, Event *event)
{
	event->destination = address_past_stubs(step->walk, step->side, target);
	event->place = address_value(step->walk, step->side, event->destination, NULL);
}

/* To BOLT, a jump over the no-ops that another function starts with is a jump to that function. */
static uint64_t before_no_ops(const Step *step, uint64_t target)
{
	enum { MOST_BYTES = 16 };
	if (step->side != SIDE_INPUT || target - step->routine.address < step->routine.size)
		return target;
	const Routine *routine = image_routine_at(walk_image(step->walk, SIDE_INPUT), target);
	if (!routine || routine->is_fragment || target - routine->address > MOST_BYTES ||
	    pairing_entry(step->walk->pairing, SIDE_INPUT, target))
		return target;
	uint64_t at = routine->address;
	while (at < target) {
		const Instruction *skipped = code_reader_at(step->walk->readers[SIDE_INPUT], at);
		if (!skipped || skipped->kind != INSTRUCTION_NOTHING || skipped->is_landing)
			return target;
		at = instruction_end(skipped);
	}
	return at == target ? routine->address : target;
}

static void jump_to(Step *step, uint64_t target)
{
	step->walk->last_jump[step->side] = step->instruction->address;
	step->walk->has_looped |= target <= step->instruction->address;
	step->point = (Point){target, step->point.inlining, .has_jumped = true};
}

/* Veneers and BOLT's stubs go through a scratch register. Returns 0 for any other jump. */
static uint64_t stub_target(const Step *step, Value target)
{
	uint8_t reg = step->instruction->reads[0].reg;
	if (reg >= REGISTER_LIMIT || step->walk->roles[reg] != ROLE_SCRATCH ||
	    step->walk->machine->link_register == NO_REGISTER)
		return 0;
	const Entry *entry =
		target.base ? NULL : pairing_entry(step->walk->pairing, SIDE_OUTPUT, target.offset);
	if (entry)
		return entry->addresses[step->side];
	return !target.base || value_is_exactly(target, BASE_LABEL) ? target.offset : 0;
}

static bool run_jump(Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	Value target = instruction->read_count ? read_operand(step, instruction->reads[0])
					       : value_constant(0);
	uint64_t known = instruction->read_count ? stub_target(step, target) : instruction->target;
	if (known || !instruction->read_count) {
		jump_to(step, before_no_ops(step, known));
		return false;
	}
	event->place = target;
	event->key = instruction->operation;
	*event = event_of_leaving(step->walk, step->point, *event);
	return true;
}

static bool run_control(Step *step, Event *event)
{
	const Instruction *instruction = step->instruction;
	const Inlining *inlining = walk_inlining(step->walk, step->point.inlining);
	event->key = instruction->operation;
	switch (instruction->kind) {
	case INSTRUCTION_JUMP:
		return run_jump(step, event);
	case INSTRUCTION_BRANCH: {
		Mix mix = mix_reads(step);
		write_results(step, &mix, 0);
		event->kind = EVENT_BRANCH;
		event->key = mix.name;
		return true;
	}
	case INSTRUCTION_CALL:
		event->kind = EVENT_CALL;
		event->returns = inlining->depth + 1;
		if (instruction->read_count)
			event->place = read_operand(step, instruction->reads[0]);
		else
			aim(step, instruction->target, event);
		return true;
	case INSTRUCTION_RETURN:
		event->kind = EVENT_RETURN;
		if (!step->point.inlining)
			return true;
		step->point = (Point){inlining->return_address, .inlining = inlining->parent};
		locate(step, step->point.address - 1);
		return false;
	default:
		event->kind = EVENT_TRAP;
		return true;
	}
}

static void note_visit(const Step *step)
{
	const Routine *own = step->walk->function->routines[SIDE_INPUT];
	if (step->side == SIDE_INPUT && step->point.address - own->address < own->size)
		step->walk->visited[step->point.address - own->address] = true;
	step->walk->work_left--;
}

static Point point_after(Point point, const Instruction *instruction)
{
	bool follows_call = point.follows_call || instruction->kind == INSTRUCTION_CALL;
	bool has_run_on = point.has_run_on || instruction->kind != INSTRUCTION_NOTHING;
	return (Point){instruction_end(instruction), point.inlining, .follows_call = follows_call,
		       .has_run_on = has_run_on && !follows_call};
}

Event execute_until_event(Walk *walk, State *state, Side side, Point point)
{
	const Routine *own = walk->function->routines[side];
	Step step = {walk, state, side, state->registers[side], point, {own->address, own->size},
		     NULL};
	locate(&step, point.address - !(point.has_jumped || point.is_entry));

	for (unsigned jumps = 0; jumps < MOST_JUMPS && walk->work_left > 0;) {
		if (step.point.has_jumped && side == SIDE_INPUT &&
		    leaving_is_unreachable(walk, walk->last_jump[side], step.point.address))
			return (Event){EVENT_END, .address = walk->last_jump[side]};
		if (step.point.has_jumped)
			step.point.address = leaving_target(walk, side, step.point.address);
		uint64_t address = step.point.address;
		Event event = {.address = address};
		if (step.point.has_jumped) {
			bool is_loop = step.instruction && step.point.inlining &&
				       address == step.routine.address;
			if (!is_loop && leaving_is_tail_call(walk, side, step.point)) {
				event.address = walk->last_jump[side];
				aim(&step, address, &event);
				return event_of_leaving(walk, step.point, event);
			}
			locate(&step, address);
			step.point.has_jumped = false;
			jumps++;
		}
		if (address - step.routine.address >= step.routine.size) {
			uint64_t next = leaving_by_falling(walk, state, side, step.point);
			event.address = step.instruction ? step.instruction->address : address - 1;
			if (!next)
				return (Event){EVENT_END, .address = event.address};
			walk->last_jump[side] = event.address;
			step.point = (Point){next, step.point.inlining, .has_jumped = true};
			continue;
		}
		event.instruction = step.instruction = code_reader_at(walk->readers[side], address);
		if (!step.instruction)
			return (Event){EVENT_UNDECODED, .address = address};

		note_visit(&step);
		step.point = point_after(step.point, step.instruction);
		event.next = step.point;
		if (step.instruction->kind < INSTRUCTION_BRANCH ? run_with_update(&step, &event)
								: run_control(&step, &event))
			return event;
	}
	return (Event){EVENT_SPIN, .address = step.point.address};
}
