foreach name, subject : {
  'spool_clock': core,
  'vae': vae,
}
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [subject, cmocka]),
    kwargs: cmocka_options,
  )
endforeach
