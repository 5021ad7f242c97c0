/* Where the loader fills in the types of an exception table, its relocations must follow the table.
 */
#include "analysis/elf/loaded.h"
#include "analysis/unwind/lsda.h"
#include "analysis/verify/pointers.h"

static bool read_types(const Image *image, const FrameTables *frames, uint64_t code, Span *types)
{
	FrameEntry entry;
	Lsda table;
	LsdaExtent extent;
	if (!frame_tables_find(frames, FRAMES_AT_RUN_TIME, code, &entry) || !entry.lsda ||
	    !lsda_read(image, &entry, &table) || pointer_size(table.type_encoding) != WHOLE ||
	    !lsda_measure(image, &table, &extent))
		return false;
	*types = (Span){table.types_end - extent.type_count * WHOLE, extent.type_count * WHOLE};
	return types->size;
}

static bool has_relocations(const Image *image, Span span)
{
	for (uint64_t at = 0; at < span.size; at += WHOLE)
		if (image_dynamic_relocation(image, span.address + at))
			return true;
	return false;
}

static bool loader_can_write(const Image *image, uint64_t address)
{
	g_autoptr(GArray) tags = elf_loaded_dynamic(image->file);
	const GElf_Phdr *segment = elf_segment_at(image->file, address);
	return segment && ((segment->p_flags & PF_W) || elf_dynamic_entry(tags, DT_TEXTREL) ||
			   (elf_dynamic_value(tags, DT_FLAGS) & DF_TEXTREL));
}

static bool relocates_any_table(const Image *image)
{
	const ElfSection *tables = elf_section_named(image->file, ".gcc_except_table");
	for (guint i = 0; tables && i < image->dynamic_relocations->len; i++)
		if (g_array_index(image->dynamic_relocations, DynamicRelocation, i).place -
			    tables->header.sh_addr <
		    tables->header.sh_size)
			return true;
	return false;
}

void pointers_follow_type_tables(PointerCheck *check)
{
	if (!relocates_any_table(check->input))
		return;
	g_autoptr(FrameTables) before = frame_tables_new(check->input);
	g_autoptr(FrameTables) after = frame_tables_new(check->output);
	for (guint i = 0; i < check->pairing->functions->len; i++) {
		const FunctionPair *function = pairing_function(check->pairing, i);
		Span old, new;
		if (!function->is_rewritten ||
		    !read_types(check->input, before, function->routines[SIDE_INPUT]->address,
				&old) ||
		    !read_types(check->output, after, function->routines[SIDE_OUTPUT]->address,
				&new) ||
		    !has_relocations(check->input, old) || old.size != new.size ||
		    !loader_can_write(check->output, new.address))
			continue;
		g_array_append_vals(check->moves->objects,
				    &(MovedObject){old.address, old.size, new.address}, 1);
		check->notes[i].has_moved_types = true;
	}
	g_array_sort(check->moves->objects, compare_leading_addresses);
}

void pointers_check_type_tables(PointerCheck *check)
{
	for (guint i = 0; i < check->entered->len; i++)
		if (pointers_notes(check, check->entered->pdata[i])->has_moved_types)
			comparison_report_at(check->comparison,
					     (Spot){DEFECT_EXCEPTIONS, LEVEL_ERROR,
						    .function = check->entered->pdata[i]},
					     "its old copy can run too, and the loader fills in "
					     "the types of only one");
}
