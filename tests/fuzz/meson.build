# Without -Dfuzzers the sources are only there for the linters.
fuzz_options = {
  'dependencies': ui,
  'c_args': '-DFUZZ_FOLDER="@0@"'.format(meson.current_source_dir()),
  'build_by_default': false,
}
fuzz_support = static_library('fuzz', 'edits.c', 'fuzz.c', 'spool_sample.c', kwargs: fuzz_options)
foreach name : ['json', 'nsight', 'profile', 'spool']
  build_target(
    'fuzz-' + name,
    'fuzz_@0@.c'.format(name),
    target_type: get_option('fuzzers') ? 'executable' : 'static_library',
    link_whole: fuzz_support,
    link_args: '-fsanitize=fuzzer',
    kwargs: fuzz_options,
  )
endforeach
