# -O3 vectorises the CPU decoder's loops.
vae = declare_dependency(
  link_with: static_library(
    'vae',
    'vae/cpu.c',
    'vae/decoder.c',
    'vae/generate.c',
    c_args: has_nvtx ? ['-O3'] : ['-O3', '-DDLPERF_DISABLE'],
    include_directories: public_headers,
    dependencies: cuda_headers,
  ),
  include_directories: include_directories('vae'),
  dependencies: [cuda_headers, cc.find_library('m')],
)
vae_cpu = executable('vae-cpu', 'vae/main_cpu.c', dependencies: vae)
executable(
  'fusion-cpu',
  'fusion/main.c',
  c_args: has_nvtx ? ['-O3'] : ['-O3', '-DDLPERF_DISABLE'],
  include_directories: public_headers,
  dependencies: vae,
)

# Libraries are taken from beside the headers, so that the two match, or else from the system.
cuda_library_dirs = []
foreach folder : nvidia_include_dirs
  foreach name : ['lib64', 'lib']
    if fs.is_dir(fs.parent(folder) / name)
      cuda_library_dirs += fs.parent(folder) / name
    endif
  endforeach
endforeach
cudnn_parts = []
has_cudnn = true
foreach library, header : {'cudnn': 'cudnn.h', 'cudart': 'cuda_runtime_api.h'}
  found = cc.find_library(library, dirs: cuda_library_dirs, required: false)
  if not found.found()
    found = cc.find_library(library, required: false)
  endif
  cudnn_parts += found
  has_cudnn = has_cudnn and found.found() and cc.check_header(header, args: cuda_arguments)
endforeach

vae_cudnn_sources = files('vae/gpu.c', 'vae/main_cudnn.c')
if has_cudnn
  executable('vae-cudnn', vae_cudnn_sources, dependencies: [vae, cudnn_parts])
endif
