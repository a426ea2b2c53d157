# The hook lies in python/ beside the collector, in the build folder as when installed.
configure_file(
  input: 'sitecustomize.py',
  output: 'sitecustomize.py',
  copy: true,
  install_dir: collector_folder / 'python',
)
subdir('_dlperf')
