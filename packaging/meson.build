python = find_program('python3')
data_folder = get_option('datadir')

# A path from its own place keeps the file right when the prefix is moved.
include_from_here = run_command(
  python,
  '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('includedir'),
  get_option('prefix') / data_folder / 'pkgconfig',
  check: true,
).stdout().strip()
configure_file(
  input: 'dlperf.pc.in',
  output: 'dlperf.pc',
  configuration: {'VERSION': meson.project_version(), 'INCLUDE_FROM_HERE': include_from_here},
  install_dir: data_folder / 'pkgconfig',
)

manual_folder = data_folder / 'doc/dlperf-tui'
install_data('../README.md', install_dir: manual_folder)
foreach folder : ['docs', 'examples', 'schemas']
  install_subdir(
    '..' / folder,
    install_dir: manual_folder,
    exclude_files: ['meson.build', 'embed.py'],
    exclude_directories: '__pycache__',
  )
endforeach

# These come from the program's --help, so a cross build goes without.
if not meson.is_cross_build()
  foreach output, how : {
    'dlperf-tui.1': ['manual_page.py', files('dlperf-tui.1.in'), get_option('mandir') / 'man1'],
    'dlperf-tui': ['completions.py', 'bash', data_folder / 'bash-completion/completions'],
    '_dlperf-tui': ['completions.py', 'zsh', data_folder / 'zsh/site-functions'],
    'dlperf-tui.fish': ['completions.py', 'fish', data_folder / 'fish/vendor_completions.d'],
  }
    custom_target(
      'packaged-' + output,
      output: output,
      command: [python, '-B', files(how[0]), program, how[1]],
      depend_files: 'help_text.py',
      capture: true,
      install: true,
      install_dir: how[2],
    )
  endforeach
endif
