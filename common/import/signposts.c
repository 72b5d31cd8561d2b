#include "import/signposts.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/number.h"

/* From PID to RUN_NS, these are also the places of an interval's fields. */
enum role { TIME, TYPE, PID, PROCESS, NAME, RUN_NS, ID, SUBSYSTEM, CATEGORY, SCOPE, TID, ROLES };

static const char *const role_columns[ROLES] = {
	"time",	      "event-type", "pid",	"process", "name", "run_ns",
	"identifier", "subsystem",  "category", "scope",   "tid",
};

#define ENDED UINT64_MAX

enum { MOST_ENDED = 65536 };

struct signposts {
	const struct columns *columns;
	size_t at[ROLES];
	struct map begun; /* signpost -> its time + 1, or ENDED */
	uint64_t open;
	uint64_t orphans;
	struct str fields[RUN_NS + 1];
	char numbers[2][NUMBER_ROOM];
};

static bool are_events(const struct columns *columns)
{
	return columns_find(columns, str_of(role_columns[TYPE])) != NO_COLUMN;
}

const char *signposts_hint(const struct columns *columns)
{
	return are_events(columns) && columns_find(columns, str_of(role_columns[ID])) != NO_COLUMN
		       ? "; " SIGNPOST_INTERVALS_HINT
		       : "";
}

struct signposts *signposts_new(const struct columns *columns)
{
	return are_events(columns) ? NEW(struct signposts) : NULL;
}

void signposts_free(struct signposts *signposts)
{
	if (signposts)
		map_free(&signposts->begun);
	free(signposts);
}

static const struct columns *signposts_columns(void)
{
	static const struct columns *columns;

	if (!columns)
		columns = columns_keep(STR("start\tduration\tpid\tprocess\tname\trun_ns"), STR(""));
	return columns;
}

/* Only within its scope is an identifier unique. */
static uint64_t key_of(const struct str *fields)
{
	static const enum role identity[] = {NAME, ID, SUBSYSTEM, CATEGORY};
	struct str owner = str_is(fields[SCOPE], "Thread")   ? fields[TID]
			   : str_is(fields[SCOPE], "System") ? STR("")
							     : fields[PID];
	uint64_t key = hash_bytes(owner.data, owner.size);

	for (size_t i = 0; i < COUNT_OF(identity); i++)
		key = hash_mix(key, hash_bytes(fields[identity[i]].data, fields[identity[i]].size));
	return key;
}

static void forget_ended(struct signposts *signposts)
{
	struct map old = signposts->begun;

	signposts->begun = (struct map){0};
	for (size_t i = 0; i <= old.mask; i++)
		if (old.slots[i].value && old.slots[i].value != ENDED)
			map_put(&signposts->begun, old.slots[i].key, old.slots[i].value);
	map_free(&old);
}

/* Whether the event ends an interval, and if so when that began. */
static bool match(struct signposts *signposts, const struct str *fields, uint64_t time,
		  uint64_t *start)
{
	bool ends = str_is(fields[TYPE], "End");
	uint64_t key = key_of(fields);
	uint64_t begun = map_get(&signposts->begun, key);
	bool was_open = begun && begun != ENDED;
	bool paired = ends && was_open && begun - 1 <= time;

	signposts->open = signposts->open - was_open + !ends;
	signposts->orphans += paired ? 0 : (uint64_t)was_open + ends;
	map_put(&signposts->begun, key, ends ? ENDED : time + 1);
	if (signposts->begun.count > 2 * signposts->open + MOST_ENDED)
		forget_ended(signposts);
	*start = begun - 1;
	return paired;
}

static struct str spell(char *room, uint64_t number)
{
	return str_between(room, put_u64(room, number));
}

bool signposts_pair(struct signposts *signposts, const struct row *event, struct row *interval)
{
	struct str fields[ROLES];
	uint64_t time;
	uint64_t start;

	for (size_t i = 0; i < ROLES; i++) {
		if (event->columns != signposts->columns)
			signposts->at[i] = columns_find(event->columns, str_of(role_columns[i]));
		fields[i] = row_field(event, signposts->at[i]);
	}
	signposts->columns = event->columns;
	memcpy(signposts->fields, fields, sizeof(signposts->fields));
	signposts->fields[1] = STR("");
	*interval = (struct row){signposts_columns(), signposts->fields, STR(""), event->number};
	if ((!str_is(fields[TYPE], "Begin") && !str_is(fields[TYPE], "End")) ||
	    !parse_u64(fields[TIME], &time) || time >= ENDED - 1)
		return true;
	if (!match(signposts, fields, time, &start))
		return false;
	signposts->fields[0] = spell(signposts->numbers[0], start);
	signposts->fields[1] = spell(signposts->numbers[1], time - start);
	return true;
}

uint64_t signposts_unpaired(const struct signposts *signposts)
{
	return signposts->open + signposts->orphans;
}
