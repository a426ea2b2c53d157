executable('generate-trace', 'generate_trace.c', 'made_up_job.c', 'nsight_export.c', dependencies: core)
executable('key-cost', 'key_cost.c', dependencies: ui)
if has_collector
  executable('nvtx-cost', 'nvtx_cost.c', dependencies: cuda_headers)
  executable(
    'cupti-cost',
    'cupti_cost.c',
    collector_decoder_sources,
    include_directories: collector_headers,
    dependencies: [core, cuda_headers, whole_program],
    build_rpath: ':'.join(cuda_library_dirs),
  )
endif
