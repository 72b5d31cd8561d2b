#include "bundle/types.h"

#include "base/compiler.h"

static const struct value_type types[] = {
	/* Decoded from real stores. */
	{"Any", "any", AS_ANY},
	{"ApplicationPeriod", "app-period", AS_STRING},
	{"Backtrace", "backtrace", AS_BACKTRACE},
	{"Boolean", "boolean", AS_NUMBER, IN_YES_OR_NO},
	{"Capability", "", AS_STRING},
	{"CPUArchName", "", AS_STRING},
	{"CPUCore", "core", AS_CORE},
	{"CoreProfileCallstack", "kperf-bt", AS_KPERF_BACKTRACE},
	{"DiskSizeInBytes", "", AS_NUMBER, IN_BYTE_UNITS},
	{"Duration", "duration", AS_NUMBER, IN_TIME_UNITS},
	{"DurationOnCPU", "duration-on-core", AS_NUMBER, IN_TIME_UNITS},
	{"EventConcept", "event-concept", AS_STRING},
	{"EventCount", "event-count", AS_NUMBER},
	{"EventsPerSecond", "", AS_FIXED_POINT},
	{"FramesPerSecond", "", AS_FIXED_POINT},
	{"GPUChannelName", "gpu-channel-name", AS_STRING},
	{"GraphicsDriverCounter", "", AS_NUMBER},
	{"GraphicsDriverName", "", AS_STRING},
	{"GraphicsDriverStatistic", "", AS_STRING},
	{"KDebugArgument", "kdebug-arg", AS_BITS, IN_HEX},
	{"KDebugClass", "kdebug-class", AS_NUMBER},
	{"KDebugCode", "kdebug-code", AS_NUMBER},
	{"KDebugFunction", "kdebug-func", AS_NUMBER},
	{"KDebugStringID", "kdebug-string", AS_NUMBER},
	{"KDebugSubclass", "kdebug-subclass", AS_NUMBER},
	{"LayoutID", "layout-id", AS_NUMBER},
	{"LoadCommitment", "", AS_STRING},
	{"NarrativeEntry", "narrative", AS_PARTS},
	{"NarrativeText", "narrative-text", AS_STRING},
	{"NetworkSizeInBytes", "network-size-in-bytes", AS_NUMBER, IN_BYTE_UNITS},
	{"NetworkSizeInBytesPerSecond", "", AS_NUMBER},
	{"OSLogCategory", "category", AS_STRING},
	{"OSLogEvent", "event-type", AS_STRING},
	{"OSLogFormatString", "", AS_STRING},
	{"OSLogMetadata", "os-log-metadata", AS_PARTS},
	{"OSLogSubsystem", "subsystem", AS_STRING},
	{"OSSignpostIdentifier", "os-signpost-identifier", AS_NUMBER},
	{"Percentage", "", AS_FIXED_POINT},
	{"PercentageLoads", "", AS_FIXED_POINT},
	{"Process", "process", AS_PROCESS},
	{"ProcessGroupID", "", AS_NUMBER},
	{"ProcessID", "pid", AS_NUMBER},
	{"ProcessStatus", "", AS_STRING},
	{"ProcessUID", "", AS_NUMBER},
	{"PrototypeEvent", "event", AS_STRING},
	{"PrototypeString", "string", AS_STRING},
	{"PrototypeValue", "uint64", AS_BITS},
	{"RawString", "raw-string", AS_STRING},
	{"RecordedEventTimestamp", "event-time", AS_NUMBER, IN_CLOCK_TIME},
	{"RegionOfInterestClass", "", AS_STRING},
	{"RegionOfInterestKind", "", AS_STRING},
	{"ReturnLocation", "return-location", AS_LOCATION},
	{"SampleTimestamp", "sample-time", AS_NUMBER, IN_CLOCK_TIME},
	{"SchedulingEvent", "", AS_STRING},
	{"SignpostName", "signpost-name", AS_STRING},
	{"SizeInBytes", "size-in-bytes", AS_NUMBER, IN_BYTE_UNITS},
	{"SizeInBytesPerSecond", "", AS_NUMBER},
	{"SizeInPages", "", AS_NUMBER},
	{"StartTime", "start-time", AS_NUMBER, IN_CLOCK_TIME},
	{"SymbolicArgument", "", AS_STRING},
	{"SymbolicErrnoValue", "", AS_STRING},
	{"SystemCPUPercentage", "system-cpu-percent", AS_FIXED_POINT},
	{"SystemLoad", "", AS_FIXED_POINT},
	{"TaggedBacktrace", "tagged-backtrace", AS_TAGGED_BACKTRACE},
	{"TextSymbol", "text-symbol", AS_SYMBOL},
	{"ThermalState", "thermal-state", AS_STRING},
	{"Thread", "thread", AS_THREAD},
	{"ThreadID", "tid", AS_NUMBER, IN_HEX},
	{"ThreadName", "", AS_THREAD_NAME},
	{"ThreadState", "thread-state", AS_STRING},
	{"TimeSample", "time-sample-kind", AS_NUMBER},
	{"TimeSampleWeight", "weight", AS_NUMBER, IN_TIME_UNITS},
	{"TimeSinceEpoch", "", AS_FIXED_POINT},
	{"VersionNumber", "", AS_NUMBER},

	/*
	 * Seen only in exports. These print what is stored, as every type above does: an
	 * enumeration as its number, a string as its text, and fixed point with nine decimals.
	 */
	{"CFRunLoopResult", "cfrunloop-result", AS_NUMBER},
	{"CPUState", "core-state", AS_STRING},
	{"ContainmentLayoutID", "containment-level", AS_NUMBER},
	{"CoreProfilePMCEventsArray", "pmc-events", AS_NUMBERS},
	{"CycleWeight", "cycle-weight", AS_NUMBER},
	{"DeviceSession", "device-session", AS_STRING},
	{"DisplayEventName", "display-event-name", AS_STRING},
	{"DisplayName", "display-name", AS_STRING},
	{"DisplayedSurfaceSwapID", "displayed-surface-swap", AS_NUMBER, IN_HEX},
	{"DurationWaiting", "duration-waiting", AS_NUMBER, IN_TIME_UNITS},
	{"FileDescriptor", "fd", AS_NUMBER},
	{"FilePath", "file-path", AS_STRING},
	{"FormattedLabel", "formatted-label", AS_PARTS},
	{"GPUFrameNumber", "gpu-frame-number", AS_NUMBER},
	{"GPUState", "gpu-state", AS_STRING},
	{"GenericUInt32", "uint32", AS_NUMBER},
	{"HangType", "hang-type", AS_STRING},
	{"MachAbsoluteTime", "mach-absolute-time", AS_NUMBER},
	{"MachOVMOffset", "mach-o-vm-offset", AS_NUMBER, IN_HEX},
	{"MachPort", "mach-port", AS_NUMBER, IN_HEX},
	{"MetalCommandBufferID", "metal-command-buffer-id", AS_NUMBER, IN_HEX},
	{"MetalDeviceName", "metal-device-name", AS_STRING},
	{"MetalEncodingNestingLevel", "metal-nesting-level", AS_NUMBER},
	{"MetalObjectLabel", "metal-object-label", AS_STRING},
	{"MetalWorkloadPriority", "metal-workload-priority", AS_NUMBER, IN_HEX},
	{"NetworkInterface", "network-interface", AS_STRING},
	{"NetworkProtocol", "network-protocol", AS_STRING},
	{"PMCEvent", "pmc-event", AS_NUMBER},
	{"PackedID", "packed-identifier", AS_NUMBER},
	{"ProcessName", "process-name", AS_STRING},
	{"PrototypeFixedDecimalValue", "fixed-decimal", AS_FIXED_POINT},
	{"PrototypeMediumLengthString", "medium-length-string", AS_STRING},
	{"PrototypeShortString", "short-string", AS_STRING},
	{"PrototypeUInt64Array", "uint64-array", AS_NUMBERS},
	{"RegisterContents", "register-content", AS_BITS, IN_HEX},
	{"RenderingBufferDepth", "render-buffer-depth", AS_NUMBER},
	{"SchedulingPriority", "sched-priority", AS_NUMBER},
	{"SubsystemPowerImpact", "subsystem-power-impact", AS_FIXED_POINT},
	{"SwiftActorClass", "swift-actor-class", AS_STRING},
	{"SwiftActorID", "swift-actor-id", AS_NUMBER, IN_HEX},
	{"SwiftTaskID", "swift-task-id", AS_NUMBER},
	{"SwiftTaskState", "swift-task-state", AS_STRING},
	{"SystemCallArgument", "syscall-arg", AS_BITS, IN_HEX},
	{"SystemCallName", "syscall", AS_STRING},
	{"SystemCallReturnCode", "syscall-return", AS_NUMBER, IN_HEX},
	{"TextBacktrace", "text-backtrace", AS_TEXT_BACKTRACE},
	{"TextSegmentAddress", "text-address", AS_NUMBER, IN_HEX},
	{"UUID", "uuid", AS_UUID},
	{"VFSVnode", "vnode", AS_BITS, IN_HEX},
	{"VMOperationName", "vm-op", AS_STRING},
	{"VSyncEvent", "vsync-event", AS_STRING},
	{"VirtualMemoryAddress", "address", AS_BITS, IN_HEX},
	{"VisualConnectionUUID64", "connection-uuid64", AS_NUMBER},

	/*
	 * Not seen in stores or exports, but their names say that they are stored like one of the
	 * above.
	 */
	{"DiskIOOperation", "", AS_STRING},
	{"MachContinuousTime", "", AS_NUMBER},
	{"PrototypeStateString", "", AS_STRING},
	{"PrototypeWordString", "", AS_STRING},
	{"SampleCount", "", AS_NUMBER},
	{"UnsignedIntegerHexLowercase", "", AS_BITS, IN_HEX},
};

const struct value_type *value_type_find(struct str name)
{
	static const struct value_type unknown = {"", "", AS_UNKNOWN};
	/*
	 * Every type above with one of these endings is stored this way, except ThreadName and
	 * UUID.
	 */
	static const struct value_type any_name = {"Name", "", AS_STRING};
	static const struct value_type any_id = {"ID", "", AS_NUMBER};

	if (!str_starts(name, "XR") || !str_ends(name, "TypeID"))
		return &unknown;
	name.size -= strlen("TypeID");
	name = str_skip(name, strlen("XR"));
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (str_is(name, types[i].name))
			return &types[i];
	if (str_ends(name, "Name"))
		return &any_name;
	return str_ends(name, "ID") && !str_ends(name, "UUID") ? &any_id : &unknown;
}
