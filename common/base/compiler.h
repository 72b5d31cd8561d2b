/* The few compiler extensions in use. GCC and Clang have them all. */
#ifndef XT_BASE_COMPILER_H
#define XT_BASE_COMPILER_H

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* What a macro stands for, as a literal. */
#define TEXT_OF(macro) QUOTED(macro)
#define QUOTED(words) #words

#endif
