/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM bpu_mem

#if !defined(BPU_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define BPU_TRACE_H

#include <linux/tracepoint.h>

#include "buffer.h"
#include "escape.h"

DECLARE_EVENT_CLASS(bpu_mem_buffer,
	TP_PROTO(const struct bpu_buffer *buffer),
	TP_ARGS(buffer),
	TP_STRUCT__entry(
		__field(u64, phys)
		__field(u64, size)
		__field(bool, shared)
		__field(bool, cacheable)
		__array(char, name, BPU_ESCAPED_LEN(BPU_MEM_NAME_LEN))
	),
	TP_fast_assign(
		__entry->phys = bpu_buffer_phys(buffer);
		__entry->size = buffer->size;
		__entry->shared = bpu_buffer_tier(buffer) == BPU_SHARED;
		__entry->cacheable = buffer->cacheable;
		bpu_escape_string(__entry->name, buffer->name, BPU_MEM_NAME_LEN);
	),
	TP_printk("phys=0x%llx size=%llu tier=%s cache=%s name=\"%s\"",
		  __entry->phys, __entry->size, __entry->shared ? "shared" : "carveout",
		  __entry->cacheable ? "cacheable" : "uncached", __entry->name)
);

DEFINE_EVENT(bpu_mem_buffer, bpu_mem_alloc,
	TP_PROTO(const struct bpu_buffer *buffer),
	TP_ARGS(buffer)
);

DEFINE_EVENT(bpu_mem_buffer, bpu_mem_free,
	TP_PROTO(const struct bpu_buffer *buffer),
	TP_ARGS(buffer)
);

TRACE_EVENT(bpu_mem_sync,
	TP_PROTO(const struct bpu_buffer *buffer, size_t offset, size_t size, bool invalidate),
	TP_ARGS(buffer, offset, size, invalidate),
	TP_STRUCT__entry(
		__field(u64, phys)
		__field(u64, offset)
		__field(u64, size)
		__field(bool, invalidate)
	),
	TP_fast_assign(
		__entry->phys = bpu_buffer_phys(buffer);
		__entry->offset = offset;
		__entry->size = size;
		__entry->invalidate = invalidate;
	),
	TP_printk("phys=0x%llx offset=%llu size=%llu op=%s", __entry->phys, __entry->offset,
		  __entry->size, __entry->invalidate ? "invalidate" : "clean")
);

TRACE_EVENT(bpu_mem_fail,
	TP_PROTO(const struct bpu_mem_alloc *request, int error),
	TP_ARGS(request, error),
	TP_STRUCT__entry(
		__field(u64, size)
		__field(int, error)
		__array(char, name, BPU_ESCAPED_LEN(BPU_MEM_NAME_LEN))
	),
	TP_fast_assign(
		__entry->size = request->size;
		__entry->error = error;
		bpu_escape_string(__entry->name, request->name, BPU_MEM_NAME_LEN);
	),
	TP_printk("size=%llu error=%d name=\"%s\"", __entry->size, __entry->error, __entry->name)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
