subdir('os')
subdir('net')
subdir('rpc')
subdir('store')
