/* The rules that are built in. Both look at the leaf alone, which is what ran. */
#include "aggregate/category_rules.h"

#define HEAD                                                                          \
	"# CATEGORY: [nearest] FIELD ~ PATTERN [and ...]; the first match wins. See " \
	"xt-rules(5).\n"

/* clang-format off */
static const char native[] =
	"# Native code\n" HEAD
	"allocation: image ~ ^lib(system_malloc|jemalloc|mimalloc|tcmalloc)\n"
	"allocation: function ~ ^(__libc_|__GI___libc_|_int_|je_|mi_|tc_)?(malloc|calloc|realloc|c?free)($|[_@])\n"
	"allocation: function ~ ^(posix_memalign|aligned_alloc|sysmalloc|unlink_chunk|tcache_(get|put))\n"
	"allocation: function ~ ^(_?(tiny|small|medium|large|szone|nanov2|xzm)_(malloc|free|size)|free_(tiny|small))\n"
	"allocation: function ~ ^(operator (new|delete)|(__rustc::)?__r(ust|dl)_(alloc|dealloc|realloc))\n"
	"allocation: function ~ ^(alloc::(alloc|raw_vec)::|swift_(allocObject|slowAlloc|slowDealloc|dealloc))\n"
	"allocation: function ~ ^_?objc_(alloc|rootAlloc|destructInstance)|^(class_createInstance|object_dispose)\n"
	"copying: function ~ ^_*(platform_|GI_)?(mem(cpy|move|set)|bcopy|bzero|st[rp]n?cpy|strlcpy)($|[_$@])\n"
	"copying: function ~ ^core::(intrinsics|ptr)::copy(_nonoverlapping)?($|<)\n"
	"locking: function ~ ^_*(GI_+)?(pthread_(mutex|rwlock|cond|spin)|psynch_|ulock_|os_unfair_lock|lll_)\n"
	"locking: function ~ ^_*(OSSpinLock|objc_sync_|semaphore_(wait|timedwait|signal)|dispatch_sema|futex_)\n"
	"locking: function ~ ^(parking_lot(_core)?::|std::sys::.*(mutex|rwlock|condvar)::|std::(__1::)?(recursive_|shared_)?mutex::)\n"
	"reference counting: function ~ ^_?objc_(root)?([Rr]etain|[Rr]elease|[Aa]utorelease|storeStrong|loadWeak|storeWeak)\n"
	"reference counting: function ~ ^_?swift_(unknownObject|bridgeObject|nonatomic_|weak|unowned)?([Rr]etain|[Rr]elease|LoadStrong)\n"
	"reference counting: function ~ swift::RefCounts<|^_?CF(Retain|Release)$|^AutoreleasePoolPage::|::sidetable_re\n"
	"reference counting: function ~ ^<?alloc::(sync::Arc|rc::Rc)<.*::(clone|drop|drop_slow)$|__shared_(weak_)?count::|_Sp_counted_base\n"
	"Objective-C dispatch: function ~ ^_?objc_msg(Send|Lookup)|^(lookUpImpOrForward|cache_getImp|getMethodNoSuper)\n"
	"other: function ~ ^mach_(absolute|continuous|approximate)_time$\n"
	"system calls: image ~ ^(libsystem_kernel\\.|(mach_)?kernel($|\\.)|\\[kernel|\\[vdso]|vmlinux)\n"
	"system calls: origin = system and function ~ ^(syscall|(__libc_|__GI_+(libc_)?|__)?(p?read|p?write|open|close|poll|epoll_wait|recv|send)(64|v|msg|from|to)?)$\n"
	"dyld: image ~ ^(dyld|libdyld\\.dylib|ld-.*)$\n"
	"dyld: function ~ ^(dyld[34]?::|DYLD-STUB\\$\\$)\n"
	"own code: origin = own\n"
	"other: else\n";

static const char v8[] =
	"# V8: Node, Chrome and their WebAssembly\n" HEAD
	"gc: function = (garbage collector)\n"
	"profiler: image ~ ^node:(internal/)?inspector|v8-profiler\n"
	"profiler: origin = unknown and function ~ ^(dispatch|profile(End)?|(start|stop)Profiling)$\n"
	"boundary: function ~ ^(js-to-wasm|wasm-to-js|(Generic)?JSToWasm|WasmToJ[Ss])\n"
	"reflect: function ~ " REFLECT_FUNCTION "\n"
	"string: function ~ ^((pass|get)StringFrom|passStringTo)Wasm|^__wbindgen_string_|^Text(En|De)coder\n"
	"string: function ~ ^(UTF8(Array)?ToString|stringToUTF8(Array)?|lengthBytesUTF8)$\n"
	"string: function ~ ^<?((alloc::string|core::str|alloc::str)::|(String|str)(::| as )|std::(__2::)?basic_string)\n"
	"string: origin = unknown and function ~ ^(String[A-Z.]|(en|de)code(Into|UTF8|Utf8String)?$|(utf8|latin1|ascii|ucs2)(Write|Slice))\n"
	"string: image ~ ^node:(internal/encoding|string_decoder)\n"
	"wasm: image ~ " WASM_IMAGE "\n"
	"wasm: function ~ ^wasm-function\\[\n"
	"# The glue of wasm-bindgen\n"
	"boundary: function ~ (^|\\.)__wb(g|indgen)_|^((addHeap|take|drop)Object|passArray.*ToWasm.*)$\n"
	"runtime: origin = unknown\n"
	"runtime: image ~ ^(node:|internal:|native |bun:|ext:)\n"
	"js: else\n";

/* clang-format on */

const char *built_in_rules_text(enum built_in_rules set)
{
	return set == RULES_V8 ? v8 : native;
}
