if not has_collector
  subdir_done()
endif

# The doubles take the real functions' parameters and need few of them. They and their workloads are not
# under test, and end in ways that upset sanitizers.
double = declare_dependency(
  compile_args: '-Wno-unused-parameter',
  include_directories: public_headers,
  dependencies: [cuda_headers, unsanitized],
)
plain = ['b_sanitize=none']

stand_in_driver = shared_library('stand-in-driver', 'driver.c', dependencies: double, override_options: plain)
shared_library(
  'stand-in-cupti',
  'cupti.c',
  link_with: stand_in_driver,
  dependencies: double,
  override_options: plain,
)
executable(
  'cuda-workload',
  'cuda_workload.c',
  link_with: stand_in_driver,
  dependencies: double,
  override_options: plain,
)
executable(
  'nvtx-workload',
  'nvtx_workload.c',
  c_args: has_nvtx_payloads ? ['-DHAS_NVTX_PAYLOADS'] : [],
  dependencies: double,
  override_options: plain,
)

if has_cudnn
  executable(
    'vae-stand-in-cudnn',
    vae_cudnn_sources,
    'cudnn.c',
    c_args: '-Wno-unused-parameter',
    dependencies: [vae, cudnn_parts],
  )
endif

if cmocka.found()
  test(
    'real_cupti',
    executable(
      'test_real_cupti',
      'test_real_cupti.c',
      collector_decoder_sources,
      include_directories: collector_headers,
      dependencies: [core, cmocka, cuda_headers],
      build_rpath: ':'.join(cuda_library_dirs),
    ),
    kwargs: cmocka_options,
  )
endif
