random_profile = declare_dependency(sources: files('random_profile.c'), dependencies: core)

foreach name, subject : {
  'bench': core,
  'clocks': core,
  'drawing': random_profile,
  'engine_names': core,
  'figures': random_profile,
  'findings': random_profile,
  'json': core,
  'json_damage': core,
  'last_step': random_profile,
  'layout': ui,
  'noise': core,
  'pages': core,
  'sampler': core,
  'sort': core,
  'spool_clock': core,
  'statistics': random_profile,
  'table': ui,
  'text': core,
  'vae': vae,
}
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [subject, cmocka]),
    kwargs: cmocka_options,
  )
endforeach
