project(
  'dlperf-tui',
  'c',
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DDLPERF_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wvla', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2'),
  language: 'c',
)
public_headers = include_directories('include')

subdir('collectors')
subdir('schemas')
subdir('src')
subdir('ui')
program = executable('dlperf-tui', cli_sources, dependencies: ui, install: true)
subdir('packaging')
subdir('examples')
if get_option('tests')
  subdir('tests')
endif
