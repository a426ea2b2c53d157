core_headers = [public_headers, include_directories('.')]
core_needs = [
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
  'trace/finish.c',
  'trace/model.c',
  'trace/trace.c',
)

core = declare_dependency(
  link_with: static_library('core', core_sources, include_directories: core_headers, dependencies: core_needs),
  include_directories: core_headers,
  dependencies: core_needs,
)
