/* jansson doing nothing but parse a file. It leaves the tree to the system, which is fastest. */
#include <jansson.h>

#include "base/file.h"

int main(int argc, char **argv)
{
	struct error error = {0};
	struct str bytes;

	return argc != 2 || !file_map(argv[1], &bytes, &error) ||
	       !json_loadb(bytes.data, bytes.size, 0, NULL);
}
