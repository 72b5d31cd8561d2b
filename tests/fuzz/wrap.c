/* What the linker's --wrap puts in place of some functions, so that fuzzing finds more. For Linux.
 */
#include "fuzz.h"

#include <sys/mman.h>

enum { PAGE = 4096, LARGE = 128 * 1024 };

size_t fuzz_step;

static struct table {
	void *memory;
	size_t size;
	bool taken;
} tables[16];

/* NOLINTBEGIN(bugprone-reserved-identifier) */
bool __real_file_map(const char *path, struct str *bytes, struct error *error);
bool __wrap_file_map(const char *path, struct str *bytes, struct error *error);
void __real_file_unmap(struct str bytes);
void __wrap_file_unmap(struct str bytes);
bool __real_reader_peek(struct reader *reader, size_t size, struct error *error);
bool __wrap_reader_peek(struct reader *reader, size_t size, struct error *error);
bool __real_reader_more(struct reader *reader, struct error *error);
bool __wrap_reader_more(struct reader *reader, struct error *error);
void *__real_xcalloc(size_t count, size_t size);
void *__wrap_xcalloc(size_t count, size_t size);
void __real_free(void *memory);
void __wrap_free(void *memory);

/* Large tables are used again, as making them under ASan takes longer than a small input does. */
void *__wrap_xcalloc(size_t count, size_t size)
{
	size_t bytes = count * size;

	for (size_t i = 0; bytes >= LARGE && bytes % PAGE == 0 && i < COUNT_OF(tables); i++) {
		struct table *table = &tables[i];

		if (!table->memory)
			*table = (struct table){aligned_alloc(PAGE, bytes), bytes};
		if (table->size == bytes && !table->taken &&
		    madvise(table->memory, bytes, MADV_DONTNEED) == 0) {
			table->taken = true;
			return table->memory;
		}
	}
	return __real_xcalloc(count, size);
}

void __wrap_free(void *memory)
{
	for (size_t i = 0; (uintptr_t)memory % PAGE == 0 && i < COUNT_OF(tables); i++)
		if (tables[i].taken && tables[i].memory == memory) {
			tables[i].taken = false;
			return;
		}
	__real_free(memory);
}

bool __wrap_reader_peek(struct reader *reader, size_t size, struct error *error)
{
	size_t most = reader_bytes(reader).size + fuzz_step;

	return __real_reader_peek(reader, fuzz_step && most < size ? most : size, error);
}

bool __wrap_reader_more(struct reader *reader, struct error *error)
{
	size_t before = reader_bytes(reader).size;

	if (fuzz_step)
		__real_reader_peek(reader, before + fuzz_step, error);
	return reader_bytes(reader).size > before || __real_reader_more(reader, error);
}

/* ASan knows no bounds within a mapping. */
bool __wrap_file_map(const char *path, struct str *bytes, struct error *error)
{
	bool mapped = __real_file_map(path, bytes, error);
	struct str mapping = *bytes;

	if (mapping.size)
		bytes->data = memcpy(xmalloc(mapping.size), mapping.data, mapping.size);
	__real_file_unmap(mapping);
	return mapped;
}

void __wrap_file_unmap(struct str bytes)
{
	if (bytes.size)
		free((void *)bytes.data);
}
/* NOLINTEND(bugprone-reserved-identifier) */
