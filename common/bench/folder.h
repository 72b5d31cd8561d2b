/*
 * The files of xt-bench. They are made in a draft folder, and moved to the folder of -o at the end.
 * A list of hashes there tells the next run which files it may remove. Any failure ends the
 * program.
 */
#ifndef XT_BENCH_FOLDER_H
#define XT_BENCH_FOLDER_H

#include <stddef.h>

#define BENCH_COMMENT "comment.md"
#define BENCH_FLAME "flame.svg"
#define BENCH_RESULT "result.ndjson"
#define BENCH_RUNS "runs"

struct bench_folder {
	const char *path; /* NULL if nothing is to be kept */
	char *draft;
	int real_output;
};

/* Refuses a folder in which the results would replace a file that is not xt-bench's as it wrote it.
 */
void bench_folder_open(struct bench_folder *folder, const char *path);
/* The path for a run directory, kept until the program ends. */
const char *bench_folder_run(const struct bench_folder *folder, const char *side, size_t number);

/* Between these two, `output` goes to the file of that name. */
void bench_folder_begin(struct bench_folder *folder, const char *name);
void bench_folder_end(struct bench_folder *folder);

/* Puts the draft's files in the place of the earlier results. */
void bench_folder_commit(const struct bench_folder *folder);
/* Removes the draft. */
void bench_folder_close(struct bench_folder *folder);

#endif
