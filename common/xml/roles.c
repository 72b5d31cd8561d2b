#include "xml/roles.h"

#include "base/compiler.h"
#include "table/source.h"

static const struct {
	const char *tag;
	enum role role;
} roles[] = {
	{"trace-query-result", ROLE_RESULT},

	{"schema", ROLE_SCHEMA},
	{"col", ROLE_COLUMN},
	{"mnemonic", ROLE_MNEMONIC},
	{"engineering-type", ROLE_COLUMN_TYPE},
	{"row", ROLE_ROW},
	{"sentinel", ROLE_SENTINEL},
	{"thread", ROLE_THREAD},
	{"tid", ROLE_TID},
	{"process", ROLE_PROCESS},
	{"pid", ROLE_PID},
	{"core", ROLE_CORE},
	{"tagged-backtrace", ROLE_TAGGED_BACKTRACE},
	{"kperf-bt", ROLE_KPERF_BACKTRACE},
	{"text-addresses", ROLE_ADDRESSES},
	{"text-address", ROLE_ADDRESS},
	{"register-content", ROLE_REGISTER},
	{"frame", ROLE_FRAME},
	{"binary", ROLE_BINARY},
	{"source", ROLE_SOURCE},
};

int role_of(struct str tag)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (str_is(tag, roles[i].tag))
			return (int)roles[i].role;
	return source_type_kind(tag) == CELL_STACK ? ROLE_BACKTRACE : ROLE_OTHER;
}
