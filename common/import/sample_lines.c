#include "import/sample_lines.h"

#include "import/text_reader.h"

#define MAIN_THREAD "Main Thread"

/* System calls whose purpose is to wait. Each may also end in _nocancel. */
static const char waiting_image[] = "libsystem_kernel.dylib";
static const char *const waiting_calls[] = {
	"mach_msg_trap",
	"mach_msg2_trap",
	"mach_msg_overwrite_trap",
	"mach_wait_until",
	"semaphore_wait_trap",
	"semaphore_timedwait_trap",
	"semaphore_wait_signal_trap",
	"semaphore_timedwait_signal_trap",
	"__semwait_signal",
	"sem_wait",
	"__psynch_cvwait",
	"__psynch_mutexwait",
	"__psynch_rw_rdlock",
	"__psynch_rw_wrlock",
	"__ulock_wait",
	"__ulock_wait2",
	"__workq_kernreturn",
	"swtch_pri",
	"syscall_thread_switch",
	"kevent",
	"kevent64",
	"kevent_id",
	"kevent_qos",
	"select",
	"__select",
	"select$DARWIN_EXTSN",
	"__pselect",
	"poll",
	"__poll",
	"__wait4",
	"waitid",
	"__waitid",
	"__sigsuspend",
	"__sigwait",
	"read",
	"__read",
	"__accept",
	"__recvfrom",
	"__recvmsg",
};

bool sample_parse_node(struct str line, struct sample_node *node)
{
	const char *end = line.data + line.size;
	const char *at = line.data;

	/* Most of a deep line is tree drawing. The count starts at the first digit. */
	while (at < end) {
		uint64_t word = load_u64(at);
		uint64_t drawing = mark_equal(word | EACH_BYTE(1), '!') | mark_equal(word, '+') |
				   mark_equal(word, ':') | mark_equal(word, '|');

		if (drawing != EACH_BYTE(0x80)) {
			at += first_mark(drawing ^ EACH_BYTE(0x80));
			break;
		}
		at += 8;
	}
	if (at >= end)
		return false;
	node->column = (size_t)(at - line.data);
	node->label = str_between(at, end);
	if (!parse_u64(str_cut(&node->label, ' '), &node->count))
		return false;
	node->label = str_trim(node->label);
	return node->label.size;
}

bool sample_parse_thread(struct str label, struct str *tid, struct str *name)
{
	if (!str_starts(label, "Thread_"))
		return false;
	label = str_skip(label, strlen("Thread_"));
	*tid = (struct str){label.data, 0};
	while (tid->size < label.size && is_digit(label.data[tid->size]))
		tid->size++;
	label = str_skip(label, tid->size);

	const char *mark = str_find(label, STR("  DispatchQueue_"));
	struct str queue = mark ? str_between(mark, label.data + label.size) : STR("");
	struct str kind;

	label.size -= queue.size;
	*name = str_trim(str_starts(label, ":") ? str_skip(label, 1) : STR(""));
	str_cut(&queue, ':');
	queue = str_trim(queue);
	text_drop_group(&queue, &kind);
	if (!name->size)
		*name = str_is(queue, "com.apple.main-thread") ? STR(MAIN_THREAD) : queue;
	return true;
}

/* The number after `mark`, if the text starts with that. */
static inline struct str number_after(struct str text, const char *mark)
{
	struct str rest = str_starts(text, mark) ? str_skip(text, strlen(mark)) : STR("");
	struct str number = {rest.data, 0};

	while (number.size < rest.size && hex_digit(rest.data[number.size]) >= 0)
		number.size++;
	return number;
}

/* Removes the addresses and the source line from the end. */
static void take_addresses(struct str *label, struct sample_site *site)
{
	const char *open = str_find_last(*label, STR("  [0x"));

	if (!open)
		return;

	struct str source = str_between(open, label->data + label->size);
	struct str list = str_cut(&source, ']');

	if (!parse_hex(number_after(list, "  [0x"), &site->address))
		return;
	site->merged = str_find(list, STR(","));
	source = str_trim(source);
	if (text_drop_line_number(&source, &site->location.line) && site->location.line)
		site->location.file = source;
	*label = str_between(label->data, open);
}

void sample_parse_site(struct str label, struct sample_site *site)
{
	static const struct str in = STR_INIT("  (in ");
	uint64_t offset;

	*site = (struct sample_site){0};
	take_addresses(&label, site);

	const char *split = str_find_last(label, in);
	struct str rest = split ? str_between(split + in.size, label.data + label.size) : STR("");
	const char *close = str_find_last(rest, STR(")"));
	struct str name = split ? str_between(label.data, split) : label;

	if (close) {
		site->image = text_base_name(str_between(rest.data, close));
		rest = str_trim(str_between(close + 1, rest.data + rest.size));
	}
	if (str_is(site->image, "<unknown binary>") || str_is(site->image, "???"))
		site->image = STR("");
	if (!parse_hex(number_after(rest, "load address 0x"), &site->load) &&
	    parse_u64(number_after(rest, "+ "), &offset) && offset < site->address)
		site->start = site->address - offset;
	/* The linker gives that one name to every function that it merged. */
	if (!str_is(name, "???") && !(site->start && str_is(name, "<deduplicated_symbol>")))
		site->location.function = name;
}

bool sample_site_waits(const struct sample_site *site)
{
	struct str name = site->location.function;

	if (!str_is(site->image, waiting_image))
		return false;
	text_drop_suffix(&name, "_nocancel");
	for (size_t i = 0; i < COUNT_OF(waiting_calls); i++)
		if (str_is(name, waiting_calls[i]))
			return true;
	return false;
}

bool sample_parse_image(struct str line, struct sample_image *image)
{
	*image = (struct sample_image){0};
	line = str_trim(line);
	if (!str_starts(line, "0x") || !parse_hex(str_trim(str_cut(&line, '-')), &image->first))
		return false;
	line = str_trim(line);
	if (!parse_hex(str_cut(&line, ' '), &image->last))
		return false;
	for (str_cut(&line, '<'); line.size; str_cut(&line, '<'))
		if (uuid_parse(str_cut(&line, '>'), &image->uuid))
			break;
	return true;
}
