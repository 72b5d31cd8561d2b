/* The five dialects of backtrace, as stacks without the exporter's bias. */
#ifndef XT_XML_BACKTRACE_H
#define XT_XML_BACKTRACE_H

#include "xml/events.h"
#include "xml/value.h"

struct backtraces *backtraces_new(struct values *values);
void backtraces_free(struct backtraces *backtraces);

/* A frame as its start tag spells it. Its children complete it. */
struct frame_tag {
	uint64_t address;
	uint32_t name; /* 0 if it is only an address */
	bool has_address;
	bool flagged_inline;
	/* Where it stands. These are for the caller to set. */
	bool is_leaf;
	bool in_tagged;
};

bool frame_tag_read(struct backtraces *backtraces, const struct xml_element *element,
		    struct frame_tag *tag, struct error *error);
xml_value backtrace_binary(struct backtraces *backtraces, const struct xml_element *element);
xml_value backtrace_source(struct backtraces *backtraces, uint32_t line, xml_value path);
xml_value backtrace_frame(struct backtraces *backtraces, const struct frame_tag *tag,
			  const xml_value *children, size_t count, struct error *error);

/* Starts fetching what will be needed of this frame if it is a leaf. */
void backtrace_expect_leaf(const struct backtraces *backtraces, xml_value frame);

/* From one frame or more, leaf first. `tagged` is for those that sit directly in a
 * tagged-backtrace. */
xml_value backtrace_of_frames(struct backtraces *backtraces, const xml_value *frames, size_t count,
			      bool tagged);

/* Addresses as recorded, leaf first. */
struct addresses {
	uint64_t *items;
	size_t count;
	size_t capacity;
};

/* Adds those of a text-addresses element. False if it holds anything but numbers. */
bool addresses_add(struct addresses *addresses, struct values *values, xml_value list);

/* From the joined fragments of an export before 14.3, of which the first had `first_count`. */
xml_value backtrace_of_fragments(struct backtraces *backtraces, const struct addresses *addresses,
				 size_t first_count, struct str fmt);
/* From a kperf-bt. */
xml_value backtrace_of_registers(struct backtraces *backtraces, uint64_t pc, uint64_t link,
				 const struct addresses *callers);

#endif
