/* Demangles each line of standard input. */
#include <stdio.h>
#include <stdlib.h>

#include "base/program.h"
#include "binary/demangle.h"

int main(void)
{
	char *line = NULL;
	size_t capacity = 0;

	program_init("demangle");
	for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0;) {
		struct str name = {line, (size_t)size - (line[size - 1] == '\n')};

		buf_add(&output, demangle(name));
		buf_add_char(&output, '\n');
		output_step();
	}
	free(line);
	return finish(STATUS_OK);
}
