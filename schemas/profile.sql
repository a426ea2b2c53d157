-- A .dlperf profile. The views at the end are the public interface; the tables are internal.
-- Times are nanoseconds from the first event. Columns that name text hold an id into `string`.
-- Blobs are sequences of LEB128 integers.

CREATE TABLE string (id INTEGER PRIMARY KEY, text TEXT);
-- The names of the numbers in columns such as label.kind.
CREATE TABLE vocabulary (subject TEXT, id INT, word TEXT, PRIMARY KEY (subject, id)) WITHOUT ROWID;

-- Read whole when a profile opens. `run` and `outline` have one row.
CREATE TABLE run (source INT, command INT, origin_ns INT, duration_ns INT, events INT, exit_status INT,
  complete INT, synthetic INT, stated_layers INT);
CREATE TABLE outline (window_start INT, window_end INT, main_network INT, main_loop INT, main_thread INT,
  opening_call INT, opening_iteration INT,
  cpu_ns INT, latency_ns INT, queued_ns INT, network_ns INT, kernels INT, operations INT, gpu_ns INT,
  compute_ns INT, gpu_span_ns INT, leaf_layer_ns INT, gpu_parts BLOB, cpu_parts BLOB);
CREATE TABLE anomaly (kind INT, message INT, count INT, derived INT);
CREATE TABLE process (id INTEGER PRIMARY KEY, pid INT, rank INT, name INT, host INT, id_space INT, input INT,
  clock INT, clock_shift_ns INT, clock_error_ns INT);
CREATE TABLE device (id INTEGER PRIMARY KEY, ordinal INT, uuid INT, host INT, name INT, input INT,
  multiprocessors INT, memory_bytes INT);
CREATE TABLE track (id INTEGER PRIMARY KEY, process INT, device INT, number INT, context INT, name INT);
CREATE TABLE counter (id INTEGER PRIMARY KEY, kind INT, device INT, peak INT, peak_time INT, input INT, name INT,
  thread INT);
CREATE TABLE lane (id INTEGER PRIMARY KEY, track INT, row_kind INT, depth INT, events INT, busy_ns INT);
CREATE TABLE network (id INTEGER PRIMARY KEY, name INT, entry_name INT, calls INT, entry_ns INT, median_ns INT,
  median_latency_ns INT, median_queued_ns INT, median_cpu_ns INT, median_gpu_span_ns INT,
  cpu_ns INT, latency_ns INT, queued_ns INT, network_ns INT, kernels INT, operations INT, gpu_ns INT,
  compute_ns INT, gpu_span_ns INT, leaf_layer_ns INT, gpu_parts BLOB, cpu_parts BLOB);
CREATE TABLE loop (id INTEGER PRIMARY KEY, name INT, depth INT, inferred INT, iterations INT, warmup INT,
  total_ns INT, last_number INT, median_ns INT, gpu_median_ns INT);

-- Read by id as needed. A label is all that events share apart from time and place.
CREATE TABLE label (id INTEGER PRIMARY KEY, name INT, title INT, kind INT, flags INT, row_kind INT,
  category INT, part INT, layer INT, detail INT, recorded INT, phase INT);
CREATE TABLE detail (id INTEGER PRIMARY KEY, bytes INT, flops INT, grid_x INT, grid_y INT, grid_z INT,
  block_x INT, block_y INT, block_z INT, registers INT, shared_bytes INT, shapes INT, domain INT, captured_in INT);
CREATE TABLE captured_range (id INTEGER PRIMARY KEY, name INT, detail INT, outer_range INT, instance INT);
CREATE TABLE layer (id INTEGER PRIMARY KEY, name INT, type INT, category INT, source INT, network INT, shape INT,
  outer_layer INT, flops INT, provider INT, has_parameters INT, parameters INT,
  output_shape INT, precision INT, on_dla INT);

-- Predict calls and iterations.
CREATE TABLE call (id INTEGER PRIMARY KEY, owner INT, number INT, iteration INT, last_nested INT, lane INT,
  unclosed INT, warmup INT, start_ns INT, end_ns INT, gpu_start INT, gpu_end INT,
  entry_name INT, entry_start INT, entry_ns INT,
  cpu_ns INT, latency_ns INT, queued_ns INT, network_ns INT, kernels INT, operations INT, gpu_ns INT,
  compute_ns INT, gpu_span_ns INT, leaf_layer_ns INT, gpu_parts BLOB, cpu_parts BLOB);
CREATE TABLE iteration (id INTEGER PRIMARY KEY, owner INT, number INT, iteration INT, last_nested INT, lane INT,
  unclosed INT, warmup INT, start_ns INT, end_ns INT, gpu_start INT, gpu_end INT,
  entry_name INT, entry_start INT, entry_ns INT,
  cpu_ns INT, latency_ns INT, queued_ns INT, network_ns INT, kernels INT, operations INT, gpu_ns INT,
  compute_ns INT, gpu_span_ns INT, leaf_layer_ns INT, gpu_parts BLOB, cpu_parts BLOB);
CREATE INDEX call_by_time ON call (start_ns);
CREATE INDEX call_by_network ON call (owner, start_ns);
CREATE INDEX iteration_by_time ON iteration (start_ns);
CREATE INDEX iteration_by_loop ON iteration (owner, start_ns);

-- Totals over the whole profile, largest first in rowid order.
CREATE TABLE device_total (device INT, kernels INT, copies INT, span_parts BLOB, window_parts BLOB);
CREATE TABLE name_total (name_group INT, name INT, calls INT, total_ns INT, min_ns INT, median_ns INT, max_ns INT);
CREATE TABLE statistic (row_group INT, name INT, layer INT, backward INT, depth INT, calls INT, total_ns INT,
  self_ns INT, gpu_ns INT, bytes INT, min_ns INT, median_ns INT, p90_ns INT, p99_ns INT, max_ns INT,
  longest_lane INT, longest_start INT, histogram BLOB);
CREATE TABLE layer_total (layer INT, calls INT, operations INT, gpu_ns INT, cpu_ns INT,
  longest_lane INT, longest_start INT, phase_gpu_ns BLOB, phase_cpu_ns BLOB);
CREATE TABLE operation_total (layer INT, label INT, calls INT, total_ns INT, max_ns INT,
  longest_lane INT, longest_start INT);

-- Events in one lane do not overlap, so one seek finds those in view. `tie` orders empty events that
-- start together. `links` is described in src/store/encoding.c, as are the blobs below.
CREATE TABLE event (lane INT, start_ns INT, tie INT, duration_ns INT, label INT, call INT, iteration INT,
  correlation INT, links BLOB, PRIMARY KEY (lane, start_ns, tie)) WITHOUT ROWID;
-- The pyramid: 256 buckets of 2^level ns, stored only where more than 256 events overlap the tile.
CREATE TABLE tile (lane INT, level INT, position INT, buckets BLOB, UNIQUE (lane, level, position));
-- Each device's time account in blocks, with the sums before each block. A window costs two seeks.
CREATE TABLE account (device INT, start_ns INT, pieces BLOB, PRIMARY KEY (device, start_ns)) WITHOUT ROWID;
-- The causes of each device's idle time, in the same way; see src/store/idle_causes.c.
CREATE TABLE idle (device INT, start_ns INT, longest_gap_ns INT, pieces BLOB, PRIMARY KEY (device, start_ns))
  WITHOUT ROWID;
CREATE INDEX idle_by_length ON idle (device, longest_gap_ns);
-- What each rule concluded, ranked in rowid order.
CREATE TABLE finding (rule INT, outcome INT, message INT, headline INT, advice INT, at_stake_ns INT, whole_ns INT,
  device INT, start_ns INT, end_ns INT, place_lane INT, place_start INT);

-- Counters have a pyramid of their own, whose buckets hold peaks (plus 1, so that 0 is "no value").
CREATE TABLE counter_step (counter INT, time_ns INT, peak INT, value INT, PRIMARY KEY (counter, time_ns))
  WITHOUT ROWID;
CREATE TABLE counter_tile (counter INT, level INT, position INT, peaks BLOB, UNIQUE (counter, level, position));

-- CPU samples. `sampling` has one row. A stack is its innermost frame; src/store/samples.c has the blocks.
CREATE TABLE sampling (period_ns INT, samples INT, lost INT, hardware BLOB, has_kernel_time INT);
CREATE TABLE sampled_thread (id INTEGER PRIMARY KEY, pid INT, number INT, name INT, host INT, samples INT);
CREATE TABLE concurrency (threads INT, ns INT);
CREATE TABLE function (id INTEGER PRIMARY KEY, name INT, file INT, library INT, kind INT);
CREATE TABLE stack_frame (id INTEGER PRIMARY KEY, caller INT, function INT, line INT, inlined INT, samples INT);
CREATE TABLE sample_block (thread INT, start_ns INT, samples BLOB, UNIQUE (thread, start_ns));

CREATE VIEW events AS
SELECT (SELECT text FROM string WHERE id = label.name) AS name,
  (SELECT word FROM vocabulary WHERE subject = 'kind' AND id = label.kind) AS kind,
  event.start_ns, event.start_ns + event.duration_ns AS end_ns, event.duration_ns,
  process.pid, process.rank,
  CASE WHEN track.device IS NULL THEN track.number END AS thread,
  track.device,
  CASE WHEN track.device IS NOT NULL THEN track.number END AS stream,
  CASE WHEN label.flags & 1 THEN event.correlation END AS correlation,
  (SELECT text FROM string WHERE id = layer.name) AS layer,
  (SELECT text FROM string WHERE id = layer.type) AS layer_type,
  (SELECT text FROM string WHERE id = network.name) AS network,
  call.number AS call,
  (SELECT text FROM string WHERE id = loop.name) AS loop,
  iteration.number AS iteration,
  nullif(detail.bytes, 0) AS bytes,
  (SELECT text FROM string WHERE id = nullif(detail.shapes, 0)) AS shapes,
  nullif(detail.grid_x, 0) AS grid_x, nullif(detail.grid_y, 0) AS grid_y, nullif(detail.grid_z, 0) AS grid_z,
  nullif(detail.block_x, 0) AS block_x, nullif(detail.block_y, 0) AS block_y, nullif(detail.block_z, 0) AS block_z,
  nullif(detail.registers, 0) AS registers,
  CASE WHEN detail.registers > 0 OR detail.shared_bytes > 0 THEN detail.shared_bytes END AS shared_bytes,
  (SELECT word FROM vocabulary WHERE subject = 'phase' AND id = label.phase) AS phase
FROM event
JOIN label ON label.id = event.label
JOIN detail ON detail.id = label.detail
JOIN lane ON lane.id = event.lane
JOIN track ON track.id = lane.track
JOIN process ON process.id = track.process
LEFT JOIN layer ON layer.id = label.layer
LEFT JOIN call ON call.id = event.call
LEFT JOIN network ON network.id = call.owner
LEFT JOIN iteration ON iteration.id = event.iteration
LEFT JOIN loop ON loop.id = iteration.owner
WHERE NOT label.flags & 64; -- FLAG_INFERRED

CREATE VIEW kernels AS
SELECT name, start_ns, end_ns, duration_ns, pid, rank, device, stream, correlation, layer, layer_type, network, call,
  loop, iteration, grid_x, grid_y, grid_z, block_x, block_y, block_z, registers, shared_bytes, phase
FROM events WHERE kind = 'kernel';

CREATE VIEW layers AS
SELECT (SELECT text FROM string WHERE id = layer.name) AS name,
  (SELECT text FROM string WHERE id = layer.type) AS type,
  (SELECT word FROM vocabulary WHERE subject = 'category' AND id = layer.category) AS category,
  (SELECT text FROM string WHERE id = network.name) AS network,
  (SELECT word FROM vocabulary WHERE subject = 'source' AND id = layer.source) AS source,
  layer_total.calls,
  CASE (SELECT stated_layers FROM run) WHEN 1 THEN layer_total.gpu_ns
    WHEN 0 THEN (SELECT layer_total.gpu_ns FROM device_total) END AS gpu_ns,
  (SELECT layer_total.cpu_ns FROM run WHERE NOT stated_layers) AS cpu_ns
FROM layer_total
JOIN layer ON layer.id = layer_total.layer
LEFT JOIN network ON network.id = layer.network;
