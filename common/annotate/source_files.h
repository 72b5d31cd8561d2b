/* The text of source files, by the paths that debug information has for them, in stream form. */
#ifndef XT_ANNOTATE_SOURCE_FILES_H
#define XT_ANNOTATE_SOURCE_FILES_H

#include "base/buf.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/options.h"

struct source_file {
	char *path; /* where it was found, or NULL */
	struct str bytes;
	LIST(struct str) lines;
	bool changed; /* since the binary was built */
};

/* Zero it and set the first two. */
struct source_files {
	struct words maps;  /* OLD=NEW */
	const char *binary; /* a relative path is also tried from its folder */
	struct intern names;
	LIST(struct source_file) files; /* by name */
};

bool source_maps_check(struct words maps, struct error *error);

/* 0 if the file is not found. */
size_t source_line_count(struct source_files *sources, struct str file);
/* Adds the line, where 1 is the first, as printable text. False if there is no such line. */
bool source_add_line(struct buf *to, struct source_files *sources, struct str file, size_t line);

/* Notes which of the files asked for were missing or newer than the binary, and frees them. */
void source_files_close(struct source_files *sources);

#endif
