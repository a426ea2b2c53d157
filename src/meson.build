core_headers = [public_headers, include_directories('.')]
core_needs = [
  cc.find_library('stdc++'), # for __cxa_demangle
  dependency('sqlite3', version: '>=3.31'),
  dependency('yaml-0.1'),
  dependency('zlib'),
  cc.find_library('m'),
]

core_sources = files(
  'base/arena.c',
  'base/buffer.c',
  'base/error.c',
  'base/memory.c',
  'base/pending_file.c',
  'base/pool.c',
  'base/progress.c',
  'base/text.c',
  'base/units.c',
  'base/yaml_file.c',
  'import/import.c',
  'import/input.c',
  'import/spool.c',
  'import/spool_clock.c',
  'import/spool_cupti.c',
  'import/spool_file.c',
  'import/spool_gaps.c',
  'import/spool_nvtx.c',
  'import/spool_process.c',
  'record/collector_path.c',
  'record/record.c',
  'record/spool_folder.c',
  'record/supervisor.c',
  'trace/finish.c',
  'trace/model.c',
  'trace/trace.c',
)

core = declare_dependency(
  link_with: static_library('core', core_sources, include_directories: core_headers, dependencies: core_needs),
  include_directories: core_headers,
  dependencies: core_needs,
)
