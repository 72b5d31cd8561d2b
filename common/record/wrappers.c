#include "record/wrappers.h"

#include "base/child.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/mem.h"

/* Where execvp looks if there is no PATH. */
#define DEFAULT_PATH "/usr/bin:/bin"

static const struct wrapper {
	const char *name;
	const char *letters; /* of the options that take a value */
	const char *words;   /* the same for long options */
	unsigned operands;   /* between the options and the command */
	bool forks;	     /* it may stay, as the program's parent */
} wrappers[] = {
	{"arch", "de", "-arch"},
	{"caffeinate", "tw", "", .forks = true},
	{"chrt", "DPT", "--sched-deadline --sched-period --sched-runtime", 1},
	{"env", "aCPSu", "--argv0 --chdir --split-string --unset"},
	{"ionice", "cn", "--class --classdata"},
	{"nice", "n", "--adjustment"},
	{"nohup", "", ""},
	{"numactl", "CimNp", "--cpunodebind --interleave --membind --physcpubind --preferred"},
	{"setsid", "", "", .forks = true},
	{"stdbuf", "eio", "--error --input --output"},
	{"taskpolicy", "cdglt", ""},
	{"taskset", "", "", 1},
	{"time", "fo", "--format --output", .forks = true},
	{"timeout", "ks", "--kill-after --signal", 1, true},
};

struct unwrapping {
	struct words rest;
	const char *search; /* the PATH that a wrapper has set, or NULL */
	const char *folder; /* where `env -C` has gone, or NULL */
	bool is_unsure;	    /* the words may have been read otherwise than the wrappers read them */
};

static struct str take(struct unwrapping *walk)
{
	if (!walk->rest.count)
		return STR("");
	walk->rest.count--;
	return str_of(*walk->rest.items++);
}

/* A ./time of the user's own is no wrapper. */
static const struct wrapper *wrapper_named(const char *word)
{
	struct str path = {word, strlen(word)};
	struct str name = path_base(path), folder = str_between(path.data, name.data);

	for (size_t i = 0; i < COUNT_OF(wrappers); i++)
		if (str_is(name, wrappers[i].name) && (!folder.size || str_ends(folder, "/bin/")))
			return &wrappers[i];
	return NULL;
}

static const char *placed(const struct unwrapping *walk, const char *path)
{
	return walk->folder && *path != '/' ? lasting(format_new("%s/%s", walk->folder, path))
					    : path;
}

static void take_setting(struct unwrapping *walk, struct str setting)
{
	if (str_starts(setting, "PATH="))
		walk->search = setting.data + strlen("PATH=");
}

/* `env -S` takes several words as one. */
static void put_back_split(struct unwrapping *walk, struct str text)
{
	struct words words = {0};

	while ((text = str_trim(text)).size) {
		bool quoted = text.data[0] == '"' || text.data[0] == '\'';
		char end = (char)(quoted ? text.data[0] : ' ');

		text = str_skip(text, quoted);
		words_add(&words, lasting(str_dup(str_cut(&text, end))));
	}
	while (walk->rest.count)
		words_add(&words, take(walk).data);
	walk->rest = words;
	walk->is_unsure = true;
}

static void take_env_option(struct unwrapping *walk, struct str name, struct str value)
{
	if (str_has_word(STR("C --chdir"), name))
		walk->folder = placed(walk, value.data);
	else if (str_has_word(STR("S --split-string"), name))
		put_back_split(walk, value);
	else if (str_is(name, "P"))
		walk->search = value.data;
	else if (str_has_word(STR("i - --ignore-environment"), name) ||
		 (str_has_word(STR("u --unset"), name) && str_is(value, "PATH")))
		walk->search = DEFAULT_PATH;
}

static void take_option(struct unwrapping *walk, const struct wrapper *wrapper, bool is_env)
{
	struct str option = take(walk), value = option, name = str_cut(&value, '=');
	bool has_value = str_has_word(str_of(wrapper->words), name);

	/* The options of the others differ between systems and versions. */
	walk->is_unsure |= !str_has_word(STR("env nice timeout"), str_of(wrapper->name));
	if (has_value || str_starts(option, "--") || option.size == 1) {
		if (has_value && name.size == option.size)
			value = take(walk);
		if (is_env)
			take_env_option(walk, name, value.size ? value : STR(""));
		return;
	}
	/* Letters may share one "-", and the value may follow its letter. */
	for (size_t i = 1; i < option.size && !has_value; i++) {
		has_value = strchr(wrapper->letters, option.data[i]) != NULL;
		value = has_value && i + 1 == option.size ? take(walk) : str_skip(option, i + 1);
		if (is_env)
			take_env_option(walk, (struct str){option.data + i, 1}, value);
	}
}

static void take_wrapper(struct unwrapping *walk, const struct wrapper *wrapper)
{
	bool is_env = strcmp(wrapper->name, "env") == 0;

	take(walk);
	while (walk->rest.count && walk->rest.items[0][0] == '-')
		take_option(walk, wrapper, is_env);
	while (is_env && walk->rest.count && strchr(walk->rest.items[0], '='))
		take_setting(walk, take(walk));
	for (unsigned i = 0; i < wrapper->operands; i++)
		take(walk);
}

static const char *find(const struct unwrapping *walk, const char *name)
{
	const char *found = NULL;

	if (strchr(name, '/'))
		return lasting(child_find(placed(walk, name)));
	if (!walk->search)
		return lasting(child_find(name));
	for (struct str rest = str_of(walk->search); rest.size && !found;) {
		struct str folder = str_cut(&rest, ':');
		const char *path = lasting(
			format_new("%.*s/%s", STR_ARG(folder.size ? folder : STR(".")), name));

		found = lasting(child_find(placed(walk, path)));
	}
	return found;
}

struct wrapped_program wrappers_look_through(struct words command, struct words settings)
{
	struct wrapped_program program = {command.items[0]};
	struct unwrapping walk = {command};
	bool forked = false;

	for (size_t i = 0; i < settings.count; i++)
		take_setting(&walk, str_of(settings.items[i]));
	for (const struct wrapper *wrapper; (wrapper = wrapper_named(program.name));) {
		take_wrapper(&walk, wrapper);

		const char *path = walk.rest.count ? find(&walk, walk.rest.items[0]) : NULL;

		if (!path && walk.rest.count && !walk.is_unsure)
			program.missing = walk.rest.items[0];
		if (!path)
			break;
		forked |= wrapper->forks;
		program =
			(struct wrapped_program){walk.rest.items[0], path, program.execs + !forked};
	}
	return program;
}
