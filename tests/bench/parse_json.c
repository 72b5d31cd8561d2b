/* jansson doing nothing but parse a file. It leaves the tree to the system, which is fastest. */
#include <jansson.h>

#include "base/file.h"

static json_t *volatile tree; /* so that a leak checker finds it in use */

int main(int argc, char **argv)
{
	struct error error = {0};
	struct str bytes;

	if (argc == 2 && file_map(argv[1], &bytes, &error))
		tree = json_loadb(bytes.data, bytes.size, 0, NULL);
	return !tree;
}
