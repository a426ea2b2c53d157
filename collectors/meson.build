# Defines cuda_roots, cuda_headers, has_nvtx, has_collector, has_shapes, and for the tests the collector's parts.
fs = import('fs')

cuda_roots = []
foreach variable : ['CUDA_HOME', 'CUDA_PATH']
  root = run_command('printenv', variable, check: false).stdout().strip()
  if fs.is_absolute(root)
    cuda_roots += root
  endif
endforeach
nvcc = find_program('nvcc', required: false)
if nvcc.found()
  cuda_roots += fs.parent(fs.parent(nvcc.full_path()))
endif
cuda_roots += '/usr/local/cuda'

# Headers of two toolkits must not mix, so the first with CUPTI wins. With none, the system's may do.
nvidia_include_dirs = get_option('nvidia_include_dirs')
foreach root : cuda_roots
  if nvidia_include_dirs.length() > 0
    break
  elif fs.is_file(root / 'extras/CUPTI/include/cupti_activity.h')
    nvidia_include_dirs = [root / 'include', root / 'extras/CUPTI/include']
  elif fs.is_file(root / 'include/cupti_activity.h')
    nvidia_include_dirs = [root / 'include']
  endif
endforeach
cuda_arguments = []
foreach folder : nvidia_include_dirs
  if not fs.is_absolute(folder) or not fs.is_dir(folder)
    error('nvidia_include_dirs: @0@ is not the absolute path of a folder'.format(folder))
  elif folder != '/usr/include' # naming it again breaks #include_next
    cuda_arguments += '-isystem' + folder
  endif
endforeach

# NVTX loads its tool with dlopen, which older glibc keeps in a library of its own.
libc_parts = [dependency('threads'), cc.find_library('dl', required: false)]
cuda_headers = declare_dependency(compile_args: cuda_arguments, dependencies: libc_parts)
# Checks do not get the project's arguments, and CUDA 11's NVTX needs POSIX names.
has_nvtx = cc.check_header('nvtx3/nvToolsExt.h', args: cuda_arguments + '-D_GNU_SOURCE')
has_collector = has_nvtx and cc.has_header_symbol(
  'cupti_activity.h',
  'CUpti_ActivityKernel8',
  args: cuda_arguments,
)

# The installed program finds the collector from its own place, so a prefix can be moved.
collector_folder = get_option('libdir') / 'dlperf-tui'
if fs.is_absolute(get_option('bindir')) or fs.is_absolute(collector_folder)
  collector_from_program = get_option('prefix') / collector_folder
else
  collector_from_program = collector_folder
  foreach level : get_option('bindir').split('/')
    collector_from_program = '..' / collector_from_program
  endforeach
endif
add_project_arguments(
  '-DDLPERF_COLLECTOR_FOLDER="@0@"'.format(collector_from_program),
  '-DDLPERF_HAS_COLLECTOR=@0@'.format(has_collector.to_int()),
  language: 'c',
)

install_headers('../include/dlperf/annotate.h', subdir: 'dlperf')

if not has_collector
  warning(
    'The CUPTI and NVTX headers (CUDA 11.8 or newer) were not found. Building the viewer alone: '
    + '"dlperf-tui run" will not record. Set CUDA_HOME or -Dnvidia_include_dirs, or build with ./dev.',
  )
  subdir_done()
endif

collector_headers = [public_headers, include_directories('.')]
collector_decoder_sources = files(
  'core/collector.c',
  'core/pause.c',
  'core/process_file.c',
  'core/run_file.c',
  'core/window.c',
  'core/writer.c',
  'cupti/decode.c',
  'cupti/library.c',
  'cupti/selection.c',
)
collector_sources = collector_decoder_sources + files(
  'cupti/callbacks.c',
  'cupti/flush.c',
  'cupti/graphs.c',
  'cupti/inject.c',
  'cupti/takeover.c',
  'itt/handles.c',
  'itt/inject.c',
  'itt/spans.c',
  'nvtx/inject.c',
  'nvtx/names.c',
  'nvtx/open_ranges.c',
  'nvtx/ranges.c',
  'python/bridge.c',
  'python/builtins.c',
)
# The core header goes first, as the extension's may be that of another NVTX on the system.
has_nvtx_payloads = cc.has_header_symbol(
  'nvtx3/nvToolsExtPayload.h',
  'NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME',
  prefix: '#include <nvtx3/nvToolsExt.h>',
  args: cuda_arguments,
)
if has_nvtx_payloads
  collector_sources += files('nvtx/payload.c')
endif

# A sanitizer's runtime cannot be loaded into a program that was built without it.
unsanitized = declare_dependency(compile_args: '-fno-sanitize=all', link_args: '-fno-sanitize=all')
# An annotation passes through several files, and should not pay for calls between them.
whole_program_flags = ['-flto', '-fno-plt']
if not cc.links('int main(void) { return 0; }', args: whole_program_flags, name: 'link-time optimisation')
  whole_program_flags = []
endif
whole_program = declare_dependency(compile_args: whole_program_flags, link_args: whole_program_flags)
collector = shared_library(
  'dlperf-collector',
  collector_sources,
  include_directories: collector_headers,
  dependencies: [cuda_headers, unsanitized, whole_program],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  override_options: ['b_sanitize=none'],
  install: true,
  install_dir: collector_folder,
)
subdir('python')

has_shapes = cc.has_header_symbol('cudnn.h', 'CUDNN_DATA_FP8_E4M3', args: cuda_arguments)
has_shapes = has_shapes and cc.has_header_symbol('cublasLt.h', 'CUDA_R_8F_E4M3', args: cuda_arguments)
if has_shapes
  shared_library(
    'dlperf-shapes',
    'shapes/call.c',
    'shapes/cublas.c',
    'shapes/cudnn_graph.c',
    'shapes/cudnn_legacy.c',
    'shapes/cudnn_names.c',
    'shapes/real_function.c',
    'shapes/shadows.c',
    include_directories: collector_headers,
    dependencies: [cuda_headers, unsanitized],
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'shapes/exports.map',
    link_depends: 'shapes/exports.map',
    override_options: ['b_sanitize=none'],
    install: true,
    install_dir: collector_folder,
  )
else
  message('The cuDNN and cuBLAS headers were not found, so "dlperf-tui run --shapes" is left out.')
endif
