programs = [program, play, vae_cpu]
programs += executable('generate-trace', 'generate_trace.c', 'made_up_job.c', 'nsight_export.c', dependencies: core)
programs += executable('key-cost', 'key_cost.c', dependencies: ui)
if has_collector
  programs += collector
  programs += executable('nvtx-cost', 'nvtx_cost.c', dependencies: cuda_headers)
  programs += executable(
    'cupti-cost',
    'cupti_cost.c',
    collector_decoder_sources,
    include_directories: collector_headers,
    dependencies: [core, cuda_headers, whole_program],
    build_rpath: ':'.join(cuda_library_dirs),
  )
endif
alias_target('benchmark-programs', programs)
