#include "sample/origin.h"

/* Apple's images, then those of Linux. A final '*' matches any ending. */
static const char system_images[] =
	"dyld kernel kernel.* mach_kernel com.apple.* libsystem_* libSystem.* libdyld.* libobjc* "
	"libdispatch.* libswift* libc++* libunwind.* libxpc.* libcache.* libcompiler_rt.* "
	"libcompression.* libcorecrypto.* libcommonCrypto.* libboringssl.* libnetwork.* "
	"libicucore.* "
	"libsqlite3.dylib libz.1.dylib libxml2.2.dylib libBLAS.* libLAPACK.* libBNNS.* libvDSP.* "
	"libvMisc.* libFontParser.* libRosetta* libclang_rt.* libMainThreadChecker.* "
	"AGX* AVF* Accelerate AppKit AppleJPEG AttributeGraph AudioToolbox* CFNetwork Combine "
	"CoreAudio* CoreAutoLayout CoreData CoreFoundation CoreGraphics CoreImage CoreML CoreMedia "
	"CoreServices* CoreText CoreUI CoreVideo Foundation FrontBoardServices GraphicsServices "
	"HIToolbox IOGPU IOKit IOSurface ImageIO JavaScriptCore LaunchServices Metal MetalKit "
	"MetalPerformanceShaders* Network QuartzCore RenderBox Security SkyLight SwiftData SwiftUI "
	"SwiftUICore UIFoundation UIKit UIKitCore UpdateCycle VideoToolbox WebCore WebKit vImage "
	"[kernel* [vdso] vmlinux* ld-* libc.so* libc-* libdl.so* libgcc_s.* libm.so* libm-* "
	"libpthread* librt.so* libstdc++* libz.so*";

static const char library_functions[] =
	"std::* core::* alloc::* hashbrown::* <std::* <core::* <alloc::* <hashbrown::* "
	"__rust_* __rdl_* __gnu_cxx::*";

static bool is_among(struct str name, struct str patterns)
{
	while (patterns.size) {
		struct str pattern = str_cut(&patterns, ' ');
		struct str start = name;

		if (pattern.data[pattern.size - 1] == '*' && name.size >= --pattern.size)
			start.size = pattern.size;
		if (str_eq(start, pattern))
			return true;
	}
	return false;
}

bool image_is_system(struct str image)
{
	return is_among(image, str_of(system_images));
}

bool function_is_library(struct str name)
{
	return is_among(name, str_of(library_functions));
}
