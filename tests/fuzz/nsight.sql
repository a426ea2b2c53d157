-- A made-up export with a row or two in every table that is read. Process 1, thread 1 is 16777217.
PRAGMA page_size = 1024;
BEGIN;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, '_Z4gemmPf'), (3, 'main'), (4, 'cublasSgemm');
CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 utcEpochNs;
CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Hostname' name, 'node' value;
CREATE TABLE META_DATA_CAPTURE AS SELECT 'PROCESS_0:COMMAND' name, './app' value;
CREATE TABLE TARGET_INFO_GPU AS SELECT 1 id, 0 cuDevice, 'ab-01' uuid, 'Imaginary' name, 4 smCount, 9 totalMemory;
CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 1 pid, 0 cudaId, 1 gpuId;
CREATE TABLE TARGET_INFO_NVTX_CUDA_STREAM AS SELECT 1 processId, 7 streamId, 'work' name;
CREATE TABLE PROCESSES AS SELECT 16777216 globalPid, 'app' name;
CREATE TABLE MPI_RANKS AS SELECT 16777217 globalTid, 0 rank;
CREATE TABLE ThreadNames AS SELECT 16777217 globalTid, 3 nameId;
CREATE TABLE NVTX_EVENTS (start, end, globalTid, textId, text, domainId, eventType, endGlobalTid);
INSERT INTO NVTX_EVENTS VALUES (-5, NULL, 16777217, NULL, 'TensorRT', 1, 75, NULL),
  (1, NULL, 16777217, NULL, 'predict:net', 0, 59, NULL), (2, 90, 16777217, NULL, 'aten::mm, seq = 1', 0, 59, NULL),
  (3, 80, 16777217, 3, NULL, 1, 60, 16777218), (4, NULL, 16777217, 3, NULL, 0, 34, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, nameId, correlationId, eventClass);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 16777217, 1, 1, 0), (30, 40, 16777217, 1, 2, 1);
CREATE TABLE CUBLAS_EVENTS AS SELECT 8 start, 22 end, 16777217 globalTid, 4 nameId;
CREATE TABLE PROFILER_OVERHEAD AS SELECT 50 start, 60 end, 16777218 globalTid, 3 nameId;
CREATE TEMP TABLE place AS
  SELECT 100 start, 200 end, 16777216 globalPid, 0 deviceId, 1 contextId, 7 streamId, 1 correlationId
  UNION SELECT 150, 300, 16777216, 1, 2, 8, 2;
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT *, 2 demangledName, 2 gridX, 9 staticSharedMemory FROM place;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT *, 64 bytes, 1 copyKind, 1 srcKind, 2 dstKind FROM place;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT *, 64 bytes, 2 memKind FROM place;
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT *, 1 graphId FROM place;
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT *, 3 syncType FROM place;
CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS AS
  SELECT start, 2 memKind, globalPid, 0 deviceId, 8 address, 64 bytes, deviceId memoryOperationType FROM place;
COMMIT;
