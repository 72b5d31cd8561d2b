#include "xml/elements.h"

#include <inttypes.h>

#include "base/number.h"
#include "table/escape.h"
#include "xml/roles.h"

/* The kernel records at most 256 frames, and inlining multiplies that a few times. */
enum { MOST_CHILDREN = 4 * 1024 * 1024 };
/* Parts can be refs, so a value could double with every row. */
enum { LONGEST_JOINED = 1024 * 1024 };

/* An element that has just ended. */
struct finished {
	struct elements *elements;
	const struct xml_tag *tag;
	size_t first_child;
	struct str fmt;
	struct str text;
};

void elements_init(struct elements *elements, const struct xml_tag *tags)
{
	*elements = (struct elements){.tags = tags};
	values_init(&elements->values);
	elements->backtraces = backtraces_new(&elements->values);
}

void elements_free(struct elements *elements)
{
	backtraces_free(elements->backtraces);
	values_free(&elements->values);
	free(elements->open.items);
	free(elements->children);

	buf_free(&elements->fmts);
	buf_free(&elements->scratch);
	free(elements->addresses.items);
}

static NOINLINE bool grow_children(struct elements *elements, struct error *error)
{
	GROW(elements->children, elements->capacity, elements->count + 64);
	return elements->count < MOST_CHILDREN ||
	       fail(error, "a row has over %d elements", MOST_CHILDREN);
}

/* For one more child. */
static inline bool make_room(struct elements *elements, struct error *error)
{
	return LIKELY(elements->count < elements->capacity) || grow_children(elements, error);
}

static inline void add_child(struct elements *elements, uint32_t tag, uint64_t id, xml_value value)
{
	value = value_with_tag(value, tag);
	if (LIKELY(id != NO_ID))
		values_set(&elements->values, id, value);
	elements->children[elements->count++] = value;
}

static NOINLINE const uint64_t *refuse_ref(const struct elements *elements, uint64_t ref,
					   xml_value value, struct error *error)
{
	fail(error,
	     "<%s ref=\"%" PRIu64
	     "\"> refers to %s; the export was edited or is damaged, so export it again",
	     elements->tags[event_tag(ref)].name.data, event_operand(ref),
	     value ? "an element of another kind" : "an id that was never defined");
	return NULL;
}

/* As many as come in a row and fit. */
static inline const uint64_t *take_refs(struct elements *elements, const uint64_t *at,
					struct error *error)
{
	const xml_value *earliest = elements->values.earliest;
	xml_value *to = elements->children + elements->count;
	const xml_value *end = elements->children + elements->capacity;

	if (elements->open.count && event_operand(*at) < EARLIEST_IDS &&
	    value_kind(earliest[event_operand(*at)]) == VALUE_FRAME)
		backtrace_expect_leaf(elements->backtraces, earliest[event_operand(*at)]);
	for (uint64_t ref; event_kind(ref = *at) == EVENT_REF && to < end; at++) {
		uint64_t id = event_operand(ref);
		xml_value value = LIKELY(id < EARLIEST_IDS) ? earliest[id]
							    : values_get(&elements->values, id);

		/* The word that far ahead is most likely another ref. */
		__builtin_prefetch(&earliest[event_operand(at[EVENT_SLACK]) % EARLIEST_IDS]);
		if (UNLIKELY(!value || value_tag(value) != event_tag(ref)))
			return refuse_ref(elements, ref, value, error);
		*to++ = value;
	}
	elements->count = (size_t)(to - elements->children);
	return at;
}

static xml_value child_with(const struct finished *element, enum xml_role role)
{
	for (size_t i = element->first_child; i < element->elements->count; i++)
		if (elements_tag(element->elements, i)->role == (int)role)
			return element->elements->children[i];
	return value_make(VALUE_NONE, 0);
}

static bool child_number(const struct finished *element, enum xml_role role, uint64_t *number)
{
	return value_number(&element->elements->values, child_with(element, role), number);
}

/* "name (pid)" */
static xml_value finish_process(const struct finished *element)
{
	struct str name = element->fmt.size ? element->fmt : element->text;
	const char *bracket = str_ends(name, ")") ? str_find_last(name, STR(" (")) : NULL;
	char digits[NUMBER_ROOM];
	uint64_t pid = 0;
	bool named_pid =
		bracket && parse_u64(str_between(bracket + 2, name.data + name.size - 1), &pid);
	bool has_pid = child_number(element, ROLE_PID, &pid) || named_pid;

	return value_of_actor(
		&element->elements->values, VALUE_PROCESS,
		(struct actor){
			.pid = str_between(digits, has_pid ? put_u64(digits, pid) : digits),
			.process = escape_keep(named_pid ? str_between(name.data, bracket) : name),
		});
}

/* "NAME 0xTID (process, pid: N)", with the tid perhaps in brackets. Any part may hold brackets. */
static struct str thread_name(struct str fmt, uint64_t tid, struct actor actor, struct buf *scratch)
{
	scratch->size = 0;
	buf_add(scratch, STR(" ("));
	unescape_add(scratch, actor.process);
	buf_printf(scratch, ", pid: %.*s)", STR_ARG(actor.pid));
	if (str_ends(fmt, buf_cstr(scratch)))
		fmt.size -= scratch->size;
	scratch->size = 0;
	buf_add_hex(scratch, tid);

	const char *at = str_find_last(fmt, buf_str(scratch));

	if (!at && str_find(fmt, STR(", pid: ")))
		at = str_find_last(fmt, STR(" ("));
	if (!at)
		return fmt;
	return str_trim(str_between(fmt.data, at > fmt.data && at[-1] == '(' ? at - 1 : at));
}

static xml_value finish_thread(const struct finished *element)
{
	struct elements *elements = element->elements;
	xml_value process = child_with(element, ROLE_PROCESS);
	struct actor actor = {0};
	char digits[NUMBER_ROOM];
	uint64_t tid = 0;

	if (value_kind(process) == VALUE_PROCESS)
		actor = *elements->values.actors.items[value_payload(process)];
	if (child_number(element, ROLE_TID, &tid))
		actor.tid = str_between(digits, put_u64(digits, tid));
	actor.thread = escape_keep(thread_name(element->fmt.size ? element->fmt : element->text,
					       tid, actor, &elements->scratch));
	return value_of_actor(&elements->values, VALUE_THREAD, actor);
}

static xml_value finish_core(const struct finished *element)
{
	static const struct {
		const char *label;
		char cluster;
	} clusters[] = {{"(P Core)", 'P'},
			{"(Performance)", 'P'},
			{"(E Core)", 'E'},
			{"(Efficiency)", 'E'},
			{"(S Core)", 'S'}};
	uint64_t number;
	uint8_t cluster = 0;

	if (!parse_u64(str_trim(element->text), &number) || number > UINT32_MAX)
		return value_of_text(&element->elements->values, element->text);
	for (size_t i = 0; i < COUNT_OF(clusters); i++)
		if (str_ends(element->fmt, clusters[i].label))
			cluster = (uint8_t)clusters[i].cluster;
	return value_make(VALUE_CORE, number << 8 | cluster);
}

/* For the two dialects that are lists of addresses. */
static xml_value finish_addresses(const struct finished *element, struct error *error)
{
	struct elements *elements = element->elements;
	size_t first_count = 0;
	uint64_t pc = 0;
	uint64_t link = 0;

	elements->addresses.count = 0;
	for (size_t i = element->first_child; i < elements->count; i++) {
		if (elements_tag(elements, i)->role != ROLE_ADDRESSES)
			continue;
		if (!first_count)
			first_count = elements->addresses.count;
		if (!addresses_add(&elements->addresses, &elements->values, elements->children[i]))
			fail(error, "<text-addresses> holds something other than numbers");
	}
	if (element->tag->role != ROLE_KPERF_BACKTRACE)
		return backtrace_of_fragments(elements->backtraces, &elements->addresses,
					      first_count, element->fmt);
	child_number(element, ROLE_ADDRESS, &pc);
	child_number(element, ROLE_REGISTER, &link);
	return backtrace_of_registers(elements->backtraces, pc, link, &elements->addresses);
}

static xml_value finish_backtrace(const struct finished *element, struct error *error)
{
	struct elements *elements = element->elements;
	xml_value *children = elements->children;
	size_t end = element->first_child;

	for (size_t i = end, count = elements->count; i < count; i++)
		if (LIKELY(value_kind(children[i]) == VALUE_FRAME))
			children[end++] = children[i];
		else if (value_kind(children[i]) == VALUE_STACK)
			return children[i];
	if (end == element->first_child)
		return finish_addresses(element, error);
	return backtrace_of_frames(elements->backtraces, children + element->first_child,
				   end - element->first_child,
				   element->tag->role == ROLE_TAGGED_BACKTRACE);
}

/* A plain value is its text. A compound one has only `fmt`, or failing that its parts. */
static xml_value finish_other(const struct finished *element, struct error *error)
{
	struct elements *elements = element->elements;
	struct str text = element->text;

	/* Some formatters put even the text on a line of its own. */
	if (UNLIKELY(text.size && text.data[0] == '\n') && !str_eq(text, element->fmt) &&
	    is_space(text.data[text.size - 1]))
		text = str_trim(text);
	if (LIKELY(text.size) || element->fmt.size)
		return value_of_text(&elements->values, text.size ? text : element->fmt);
	elements->scratch.size = 0;
	for (size_t i = element->first_child; i < elements->count; i++) {
		buf_add_item(&elements->scratch, " ", STR(""));
		value_add_raw(&elements->scratch, &elements->values, elements->children[i]);
		if (elements->scratch.size > LONGEST_JOINED) {
			fail(error, "the parts of <%s> come to over 1 MiB",
			     element->tag->name.data);
			return value_make(VALUE_NONE, 0);
		}
	}
	return value_of_text(&elements->values, str_trim(buf_str(&elements->scratch)));
}

static bool open_element(struct elements *elements, const struct xml_element *element,
			 struct error *error)
{
	GROW(elements->open.items, elements->open.capacity, elements->open.count + 1);

	struct open_element *open = &elements->open.items[elements->open.count++];
	uint64_t line = 0;

	open->tag = element->tag;
	open->id = element->id;
	open->first_child = elements->count;
	open->fmt_start = elements->fmts.size;
	buf_add(&elements->fmts, element->fmt);
	switch (element->tag->role) {
	case ROLE_FRAME:
		if (!frame_tag_read(elements->backtraces, element, &open->frame, error))
			return false;
		if (elements->open.count > 1) {
			open->frame.is_leaf = open[-1].first_child == elements->count;
			open->frame.in_tagged = open[-1].tag->role == ROLE_TAGGED_BACKTRACE;
		}
		break;
	case ROLE_BINARY:
		open->binary = backtrace_binary(elements->backtraces, element);
		break;
	case ROLE_SOURCE:
		parse_u64(xml_attribute(element, "line"), &line);
		open->line = (uint32_t)line;
		break;
	default:
		break;
	}
	return true;
}

static xml_value finish(const struct finished *element, const struct open_element *open,
			struct error *error)
{
	struct elements *elements = element->elements;
	const xml_value *children = elements->children + element->first_child;
	size_t count = elements->count - element->first_child;

	switch (element->tag->role) {
	case ROLE_SENTINEL:
		return value_make(VALUE_NONE, 0);
	case ROLE_PROCESS:
		return finish_process(element);
	case ROLE_THREAD:
		return finish_thread(element);
	case ROLE_CORE:
		return finish_core(element);
	case ROLE_BACKTRACE:
	case ROLE_TAGGED_BACKTRACE:
		return finish_backtrace(element, error);
	case ROLE_KPERF_BACKTRACE:
		return finish_addresses(element, error);
	case ROLE_FRAME:
		return backtrace_frame(elements->backtraces, &open->frame, children, count, error);
	case ROLE_BINARY:
		return open->binary;
	case ROLE_SOURCE:
		return backtrace_source(elements->backtraces, open->line, count ? children[0] : 0);
	default:
		return finish_other(element, error);
	}
}

static bool close_element(struct elements *elements, struct str text, struct error *error)
{
	const struct open_element *open = &elements->open.items[--elements->open.count];
	struct finished element = {elements, open->tag, open->first_child,
				   buf_since(&elements->fmts, open->fmt_start), text};
	xml_value value = finish(&element, open, error);

	elements->count = open->first_child;
	elements->fmts.size = open->fmt_start;
	add_child(elements, open->tag->number, open->id, value);
	return !error->message;
}

const uint64_t *elements_take(struct elements *elements, const uint64_t *at, struct error *error)
{
	struct xml_element element;
	struct str text;

	while (at && make_room(elements, error)) {
		enum event_kind kind = event_kind(*at);

		if (kind == EVENT_REF) {
			at = take_refs(elements, at, error);
		} else if (kind == EVENT_NUMBER) {
			add_child(elements, event_tag(*at), event_operand(*at) - 1,
				  value_of_number(&elements->values, at[1]));
			at += 2;
		} else if (kind == EVENT_OPEN || kind == EVENT_OPEN_WITH_ATTRIBUTES) {
			at = take_open(at, elements->tags, &element);
			if (!open_element(elements, &element, error))
				break;
		} else if (kind == EVENT_CLOSE && elements->open.count) {
			at = take_close(at, &text);
			if (!close_element(elements, text, error))
				break;
		} else {
			return at;
		}
	}
	return NULL;
}
