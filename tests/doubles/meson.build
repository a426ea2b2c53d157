shared_module(
  'faults',
  'faults.c',
  c_args: get_option('b_sanitize').contains('address') ? '-DPROGRAM_IS_SANITIZED' : [],
  dependencies: cc.find_library('dl', required: false),
  override_options: ['b_sanitize=none'],
)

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

stand_in_driver = shared_library(
  'stand-in-driver',
  'driver.c',
  'driver_graphs.c',
  dependencies: double,
  override_options: plain,
)
shared_library(
  'stand-in-cupti',
  'cupti.c',
  link_with: stand_in_driver,
  dependencies: double,
  override_options: plain,
)
shared_module('stand-in-nvml', 'nvml.c', dependencies: double, override_options: plain)
foreach name : ['counter', 'cuda', 'doomed', 'graph', 'itt', 'replay', 'window']
  executable(
    name + '-workload',
    name + '_workload.c',
    link_with: stand_in_driver,
    dependencies: double,
    override_options: plain,
  )
endforeach
executable('clock-workload', 'clock_workload.c', dependencies: cuda_headers, export_dynamic: true, override_options: plain)
executable(
  'nvtx-workload',
  'nvtx_workload.c',
  c_args: has_nvtx_payloads ? ['-DHAS_NVTX_PAYLOADS'] : [],
  dependencies: double,
  override_options: plain,
)

shared_module(
  'raw-buffers',
  '../gpu/raw_buffers.c',
  '../../collectors/cupti/library.c',
  include_directories: collector_headers,
  link_args: '-Wl,-z,nodelete',
  dependencies: double,
  override_options: plain,
)
executable(
  'gpu-check-workload',
  '../gpu/workload.c',
  'gpu_check_device.c',
  include_directories: '../gpu',
  link_with: stand_in_driver,
  dependencies: double,
  override_options: plain,
)

# A second collector, and a workload that can load it. The doubles' own locking is seen through libc.
if cc.links('int main(void) { return 0; }', args: '-fsanitize=thread', name: 'ThreadSanitizer')
  thread_flags = ['-fno-sanitize=all', '-fsanitize=thread']
  thread_sanitized = {
    'c_args': thread_flags,
    'link_args': thread_flags,
    'include_directories': collector_headers,
    'dependencies': cuda_headers,
    'override_options': plain,
  }
  shared_module(
    'collector-tsan',
    collector_sources,
    gnu_symbol_visibility: 'hidden',
    kwargs: thread_sanitized + {'link_args': thread_flags + '-Wl,-z,nodelete'},
  )
  executable('cuda-workload-tsan', 'cuda_workload.c', link_with: stand_in_driver, kwargs: thread_sanitized)
endif

if has_cudnn
  executable(
    'vae-stand-in-cudnn',
    vae_cudnn_sources,
    'cudnn.c',
    c_args: '-Wno-unused-parameter',
    dependencies: [vae, cudnn_parts],
  )
endif

cublas_parts = []
foreach library : ['cublas', 'cublasLt']
  found = cc.find_library(library, dirs: cuda_library_dirs, required: false)
  cublas_parts += found.found() ? found : cc.find_library(library, required: false)
endforeach
if has_shapes and has_cudnn and cublas_parts[0].found() and cublas_parts[1].found()
  library_workload = {'dependencies': [double, cudnn_parts, cublas_parts], 'override_options': plain}
  executable('library-workload', 'library_workload.c', kwargs: library_workload)
  shared_module('library-plugin', 'library_workload.c', kwargs: library_workload)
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

# As users build theirs, whatever this build's own options are.
sampled_options = {'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'], 'link_args': '-Wl,--build-id'}
executable(
  'sampled-workload',
  'sampled_workload.c',
  dependencies: [dependency('threads'), cc.find_library('dl', required: false)],
  kwargs: sampled_options,
)
foreach name : ['first', 'second']
  shared_module(
    'sampled-' + name,
    'sampled_plugin.c',
    c_args: '-DPLUGIN_FUNCTION=in_' + name,
    kwargs: sampled_options,
  )
endforeach
