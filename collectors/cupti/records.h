/* The activity records that we read. From CUDA 11.8 on, newer versions of a record only add fields, so the
 * oldest struct reads them all, and one binary serves whichever CUPTI the workload brings. The assertions
 * hold the headers we are built with to that. Sizes do change: only CUPTI can step through a buffer. */
#pragma once

#include <cupti_activity.h>
#include <stddef.h>

typedef CUpti_ActivityKernel8 KernelRecord;
typedef CUpti_ActivityMemcpy5 CopyRecord;
typedef CUpti_ActivityMemcpyPtoP4 PeerCopyRecord;
typedef CUpti_ActivityMemset4 MemsetRecord;
typedef CUpti_ActivityAPI CallRecord;
typedef CUpti_ActivityOverhead OverheadRecord;
typedef CUpti_ActivityDevice4 DeviceRecord;
typedef CUpti_ActivityMemory3 MemoryRecord;
typedef CUpti_ActivitySynchronization WaitRecord;

#define FIELD_AT(Record, field, offset) _Static_assert(offsetof(Record, field) == (offset), #field " moved")

FIELD_AT(KernelRecord, registersPerThread, 6);
FIELD_AT(KernelRecord, start, 16);
FIELD_AT(KernelRecord, end, 24);
FIELD_AT(KernelRecord, deviceId, 40);
FIELD_AT(KernelRecord, contextId, 44);
FIELD_AT(KernelRecord, streamId, 48);
FIELD_AT(KernelRecord, gridX, 52);
FIELD_AT(KernelRecord, gridY, 56);
FIELD_AT(KernelRecord, gridZ, 60);
FIELD_AT(KernelRecord, blockX, 64);
FIELD_AT(KernelRecord, blockY, 68);
FIELD_AT(KernelRecord, blockZ, 72);
FIELD_AT(KernelRecord, staticSharedMemory, 76);
FIELD_AT(KernelRecord, dynamicSharedMemory, 80);
FIELD_AT(KernelRecord, correlationId, 92);
FIELD_AT(KernelRecord, name, 104);
FIELD_AT(KernelRecord, graphNodeId, 144);

FIELD_AT(CopyRecord, copyKind, 4);
FIELD_AT(CopyRecord, srcKind, 5);
FIELD_AT(CopyRecord, dstKind, 6);
FIELD_AT(CopyRecord, bytes, 8);
FIELD_AT(CopyRecord, start, 16);
FIELD_AT(CopyRecord, end, 24);
FIELD_AT(CopyRecord, deviceId, 32);
FIELD_AT(CopyRecord, contextId, 36);
FIELD_AT(CopyRecord, streamId, 40);
FIELD_AT(CopyRecord, correlationId, 44);
FIELD_AT(CopyRecord, runtimeCorrelationId, 48);
FIELD_AT(CopyRecord, graphNodeId, 64);

FIELD_AT(PeerCopyRecord, copyKind, 4);
FIELD_AT(PeerCopyRecord, srcKind, 5);
FIELD_AT(PeerCopyRecord, dstKind, 6);
FIELD_AT(PeerCopyRecord, bytes, 8);
FIELD_AT(PeerCopyRecord, start, 16);
FIELD_AT(PeerCopyRecord, end, 24);
FIELD_AT(PeerCopyRecord, deviceId, 32);
FIELD_AT(PeerCopyRecord, contextId, 36);
FIELD_AT(PeerCopyRecord, streamId, 40);
FIELD_AT(PeerCopyRecord, correlationId, 60);
FIELD_AT(PeerCopyRecord, graphNodeId, 72);

FIELD_AT(MemsetRecord, bytes, 8);
FIELD_AT(MemsetRecord, start, 16);
FIELD_AT(MemsetRecord, end, 24);
FIELD_AT(MemsetRecord, deviceId, 32);
FIELD_AT(MemsetRecord, contextId, 36);
FIELD_AT(MemsetRecord, streamId, 40);
FIELD_AT(MemsetRecord, correlationId, 44);
FIELD_AT(MemsetRecord, memoryKind, 50);
FIELD_AT(MemsetRecord, graphNodeId, 64);

FIELD_AT(CallRecord, cbid, 4);
FIELD_AT(CallRecord, start, 8);
FIELD_AT(CallRecord, end, 16);
FIELD_AT(CallRecord, threadId, 28);
FIELD_AT(CallRecord, correlationId, 32);

FIELD_AT(OverheadRecord, overheadKind, 4);
FIELD_AT(OverheadRecord, objectKind, 8);
FIELD_AT(OverheadRecord, objectId.pt.threadId, 16);
FIELD_AT(OverheadRecord, start, 24);
FIELD_AT(OverheadRecord, end, 32);

FIELD_AT(DeviceRecord, globalMemorySize, 16);
FIELD_AT(DeviceRecord, numMultiprocessors, 44);
FIELD_AT(DeviceRecord, id, 112);
FIELD_AT(DeviceRecord, uuid, 120);
FIELD_AT(DeviceRecord, name, 136);
FIELD_AT(DeviceRecord, isCudaVisible, 144);

FIELD_AT(MemoryRecord, memoryOperationType, 4);
FIELD_AT(MemoryRecord, memoryKind, 8);
FIELD_AT(MemoryRecord, address, 16);
FIELD_AT(MemoryRecord, bytes, 24);
FIELD_AT(MemoryRecord, timestamp, 32);
FIELD_AT(MemoryRecord, deviceId, 52);

FIELD_AT(WaitRecord, type, 4);
FIELD_AT(WaitRecord, start, 8);
FIELD_AT(WaitRecord, end, 16);
FIELD_AT(WaitRecord, correlationId, 24);
FIELD_AT(WaitRecord, contextId, 28);
FIELD_AT(WaitRecord, streamId, 32);

FIELD_AT(CUpti_ResourceData, resourceDescriptor, 16);
FIELD_AT(CUpti_GraphData, node, 16);
FIELD_AT(CUpti_GraphData, originalNode, 24);
