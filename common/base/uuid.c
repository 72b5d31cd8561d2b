#include "base/uuid.h"

#include "base/number.h"

bool uuid_parse(struct str text, struct uuid *uuid)
{
	struct uuid parsed = {{0}};
	size_t digits = 0;

	for (size_t i = 0; i < text.size; i++) {
		int digit = hex_digit(text.data[i]);

		if (text.data[i] == '-')
			continue;
		if (digit < 0 || digits == 32)
			return false;
		parsed.bytes[digits / 2] = (uint8_t)(parsed.bytes[digits / 2] << 4 | digit);
		digits++;
	}
	if (digits == 32)
		*uuid = parsed;
	return digits == 32;
}

struct uuid_text uuid_format(struct uuid uuid)
{
	struct uuid_text result = {{0}};
	char *to = result.text;

	for (size_t i = 0; i < sizeof(uuid.bytes); i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			*to++ = '-';
		*to++ = "0123456789ABCDEF"[uuid.bytes[i] >> 4];
		*to++ = "0123456789ABCDEF"[uuid.bytes[i] & 15];
	}
	return result;
}
