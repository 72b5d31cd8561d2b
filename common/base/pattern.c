#include "base/pattern.h"

bool pattern_compile(regex_t *pattern, const char *text, struct error *error)
{
	int code = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	char cause[128];

	if (!code)
		return true;
	regerror(code, pattern, cause, sizeof(cause));
	return fail(error,
		    "'%s': %s; it is an extended regular expression, so put \\ before ( [ + and *",
		    text, cause);
}
